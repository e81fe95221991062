"""Bars and columns, with whiskers."""

import functools
import math
from collections.abc import Sequence
from statistics import fmean

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from simcards.report.charts.canvas import Canvas, add_legend, finish_rows, fitted, inches, new_figure
from simcards.report.charts.themes import Theme
from simcards.report.measure import Measure
from simcards.report.plots import Bar, Bars, Column, Columns, Sense

_LINE_HEIGHT = 0.17
_NOTE_SIZE = 8.5


def draw_bars(plot: Bars, canvas: Canvas) -> Figure:
    labels = {bar.label: fitted(bar.label, canvas.label_width, 4) for bars in plot.panels.values() for bar in bars}
    row_height = 0.13 + _LINE_HEIGHT * max(label.count("\n") + 1 for label in labels.values())
    heights = [row_height * (len(bars) + 0.4) for bars in plot.panels.values()]
    figure = new_figure(canvas, sum(heights) + 0.36 * len(heights) + 0.5)
    figure.subplots(len(heights), sharex=True, height_ratios=heights)
    for axes, (heading, bars) in zip(figure.axes, plot.panels.items(), strict=True):
        base = fmean(bar.base for bar in bars)
        _draw_panel(axes, bars, [labels[bar.label] for bar in bars], plot.sense, canvas.theme)
        above = functools.partial(axes.annotate, textcoords="offset points", va="bottom")
        if plot.base_name:
            name = f"{plot.base_name} {base:.1f}%"
            above(
                name,
                (base, 1),
                (0, 2),
                xycoords=("data", "axes fraction"),
                ha="center",
                size=9.5,
                color=canvas.theme.grey,
            )
        if len(heights) > 1:
            above(heading, (1, 1), (8, 2), xycoords="axes fraction", weight="bold")
    figure.axes[-1].set_xlabel(plot.axis)
    return figure


def _draw_panel(axes: Axes, bars: Sequence[Bar], labels: Sequence[str], sense: Sense, theme: Theme) -> None:
    places, values = range(len(bars)), [bar.measure.value for bar in bars]
    lengths = [value - bar.base if math.isfinite(value) else 0 for value, bar in zip(values, bars, strict=True)]
    axes.use_sticky_edges = not any(bar.base or bar.measure.value < 0 for bar in bars)
    colours = [theme.for_sense(length * sense) for length in lengths]
    axes.barh(places, lengths, 0.62, [bar.base for bar in bars], color=colours)
    whiskers = _whiskers([bar.measure for bar in bars])
    axes.errorbar(values, places, xerr=whiskers, fmt="none", ecolor=theme.ink, elinewidth=1.1, capsize=3)
    bases = [bar.base for bar in bars]
    axes.vlines(bases, [place - 0.5 for place in places], [place + 0.5 for place in places], theme.grey, linewidth=1.1)
    axes.set_yticks(places, labels)
    axes.set_ylim(len(bars) - 0.3, -0.7)
    axes.margins(x=0.1)
    axes.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 2.5, 5, 10]))
    finish_rows(axes, places, [bar.note for bar in bars])


def draw_columns(plot: Columns, canvas: Canvas) -> Figure:
    legend = list(filter(None, plot.series))
    figure = new_figure(canvas, 3.4, legend)
    axes, theme, width = figure.subplots(), canvas.theme, 0.84 / len(plot.series)
    inches_a_bar = (canvas.width - 0.9) / len(plot.categories) * width
    for index, columns in enumerate(plot.series.values()):
        for category, column in enumerate(columns):
            if column:
                place = category - 0.42 + width * (index + 0.5)
                _draw_column(axes, column, place, width, theme.colour(index), theme.ink, inches_a_bar)
    if any(column.measure.value < 0 for columns in plot.series.values() for column in columns if column):
        axes.axhline(0, color=theme.ink, linewidth=1)
    labels = [fitted(each, max((canvas.width - 0.9) / len(plot.categories), 0.4), 4) for each in plot.categories]
    axes.set_xticks(range(len(labels)), labels)
    axes.set(xlabel=plot.x_axis, ylabel=plot.y_axis)
    axes.margins(x=0.02, y=0.18)  # room for upright figures
    axes.grid(axis="y")
    add_legend(figure, [Patch(color=theme.colour(index)) for index in range(len(legend))], legend)
    return figure


def _draw_column(axes: Axes, column: Column, place: float, width: float, colour: str, ink: str, room: float) -> None:
    """Draws one bar, which is `room` inches wide. Its note stands upright if it is wider."""
    value, low, high = column.measure
    whiskers, alpha = _whiskers([column.measure]), 0.35 if column.is_pale else 1
    axes.bar(place, value, width, color=colour, alpha=alpha, yerr=whiskers, ecolor=ink, error_kw={"linewidth": 1})
    if column.note:
        axes.annotate(
            column.note,
            (place, high if value >= 0 else low),
            (0, 2 if value >= 0 else -3),
            textcoords="offset points",
            ha="center",
            va="bottom" if value >= 0 else "top",
            size=_NOTE_SIZE,
            rotation=90 if inches("+00.0", _NOTE_SIZE) > 1.15 * room else 0,
        )


def _whiskers(measures: Sequence[Measure]) -> list[list[float]]:
    return [
        [max(each.value - each.low, 0) if each.has_interval else 0 for each in measures],
        [max(each.high - each.value, 0) if each.has_interval else 0 for each in measures],
    ]
