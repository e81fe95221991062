"""What each kind of section plays, and the rows that it gives."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from simcards.core.game import Setup
from simcards.core.policy import Value
from simcards.inputs import PolicyLike, read_entrants, read_vary, without_repeats
from simcards.players.entrant import Entrant
from simcards.players.loading import parse_settings
from simcards.results.findings import Row, Tables
from simcards.runner.plan import Plan, among
from simcards.runner.tally import Tally
from simcards.stats.estimate import Estimate, mean
from simcards.stats.verdicts import Judge
from simcards.studies import rows
from simcards.studies.questions.file import FIXED_SEATS, Section, Source
from simcards.studies.simulate import seat_rows
from simcards.studies.study import Part, rotated_plan


@dataclass(frozen=True)
class Cell:
    """One effect to measure at each setup."""

    policy: Entrant
    baseline: Entrant
    field: Entrant
    parameter: str | None = None
    value: Value | None = None


@dataclass(frozen=True)
class Prepared:
    """A section with its policies loaded."""

    section: Section
    setups: list[Setup]
    cells: list[Cell]

    @property
    def effects(self) -> int:
        kind, changes = self.section.kind, len(self.section.changes)
        return len(self.setups) * len(self.cells) * {"endings": 0, "rule": changes}.get(kind, 1)

    def parts(self, games: int, seed: int, judge: Judge) -> list[Part]:
        return [_KINDS[self.section.kind](self, setup, games, seed, judge) for setup in self.setups]

    def tagged(self, row: Row, cell: Cell, change: str | None = None) -> Row:
        section = self.section
        place = {"parameter": cell.parameter, "value": cell.value, "change": change}
        return {**row, "section": section.title, "headline": section.headline, **place}

    def changed(self, setup: Setup) -> list[Setup]:
        changes = (parse_settings(change, "rule") for change in self.section.changes)
        return [setup.game.setup(setup.players, setup.rules | change) for change in changes]


def prepare(source: Source, section: Section, other_fields: Sequence[PolicyLike]) -> Prepared:
    def load(key: str, names: Sequence[str]) -> list[Entrant]:
        with source.blaming(section.index, key):
            return without_repeats(read_entrants(section.game, names, source.path.parent))

    policies, baselines = (
        load("policies", section.policies),
        load("baseline", [section.baseline] if section.baseline else []),
    )
    fields = without_repeats(read_entrants(section.game, other_fields)) or load("fields", section.fields)
    if section.kind in FIXED_SEATS:
        cells = [Cell(each, each, each) for each in fields or policies]
    elif section.kind == "sweep":
        cells = []
        for policy in policies:
            with source.blaming(section.index, "vary"):
                name, values = read_vary(policy.policy, section.vary)
            [baseline] = baselines or [policy]
            points = [(policy.using(**{name: value}), value) for value in values]
            cells += [
                Cell(point, baseline, field, name, value) for field in fields or [baseline] for point, value in points
            ]
    else:
        cells = [
            Cell(each, (baselines or [field])[0], field) for each in policies for field in fields or baselines or [each]
        ]
    variants: Sequence[str | None] = section.variants or [None]
    setups = [section.game.setup(size, section.rules, variant) for variant in variants for size in section.players]
    return Prepared(section, list(dict.fromkeys(setups)), cells)


def _paired_plan(prepared: Prepared, setup: Setup, games: int, seed: int) -> Plan:
    seatings = [among(setup, each, cell.field) for cell in prepared.cells for each in (cell.policy, cell.baseline)]
    return rotated_plan(setup, seed, games, seatings)


def _fixed_plan(prepared: Prepared, setup: Setup, games: int, seed: int) -> Plan:
    return Plan(setup, seed, games, tuple((cell.policy,) * setup.players for cell in prepared.cells), rotate=False)


def _compare(prepared: Prepared, setup: Setup, games: int, seed: int, judge: Judge) -> Part:
    def read(tallies: Sequence[Tally]) -> Tables:
        return {
            "effects": [
                prepared.tagged(rows.paired_effect(tallies[0], cell.policy, cell.baseline, cell.field, judge), cell)
                for cell in prepared.cells
            ]
        }

    return Part([_paired_plan(prepared, setup, games, seed)], read, ["effects"])


def _rule(prepared: Prepared, setup: Setup, games: int, seed: int, judge: Judge) -> Part:
    """How far a change of rules moves the policy's gain over the baseline. One seed shuffles alike under both."""

    def rates(tally: Tally, cell: Cell) -> list[Estimate]:
        return [tally.win_rate(among(tally.plan.setup, each, cell.field)) for each in (cell.policy, cell.baseline)]

    def row(before: Tally, after: Tally, cell: Cell, change: str) -> Row:
        (old, old_baseline), (new, new_baseline) = rates(before, cell), rates(after, cell)
        names = {"field": cell.field.label, "policy": cell.policy.label, "baseline": cell.baseline.label}
        tables = [among(after.plan.setup, each, cell.field) for each in (cell.policy, cell.baseline)]
        effect = (new - new_baseline) - (old - old_baseline)
        return prepared.tagged(rows.effect_row(after, names, effect, judge, [new, new_baseline], tables), cell, change)

    def read(tallies: Sequence[Tally]) -> Tables:
        changed = list(zip(tallies[1:], prepared.section.changes, strict=True))
        return {
            "effects": [row(tallies[0], after, cell, change) for after, change in changed for cell in prepared.cells]
        }

    # Where a change regroups the sides, the table with the fewest needs the most deals.
    setups = [setup, *prepared.changed(setup)]
    deals = -(-games // min(each.sides for each in setups))
    return Part([_paired_plan(prepared, each, deals * each.sides, seed) for each in setups], read, ["effects"])


def _seats(prepared: Prepared, setup: Setup, games: int, seed: int, judge: Judge) -> Part:
    """The opener's win rate against the mean of the other sides'."""

    def read(tallies: Sequence[Tally]) -> Tables:
        [tally] = tallies
        tables: Tables = {"effects": [], "seats": []}
        for cell, seating in zip(prepared.cells, tally.plan.wanted, strict=True):
            first, *others = (tally.win_rate(seating, seat) for seat in range(setup.sides))
            names = {"field": cell.field.label, "policy": "seat 0", "baseline": "the other seats"}
            row = rows.effect_row(tally, names, first - mean(others), judge, [first, mean(others)], [seating])
            tables["effects"].append(prepared.tagged(row, cell))
            tables["seats"] += [seat | {"section": prepared.section.title} for seat in seat_rows(tally, seating)]
        return tables

    return Part([_fixed_plan(prepared, setup, games, seed)], read, ["effects"])


def _endings(prepared: Prepared, setup: Setup, games: int, seed: int, judge: Judge) -> Part:
    """How often a deal ends in a stalemate or a burn."""

    def row(tally: Tally, cell: Cell, change: str | None) -> Row:
        names = {
            "section": prepared.section.title,
            "policy": cell.policy.label,
            "change": change,
            "end": setup.game.unusual_end,
        }
        rate = tally.unusual_rate((cell.policy,) * setup.players)
        return {**tally.plan.setup.columns, **names, **rows.rate_columns(rate, "rate"), **rows.size_columns(tally)}

    def read(tallies: Sequence[Tally]) -> Tables:
        changes: Sequence[str | None] = prepared.section.changes or [None]
        return {
            "endings": [
                row(tally, cell, change)
                for tally, change in zip(tallies, changes, strict=True)
                for cell in prepared.cells
            ]
        }

    return Part(
        [_fixed_plan(prepared, each, games, seed) for each in prepared.changed(setup) or [setup]], read, ["endings"]
    )


_KINDS: dict[str, Callable[[Prepared, Setup, int, int, Judge], Part]] = {
    "compare": _compare,
    "sweep": _compare,
    "rule": _rule,
    "seats": _seats,
    "endings": _endings,
}
