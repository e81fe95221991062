"""Effects by table size, with their intervals and a zero line."""

from collections.abc import Sequence
from typing import Any

from matplotlib.ticker import MaxNLocator

from simcards.report.charts.bars import annotate_right
from simcards.report.charts.canvas import INK, Chart, add_legend, new_chart, series_style
from simcards.report.columns import FLAG
from simcards.results import wording
from simcards.results.findings import Findings, Row, distinct, grouped, is_flagged

AXIS = "effect on the win rate (percentage points)"
_ROW_HEIGHT = 0.235
_GAP = 0.6  # rows between table sizes


def comparison(findings: Findings, rows: list[Row]) -> Chart:
    tuned = findings.study == "tune"
    choice = (
        "On fresh deals, the tuned setting"
        if tuned
        else f"Playing {rows[0]['policy']} instead of {rows[0]['baseline']}"
    )
    return _chart(findings, rows, f"{choice} {wording.overall(rows)}", "", ("field",))


def headline(findings: Findings, rows: list[Row]) -> Chart:
    subject = next(each["subject"] for each in findings.tables["sections"] if each["headline"])
    keys = (
        ("field", "rules")
        if len(grouped(rows, "field", "rules", "players")) == len(rows)
        else ("policy", "field", "rules")
    )
    return _chart(findings, rows, wording.sentence(f"{subject} {wording.overall(rows)}")[:-1], "", keys)


def section(findings: Findings, rows: list[Row], section: Row) -> Chart:
    keys = ("policy", "field", "change" if section["kind"] == "rule" else "rules")
    return _chart(findings, rows, section["summary"], section["about"], keys)


def series_label(row: Row, keys: Sequence[str]) -> str:
    names = {"field": f"against {row['field']}", "rules": row["rules"] or "default rules"}
    return ", ".join(names.get(key) or row[key] for key in keys)


def _chart(findings: Findings, rows: list[Row], title: str, about: str, keys: tuple[str, ...]) -> Chart:
    varying = [key for key in keys if len(distinct(rows, key)) > 1] or ["field"]
    labels = list(dict.fromkeys(series_label(row, varying) for row in rows))
    sizes = grouped(rows, "players")
    length = len(rows) + _GAP * len(sizes)
    subtitle = f"{about} Dots are paired effects and lines their 95% intervals, where wider than the dot."
    if any(row["verdict"] == "no-difference" and row["ci_low"] * row["ci_high"] > 0 for row in rows):
        subtitle += " No difference means too small to matter."
    chart = new_chart(findings, rows, title, subtitle, _ROW_HEIGHT * max(length, 3) + 0.7, labels)
    axes: Any = chart.subplots()
    handles, ticks, top = {}, [], 0.0
    for band, own in enumerate(sizes.values()):
        places = [top + _GAP / 2 + 0.5 + index for index in range(len(own))]
        for place, row in zip(places, own, strict=True):
            label = series_label(row, varying)
            style = series_style(labels.index(label))
            axes.plot([100 * row["ci_low"], 100 * row["ci_high"]], [place, place], color=style["color"], linewidth=1.8)
            [handles[label]] = axes.plot(100 * row["effect"], place, linestyle="none", markersize=6.5, **style)
        annotate_right(
            axes,
            places,
            [
                f"{wording.points(row['effect'])}{FLAG * is_flagged(row)}  {row['verdict'].replace('-', ' ')}"
                for row in own
            ],
        )
        ticks.append(sum(places) / len(places))
        axes.axhspan(
            top, top := top + len(own) + _GAP, color="#f3f3f3" if band % 2 == 0 else "none", linewidth=0, zorder=0
        )
    axes.axvline(0, color=INK, linewidth=1, zorder=1.6)
    axes.set_yticks(ticks, [f"{players} players" for players in sizes])
    axes.set(ylim=(length, 0), xlabel=AXIS)
    axes.margins(x=0.07)
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")
    add_legend(chart, [handles[label] for label in labels], labels)
    return chart
