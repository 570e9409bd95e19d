import pytest

from merflow.config import load_config, read_configs, read_yaml
from merflow.errors import InputError

STUDY = {"datasets": {"mine": {"audio": "songs"}}}


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (
            {"datasets": {"a": {"audio": "x", "seperator": "spectral"}}},
            "a: .*'seperator'.*'separator'",
        ),
        (STUDY | {"evaluaton": {}}, "'evaluaton'.*'evaluation'"),
        (STUDY | {"evaluation": {"fold": 3}}, "evaluation: .*'fold'.*'folds'"),
        ({"datasets": {"a": {"audio": "x", "separator": "spleeter"}}}, "'spectral'.*'spleeter'"),
        ({"datasets": {"../a": {"audio": "x"}}}, "plain letters"),
        ({"datasets": {"songs": {"audio": "x"}}}, "results/songs has another use"),
        ({"datasets": {"a": {}}}, "needs `audio`"),
        ({"datasets": {"a": {"audio": "x", "train_on": "a"}}}, "no other dataset"),
        ({"datasets": {"a": {"audio": "x", "folds": 3}}}, "'folds'.*under `evaluation`$"),
        ({"datasets": {"a": {"audio": "x", "extractors": []}}}, "at the top level$"),
        ({"datasets": {"a": {"audio": "x", "feature_sets": "midi, all"}}}, r"as in \[a, b\]"),
        ({"datasets": {"a": {"audio": 2018}}}, "a.audio: .*in quotes"),
        ({"datasets": {"a": {"audio": "C:\\Music"}}}, "a.audio: .*Windows path"),
    ],
)
def test_a_mistake_is_named_with_its_place(given, message):
    with pytest.raises(InputError, match=message):
        load_config(given)


def test_the_demo_is_loaded_only_when_nothing_else_names_datasets(tmp_path):
    assert list(load_config(STUDY).datasets) == ["mine"]
    assert load_config(STUDY).evaluation.folds == 10
    amended = load_config({"evaluation": {"trials": 7}})
    assert (list(amended.datasets), amended.evaluation.trials) == (["demo"], 7)
    (tmp_path / "config.yaml").write_text("datasets: {here: {audio: songs}}")
    assert list(load_config({}).datasets) == ["here"]


def test_a_dataset_may_be_named_by_a_number():
    assert list(load_config({"datasets": {2018: {"audio": "x"}}}).datasets) == ["2018"]


def test_demucs_knows_its_models_by_their_own_names():
    config = load_config(STUDY | {"demucs": {"model": "htdemucs_ft"}})
    assert config.demucs.model == "adefossez/HTDemucs-ft"


@pytest.mark.parametrize("content", ["datasets:\n\ta: 1", "- a list", "a: [1"])
def test_a_file_that_is_no_config_is_named(tmp_path, content):
    (tmp_path / "broken.yaml").write_text(content)
    with pytest.raises(InputError, match=r"broken\.yaml"):
        read_yaml(tmp_path / "broken.yaml")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"datasets:\n  a: {audio: x}\n  a: {audio: y}", "'a' is on line 2 and again on line 3"),
        (b'audio: "C:\\Users"', "Write paths with /"),
        (b"columns: [*.rhythm.*]", "starts with \\* in quotes"),
        (b"audio: caf\xe9s", "line 1 is not UTF-8, near 'audio: caf.s'. Save"),
        (b"a: 1\nb:\xc2\xa02\nc: 3", "Line 2 has a no-break space"),
        (b"```yaml\na: 1\n```", "Remove the lines of ```"),
    ],
)
def test_a_slip_in_yaml_is_told_with_the_way_out(tmp_path, content, message):
    (tmp_path / "slip.yaml").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_yaml(tmp_path / "slip.yaml")


def test_an_empty_file_amends_nothing_and_is_refused_alone(tmp_path):
    (study := tmp_path / "study.yaml").write_text("datasets: {mine: {audio: songs}}")
    (empty := tmp_path / "empty.yaml").write_bytes(b"\r\n")
    assert read_configs([study, empty]) == STUDY
    with pytest.raises(InputError, match=r"empty\.yaml is empty"):
        read_configs([empty])


def test_a_config_is_taken_as_people_type_it(tmp_path):
    lines = [
        "\ufeffdatasets:",
        "  a: &a {audio: x, feature_sets: midi, columns: }",
        "  b: {<<: *a, audio: y}",
        "evaluation: {protocols: nested, top_x: 20, folds: }",
        "limits:",
    ]
    (tmp_path / "first.yaml").write_text("\r\n".join(lines), encoding="utf-8")
    (tmp_path / "second.yaml").write_text("evaluation:\n  # trials: 5\n")
    config = load_config(read_configs([tmp_path / "first.yaml", tmp_path / "second.yaml"]))
    assert [(str(d.audio), d.feature_sets) for d in config.datasets.values()] == [
        ("x", ["midi"]), ("y", ["midi"]),
    ]  # fmt: skip
    evaluation = config.evaluation
    assert (evaluation.protocols, evaluation.top_x, evaluation.folds) == (("nested",), (20,), 10)
