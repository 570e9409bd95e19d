"""Extractors as users write them."""

import pickle
import sys
from pathlib import Path

import numpy as np
import pytest

import merflow
from merflow.audio.signal import RATE
from merflow.errors import InputError
from merflow.jobs.songs.own_extractors import check_helpers, load, parameters

TONE = 0.5 * np.sin(np.arange(RATE) / 10)


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())


def write(code, name="mine.py"):
    file = Path(name).absolute()
    file.parent.mkdir(exist_ok=True)
    file.write_text(code)
    return file


def returning(result):
    return load(write(f"import numpy as np\ndef extract(mix): return {result}"), "")(mix=TONE)


@pytest.mark.parametrize("signature", ["mix, *, drums", "*, mix, drums", "mix, drums=None, hop=9"])
def test_every_parameter_with_a_known_name_is_given(signature):
    file = write(f"def extract({signature}): ...")
    assert parameters(file, ["mix", "drums", "notes"]) == ["mix", "drums"]


def test_numbers_of_any_type_are_features():
    result = returning("{'a': np.float32(1.5), 'b': np.True_, 'c': None, np.int8(4): np.ones(1)}")
    assert result == {"a": 1.5, "b": 1, "c": None, "4": 1}


@pytest.mark.parametrize(
    ("result", "message"),
    [
        ("[1.0]", "returned a value of type list"),
        ("None", "returned None"),
        ("{'mfcc': np.ones(3)}", r"shape \(3,\) for 'mfcc'"),
        ("{'key': np.str_('C')}", "str_ for 'key'"),
        ("{'bin': np.complex64(1j)}", "complex64 for 'bin'"),
    ],
)
def test_what_is_no_feature_is_named(result, message):
    with pytest.raises(InputError, match=rf"mine\.py: .*{message}"):
        returning(result)


def test_its_functions_can_be_found_by_name_as_numbas_cache_does():
    extract = load(
        write("import pickle\ndef extract(mix): return {'n': len(pickle.dumps(extract))}"), ""
    )
    assert extract(mix=TONE)["n"] > len(pickle.dumps("extract"))


def test_two_helpers_of_one_name_are_refused():
    files = [write("import utils", f"{folder}/{folder}.py") for folder in "ab"]
    for folder in "ab":
        write("", f"{folder}/utils.py")
    with pytest.raises(InputError, match=r"a/utils\.py and .*b/utils\.py"):
        check_helpers(files)


def test_a_helper_that_does_not_parse_is_named():
    write("def (", "broken.py")
    with pytest.raises(InputError, match=r"broken\.py, line 1"):
        check_helpers([write("import broken")])


def test_python_sees_an_edit_between_two_calls():
    write("from my_gain import GAIN\ndef extract(mix): return {'length': GAIN * len(mix)}")
    for gain in (1, 20):
        write(f"GAIN = {gain}", "my_gain.py")
        features = merflow.extract(TONE, "mine", config={"extractors": ["mine.py"]})
        assert features == {"mine.length": gain * RATE}
