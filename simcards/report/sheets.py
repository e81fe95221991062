"""Tables for people, as cells of text that the terminal, Markdown and the HTML page all lay out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from simcards.report.columns import (
    FLAG_NOTE,
    GRIDS,
    LISTS,
    MOVE,
    RATE,
    SETTING,
    WIN_RATE,
    Cell,
    Column,
    flagged,
    interval,
    plus_minus,
    share,
    verdict,
    word,
)
from simcards.results import wording
from simcards.results.findings import Findings, Row, distinct, grouped, is_flagged
from simcards.results.wording import percent, points
from simcards.text import spell

_MOST_MOVES_SHOWN = 300
_WIDEST_GRID = 7


@dataclass(frozen=True)
class Sheet:
    title: str
    headings: list[str]
    is_number: list[bool]
    cells: list[list[str]]
    notes: list[str] = field(default_factory=list)
    section: str = ""


def sheets(findings: Findings) -> list[Sheet]:
    tables = findings.tables
    if "sections" in tables:
        return [sheet for section in tables["sections"] for sheet in _section_sheets(section, findings)]
    names = sorted((name for name in tables if tables[name]), key=lambda name: name != "costliest")
    return [sheet for name in names for sheet in _table_sheets(name, tables[name], findings)]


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
                plus_minus("win_rate"),
            )
    elif name == "policies":
        yield from _policy_sheets(rows, findings.tables["parameters"])
    elif name in GRIDS:
        title, down, across, cell = GRIDS[name]
        for players, own in grouped(rows, "players").items():
            if len(distinct(own, across)) <= _WIDEST_GRID:
                yield _grid(f"{title}, {players} players", own, down, across, cell)
            else:
                yield _list(f"{name.capitalize()}, {players} players", own, [word(down), word(across), *WIN_RATE])
    elif name == "moves" and len(rows) > _MOST_MOVES_SHOWN:
        yield _list(f"The first {_MOST_MOVES_SHOWN} moves (the CSV and JSON have all)", rows[:_MOST_MOVES_SHOWN], MOVE)
    elif name in LISTS:
        yield _list(LISTS[name][0], rows, LISTS[name][1])


def _section_sheets(section: Row, findings: Findings) -> Iterator[Sheet]:
    title, kind = section["section"], section["kind"]
    rows = [row for row in findings.tables["endings" if kind == "endings" else "effects"] if row["section"] == title]
    if kind == "endings":
        made = [_list(f"Share of deals that end in a {rows[0]['end']}", rows, [word("policy"), *RATE])]
    elif kind == "sweep":
        made = [
            _grid(
                f"Effect of {own[0]['parameter']} by table size (columns), in points over {baseline} "
                f"against {against}{f' ({rules})' if rules else ''}",
                own, "value", "players", plus_minus("effect", points),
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
    choice = [word(key) for key in ("policy", "baseline") if len(distinct(rows, key)) > 1]
    columns = [
        word("field"),
        *choice,
        Column("effect", flagged(lambda row: points(row["effect"]))),
        interval(points),
        Column("verdict", verdict, is_number=False),
        Column("win rate", plus_minus("policy_rate", prefix="policy_rate")),
        Column("baseline's", plus_minus("baseline_rate", prefix="baseline_rate")),
        share("par", decimals=1),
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
    varying = [column for key, column in SETTING.items() if key in always or len({row.get(key) for row in rows}) > 1]
    endings = [
        share(f"{end}_rate", f"{end}s") for end in ("stalemate", "burn") if any(row.get(f"{end}_rate") for row in rows)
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
