"""Bar charts of rates."""

from collections.abc import Callable

from simcards.report.charts.bars import Bar, bar_chart
from simcards.report.charts.canvas import Chart
from simcards.report.columns import FLAG
from simcards.results import wording
from simcards.results.findings import Findings, Row, distinct, grouped, is_flagged

_FROM_PAR = "Bars run from par to the win rate; whiskers are 95% intervals."
_WHISKERS = "Whiskers are 95% intervals."


def _bar(row: Row, label: str, key: str = "win_rate", prefix: str = "ci") -> Bar:
    ends = (100 * row[name] for name in (key, f"{prefix}_low", f"{prefix}_high"))
    return Bar(label, *ends, note=wording.percent(row[key], 1) + FLAG * is_flagged(row), base=100 * row.get("par", 0))  # type: ignore[misc]


def _by_size(rows: list[Row], bar: Callable[[Row], Bar]) -> dict[str, list[Bar]]:
    return {f"{players} players": list(map(bar, own)) for players, own in grouped(rows, "players").items()}


def seats(findings: Findings, rows: list[Row]) -> Chart:
    best = max(rows, key=lambda row: row["advantage"])
    title = wording.best_seat([row for row in rows if row["players"] == best["players"]]).removesuffix(".")
    panels = _by_size(rows, lambda row: _bar(row, f"seat {row['seat']}: {row['policy']}"))
    return bar_chart(findings, rows, title, _FROM_PAR, "win rate (%)", panels, "par")


def _leader(rows: list[Row]) -> str:
    sizes = grouped(rows, "players")
    if len(sizes) == 1:
        return wording.winner(rows)
    sole: dict[str, list[int]] = {}
    for players, own in sizes.items():
        leaders = [row["policy"] for row in own if row["rank"] == 1]
        sole.setdefault(f"{leaders[0]} is strongest" if len(leaders) == 1 else "the top is tied", []).append(players)
    return "; ".join(f"{claim} with {wording.table_sizes(own)}" for claim, own in sole.items())


def standings(findings: Findings, rows: list[Row]) -> Chart:
    subtitle = f"Mean win rate at a table of each other policy. {_FROM_PAR}"
    panels = _by_size(rows, lambda row: _bar(row, row["policy"]))
    return bar_chart(
        findings, rows, f"In {wording.game_title(rows[0])}, {_leader(rows)}", subtitle, "win rate (%)", panels, "par"
    )


def mixed_standings(findings: Findings, rows: list[Row]) -> Chart:
    subtitle = f"Different policies at one table, in every seat order. {_FROM_PAR}"
    panels = _by_size(rows, lambda row: _bar(row, row["policy"]))
    return bar_chart(findings, rows, f"At mixed tables, {_leader(rows)}", subtitle, "win rate (%)", panels, "par")


def ratings(findings: Findings, rows: list[Row]) -> Chart:
    def bar(row: Row) -> Bar:
        rating = row["rating"]
        return Bar(row["policy"], rating, row["rating_low"] or rating, row["rating_high"] or rating, f"{rating:+.0f}")

    best = max(rows, key=lambda row: row["rating"])
    title = f"The highest rating is {best['rating']:+.0f}, for {best['policy']} with {best['players']} players"
    subtitle = f"Fitted to the log odds of every matchup; the mean is zero. {_WHISKERS}"
    return bar_chart(findings, rows, title, subtitle, "rating (Elo points)", _by_size(rows, bar))


def compared(findings: Findings, rows: list[Row]) -> Chart:
    among = len(distinct(rows, "field")) > 1
    panels = {
        f"{players} players": [
            _bar(row, row[key] + f" among {row['field']}" * among, f"{key}_rate", f"{key}_rate")
            for row in own
            for key in ("policy", "baseline")
        ]
        for players, own in grouped(rows, "players").items()
    }
    widest = max(rows, key=lambda row: abs(row["effect"]))
    rates = [wording.percent(widest[key], 1) for key in ("policy_rate", "baseline_rate")]
    title = (
        f"With {widest['players']} players, {widest['policy']} wins {rates[0]} and {widest['baseline']} {rates[1]} "
        f"against {widest['field']} opponents"
    )
    return bar_chart(findings, rows, title, _FROM_PAR, "win rate (%)", panels, "par")


def endings(findings: Findings, rows: list[Row]) -> Chart:
    unusual = [row for row in rows if row["end"] != "finished"]
    title = f"A {unusual[0]['end']} ends {wording.rate_span(unusual)} of deals"
    bars = [_bar(row, f"{row['players']} players", "rate") for row in unusual]
    return bar_chart(
        findings,
        rows,
        title,
        f"All other deals are played out. {_WHISKERS}",
        f"{unusual[0]['end']}s (% of deals)",
        {"": bars},
    )


def section_endings(findings: Findings, rows: list[Row], section: Row) -> Chart:
    panels = _by_size(
        rows, lambda row: _bar(row, ", ".join(filter(None, (row["change"] or row["rules"], row["policy"]))), "rate")
    )
    subtitle = f"With one policy in every seat. {_WHISKERS}"
    return bar_chart(findings, rows, section["summary"], subtitle, f"{rows[0]['end']}s (% of deals)", panels)


def dealt_maija(findings: Findings, rows: list[Row]) -> Chart:
    pars = {row["players"]: row["par"] for row in findings.tables["seats"]}
    title = f"Whoever is dealt Maija loses {wording.rate_span(grouped(rows, 'dealt_to')['anybody'])} of games"
    panels = _by_size(
        rows, lambda row: _bar(row | {"par": 1 - pars[row["players"]]}, f"dealt to {row['dealt_to']}", "rate")
    )
    return bar_chart(
        findings,
        rows,
        title,
        f"Bars run from the average player's loss rate. {_WHISKERS}",
        "loss rate (%)",
        panels,
        "par",
    )
