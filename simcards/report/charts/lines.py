"""Lines, with bands for their intervals."""

import math
from collections.abc import Sequence
from itertools import pairwise

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from simcards.report.blocks import FLAG
from simcards.report.charts.canvas import Canvas, add_legend, fitted, inches, new_figure
from simcards.report.charts.themes import marker
from simcards.report.plots import Lines, Point
from simcards.text import spell

_WIDE_GAP = 0.3  # of the vertical axis

Span = tuple[float, float]


def draw_lines(plot: Lines, canvas: Canvas) -> Figure:
    points = [point for line in plot.lines.values() for point in line]
    stretches = _stretches(points, plot.levels) if plot.is_sweep else [plot.y_limits]
    theme, legend = canvas.theme, list(plot.lines)
    figure = new_figure(canvas, 2.3 + 0.9 * len(stretches), legend)
    figure.subplots(len(stretches), sharex=True, height_ratios=[3.4, 1][: len(stretches)])
    for axes, limits in zip(figure.axes, stretches, strict=True):
        handles = [
            _draw_line(axes, line, theme.colour(series), marker(series))
            for series, line in enumerate(plot.lines.values())
        ]
        for level in plot.levels:
            axes.axhline(
                level,
                color=theme.grey if level else theme.ink,
                linestyle="--" if level else "-",
                linewidth=1,
                zorder=1.6,
            )
        if limits:
            axes.set_ylim(*limits)
        axes.grid()
    for upper in figure.axes[:-1]:
        upper.spines["bottom"].set_visible(False)
        upper.tick_params(axis="x", length=0)
        axes.set_title("far below, on a scale of their own", loc="right", size=9.5, color=theme.grey)
    if plot.x_names:
        _name_x_axis(axes, plot.x_names, canvas.width)
    else:
        _mark_x_axis(axes, sorted({point.x for point in points}), plot.is_sweep, canvas.width)
    axes.set_xlabel(fitted(plot.x_axis, canvas.width - 1.3, 3))
    figure.axes[0].set_ylabel(plot.y_axis)
    add_legend(figure, handles, legend)
    return figure


def _draw_line(axes: Axes, line: Sequence[Point], colour: str, shape: str) -> Line2D:
    xs = [float(point.x) for point in line]
    values, lows, highs = zip(*(point.y for point in line), strict=True)
    axes.fill_between(xs, lows, highs, color=colour, alpha=0.22, linewidth=0)
    for point in line:
        if point.is_flagged:
            axes.annotate(FLAG, (point.x, point.y.value), (3, 0), textcoords="offset points")
        if point.stem_to is not None:
            axes.vlines(point.x, point.y.value, point.stem_to, color=colour, linewidth=4, alpha=0.4)
    size = 5 if len(line) < 30 else 3
    return axes.plot(xs, values, color=colour, marker=shape, markersize=size, linewidth=1.5)[0]


def _name_x_axis(axes: Axes, names: Sequence[str], width: float) -> None:
    """Labels the ticks with names, which stand upright if they don't fit side by side."""
    labels = [fitted(name, 1.1, 2) for name in names]
    is_upright = max(map(inches, labels)) > (width - 1.5) / len(names)
    step = math.ceil(len(names) / int(3 * width))
    axes.set_xticks(range(0, len(names), step), labels[::step], rotation=90 if is_upright else 0)


def _mark_x_axis(axes: Axes, values: Sequence[float], each_value: bool, width: float) -> None:
    room = 8 * (width - 1.2) / (max(len(spell(value)) for value in values) + 0.3)  # how many labels fit side by side
    they_fit = len(values) < 12 and all((b - a) * room >= values[-1] - values[0] for a, b in pairwise(values))
    if each_value and they_fit:
        axes.set_xticks(list(map(float, values)), list(map(spell, values)))
    else:
        axes.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=isinstance(values[0], int)))


def _stretches(points: Sequence[Point], levels: Sequence[float]) -> Sequence[Span | None]:
    """Returns the parts of the vertical axis to show, top first: two if points far below would flatten the rest."""
    spans = sorted([(point.y.low, point.y.high) for point in points] + [(level, level) for level in levels])

    def padded(some: list[Span], share: float) -> Span:
        low, high = some[0][0], max(high for _, high in some)
        return low - share * (high - low) - 1e-6, high + share * (high - low) + 1e-6

    low, high = padded(spans, 0)
    for count in range(1, len(spans) // 4 + 1):
        if spans[count][0] - padded(spans[:count], 0)[1] > _WIDE_GAP * (high - low):
            return [padded(spans[count:], 0.08), padded(spans[:count], 0.25)]
    return [padded(spans, 0.06)]
