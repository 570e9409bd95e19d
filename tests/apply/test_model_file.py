"""What a model's file may and may not do."""

import io
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import merflow
from merflow.apply import model_file
from merflow.apply.description import Column
from merflow.apply.model_file import read_model, write_model
from merflow.apply.probe import fault
from merflow.errors import InputError
from trained_models import altered

# Written when its format was new, from synthetic MIDI. It must open for ever: never write it again.
KEPT = Path(__file__).parent / "format-1"
MODEL = KEPT / "model.merflow"


def test_a_model_of_format_1_opens_whole_and_answers_as_it_did():
    model, songs = merflow.load_model(MODEL), pd.read_csv(KEPT / "songs.csv")
    answers = model.predict_features(songs)
    assert list(answers["label"]) == list(songs["composed_as"])
    np.testing.assert_allclose(answers[model.classes], songs[model.classes], atol=1e-4)
    about = model.description
    assert (about.model, about.protocol, about.metric, about.seconds) == ("svm", "nested", "f1", 8)


def test_a_model_round_trips_to_the_same_bytes():
    write_model(Path("once"), read_model(MODEL))
    write_model(Path("twice"), read_model(Path("once")))
    assert Path("once").read_bytes() == Path("twice").read_bytes()


class Trap:
    def __reduce__(self):
        return Path.touch, (Path("ran"),)


def npy(array):
    np.save(stream := io.BytesIO(), array)
    return stream.getvalue()


FAULTS = {
    "later format": (lambda c: c.update(format=2), {}, "format 2.*Upgrade"),
    "no score": (lambda c: c.pop("score"), {}, "damaged: score"),
    "unknown type": (lambda c: c["fitted"].update(type="os.system"), {}, "damaged"),
    "not JSON": (lambda c: None, {"model.json": "[" * 10**5}, "damaged"),
    "pickled array": (lambda c: None, {"arrays/array0.npy": npy(np.array([Trap()]))}, "numbers"),
    "short array": (lambda c: None, {"arrays/array0.npy": npy(np.ones(99))[:-8]}, "cut short"),
    "wrong shape": (lambda c: None, {"arrays/array0.npy": npy(np.ones(99))}, "do not fit"),
    "lost features": (lambda c: c["ingredients"][0].update(columns={}), {}, "do not fit"),
}


@pytest.mark.parametrize(("change", "members", "message"), FAULTS.values(), ids=FAULTS)
def test_a_damaged_model_is_refused_by_name(change, members, message):
    with pytest.raises(InputError, match=f"bad.merflow: .*{message}"):
        merflow.load_model(altered(MODEL, Path("bad.merflow"), change, **members))
    assert not Path("ran").exists()


@pytest.mark.parametrize("content", [b"", pickle.dumps(Trap()), MODEL.read_bytes()[:-200]], ids=len)
def test_what_is_no_model_is_refused(content):
    Path("m").write_bytes(content)
    with pytest.raises(InputError, match="not a merflow model"):
        merflow.load_model("m")
    assert not Path("ran").exists()


def test_a_model_that_unpacks_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(model_file, "MOST_BYTES", 10**6)
    with pytest.raises(InputError, match="at most"):
        read_model(altered(MODEL, Path("m"), padding=bytes(10**6)))


def test_names_in_a_model_lead_to_no_file():
    outside = altered(MODEL, Path("m"), **{"probe/../out.mid": b"", "probe//tmp/out.mid": b""})
    assert list(read_model(outside).probe) == ["midi.mid"]
    Path("own.py").write_text("open('ran', 'w')\ndef extract(notes): ...")
    naming = altered(MODEL, Path("m"), lambda c: c["ingredients"][0].update(extractor="own.py"))
    with pytest.raises(InputError, match="never runs code"):
        merflow.load_model(naming).predict(".")
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("was", "now", "differs"),
    [
        (2.0, 2.005, False),
        (2.0, 2.1, True),
        (None, 0.0, True),
        (None, None, False),
        ("a", "b", True),
    ],
)
def test_the_probe_allows_rounding_and_nothing_more(was, now, differs):
    part = read_model(MODEL).description.ingredients[0]
    columns = {"x": Column(sd=1, probe=was), "y": Column(probe=1)}
    assert (
        bool(fault(part.model_copy(update={"columns": columns}), {"x": now, "y": 1.0})) == differs
    )


def test_a_probe_of_nulls_vouches_for_nothing():
    part = read_model(MODEL).description.ingredients[0]
    assert "cannot be checked" in fault(
        part.model_copy(update={"columns": {"x": Column()}}), {"x": None}
    )
