"""What every chart shares: a title that says what was found, a footer, a size, and text that fits."""

import functools
import io
import math
from collections.abc import Sequence
from typing import NamedTuple, cast

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.container import Container
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from simcards.errors import InputError
from simcards.report.charts.themes import Theme, styled
from simcards.text import printable

WIDE, NARROW = 7.4, 4.9  # inches. A narrow chart can be read on a phone
_MARGIN = 0.16
_DPI, _LEAST_DPI = 150, 24
_LINE_SPACING = 1.25
_METADATA = {"png": {"Software": None}, "svg": {"Date": None, "Creator": None}, "pdf": {"CreationDate": None}}
FORMATS = tuple(_METADATA)


class Canvas(NamedTuple):
    """The captions, the theme and the size that a plot is drawn with."""

    title: str
    subtitle: str
    footer: str
    theme: Theme
    width: float  # that it is laid out for, in inches; with `pixels`, it may get more
    pixels: tuple[int, int] | None = None

    @property
    def label_width(self) -> float:
        return 0.48 * self.width - 0.85


def new_figure(canvas: Canvas, height: float, legend: Sequence[str] = ()) -> Figure:
    """Returns a captioned figure with `height` inches or more for axes, and room for a legend of these labels."""
    dpi = _dpi_to_fit(canvas, canvas.pixels, height, legend) if canvas.pixels else _DPI
    # A size in pixels is rounded down, which must not lose one.
    width = (canvas.pixels[0] + 0.01) / dpi if canvas.pixels else canvas.width
    frame = _Frame.of(canvas, legend, width)
    total = (canvas.pixels[1] + 0.01) / dpi if canvas.pixels else frame.height + height
    chart = _NotebookFigure(figsize=(width, total), dpi=dpi, layout="constrained")
    room = 1 - frame.height / total
    chart.set_layout_engine("constrained", rect=(0.012, frame.below / total, 0.97, room))
    chart.set_label(" ".join(canvas.title.split()))
    write = functools.partial(chart.text, _MARGIN / width, linespacing=_LINE_SPACING, parse_math=True)
    grey = canvas.theme.grey
    write(1 - _MARGIN / total, frame.title, size=13, weight="bold", va="top")
    write(1 - (_MARGIN + _height(frame.title, 13)) / total, frame.subtitle, size=10, color=grey, va="top")
    write(0.6 * _MARGIN / total, frame.footer, size=8.5, color=grey, va="bottom")
    return chart


def add_legend(chart: Figure, handles: Sequence[Artist | Container], labels: Sequence[str]) -> None:
    """Puts a legend above the axes, in the room that `new_figure` left for it."""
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
    """Gives a plot of rows a vertical grid, no left spine, and a note at the right of each row."""
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")
    for place, note in zip(places, notes, strict=True):
        beside = ("axes fraction", "data")
        axes.annotate(note, (1, place), (8, 0), xycoords=beside, textcoords="offset points", va="center", size=10)


def render(chart: Figure, *formats: str) -> list[bytes]:
    """Returns the content of the chart's file in each of these formats."""
    files = [io.BytesIO() for _ in formats]
    with styled():
        for file, name in zip(files, formats, strict=True):
            chart.savefig(file, format=name, metadata=_METADATA[name])
            chart.set_layout_engine(None)  # laid out once is enough
    return [file.getvalue() for file in files]


def fitted(text: str, width: float, most_lines: int = 3, size: float = 10.5, weight: str = "normal") -> str:
    """Returns the text wrapped to a width in inches, without its middle if need be, and never read as mathematics."""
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


def inches(text: str, size: float = 10.5, weight: str = "normal") -> float:
    """Returns the width of the text's longest line."""
    font = FontProperties(family="DejaVu Sans", size=size, weight=weight)
    return max(text_to_path.get_text_width_height_descent(line, font, False)[0] for line in text.split("\n")) / 72


class _NotebookFigure(Figure):
    def _repr_png_(self) -> bytes:
        """Lets a notebook show it without pyplot."""
        return render(self, "png")[0]


class _Frame(NamedTuple):
    """The text round the axes, at some width, and the inches that it takes above and below them."""

    title: str
    subtitle: str
    footer: str
    above: float
    below: float

    @property
    def height(self) -> float:
        return self.above + self.below

    @classmethod
    def of(cls, canvas: Canvas, legend: Sequence[str], width: float) -> "_Frame":
        usable = width - 2 * _MARGIN
        title, subtitle = fitted(canvas.title, usable, 5, 13, "bold"), fitted(canvas.subtitle, usable, 7, 10)
        footer = fitted(canvas.footer, usable, 5, 8.5)
        above = (_MARGIN if title else 0.04) + _height(title, 13) + _height(subtitle, 10)
        return cls(title, subtitle, footer, above + _legend_layout(legend, usable).height, 0.08 + _height(footer, 8.5))


def _dpi_to_fit(canvas: Canvas, pixels: tuple[int, int], height: float, legend: Sequence[str]) -> float:
    """Returns the resolution at which text is as large as leaves the axes their room."""
    dpi = pixels[0] / canvas.width
    while _Frame.of(canvas, legend, pixels[0] / dpi).height + height > pixels[1] / dpi:
        dpi *= 0.96
    if dpi < _LEAST_DPI:
        least = "x".join(str(math.ceil(1.1 * side * _LEAST_DPI / dpi)) for side in pixels)
        raise InputError(f"this chart has too much in it for {pixels[0]}x{pixels[1]} pixels. Try {least}.")
    return dpi


def _height(text: str, size: float) -> float:
    return (text.count("\n") + 1) * size * _LINE_SPACING / 72 + 0.08 if text else 0


class _Legend(NamedTuple):
    columns: int
    height: float  # in inches
    labels: list[str]  # as they will be shown


def _legend_layout(labels: Sequence[str], usable: float) -> _Legend:
    if not labels:
        return _Legend(0, 0, [])
    shown = [fitted(label, usable - 0.8, 1, 10) for label in labels]
    column_width = max(inches(label, 10) for label in shown) + 0.62
    columns = max(1, min(len(shown), int(usable / column_width)))
    return _Legend(columns, math.ceil(len(shown) / columns) * 0.215 + 0.06, shown)
