"""Findings as a saved run's result.json has them."""

import functools
import re
from collections.abc import Mapping
from dataclasses import fields
from typing import Any, get_args, get_origin, get_type_hints

from simcards.core.game import Setup
from simcards.core.inputs import parse_settings
from simcards.games import description_of, find_game
from simcards.results.description import Average, Length
from simcards.results.findings import Findings
from simcards.results.rows import Cell, Played, Row, Tables, distinct
from simcards.results.tables.comparison import Comparison, FirstDifference
from simcards.results.tables.entrants import Disqualified
from simcards.results.tables.question import SectionBest, SectionEffect, SectionEnding, SectionPoint, SectionSeat, Tip
from simcards.results.tables.review import CostlyMove, ReviewedMove
from simcards.results.tables.simulation import Ending, Seat
from simcards.results.tables.sweep import CurvePoint, SweptEffect
from simcards.results.tables.tournament import (
    Cycle,
    Edge,
    EquilibriumShare,
    Matchup,
    MixedStanding,
    Neighbour,
    Partnership,
    SeatAfter,
    Standing,
)
from simcards.results.tables.training import Milestone, TrainedEffect
from simcards.results.tables.tuning import Generation, TunedEffect, TunedValue
from simcards.results.wording import policy_name
from simcards.studies.questions.outline import ShownSection

_POLICY_COLUMNS = ("policy", "baseline", "field")
_TABLES: dict[str, tuple[type[Row], ...]] = {
    "ask": (SectionEffect, SectionSeat, SectionEnding, SectionBest, SectionPoint, Tip, ShownSection),
    "compare": (Comparison, FirstDifference),
    "review": (ReviewedMove, CostlyMove),
    "simulate": (Seat, Ending, Average, Length),
    "sweep": (CurvePoint, SweptEffect),
    "tournament": (
        Standing,
        Matchup,
        Edge,
        Cycle,
        EquilibriumShare,
        MixedStanding,
        Neighbour,
        Partnership,
        SeatAfter,
        Disqualified,
    ),
    "train": (TrainedEffect, Milestone),
    "tune": (TunedEffect, TunedValue, Generation),
}


def to_stored(findings: Findings) -> dict[str, object]:
    tables = {kind.table: [row.stored_cells() for row in findings.tables[kind]] for kind in findings.tables}
    return {each.name: getattr(findings, each.name) for each in fields(findings)} | {"tables": tables}


def from_stored(content: Mapping[str, Any]) -> Findings:
    """If it is damaged, raises whatever error a wrong key or value leads to."""
    rows, kinds = [], []
    for name, stored in content["tables"].items():
        own = description_of(find_game(stored[0]["game"])).TABLES if stored else ()
        [kind] = [each for each in (*_TABLES[content["study"]], *own) if each.table == name]
        kinds.append(kind)
        rows += [kind.read(cells, _find_setup) for cells in stored]
    about = {key: value for key, value in content.items() if key not in ("format", "tables")}
    if content["format"] == 1:
        # A question's details were a paragraph for each section, and then its caveats.
        is_question, sections = about["study"] == "ask", len(content["tables"].get(ShownSection.table, []))
        about |= {"caveats": [], "warnings": [], "players": _players_in(rows)}
        if is_question:
            about |= {"details": [], "caveats": about["details"][sections:]}
    if not all(_is_a(about[name], kind) for name, kind in get_type_hints(Findings).items() if kind is not Tables):
        raise TypeError("a value is of the wrong type")
    findings = Findings(**about, tables=Tables(rows, listed=kinds))
    if not all(re.fullmatch(r"[\w-]+", name) for name in findings.all_charts):  # which also proves that it can be shown
        raise ValueError("a chart has no name for its file")
    return findings


def _players_in(rows: list[Row]) -> dict[str, str]:
    """For a run that was saved without them."""
    named = [(row.setup.game, vars(row).get(key)) for row in rows if isinstance(row, Played) for key in _POLICY_COLUMNS]
    return {
        label: next((each.summary for each in game.policies if each.name == policy_name(label)), "A user's policy.")
        for game, label in distinct(named)
        if label and not label.startswith(("seat ", "the other seats"))
    }


def _is_a(value: object, kind: type) -> bool:
    """For types such as `str`, `list[str]` and `dict[str, list[str]]`."""
    if not isinstance(value, get_origin(kind) or kind):
        return False
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return all(_is_a(item, get_args(kind)[-1]) for item in items)


@functools.lru_cache(maxsize=256)
def _find_setup(game: Cell, players: Cell, rules: Cell) -> Setup:
    return find_game(game).setup(int(str(players)), parse_settings(str(rules), "rule"))
