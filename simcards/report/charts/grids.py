"""Heat maps."""

from typing import Any

import numpy as np
from matplotlib.colors import CenteredNorm, LinearSegmentedColormap

from simcards.report.charts.canvas import BLUE, INK, VERMILLION, WIDTH, Chart, fitted, inches, new_chart
from simcards.report.columns import FLAG
from simcards.results import wording
from simcards.results.findings import Findings, Row, distinct, is_flagged

_DIVERGING = LinearSegmentedColormap.from_list("around par", [VERMILLION, "#fafafa", BLUE])
_LABEL_WIDTH = 2.6
_LEAST_CELL = 0.43  # inches, for "100.0"
_FURNITURE = 0.7


def _policy_grid(findings: Findings, rows: list[Row], key: str, title: str, across: str) -> Chart:
    order = [row["policy"] for row in findings.tables["standings"] if row["players"] == rows[0]["players"]]
    order = list(dict.fromkeys([*order, *distinct(rows, "policy")]))
    cells = {(order.index(row["policy"]), order.index(row[key])): row for row in rows}
    par = sum(row["par"] for row in rows) / len(rows)
    return _heat_map(findings, cells, "win_rate", par, title, (order, order), across, "win rate (%)")


def matchups(findings: Findings, rows: list[Row]) -> Chart:
    best = max(rows, key=lambda row: row["win_rate"])
    rate = wording.percent(best["win_rate"], 1)
    title = f"The most one-sided matchup: {best['policy']} wins {rate} at a table of {best['field']}"
    return _policy_grid(findings, rows, "field", title, "at a table of")


def neighbours(findings: Findings, rows: list[Row]) -> Chart:
    def after(name: str) -> float:
        return float(np.mean([row["win_rate"] - overall[row["policy"]] for row in rows if row["previous"] == name]))

    overall = {
        row["policy"]: row["win_rate"]
        for row in findings.tables["mixed_standings"]
        if row["players"] == rows[0]["players"]
    }
    best = max(distinct(rows, "previous"), key=after)
    title = (
        f"It is best to play just after {best}: {wording.points(after(best), 1)} points on a policy's usual win rate"
    )
    return _policy_grid(findings, rows, "previous", title, "playing just after")


def partners(findings: Findings, rows: list[Row]) -> Chart:
    best = max(rows, key=lambda row: row["win_rate"])
    title = f"The best pair is {best['policy']} with {best['partner']}, winning {wording.percent(best['win_rate'], 1)}"
    return _policy_grid(findings, rows, "partner", title, "with the partner")


def finishing(findings: Findings, rows: list[Row]) -> Chart:
    players = rows[0]["players"]
    first = max((row for row in rows if row["place"] == 1), key=lambda row: row["rate"])
    title = f"Seat {first['seat']} is most often first out, in {wording.percent(first['rate'], 1)} of games"
    cells = {(row["seat"], row["place"] - 1): row for row in rows}
    names = [f"seat {seat}" for seat in range(players)], [str(place + 1) for place in range(players)]
    return _heat_map(
        findings,
        cells,
        "rate",
        1 / players,
        title,
        names,
        "finishing place (all who are left in a stalemate come last)",
        "share of games (%)",
    )


def _heat_map(
    findings: Findings,
    cells: dict[tuple[int, int], Row],
    key: str,
    par: float,
    title: str,
    names: tuple[list[str], list[str]],
    axis: str,
    unit: str,
) -> Chart:
    size, rows = len(names[0]), list(cells.values())
    down, across = ([fitted(name, _LABEL_WIDTH) for name in each] for each in names)
    room = WIDTH - _FURNITURE - max(map(inches, down))
    if max(map(inches, across)) + 0.08 > room / size:  # the names don't fit side by side, so the rows number them
        down = [fitted(f"{number}. {name}", _LABEL_WIDTH) for number, name in enumerate(names[0], 1)]
        across = [str(number + 1) for number in range(size)]
    width = max(WIDTH, _FURNITURE + max(map(inches, down)) + _LEAST_CELL * size)
    row_height = max(0.36, 0.1 + 0.17 * max(name.count("\n") + 1 for name in down))
    reach = max(max(row["ci_high"] - row[key], row[key] - row["ci_low"]) for row in rows)
    subtitle = (
        f"Blue is above the par of {wording.percent(par, 1)}, and orange below. "
        f"Every 95% interval is within ±{100 * reach:.2g} points."
    )
    chart = new_chart(findings, rows, title, subtitle, row_height * size + 1.35, width=width)
    axes: Any = chart.subplots()
    values = np.full((size, size), np.nan)
    for place, row in cells.items():
        values[place] = 100 * row[key]
    norm = CenteredNorm(100 * par, max(float(np.nanmax(np.abs(values - 100 * par))), 100 * reach))
    edges = np.arange(size + 1) - 0.5
    mesh = axes.pcolormesh(
        edges, edges, values, cmap=_DIVERGING.with_extremes(bad="#dddddd"), norm=norm, edgecolors="white", linewidth=1
    )
    for (y, x), row in cells.items():
        colour = "white" if abs(norm(values[y, x]) - 0.5) > 0.38 else INK
        label = axes.text(
            x,
            y,
            f"{values[y, x]:.1f}{FLAG * is_flagged(row)}",
            ha="center",
            va="center",
            color=colour,
            size=10 if size <= 8 else 8,
        )
        label.set_in_layout(False)
    axes.set_xticks(range(size), across)
    axes.set_yticks(range(size), down)
    axes.set(ylim=(size - 0.5, -0.5), xlabel=axis)
    axes.xaxis.tick_top()
    axes.xaxis.set_label_position("top")
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    bar = chart.colorbar(
        mesh, location="bottom", label=unit, fraction=0.5 / (row_height * size + 0.6), aspect=32, pad=0.01
    )
    bar.ax.set_xlim(max(norm.vmin or 0, 0), min(norm.vmax or 100, 100))
    return chart
