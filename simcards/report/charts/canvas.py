"""What every chart shares: the palette, a title that says what was found, a footer, and text that fits."""

import contextlib
import functools
import io
import threading
import warnings
from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

import matplotlib
import matplotlib.style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.container import Container
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from simcards.text import printable

# Okabe and Ito's palette, which colour-blind readers can tell apart. Markers differ too.
BLUE, VERMILLION, GREEN, PURPLE, ORANGE, SKY = "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"
INK, GREY, FAINT = "#1c1c1c", "#5f5f5f", "#e4e4e4"
_COLOURS = (BLUE, VERMILLION, GREEN, PURPLE, ORANGE, SKY, INK)
_MARKERS = "osD^vPXh"

WIDTH = 7.4  # inches: narrow enough for its text to be read on a phone
_MARGIN = 0.16
_DPI = 150
_LINE_SPACING = 1.25
_STYLE = {
    "font.size": 10.5,
    "text.color": INK,
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.titlelocation": "left",
    "axes.titlesize": 10.5,
    "axes.titleweight": "bold",
    "axes.formatter.useoffset": False,
    "grid.color": FAINT,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "simcards",
}

_styling = threading.RLock()


class _NotebookFigure(Figure):
    def _repr_png_(self) -> bytes:
        """Lets a notebook show it without pyplot."""
        return render(self).png


class Captions(NamedTuple):
    title: str
    subtitle: str
    footer: str


class Drawing(NamedTuple):
    png: bytes
    svg: bytes


@contextlib.contextmanager
def styled() -> Iterator[None]:
    """matplotlib's settings are global, so threads take turns."""
    with _styling, matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


def colour(series: int) -> str:
    return _COLOURS[series % len(_COLOURS)]


def marker(series: int) -> str:
    return _MARKERS[series % len(_MARKERS)]


def inches(text: str, size: float = 10.5, weight: str = "normal") -> float:
    font = FontProperties(family="DejaVu Sans", size=size, weight=weight)
    return max(text_to_path.get_text_width_height_descent(line, font, False)[0] for line in text.split("\n")) / 72


def fitted(text: str, width: float, most_lines: int = 3, size: float = 10.5, weight: str = "normal") -> str:
    """Wrapped to a width in inches, with its middle left out if need be, and safe from being read as mathematics."""
    rest, lines = printable(" ".join(text.split()))[:2000], list[str]()
    while rest:
        fits = len(rest)
        while fits > 1 and (used := inches(rest[:fits], size, weight)) > width:
            fits = min(fits - 1, int(fits * width / used) + 1)
        if fits < len(rest) and len(lines) == most_lines - 1:
            lines.append("…" + rest[len(rest) - max(fits - 3, 1) :])
            break
        if fits < len(rest):
            breaks = (rest.rfind(mark, fits // 2, fits + (mark == " ")) + 1 for mark in " ,:/_")
            fits = next((place for place in breaks if place), fits)
        lines.append(rest[:fits].rstrip())
        rest = rest[fits:].lstrip()
    return "\n".join(lines).replace("$", r"\$")


def _height(text: str, size: float) -> float:
    return (text.count("\n") + 1) * size * _LINE_SPACING / 72 + 0.08


def new_figure(captions: Captions, height: float, legend: Sequence[str] = (), width: float = WIDTH) -> Figure:
    """A figure with `height` inches for axes. `legend` has the labels that `add_legend` will be given."""
    usable = width - 2 * _MARGIN
    heading = fitted(captions.title, usable, 4, 13, "bold")
    subheading = fitted(captions.subtitle, usable, 5, 10)
    small = fitted(captions.footer, usable, 4, 8.5)
    top = _MARGIN + _height(heading, 13) + _height(subheading, 10)
    legend_height = _legend_layout(legend, usable)[1]
    bottom = _MARGIN + _height(small, 8.5) - 0.08
    total = top + legend_height + height + bottom
    chart = _NotebookFigure(figsize=(width, total), dpi=_DPI, layout="constrained")
    chart.set_layout_engine("constrained", rect=(0.012, bottom / total, 0.97, height / total))
    chart.set_label(" ".join(captions.title.split()))
    write = functools.partial(chart.text, _MARGIN / width, linespacing=_LINE_SPACING, parse_math=True)
    write(1 - _MARGIN / total, heading, size=13, weight="bold", va="top")
    write(1 - (_MARGIN + _height(heading, 13)) / total, subheading, size=10, color=GREY, va="top")
    write(0.6 * _MARGIN / total, small, size=8.5, color=GREY, va="bottom")
    return chart


def _legend_layout(labels: Sequence[str], usable: float) -> tuple[int, float, list[str]]:
    """Columns, height in inches, and the labels as they will be shown."""
    if not labels:
        return 0, 0, []
    shown = [fitted(label, usable - 0.8, 1, 10) for label in labels]
    columns = max(1, min(len(shown), int(usable / (max(inches(label, 10) for label in shown) + 0.62))))
    return columns, -(-len(shown) // columns) * 0.215 + 0.06, shown


def add_legend(chart: Figure, handles: Sequence[Artist | Container], labels: Sequence[str]) -> None:
    """Goes in the room that `new_figure` left for it, above the axes."""
    if labels:
        columns, _, shown = _legend_layout(labels, chart.get_figwidth() - 2 * _MARGIN)
        left, bottom, _, height = chart.get_layout_engine().get()["rect"]  # type: ignore[union-attr]
        legend = chart.legend(
            cast(list[Artist], handles),  # matplotlib takes containers too
            shown,
            loc="lower left",
            bbox_to_anchor=(left, bottom + height),
            borderaxespad=0,
            ncols=columns,
            fontsize=10,
            columnspacing=1.2,
            handletextpad=0.4,
        )
        legend.set_in_layout(False)


def finish_rows(axes: Axes, places: Sequence[float], notes: Sequence[str]) -> None:
    """For a plot of rows: a vertical grid, no left spine, and a note at the right of each."""
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")
    for place, note in zip(places, notes, strict=True):
        beside = ("axes fraction", "data")
        axes.annotate(note, (1, place), (8, 0), xycoords=beside, textcoords="offset points", va="center", size=10)


def render(chart: Figure) -> Drawing:
    png, svg = io.BytesIO(), io.BytesIO()
    with styled():
        chart.savefig(png, format="png", metadata={"Software": None})
        chart.set_layout_engine("none")  # laid out once is enough
        chart.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    return Drawing(png.getvalue(), svg.getvalue())
