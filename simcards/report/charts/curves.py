"""Lines: a parameter's curve with its band, a tuner's progress, and a game under review."""

from typing import Any

from matplotlib.ticker import MaxNLocator

from simcards.report.charts.canvas import GREY, INK, WIDTH, Chart, add_legend, fitted, new_chart, series_style
from simcards.report.charts.effects import AXIS, series_label
from simcards.report.sheets import FLAG
from simcards.studies import wording
from simcards.studies.findings import Findings, Row, distinct, grouped, is_flagged
from simcards.text import listed, spell

_BAND = "Bands are 95% intervals."
_OFF_SCALE = 2.5  # times the size of every other value's effect


def win_rates(findings: Findings, rows: list[Row]) -> Chart:
    best = max(rows, key=lambda row: row["win_rate"] - row["par"])
    title = f"The best {best['parameter']} is {spell(best['value'])}: it wins {wording.percent(best['win_rate'], 1)} with {best['players']} players, where par is {wording.percent(best['par'], 1)}"
    subtitle = f"Against {listed(distinct(rows, 'field'))} opponents. {_BAND} Dashed lines are par."
    chart, axes = _curves(findings, rows, "win_rate", title, subtitle, rows[0]["parameter"], "win rate (%)")
    for par in {round(100 * row["par"], 1) for row in rows if row["value"] == best["value"]}:
        axes.axhline(par, color=GREY, linestyle="--", linewidth=1, zorder=1.6)
    return chart


def effects(findings: Findings, rows: list[Row]) -> Chart:
    return section(findings, rows, {"summary": wording.best_value(rows), "axis": ""})


def section(findings: Findings, rows: list[Row], section: Row) -> Chart:
    largest = {value: max(abs(row["effect"]) for row in own) for value, own in grouped(rows, "value").items()}
    *others, extreme = sorted(largest, key=largest.__getitem__)
    is_off_scale = len(others) > 2 and largest[extreme] > _OFF_SCALE * largest[others[-1]] > 0
    subtitle = f"Compared with {listed(distinct(rows, 'baseline'))}, against {listed(distinct(rows, 'field'))} opponents. {_BAND}"
    if is_off_scale:
        span = wording.points_span(row["effect"] for row in rows if row["value"] == extreme)
        subtitle += f" {rows[0]['parameter']}={spell(extreme)} is off the scale, at {span} points."
    chart, axes = _curves(
        findings,
        rows,
        "effect",
        section["summary"],
        subtitle,
        section["axis"] or rows[0]["parameter"],
        AXIS.replace(" (", "\n("),
    )
    axes.axhline(0, color=INK, linewidth=1, zorder=1.6)
    if is_off_scale:
        ends = [0] + [100 * row[end] for row in rows if row["value"] != extreme for end in ("ci_low", "ci_high")]
        room = 0.12 * (max(ends) - min(ends))
        axes.set_ylim(min(ends) - room, max(ends) + room)
    return chart


def _curves(
    findings: Findings, rows: list[Row], key: str, title: str, subtitle: str, across: str, up: str
) -> tuple[Chart, Any]:
    varying = [name for name in ("field", "rules", "baseline") if name in rows[0] and len(distinct(rows, name)) > 1]
    curves = list(grouped(rows, "players", "game", *varying).values())
    labels = [
        ", ".join(filter(None, (f"{own[0]['players']} players", series_label(own[0], varying)))) for own in curves
    ]
    chart = new_chart(findings, rows, title, subtitle, 4.0, labels)
    axes: Any = chart.subplots()
    handles = []
    for index, own in enumerate(curves):
        values, style = [float(row["value"]) for row in own], series_style(index)
        low, middle, high = ([100 * row[name] for row in own] for name in ("ci_low", key, "ci_high"))
        axes.fill_between(values, low, high, color=style["color"], alpha=0.22, linewidth=0)
        handles += axes.plot(values, middle, markersize=5 if len(own) < 30 else 3, linewidth=1.6, **style)
        for row in filter(is_flagged, own):
            axes.annotate(FLAG, (row["value"], 100 * row[key]), (3, 0), textcoords="offset points")
    if isinstance(rows[0]["value"], bool):
        axes.set_xticks([0, 1], ["false", "true"])
    else:
        axes.xaxis.set_major_locator(MaxNLocator(12, steps=[1, 2, 5, 10], integer=isinstance(rows[0]["value"], int)))
    axes.set(xlabel=fitted(across, WIDTH - 1.3, 2), ylabel=up)
    axes.grid()
    add_legend(chart, handles, labels)
    return chart, axes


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
        title = f"The costliest move is number {worst['move']}: seat {worst['seat']} gave up {100 * worst['cost']:.0f} points of winning chance"
    subtitle = f"The record on line {shown[0]['line']}. Each mover's chance from their own view; a stem rises to that of a better move."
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
