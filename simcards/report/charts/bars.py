"""Rows of labelled values with intervals, in panels that share a scale."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from matplotlib.ticker import MaxNLocator

from simcards.report.charts.canvas import BLUE, GREY, INK, VERMILLION, Chart, fitted, new_chart
from simcards.results.findings import Findings, Row

_LABEL_WIDTH = 2.7
_LINE_HEIGHT = 0.17


class Bar(NamedTuple):
    label: str
    value: float
    low: float
    high: float
    note: str  # printed at its right
    base: float = 0  # where it starts


def bar_chart(
    findings: Findings,
    rows: Sequence[Row],
    title: str,
    subtitle: str,
    axis: str,
    panels: Mapping[str, Sequence[Bar]],
    base_name: str = "",
) -> Chart:
    labels = {bar.label: fitted(bar.label, _LABEL_WIDTH) for bars in panels.values() for bar in bars}
    row_height = 0.13 + _LINE_HEIGHT * max(label.count("\n") + 1 for label in labels.values())
    heights = [row_height * (len(bars) + 0.4) for bars in panels.values()]
    chart = new_chart(findings, rows, title, subtitle, sum(heights) + 0.36 * len(panels) + 0.5)
    panes: Any = chart.subplots(len(panels), squeeze=False, sharex=True, height_ratios=heights)[:, 0]
    for axes, (heading, bars) in zip(panes, panels.items(), strict=True):
        _draw_panel(axes, bars, [labels[bar.label] for bar in bars])
        if base_name:
            base = sum(bar.base for bar in bars) / len(bars)
            axes.annotate(
                f"{base_name} {base:.1f}%",
                (base, 1),
                (0, 2),
                xycoords=("data", "axes fraction"),
                textcoords="offset points",
                ha="center",
                va="bottom",
                size=9.5,
                color=GREY,
            )
        if len(panels) > 1:
            axes.annotate(
                heading,
                (1, 1),
                (8, 2),
                xycoords="axes fraction",
                textcoords="offset points",
                va="bottom",
                weight="bold",
            )
    panes[-1].set_xlabel(axis)
    return chart


def _draw_panel(axes: Any, bars: Sequence[Bar], labels: Sequence[str]) -> None:
    places = range(len(bars))
    colours = [BLUE if bar.value >= bar.base else VERMILLION for bar in bars]
    axes.use_sticky_edges = not any(bar.base or bar.value < 0 for bar in bars)
    axes.barh(places, [bar.value - bar.base for bar in bars], 0.62, [bar.base for bar in bars], color=colours)
    reach = [[max(bar.value - bar.low, 0) for bar in bars], [max(bar.high - bar.value, 0) for bar in bars]]
    axes.errorbar([bar.value for bar in bars], places, xerr=reach, fmt="none", ecolor=INK, elinewidth=1.1, capsize=3)
    axes.axvline(sum(bar.base for bar in bars) / len(bars), color=GREY, linewidth=1.1)
    axes.set_yticks(places, labels)
    axes.set_ylim(len(bars) - 0.3, -0.7)
    axes.margins(x=0.1)
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 2.5, 5, 10]))
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")
    annotate_right(axes, places, [bar.note for bar in bars])


def annotate_right(axes: Any, places: Sequence[float], notes: Sequence[str]) -> None:
    for place, note in zip(places, notes, strict=True):
        axes.annotate(
            note,
            (1, place),
            (8, 0),
            xycoords=("axes fraction", "data"),
            textcoords="offset points",
            va="center",
            size=10,
        )
