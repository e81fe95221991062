"""A square of percentages, coloured by their distance from par."""

import numpy as np
from matplotlib.colors import CenteredNorm, LinearSegmentedColormap
from matplotlib.figure import Figure

from simcards.report.blocks import FLAG
from simcards.report.charts.canvas import Canvas, fitted, inches, new_figure
from simcards.report.plots import HeatMap

_LEAST_CELL = 0.41  # inches, for "100.0"
_MARGINS = 0.35  # inches, beside the names and the square


def draw_heat_map(plot: HeatMap, canvas: Canvas) -> Figure:
    size, theme = len(plot.down), canvas.theme
    down, across = ([fitted(name, canvas.label_width, 4) for name in names] for names in (plot.down, plot.across))
    beside = _MARGINS + max(map(inches, down))
    lines = max(name.count("\n") + 1 for name in down)
    width = max(canvas.width, beside + size * max(_LEAST_CELL, 0.05 + 0.18 * lines))
    # Names that don't fit side by side stand upright.
    is_upright = max(map(inches, across)) + 0.08 > (width - beside) / size
    height = size * max(0.36, 0.1 + 0.17 * lines) + (max(map(inches, across)) if is_upright else 0.17 * lines)
    figure = new_figure(canvas._replace(width=width), height + 1.2)
    axes, values = figure.subplots(), np.full((size, size), np.nan)
    for tile in plot.tiles:
        values[tile.down, tile.across] = tile.measure.value
    spread = max(float(np.nanmax(np.abs(values - plot.par))), *(tile.measure.reach for tile in plot.tiles))
    ends = (theme.bad, theme.good) if plot.sense else (theme.neither, theme.colour(0))
    colours = LinearSegmentedColormap.from_list("", [ends[0], theme.paper, ends[1]]).with_extremes(bad=theme.faint)
    edges, norm = np.arange(size + 1) - 0.5, CenteredNorm(plot.par, spread)
    mesh = axes.pcolormesh(edges, edges, values, cmap=colours, norm=norm, edgecolors=theme.paper, linewidth=1)
    for tile in plot.tiles:
        text = f"{tile.measure.value:.1f}{FLAG if tile.is_flagged else ''}"
        ink = theme.paper if abs(tile.measure.value - plot.par) > 0.7 * spread else theme.ink
        axes.text(
            tile.across,
            tile.down,
            text,
            ha="center",
            va="center",
            color=ink,
            size=10 if (width - beside) / size > 0.55 else 8.5,
            in_layout=False,
        )
    axes.set_xticks(range(size), across, rotation=90 if is_upright else 0)
    axes.set_yticks(range(size), down)
    axes.set(ylim=(size - 0.5, -0.5), xlabel=fitted(plot.axis, width - beside, 2))
    axes.xaxis.tick_top()
    axes.xaxis.set_label_position("top")
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    bar = figure.colorbar(mesh, location="bottom", label=plot.unit, fraction=0.5 / (height + 0.6), aspect=32, pad=0.01)
    bar.ax.set_xlim(max(plot.par - spread, 0), min(plot.par + spread, 100))
    return figure
