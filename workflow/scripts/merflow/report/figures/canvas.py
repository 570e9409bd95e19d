"""The style that all figures share, and their way to SVG."""

import re
import unicodedata
import warnings
from base64 import b64encode
from collections.abc import Callable
from functools import wraps
from io import StringIO
from pathlib import Path
from typing import NamedTuple, ParamSpec

from matplotlib import style
from matplotlib.figure import Figure

Arguments = ParamSpec("Arguments")

# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
# Series differ in marker too, for print in grey.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
MARKERS = ("o", "s", "^", "D", "v", "P")
INK, MUTED, FAINT = "#1c2430", "#566070", "#e3e7ec"
WIDTH = 6.5  # inches: the text width of a one-column paper
LONGEST_NAME = 34  # characters, past which a name would crowd out the plot
# Layout is measured in the font that ships with matplotlib, so it is the same on every machine.
# The fonts that draw it are no wider.
MEASURED_FONT, DRAWN_FONTS = "'DejaVu Sans'", "Helvetica, Arial, 'DejaVu Sans', sans-serif"
STYLE = {
    "axes.axisbelow": True,
    "axes.edgecolor": MUTED,
    "axes.labelcolor": INK,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": "medium",
    "axes.titleweight": "bold",
    "font.family": "DejaVu Sans",
    "font.size": 9,
    "grid.color": FAINT,
    "legend.frameon": False,
    "savefig.dpi": 200,
    "svg.fonttype": "none",
    "svg.hashsalt": "merflow",
    "text.color": INK,
    "text.parse_math": False,
    "xtick.color": MUTED,
    "xtick.labelcolor": INK,
    "ytick.color": MUTED,
    "ytick.labelcolor": INK,
}
NOT_IN_XML = re.compile(r"[\x00-\x1f\x7f\ufffe\uffff]")


class Chart(NamedTuple):
    """A finished figure."""

    svg: str
    inches: float
    """Its width."""

    @property
    def uri(self) -> str:
        """The figure as the source of an image, which keeps its ids and styles off the page."""
        return "data:image/svg+xml;base64," + b64encode(self.svg.encode()).decode()


def chart(draw: Callable[Arguments, Figure]) -> Callable[Arguments, Chart]:
    """Make a function draw in the report's style, whatever the user's own, and return SVG."""

    @wraps(draw)
    def to_svg(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Chart:
        with style.context(["default", STYLE]), warnings.catch_warnings():
            # Text stays text, so the viewer's fonts supply the scripts that ours lacks.
            warnings.filterwarnings("ignore", message="Glyph .* missing|.* does not support")
            figure, text = draw(*args, **kwargs), StringIO()
            # Laid out here and then frozen: saving would otherwise draw everything twice.
            if engine := figure.get_layout_engine():
                engine.execute(figure)
                figure.set_layout_engine(None)
            metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
            figure.savefig(text, format="svg", metadata=metadata)
        return Chart(text.getvalue().replace(MEASURED_FONT, DRAWN_FONTS), figure.get_figwidth())

    return to_svg


def new_figure(height: float, width: float = WIDTH) -> Figure:
    """An empty figure that makes room for its labels. Sizes are in inches."""
    return Figure(figsize=(width, height), layout="constrained")


def fit(name: str, room: int = LONGEST_NAME) -> str:
    """A user's name on one line of `room` narrow characters, cut in the middle if it must be."""
    name = NOT_IN_XML.sub(" ", name)
    wide = sum(unicodedata.east_asian_width(character) in ("W", "F") for character in name)
    room -= min(wide, room // 2)
    return name if len(name) <= room else f"{name[: room // 2]}…{name[1 - room // 2 :]}"


def write_charts(folder: Path, charts: dict[str, Chart]) -> None:
    """Write `name.svg` for each chart, and remove those that an earlier report left."""
    folder.mkdir(parents=True, exist_ok=True)
    for path in folder.glob("*.svg"):
        if path.is_file() and path.read_bytes().endswith(_signature(path.stem)):
            path.unlink()
    for name, figure in charts.items():
        (folder / f"{name}.svg").write_bytes(figure.svg.encode() + _signature(name))


def _signature(name: str) -> bytes:
    """Marks a file as ours. It holds the name, so that a user's renamed copy is left alone."""
    return f"<!-- merflow figure {name} -->\n".encode()
