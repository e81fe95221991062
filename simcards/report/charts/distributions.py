"""How game lengths, points and stakes are spread."""

from itertools import accumulate
from typing import Any

from matplotlib.ticker import MaxNLocator

from simcards.report.charts.canvas import INK, Chart, add_legend, new_chart, series_style
from simcards.results import wording
from simcards.results.findings import Findings, Row, distinct, grouped

_SHOWN_SHARE = 0.99


def _quantile(rows: list[Row], share: float) -> int:
    totals = accumulate(row["rate"] for row in rows)
    return int(next((row for row, total in zip(rows, totals, strict=True) if total >= share), rows[-1])["length"])


def length(findings: Findings, rows: list[Row]) -> Chart:
    sizes, unit = grouped(rows, "players"), rows[0]["unit"]
    medians = sorted({_quantile(own, 0.5) for own in sizes.values()})
    longest = max(_quantile(own, _SHOWN_SHARE) for own in sizes.values())
    title = f"The median deal has {' to '.join(map(str, sorted({medians[0], medians[-1]})))} {unit}"
    subtitle = f"Bands are 95% intervals. At least {_SHOWN_SHARE:.0%} of deals are shown."
    subtitle += f" The last point is {longest} or more." * any(
        row["or_more"] and row["length"] == longest for row in rows
    )
    labels = [f"{players} players" for players in sizes]
    chart = new_chart(findings, rows, title, subtitle, 3.2, labels)
    axes: Any = chart.subplots()
    handles = []
    for index, own in enumerate(sizes.values()):
        by_length, style = {row["length"]: row for row in own}, series_style(index)
        lengths = range(own[0]["length"], min(own[-1]["length"], longest) + 1)
        low, rate, high = (
            [100 * by_length.get(each, {}).get(key, 0) for each in lengths] for key in ("ci_low", "rate", "ci_high")
        )
        axes.fill_between(lengths, low, high, color=style["color"], alpha=0.22, linewidth=0)
        handles += axes.plot(lengths, rate, markersize=4 if longest < 60 else 2, linewidth=1.4, **style)
    axes.set(xlabel=f"length of a deal ({unit})", ylabel="share of deals (%)", ylim=(0, None))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.grid()
    add_legend(chart, handles, labels)
    return chart


def points(findings: Findings, rows: list[Row]) -> Chart:
    usual = max((row for row in rows if row["side"] == 0), key=lambda row: row["rate"])
    title = f"Side 0 most often takes {usual['points']} points, in {wording.percent(usual['rate'], 1)} of deals"
    return _by_side(findings, rows, "points", title, "points taken in a deal")


def stakes(findings: Findings, rows: list[Row]) -> Chart:
    raised = sum(row["rate"] for row in rows if row["stake"] > 1)
    return _by_side(
        findings,
        rows,
        "stake",
        f"{wording.percent(raised, 1)} of deals are won for more than a single stake",
        "stake won in a deal",
    )


def _by_side(findings: Findings, rows: list[Row], key: str, title: str, axis: str) -> Chart:
    sides, amounts = grouped(rows, "side"), distinct(rows, key)
    labels = [f"side {side}" for side in sides]
    chart = new_chart(findings, rows, title, "Side 0 is seat 0's. Whiskers are 95% intervals.", 3.2, labels)
    axes: Any = chart.subplots()
    handles, width = [], 0.8 / len(sides)
    for side, own in sides.items():
        places = [index - 0.4 + width * (side + 0.5) for index in range(len(amounts))]
        reach = [[100 * abs(row[end] - row["rate"]) for row in own] for end in ("ci_low", "ci_high")]
        colour = series_style(side)["color"]
        handles.append(
            axes.bar(
                places, [100 * row["rate"] for row in own], width, color=colour, yerr=reach, ecolor=INK, capsize=1.5
            )
        )
    axes.set_xticks(range(len(amounts)), amounts)
    axes.set(xlabel=axis, ylabel="share of deals (%)")
    axes.grid(axis="y")
    add_legend(chart, handles, labels)
    return chart
