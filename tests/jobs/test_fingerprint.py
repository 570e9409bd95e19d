import itertools

import pytest

from merflow.jobs.fingerprint import code_of

SOURCE = '''"""An extractor."""
import numpy
from helper import GAIN

GLOSSARY = ["loud"]

def extract(mix):
    """The level."""
    return {"level": GAIN * numpy.std(mix)}
'''


@pytest.fixture
def fingerprint(tmp_path):
    numbers = itertools.count()

    def of(source=SOURCE, helper="GAIN = 2"):
        folder = tmp_path / str(next(numbers))
        folder.mkdir()
        (folder / "mine.py").write_text(source)
        (folder / "helper.py").write_text(helper)
        return code_of(f"{folder}/mine.py:extract").fingerprint

    return of


@pytest.mark.parametrize(
    ("old", "new"),
    [("The level.", "How loud."), ('["loud"]', "[]"), ("GAIN * ", "GAIN  *  "), (")}", ")}  # dB")],
)
def test_prose_layout_and_place_do_not_count(fingerprint, old, new):
    assert fingerprint(SOURCE.replace(old, new)) == fingerprint()


def test_code_counts_in_the_file_and_in_what_it_imports(fingerprint):
    edited = fingerprint(SOURCE.replace('"level"', '"loud"'))
    assert len({fingerprint(), edited, fingerprint(helper="GAIN = 3")}) == 3


def test_a_stage_covers_its_libraries_and_no_other_extractor():
    import numpy

    code = code_of("merflow.features.percussion:extract")
    assert code.libraries["numpy"] == numpy.__version__
    names = {file.name for file in code.files}
    assert "statistics.py" in names
    assert not names & {"voice.py", "midi.py", "extractor.py"}
