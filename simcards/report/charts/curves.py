"""Lines: a parameter's curve with its band, a tuner's progress, and a game under review."""

from itertools import pairwise
from typing import Any

from matplotlib.ticker import MaxNLocator

from simcards.report.charts.canvas import GREY, INK, WIDTH, Chart, add_legend, fitted, new_chart, series_style
from simcards.report.charts.effects import AXIS, series_label
from simcards.report.columns import FLAG
from simcards.results import wording
from simcards.results.findings import Findings, Row, distinct, grouped, is_flagged
from simcards.text import listed, spell

_BAND = "Bands are 95% intervals."
_WIDE_GAP = 0.3  # of the vertical axis


def win_rates(findings: Findings, rows: list[Row]) -> Chart:
    best = max(rows, key=lambda row: row["win_rate"] - row["par"])
    title = (
        f"{best['parameter']}={spell(best['value'])} is furthest above par: it wins "
        if best["ci_low"] > best["par"]
        else f"No value of {best['parameter']} is clearly above par: the best wins "
    ) + f"{wording.percent(best['win_rate'], 1)} with {best['players']} players"
    subtitle = f"Against {listed(distinct(rows, 'field'))} opponents. {_BAND} Dashed lines are par."
    pars = {round(100 * row["par"], 1) for row in rows if row["value"] == best["value"]}
    level = {"color": GREY, "linestyle": "--"}
    return _curves(findings, rows, "win_rate", (title, subtitle), (rows[0]["parameter"], "win rate (%)"), pars, level)


def effects(findings: Findings, rows: list[Row]) -> Chart:
    return section(findings, rows, {"summary": wording.best_value(rows), "axis": ""})


def section(findings: Findings, rows: list[Row], section: Row) -> Chart:
    baselines, fields = (listed(distinct(rows, key)) for key in ("baseline", "field"))
    titles = section["summary"], f"Compared with {baselines}, against {fields} opponents. {_BAND}"
    axes = section["axis"] or rows[0]["parameter"], AXIS.replace(" (", "\n(")
    return _curves(findings, rows, "effect", titles, axes, {0}, {"color": INK})


def _stretches(rows: list[Row], levels: set[float]) -> list[tuple[float, float]]:
    """The parts of the vertical axis to show, top first. It is broken where points far below would flatten the rest."""
    spans = sorted([(100 * row["ci_low"], 100 * row["ci_high"]) for row in rows] + [(each, each) for each in levels])

    def padded(some: list[tuple[float, float]], share: float) -> tuple[float, float]:
        low, high = some[0][0], max(high for _, high in some)
        return low - share * (high - low) - 1e-6, high + share * (high - low) + 1e-6

    low, high = padded(spans, 0)
    for count in range(1, len(spans) // 4 + 1):
        if spans[count][0] - padded(spans[:count], 0)[1] > _WIDE_GAP * (high - low):
            return [padded(spans[count:], 0.08), padded(spans[:count], 0.25)]
    return [padded(spans, 0.06)]


def _curves(
    findings: Findings,
    rows: list[Row],
    key: str,
    titles: tuple[str, str],
    axis_names: tuple[str, str],
    levels: set[float],
    level_style: dict[str, str],
) -> Chart:
    varying = [name for name in ("field", "rules", "baseline") if name in rows[0] and len(distinct(rows, name)) > 1]
    curves = list(grouped(rows, "players", *varying).values())
    labels = [
        ", ".join(filter(None, (f"{own[0]['players']} players", series_label(own[0], varying)))) for own in curves
    ]
    stretches = _stretches(rows, levels)
    subtitle = titles[1] + " The vertical axis is broken." * (len(stretches) > 1)
    chart = new_chart(findings, rows, titles[0], subtitle, 3.1 + 0.9 * len(stretches), labels)
    panes: Any = chart.subplots(len(stretches), squeeze=False, sharex=True, height_ratios=[3.4, 1][: len(stretches)])
    for axes, limits in zip(panes[:, 0], stretches, strict=True):
        handles = [_draw_curve(axes, own, key, series_style(index)) for index, own in enumerate(curves)]
        for level in levels:
            axes.axhline(level, linewidth=1, zorder=1.6, **level_style)
        axes.set_ylim(limits)
        axes.grid()
    for upper in panes[:-1, 0]:
        upper.spines["bottom"].set_visible(False)
        upper.tick_params(axis="x", length=0)
    values = sorted(distinct(rows, "value"))
    room = 50 / (max(len(spell(value)) for value in values) + 0.3) if len(values) < 12 else 0  # labels side by side
    if all((later - value) * room >= values[-1] - values[0] for value, later in pairwise(values)):
        axes.set_xticks(list(map(float, values)), list(map(spell, values)))
    else:
        axes.xaxis.set_major_locator(MaxNLocator(10, steps=[1, 2, 5, 10], integer=isinstance(values[0], int)))
    axes.set_xlabel(fitted(axis_names[0], WIDTH - 1.3, 2))
    panes[0, 0].set_ylabel(axis_names[1])
    add_legend(chart, handles, labels)
    return chart


def _draw_curve(axes: Any, rows: list[Row], key: str, style: dict[str, Any]) -> Any:
    values = [float(row["value"]) for row in rows]
    low, middle, high = ([100 * row[name] for row in rows] for name in ("ci_low", key, "ci_high"))
    axes.fill_between(values, low, high, color=style["color"], alpha=0.22, linewidth=0)
    for row in filter(is_flagged, rows):
        axes.annotate(FLAG, (row["value"], 100 * row[key]), (3, 0), textcoords="offset points")
    return axes.plot(values, middle, markersize=5 if len(rows) < 30 else 3, linewidth=1.6, **style)[0]


def tuning(findings: Findings, rows: list[Row]) -> Chart:
    names = {"best": "best candidate", "centre": "centre of the search", "median": "median candidate"}
    title = f"By generation {len(rows)}, the centre of the search gained {wording.points(rows[-1]['centre'])} points"
    subtitle = "Measured on each generation's own deals, where luck flatters the best candidate."
    setting = findings.tables.get("effects") or [
        row | {"players": int(size)} for row in rows[:1] for size in str(row["players"]).split(",")
    ]
    chart = new_chart(
        findings,
        [{key: row[key] for key in ("game", "players", "rules")} for row in setting],
        title,
        subtitle,
        3.4,
        list(names.values()),
    )
    axes: Any = chart.subplots()
    generations = distinct(rows, "generation")
    handles = [
        axes.plot(generations, [100 * row[key] for row in rows], markersize=4, **series_style(index))[0]
        for index, key in enumerate(names)
    ]
    axes.axhline(0, color=INK, linewidth=1, zorder=1.6)
    axes.set(xlabel="generation", ylabel="gain over the start\n(percentage points)")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.grid()
    add_legend(chart, handles, list(names.values()))
    return chart


def review(findings: Findings, rows: list[Row]) -> Chart:
    worst = next(iter(findings.tables["costliest"]), None)
    shown = grouped(rows, "record")[(worst or rows[0])["record"]]
    title = "No move was clearly worse than the best one found"
    if worst:
        loss = f"{100 * worst['cost']:.0f} points of winning chance"
        title = f"The costliest move is number {worst['move']}: seat {worst['seat']} gave up {loss}"
    subtitle = (
        f"The record on line {shown[0]['line']}. Each mover's chance from their own view; "
        "a stem rises to that of a better move."
    )
    seats = dict(sorted(grouped(shown, "seat").items()))
    labels = [f"seat {seat} {own[0]['policy']}".strip() for seat, own in seats.items()]
    chart = new_chart(findings, shown, title, subtitle, 3.6, labels)
    axes: Any = chart.subplots()
    handles = []
    for seat, own in seats.items():
        style, costly = series_style(seat), [row for row in own if row["ci_low"] > 0]
        handles += axes.plot(
            distinct(own, "move"), [100 * row["chance"] for row in own], markersize=4, linewidth=1, **style
        )
        stems = ([100 * row[key] for row in costly] for key in ("chance", "best_chance"))
        axes.vlines(distinct(costly, "move"), *stems, color=style["color"], linewidth=4, alpha=0.4)
    axes.set(xlabel="move", ylabel="chance of winning (%)", ylim=(-3, 103))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.grid()
    add_legend(chart, handles, labels)
    return chart
