"""Tables for people, as cells of text that the terminal, Markdown and the HTML page all lay out."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from simcards.studies import wording
from simcards.studies.findings import FLAGGED_STALEMATE_RATE, Findings, Row, distinct, grouped, is_flagged
from simcards.studies.wording import percent, points
from simcards.text import spell

FLAG = "*"
FLAG_NOTE = f"{FLAG} Over {FLAGGED_STALEMATE_RATE:.0%} of the games behind this number were stalemates."
_MOST_MOVES_SHOWN = 300

Cell = Callable[[Row], str]


class Column(NamedTuple):
    heading: str
    cell: Cell
    is_number: bool = True


@dataclass(frozen=True)
class Sheet:
    title: str
    headings: list[str]
    is_number: list[bool]
    cells: list[list[str]]
    notes: list[str] = field(default_factory=list)
    section: str = ""


def _word(key: str, heading: str = "") -> Column:
    return Column(heading or key, lambda row: "" if row[key] is None else spell(row[key]), is_number=False)


def _count(key: str, heading: str = "") -> Column:
    return Column(heading or key, lambda row: f"{row[key]:,.0f}")


def _percent(key: str, heading: str = "", decimals: int = 2) -> Column:
    return Column(heading or key, lambda row: percent(row[key], decimals))


def _flagged(cell: Cell) -> Cell:
    return lambda row: cell(row) + FLAG * is_flagged(row)


def _interval(show: Callable[[float], str], prefix: str = "ci") -> Column:
    low, high = f"{prefix}_low", f"{prefix}_high"
    return Column("95% interval", lambda row: "" if row[low] is None else f"{show(row[low])} to {show(row[high])}")


def _plus_minus(key: str, show: Callable[[float], str] = percent, prefix: str = "ci") -> Cell:
    def cell(row: Row) -> str:
        reach = max(row[f"{prefix}_high"] - row[key], row[key] - row[f"{prefix}_low"])
        return f"{show(row[key])} ±{math.ceil(reach * 10_000 - 1e-9) / 100:.2f}"

    return _flagged(cell)


def _rank(row: Row) -> str:
    return str(row["rank"]) if row["rank"] == row["rank_worst"] else f"{row['rank']}-{row['rank_worst']}"


def _rating(row: Row) -> str:
    return f"{row['rating']:+.0f}" + (
        "" if row["rating_high"] is None else f" ±{row['rating_high'] - row['rating']:.1f}"
    )


def _verdict(row: Row) -> str:
    return str(row["verdict"]) + " (never differed)" * row["never_differed"]


_SETTING = {
    "game": _word("game"),
    "rules": Column("rules", lambda row: row["rules"] or "default", is_number=False),
    "players": Column("players", lambda row: str(row["players"])),
}
_WIN_RATE = [Column("win rate", _flagged(lambda row: percent(row["win_rate"]))), _interval(percent), _percent("par")]
_RATE = [_percent("rate"), _interval(percent)]
_RANK = Column("rank", _rank)
_MOVE = [
    _count("line"), _count("move"), _count("seat"), _word("hand"), _word("played"), _percent("chance", decimals=0),
    _word("best"), _percent("best_chance", "its chance", 0), Column("cost", lambda row: points(row["cost"], 1)),
    Column("95% interval", lambda row: "exact" if row["exact"] else _interval(lambda end: points(end, 1)).cell(row)),
]  # fmt: skip

_LISTS: dict[str, tuple[str, list[Column]]] = {
    "seats": (
        "Win rate by seat",
        [_count("seat"), _word("policy"), *_WIN_RATE, Column("advantage", lambda row: points(row["advantage"]))],
    ),
    "endings": ("How deals end", [_word("end"), *_RATE]),
    "averages": (
        "Averages",
        [_word("measure"), Column("mean", lambda row: f"{row['mean']:.2f}"), _interval("{:.2f}".format)],
    ),
    "dealt_maija": ("Loss rate of whoever is dealt Maija", [_word("dealt_to", "dealt to"), *_RATE]),
    "standings": ("Standings", [_RANK, _word("policy"), *_WIN_RATE, Column("rating", _rating)]),
    "mixed_standings": ("Standings at mixed tables", [_RANK, _word("policy"), *_WIN_RATE]),
    "equilibrium": (
        "Equilibrium mix",
        [_word("policy"), _percent("share", decimals=1), _interval(lambda end: percent(end, 1))],
    ),
    "tuned": ("Parameters", [_word("parameter"), _word("start"), _word("value", "tuned")]),
    "costliest": ("The costliest moves (cost in percentage points)", _MOVE),
    "moves": ("Every move", _MOVE),
    "options": (
        "Options (--rule name=value)",
        [_word("option"), _word("value", "in force"), _word("allowed"), _word("meaning")],
    ),
    "variants": ("Variants (--variant name)", [_word("variant")]),
    "questions": ("", [_word("question"), _word("title", "asks")]),
}

# By table: its title, the keys of its rows and columns, and a cell.
_GRIDS: dict[str, tuple[str, str, str, Cell]] = {
    "matchups": (
        "Win rate of each policy (rows) at a table of each other (columns)",
        "policy",
        "field",
        _plus_minus("win_rate"),
    ),
    "neighbours": (
        "Win rate of each policy (rows) by who plays just before it (columns)",
        "policy",
        "previous",
        _plus_minus("win_rate"),
    ),
    "partners": (
        "Win rate of each policy (rows) with each partner (columns)",
        "policy",
        "partner",
        _plus_minus("win_rate"),
    ),
    "finishing": ("Finishing place (columns; 1 is first out) by seat", "seat", "place", _plus_minus("rate")),
    "points": ("Points in a deal, by side (columns)", "points", "side", _plus_minus("rate")),
    "stakes": ("Stake won in a deal, by side (columns)", "stake", "side", _plus_minus("rate")),
}
_WIDEST_GRID = 7


def sheets(findings: Findings) -> list[Sheet]:
    tables = findings.tables
    if "sections" in tables:
        return [sheet for section in tables["sections"] for sheet in _section_sheets(section, findings)]
    return [sheet for name, rows in tables.items() if rows for sheet in _table_sheets(name, rows, findings)]


def _table_sheets(name: str, rows: list[Row], findings: Findings) -> Iterator[Sheet]:
    if name == "effects" and "curve" not in findings.tables:
        yield _effects("Effect on the win rate, in percentage points", rows)
    elif name == "curve":
        for (field_name, parameter), own in grouped(rows, "field", "parameter").items():
            yield _grid(
                f"Win rate by {parameter} against {field_name}, by table size (columns)",
                own,
                "value",
                "players",
                _plus_minus("win_rate"),
            )
    elif name == "policies":
        yield from _policy_sheets(rows, findings.tables["parameters"])
    elif name in _GRIDS:
        title, down, across, cell = _GRIDS[name]
        for players, own in grouped(rows, "players").items():
            if len(distinct(own, across)) <= _WIDEST_GRID:
                yield _grid(f"{title}, {players} players", own, down, across, cell)
            else:
                yield _list(f"{name.capitalize()}, {players} players", own, [_word(down), _word(across), *_WIN_RATE])
    elif name == "moves" and len(rows) > _MOST_MOVES_SHOWN:
        yield _list(f"The first {_MOST_MOVES_SHOWN} moves (the CSV and JSON have all)", rows[:_MOST_MOVES_SHOWN], _MOVE)
    elif name in _LISTS:
        yield _list(_LISTS[name][0], rows, _LISTS[name][1])


def _section_sheets(section: Row, findings: Findings) -> Iterator[Sheet]:
    title, kind = section["section"], section["kind"]
    rows = [row for row in findings.tables["endings" if kind == "endings" else "effects"] if row["section"] == title]
    if kind == "endings":
        made = [_list(f"Share of deals that end in a {rows[0]['end']}", rows, [_word("policy"), *_RATE])]
    elif kind == "sweep":
        made = [
            _grid(
                f"Effect of {own[0]['parameter']} by table size (columns), in points over {baseline} against {against}" + f" ({rules})" * bool(rules),
                own, "value", "players", _plus_minus("effect", points),
            )
            for (rules, baseline, against), own in grouped(rows, "rules", "baseline", "field").items()
        ]  # fmt: skip
    else:
        made = [_effects(_effects_title(kind, rows), rows)]
    for sheet in made:
        yield replace(sheet, section=title)


def _effects_title(kind: str, rows: list[Row]) -> str:
    choices = grouped(rows, "policy", "baseline")
    policy, baseline = next(iter(choices)) if len(choices) == 1 else ("each policy", "its baseline")
    measured = {"rule": f"Change in the gain of {policy} over {baseline}", "seats": "Seat 0 against the other seats"}
    return f"{measured.get(kind, f'Effect of {policy} instead of {baseline}')}, in percentage points"


def _effects(title: str, rows: list[Row]) -> Sheet:
    choice = [_word(key) for key in ("policy", "baseline") if len(distinct(rows, key)) > 1]
    columns = [
        _word("field"),
        *choice,
        Column("effect", _flagged(lambda row: points(row["effect"]))),
        _interval(points),
        Column("verdict", _verdict, is_number=False),
        Column("win rate", _plus_minus("policy_rate", prefix="policy_rate")),
        Column("baseline's", _plus_minus("baseline_rate", prefix="baseline_rate")),
        _percent("par", decimals=1),
    ]
    return _list(title, rows, columns, always=("players",))


def _policy_sheets(policies: list[Row], parameters: list[Row]) -> Iterator[Sheet]:
    for game, own in grouped(policies, "game").items():
        cells = []
        for policy in own:
            cells.append([policy["policy"], "", policy["summary"]])
            cells += [
                [f"  {row['parameter']}={row['default']}", row["range"] or row["type"], row["meaning"]]
                for row in parameters
                if (row["game"], row["policy"]) == (game, policy["policy"])
            ]
        yield Sheet(
            f"{wording.game_title(own[0])} ({game})", ["policy and defaults", "range", "meaning"], [False] * 3, cells
        )


def _list(title: str, rows: list[Row], columns: Sequence[Column], always: Sequence[str] = ()) -> Sheet:
    """The game, rules and table size get a column where they vary, and so do unusual endings where there were any."""
    varying = [column for key, column in _SETTING.items() if key in always or len({row.get(key) for row in rows}) > 1]
    endings = [
        _percent(f"{end}_rate", f"{end}s")
        for end in ("stalemate", "burn")
        if any(row.get(f"{end}_rate") for row in rows)
    ]
    columns = [*varying, *columns, *(endings if "seat" not in rows[0] else [])]
    cells = [[column.cell(row) for column in columns] for row in rows]
    notes = [FLAG_NOTE] * any(map(is_flagged, rows))
    return Sheet(title, [each.heading for each in columns], [each.is_number for each in columns], cells, notes)


def _grid(title: str, rows: list[Row], down: str, across: str, cell: Cell) -> Sheet:
    by_place, row_keys = grouped(rows, down, across), distinct(rows, down)
    keys = sorted(
        distinct(rows, across), key=lambda key: row_keys.index(key) if down == "policy" and key in row_keys else key
    )
    cells = [
        [spell(own), *(cell(by_place[own, key][0]) if (own, key) in by_place else "" for key in keys)]
        for own in row_keys
    ]
    if "win_rate" in rows[0]:
        cells.append(
            [
                "par",
                *(
                    percent(sum(row["par"] for row in own) / len(own))
                    for own in map(grouped(rows, across).__getitem__, keys)
                ),
            ]
        )
    notes = [FLAG_NOTE] * any(map(is_flagged, rows))
    return Sheet(
        title, [rows[0].get("parameter") or down, *map(spell, keys)], [False] + [True] * len(keys), cells, notes
    )
