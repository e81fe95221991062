"""Differences with their intervals, around a zero line."""

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from simcards.report.charts.canvas import INK, Captions, add_legend, colour, finish_rows, marker, new_figure
from simcards.results.charts import Dots

_ROW_HEIGHT = 0.235
_GAP = 0.6  # rows between groups


def draw_dots(plot: Dots, captions: Captions) -> Figure:
    labels = list(dict.fromkeys(dot.series for dots in plot.groups.values() for dot in dots))
    length = sum(len(dots) + _GAP for dots in plot.groups.values())
    figure = new_figure(captions, _ROW_HEIGHT * max(length, 3) + 0.7, labels)
    axes, handles, ticks, top = figure.subplots(), {}, [], 0.0
    for band, dots in enumerate(plot.groups.values()):
        places = [top + _GAP / 2 + 0.5 + index for index in range(len(dots))]
        for place, dot in zip(places, dots, strict=True):
            series, (value, low, high) = labels.index(dot.series), dot.measure
            axes.plot([low, high], [place, place], color=colour(series), linewidth=1.8)
            [handles[dot.series]] = axes.plot(value, place, marker(series), color=colour(series), markersize=6.5)
        finish_rows(axes, places, [dot.note for dot in dots])
        bottom = top + len(dots) + _GAP
        axes.axhspan(top, bottom, color="none" if band % 2 else "#f3f3f3", linewidth=0, zorder=0)
        ticks.append((top + bottom) / 2)
        top = bottom
    axes.axvline(0, color=INK, linewidth=1, zorder=1.6)
    axes.set_yticks(ticks, list(plot.groups))
    axes.set(ylim=(length, 0), xlabel=plot.axis)
    axes.margins(x=0.07)
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    add_legend(figure, [handles[label] for label in labels], labels)
    return figure
