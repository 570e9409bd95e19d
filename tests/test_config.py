import pytest

from merflow.config import load_config, read_yaml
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
