"""A square of percentages, coloured by their distance from par."""

import numpy as np
from matplotlib.colors import CenteredNorm, LinearSegmentedColormap
from matplotlib.figure import Figure

from simcards.report.charts.canvas import BLUE, INK, VERMILLION, WIDTH, Captions, fitted, inches, new_figure
from simcards.results.blocks import FLAG
from simcards.results.charts import HeatMap

_DIVERGING = LinearSegmentedColormap.from_list("around par", [VERMILLION, "#fafafa", BLUE]).with_extremes(bad="#dddddd")
_LABEL_WIDTH = 2.6
_LEAST_CELL = 0.43  # inches, for "100.0"
_FURNITURE = 0.7


def draw_heat_map(plot: HeatMap, captions: Captions) -> Figure:
    size, (down, across) = len(plot.down), _labels(plot)
    width = max(WIDTH, _FURNITURE + max(map(inches, down)) + _LEAST_CELL * size)
    height = size * max(0.36, 0.1 + 0.17 * max(name.count("\n") + 1 for name in down))
    reach = max(tile.measure.reach for tile in plot.tiles)
    key = (
        f"Blue is above the par of {plot.par:.1f}%, and orange below. Every 95% interval is within ±{reach:.2g} points."
    )
    figure = new_figure(captions._replace(subtitle=f"{captions.subtitle} {key}"), height + 1.35, width=width)
    axes, values = figure.subplots(), np.full((size, size), np.nan)
    for tile in plot.tiles:
        values[tile.down, tile.across] = tile.measure.value
    spread = max(float(np.nanmax(np.abs(values - plot.par))), reach)
    edges, norm = np.arange(size + 1) - 0.5, CenteredNorm(plot.par, spread)
    mesh = axes.pcolormesh(edges, edges, values, cmap=_DIVERGING, norm=norm, edgecolors="white", linewidth=1)
    for tile in plot.tiles:
        text = f"{tile.measure.value:.1f}{FLAG if tile.is_flagged else ''}"
        ink = "white" if abs(tile.measure.value - plot.par) > 0.76 * spread else INK
        axes.text(
            tile.across,
            tile.down,
            text,
            ha="center",
            va="center",
            color=ink,
            size=10 if size <= 8 else 8,
            in_layout=False,
        )
    axes.set_xticks(range(size), across)
    axes.set_yticks(range(size), down)
    axes.set(ylim=(size - 0.5, -0.5), xlabel=plot.axis)
    axes.xaxis.tick_top()
    axes.xaxis.set_label_position("top")
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    bar = figure.colorbar(mesh, location="bottom", label=plot.unit, fraction=0.5 / (height + 0.6), aspect=32, pad=0.01)
    bar.ax.set_xlim(max(plot.par - spread, 0), min(plot.par + spread, 100))
    return figure


def _labels(plot: HeatMap) -> tuple[list[str], list[str]]:
    """Where the columns' names don't fit side by side, the rows number them."""
    down, across = ([fitted(name, _LABEL_WIDTH) for name in names] for names in (plot.down, plot.across))
    if max(map(inches, across)) + 0.08 <= (WIDTH - _FURNITURE - max(map(inches, down))) / len(down):
        return down, across
    numbered = [fitted(f"{number}. {name}", _LABEL_WIDTH) for number, name in enumerate(plot.down, 1)]
    return numbered, [str(number) for number in range(1, len(down) + 1)]
