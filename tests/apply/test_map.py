"""Where songs lie on the map, and the page in a real browser."""

import json
from pathlib import Path

import numpy as np
import pytest
import soundfile

from browser import open_in_browser
from html_page import by_id, text_of
from merflow.apply.library import write_library
from merflow.apply.moods import layout
from merflow.cli import main
from trained_models import made_up_library

HOSTILE = "</script><img src=x onerror=\"document.title='ran'\">"
# Acts as a reader, and leaves what it saw in the page. Loading audio holds back the load event.
READER = """<pre id="seen"></pre><script>
const seen = {};
const titles = () => [...document.querySelectorAll("tbody th")].map((cell) => cell.textContent);
const enter = (selector, change) => {
  const input = Object.assign(document.querySelector(selector), change);
  input.dispatchEvent(new Event("input", { bubbles: true }));
  return titles();
};
%s
addEventListener("load", () => {
  seen.seconds = document.querySelector("#player").duration;
  seen.images = document.images.length;
  seen.overflow = document.documentElement.scrollWidth - document.documentElement.clientWidth;
  document.getElementById("seen").textContent = JSON.stringify(seen);
});
</script></body>"""


def browse(library, actions):
    write_library(Path("songs.json"), library)
    assert main(["map", "--library", "songs.json"]) == 0
    page = Path("map.html")
    assert "http" not in page.read_text()
    page.write_text(page.read_text().replace("</body>", READER % actions))
    return json.loads(text_of(by_id(open_in_browser(page), "seen")))


@pytest.mark.parametrize(
    "classes", [("Q1", "Q2", "Q3", "Q4"), ("happy", "angry", "sad", "relaxed")]
)
def test_quadrants_lie_on_russells_plane(tmp_path, classes):
    plane = layout(made_up_library(tmp_path, [*np.eye(4), [0.5, 0, 0, 0.5]], classes))
    assert plane.axes == ("valence", "arousal")
    assert plane.places.tolist() == [[1, 1], [-1, 1], [-1, -1], [1, -1], [1, 0]]


def test_other_classes_lie_on_a_circle(tmp_path):
    plane = layout(made_up_library(tmp_path, [[0, 1, 0], [1 / 3] * 3], ("a", "b", "c")))
    np.testing.assert_allclose(plane.places, [plane.anchors["b"], (0, 0)], atol=1e-9)


def test_a_reader_searches_filters_and_plays(tmp_path):
    values = [[1, 0, 0, 0], [0.6, 0, 0.4, 0], [0, 0, 1, 0]]
    paths = [str(tmp_path / name) for name in ("a #1 快乐 100%.wav", "b.wav", "c.wav")]
    library = made_up_library(tmp_path, values, path=paths, title=["Été", HOSTILE, "Rain"])
    soundfile.write(paths[0], np.zeros(16_000), 8000)
    seen = browse(
        library,
        """seen.all = titles();
        seen.searched = enter("#search", { value: "ETE" });
        enter("#search", { value: "" });
        seen.sure = enter("#sure", { value: 80 });
        seen.unticked = enter(".class", { checked: false });
        enter(".class", { checked: true });
        document.querySelector("tbody tr:last-child a").click();
        seen.listed = document.querySelector("#now").textContent;
        const plane = document.querySelector("#plane"), box = plane.getBoundingClientRect();
        seen.dot = [...plane.getContext("2d").getImageData(plane.width - 38, 38, 1, 1).data];
        const corner = { clientX: box.right - 38, clientY: box.top + 38 };
        plane.dispatchEvent(new MouseEvent("click", corner));
        seen.clicked = document.querySelector("#now").textContent;""",
    )
    assert seen["all"] == ["Été", HOSTILE, "Rain"]
    assert (seen["searched"], seen["sure"], seen["unticked"]) == (
        ["Été"],
        ["Été", "Rain"],
        ["Rain"],
    )
    assert seen["dot"][:3] == pytest.approx([0xE6, 0x9F, 0], abs=2)
    assert (seen["listed"], seen["clicked"], seen["seconds"]) == ("Rain", "Été", 2)
    assert (seen["images"], seen["overflow"]) == (0, 0)


def test_a_long_list_of_values_is_filtered_by_range_and_shown_in_parts(tmp_path):
    values = np.c_[np.linspace(0, 1, 201), np.zeros(201)]
    seen = browse(
        made_up_library(tmp_path, values, ("valence", "arousal"), "continuous"),
        """seen.first = titles().length;
        document.querySelector("#more").click();
        seen.more = titles().length;
        seen.ranged = enter(".least", { value: 0.993 });""",
    )
    assert (seen["first"], seen["more"], seen["ranged"]) == (100, 200, ["199", "200"])
