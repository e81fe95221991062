"""How each table's columns read to people."""

import math
from collections.abc import Callable
from typing import NamedTuple

from simcards.results.findings import FLAGGED_STALEMATE_RATE, Row, is_flagged
from simcards.results.wording import percent, points
from simcards.text import spell

FLAG = "*"
FLAG_NOTE = f"{FLAG} Over {FLAGGED_STALEMATE_RATE:.0%} of the games behind this number were stalemates."

Cell = Callable[[Row], str]


class Column(NamedTuple):
    heading: str
    cell: Cell
    is_number: bool = True


def word(key: str, heading: str = "") -> Column:
    return Column(heading or key, lambda row: "" if row[key] is None else spell(row[key]), is_number=False)


def count(key: str, heading: str = "") -> Column:
    return Column(heading or key, lambda row: f"{row[key]:,.0f}")


def share(key: str, heading: str = "", decimals: int = 2) -> Column:
    return Column(heading or key, lambda row: percent(row[key], decimals))


def flagged(cell: Cell) -> Cell:
    return lambda row: cell(row) + FLAG * is_flagged(row)


def interval(show: Callable[[float], str], prefix: str = "ci") -> Column:
    low, high = f"{prefix}_low", f"{prefix}_high"
    return Column("95% interval", lambda row: "" if row[low] is None else f"{show(row[low])} to {show(row[high])}")


def plus_minus(key: str, show: Callable[[float], str] = percent, prefix: str = "ci") -> Cell:
    def cell(row: Row) -> str:
        reach = max(row[f"{prefix}_high"] - row[key], row[key] - row[f"{prefix}_low"])
        return f"{show(row[key])} ±{math.ceil(reach * 10_000 - 1e-9) / 100:.2f}"

    return flagged(cell)


def _rank(row: Row) -> str:
    return str(row["rank"]) if row["rank"] == row["rank_worst"] else f"{row['rank']}-{row['rank_worst']}"


def _rating(row: Row) -> str:
    return f"{row['rating']:+.0f}" + (
        "" if row["rating_high"] is None else f" ±{row['rating_high'] - row['rating']:.1f}"
    )


def verdict(row: Row) -> str:
    return f"{row['verdict']} (never differed)" if row["never_differed"] else str(row["verdict"])


SETTING = {
    "game": word("game"),
    "rules": Column("rules", lambda row: row.get("change") or row["rules"] or "default", is_number=False),
    "players": Column("players", lambda row: str(row["players"])),
}
WIN_RATE = [Column("win rate", flagged(lambda row: percent(row["win_rate"]))), interval(percent), share("par")]
RATE = [share("rate"), interval(percent)]
_RANK = Column("rank", _rank)
MOVE = [
    count("line"), count("move"), count("seat"), word("hand"), word("played"), share("chance", decimals=0),
    word("best"), share("best_chance", "its chance", 0), Column("cost", lambda row: points(row["cost"], 1)),
    Column("95% interval", lambda row: "exact" if row["exact"] else interval(lambda end: points(end, 1)).cell(row)),
]  # fmt: skip

LISTS: dict[str, tuple[str, list[Column]]] = {
    "seats": (
        "Win rate by seat",
        [count("seat"), word("policy"), *WIN_RATE, Column("advantage", lambda row: points(row["advantage"]))],
    ),
    "endings": ("How deals end", [word("end"), *RATE]),
    "averages": (
        "Averages",
        [word("measure"), Column("mean", lambda row: f"{row['mean']:.2f}"), interval("{:.2f}".format)],
    ),
    "dealt_maija": ("Loss rate of whoever is dealt Maija", [word("dealt_to", "dealt to"), *RATE]),
    "standings": ("Standings", [_RANK, word("policy"), *WIN_RATE, Column("rating", _rating)]),
    "mixed_standings": ("Standings at mixed tables", [_RANK, word("policy"), *WIN_RATE]),
    "equilibrium": (
        "Equilibrium mix",
        [word("policy"), share("share", decimals=1), interval(lambda end: percent(end, 1))],
    ),
    "tuned": ("Parameters", [word("parameter"), word("start"), word("value", "tuned")]),
    "costliest": ("The costliest moves (cost in percentage points)", MOVE),
    "moves": ("Every move", MOVE),
    "options": (
        "Options (--rule name=value)",
        [word("option"), word("value", "in force"), word("allowed"), word("meaning")],
    ),
    "variants": ("Variants (--variant name)", [word("variant")]),
    "questions": ("", [word("question"), word("title", "asks")]),
}

# By table: its title, the keys of its rows and columns, and a cell.
GRIDS: dict[str, tuple[str, str, str, Cell]] = {
    "matchups": (
        "Win rate of each policy (rows) at a table of each other (columns)",
        "policy",
        "field",
        plus_minus("win_rate"),
    ),
    "neighbours": (
        "Win rate of each policy (rows) by who plays just before it (columns)",
        "policy",
        "previous",
        plus_minus("win_rate"),
    ),
    "partners": (
        "Win rate of each policy (rows) with each partner (columns)",
        "policy",
        "partner",
        plus_minus("win_rate"),
    ),
    "finishing": ("Finishing place (columns; 1 is first out) by seat", "seat", "place", plus_minus("rate")),
    "points": ("Points in a deal, by side (columns)", "points", "side", plus_minus("rate")),
    "stakes": ("Stake won in a deal, by side (columns)", "stake", "side", plus_minus("rate")),
}
