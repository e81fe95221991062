"""Differences with their intervals, around a zero line."""

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from simcards.report.charts.canvas import Canvas, finish_rows, fitted, new_figure
from simcards.report.plots import Dot, Dots

_LINE_HEIGHT = 0.175  # inches
_PADDING = 0.45  # lines


def draw_dots(plot: Dots, canvas: Canvas) -> Figure:
    """Returns a figure with a labelled row for each dot, under its group's heading if groups have several."""
    has_headings = any(len(dots) > 1 for dots in plot.groups.values())
    rows: list[tuple[str, Dot | None]] = []
    for group, dots in plot.groups.items():
        if has_headings:
            rows.append((group, None))
            rows += [(dot.series, dot) for dot in dots]
        else:
            rows.append((group, dots[0]))
    labels = [fitted(text, canvas.label_width, 7, weight="normal" if dot else "bold") for text, dot in rows]
    heights = [label.count("\n") + 1 + (_PADDING if has_headings else 2 * _PADDING) for label in labels]
    places = [sum(heights[:index]) + height / 2 for index, height in enumerate(heights)]
    figure = new_figure(canvas, _LINE_HEIGHT * max(sum(heights), 4) + 0.85)
    axes, theme = figure.subplots(), canvas.theme
    for place, (_, dot) in zip(places, rows, strict=True):
        if dot:
            value, low, high = dot.measure
            colour = theme.for_sense(dot.sense)
            axes.plot([low, high], [place, place], color=colour, linewidth=1.8)
            axes.plot(value, place, "o", color=colour, markersize=7)
    finish_rows(axes, places, [dot.note if dot else "" for _, dot in rows])
    axes.axvline(0, color=theme.ink, linewidth=1, zorder=1.6)
    axes.set_yticks(places, labels)
    for label, (_, dot) in zip(axes.get_yticklabels(), rows, strict=True):
        label.set_fontweight("normal" if dot else "bold")
    axes.set(ylim=(sum(heights), 0), xlabel=plot.axis)
    axes.margins(x=0.07)
    axes.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10]))
    return figure
