"""The rules, as Snakemake itself reads them."""

import re

import pytest

from merflow.config import WORKFLOW
from workflows import write_songs


# MT3's rule takes one of two forms.
@pytest.mark.parametrize("mt3", [{}, {"python": "mt3/bin/python"}])
def test_snakemake_has_no_lint(project, mt3):
    write_songs(project.folder / "songs", count=4, seconds=1.0)
    project.configure(mt3=mt3)
    assert "in a good condition" in project.snakemake("--lint").stderr


@pytest.mark.parametrize("file", sorted(WORKFLOW.glob("rules/*.smk")), ids=lambda file: file.name)
def test_every_rule_says_what_it_does_and_asks_for_memory_and_time(file):
    _, *rules = re.split(r"^ *rule\b.*:\n", file.read_text(), flags=re.MULTILINE)
    assert rules
    for rule in rules:
        assert rule.lstrip().startswith('"""')
        assert "mem_mb=" in rule
        assert "runtime=" in rule
