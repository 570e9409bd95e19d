"""The manual agrees with the code."""

import re
import runpy

import pytest
import yaml

from merflow.config import WORKFLOW, Config, load_config, read_yaml

PAGES = [WORKFLOW / "README.md", *sorted((WORKFLOW / "docs").glob("*.md"))]


def test_the_reference_pages_are_current():
    for path, page in runpy.run_path(str(WORKFLOW / "docs" / "generate.py"))["PAGES"].items():
        assert path.read_text(encoding="utf-8") == page(), "run `make docs`"


@pytest.mark.parametrize("file", sorted((WORKFLOW / "config").glob("*.yaml")), ids=lambda f: f.name)
def test_an_example_config_is_valid(file):
    given = read_yaml(file)
    assert load_config(given).model_fields_set == given.keys()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_configs_are_valid_and_its_links_lead_somewhere(page):
    text = page.read_text(encoding="utf-8")
    for block in re.findall(r"```yaml\n(.*?)```", text, re.DOTALL):
        if (given := yaml.safe_load(block)).keys() & Config.model_fields.keys():
            Config.model_validate(given)
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", text)
    assert [link for link in links if not (page.parent / link).exists()] == []
