"""The page's script and layout, in a real browser."""

import json

import numpy as np
import pytest
import soundfile

from browser import open_in_browser
from html_page import by_id, text_of
from made_up_study import made_up_study
from merflow.report.page import write_report

# Acts as a reader, and leaves what it saw in the page. Loading audio holds back the load event.
READER = """<pre id="seen"></pre><script>
const seen = {};
for (const fold of document.querySelectorAll("details")) fold.open = true;
const menus = document.querySelector(".picker").querySelectorAll("select");
const shown = () => [...menus[0].closest("details").querySelectorAll("tbody tr:not([hidden])")]
  .map((row) => [row.cells[0].textContent, row.cells[1].textContent]);
seen.first = shown();
menus[0].value = "2";
menus[1].value = "1";
menus[1].dispatchEvent(new Event("change", { bubbles: true }));
seen.picked = shown();
document.querySelector("a.play").click();
addEventListener("load", () => {
  seen.seconds = document.querySelector("#misjudged audio").duration;
  seen.drawn = [...document.images].every((image) => image.naturalWidth > 0);
  seen.overflow = document.documentElement.scrollWidth - document.documentElement.clientWidth;
  document.getElementById("seen").textContent = JSON.stringify(seen);
});
</script></body>"""


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    folder = tmp_path_factory.mktemp("browser")
    sets = {"baseline": 0.6, "all": 0.7, "midi": 0.5}
    tables, about = made_up_study(sets, dataset="x" * 80, config="y" * 300)
    song = folder / "a #1 快乐 100%.wav"
    soundfile.write(song, np.zeros(16000), 8000)
    tables["songs"]["source"] = str(song)
    write_report(folder, tables, about)
    page = folder / "report.html"
    page.write_bytes(page.read_bytes().replace(b"</body>", READER.encode()))
    return json.loads(text_of(by_id(open_in_browser(page), "seen")))


def test_the_menus_narrow_the_pairs_to_the_two_chosen(seen):
    assert seen["first"] == [["all", "baseline"], ["all", "midi"], ["all", "chance"]]
    assert seen["picked"] == [["baseline", "midi"]]


def test_a_click_loads_the_misjudged_song(seen):
    assert seen["seconds"] == pytest.approx(2)


def test_figures_are_drawn_and_a_narrow_page_does_not_scroll_sideways(seen):
    assert seen["drawn"]
    assert seen["overflow"] == 0
