"""A policy's win rate under each value of a rule, and the first at which it reaches a goal."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

from simcards.commands.ask.kinds.section import Cell, Section
from simcards.commands.ask.rows import SectionPoint, SectionText
from simcards.commands.ask.source import TABLE, TEXT, TEXTS, Keys, Source
from simcards.commands.sweep import CurvePoint, rate_curves, rule_curve, rule_plans
from simcards.commands.sweep.values import read_rule_values
from simcards.core.game import Setup
from simcards.core.verdicts import Judge
from simcards.errors import InputError
from simcards.report.blocks import Block
from simcards.report.rows import Row, Tables, by_size, distinct, grouped
from simcards.report.showing import Line, grid, plus_minus
from simcards.report.wording import sentence, sizes_of
from simcards.run.study import Part
from simcards.run.tally import Tally
from simcards.text import listed, plural, spell

_MOST_COLUMNS = 7


@dataclass(frozen=True, kw_only=True)
class RuleSweepSection(Section):
    kind, required = "rule-sweep", ("vary_rule", "fields")
    keys: ClassVar[Keys] = {
        "fields": TEXTS, "vary_rule": TEXT, "axis": TEXT, "names": TABLE, "goal": (float,), "noun": TEXT,
    }  # fmt: skip

    vary_rule: str
    goal: float = 0.75
    noun: str = "game"

    def validate(self, source: Source) -> None:
        with source.blaming(self.index, "vary_rule"):
            read_rule_values(self.game, self.vary_rule)
        with source.blaming(self.index, "goal"):
            if not 0 < self.goal < 1:
                raise InputError("a goal is a win rate between 0 and 1, such as 0.75.")
        with source.blaming(self.index, "policies"):
            if self.policies[1:] or self.variants[1:]:
                raise InputError("a rule-sweep section takes one policy and one variant. Give each other a section.")

    @property
    def setups(self) -> list[Setup]:
        return [] if self.clashes else self.all_setups

    @property
    def clashes(self) -> list[str]:
        name, _ = read_rule_values(self.game, self.vary_rule)
        written = [*self.game.variant_rules(self.variants), *self.rules]
        is_set = name in (str(each).strip().lower().replace("-", "_") for each in written)
        return [f"{name} is both set and varied"] if is_set else []

    def verdicts_a_cell(self, setup: Setup) -> int:
        return 0

    def part(self, cells: Sequence[Cell], setup: Setup, games: int, seed: int, judge: Judge) -> Part:
        name, values = read_rule_values(self.game, self.vary_rule)
        pairs = [(cell.policy, cell.field) for cell in cells]

        def read(tallies: Sequence[Tally]) -> Iterator[Row]:
            for row in rule_curve(tallies, name, pairs):
                yield SectionPoint(
                    **vars(row),
                    section=self.title,
                    name=self.names.get(spell(row.value)) or _in_words(row),
                    goal=self.goal,
                )

        return Part(rule_plans(setup, name, values, pairs, games, seed), read, (SectionPoint,))

    def rows(self, tables: Tables) -> list[SectionPoint]:
        return _points(self.title, tables)

    def lead(self, tables: Tables) -> list[Sequence[str]]:
        first, *others = grouped(self.rows(tables), lambda row: row.field).values()
        return [
            [self._sentence(first)],
            *([sentence(f"against {self.name_of(own[0].field)}, {self._needs(own)}"), ""] for own in others),
        ]

    def summary(self, tables: Tables) -> str:
        return self.lead(tables)[0][0].removesuffix(".")

    def finding(self, tables: Tables) -> str:
        return " ".join(map(self._sentence, grouped(self.rows(tables), lambda row: row.field).values()))

    def _sentence(self, rows: Sequence[SectionPoint]) -> str:
        goal = f"win {plural(round(100 * self.goal), self.noun)} in 100 against {self.name_of(rows[0].field)}"
        return sentence(f"{self._needs(rows)} for {self.player or rows[0].policy} to {goal}")

    def _needs(self, rows: Sequence[SectionPoint]) -> str:
        needs = {size: self._need(own) for size, own in by_size(rows).items()}
        alike = grouped(rows, lambda row: needs[row.players])
        return f"it takes {listed(f'{need} with {sizes_of(own)}' for need, own in alike.items())}"

    def _need(self, curve: Sequence[SectionPoint]) -> str:
        """The first value whose whole interval is at the goal. An earlier one may be too close to call."""
        sure = next((row for row in curve if row.win_rate.low >= self.goal), None)
        possible = next((row for row in curve if row.win_rate.high >= self.goal), None)
        if possible is None:
            return f"more than {curve[-1].name}"
        if sure is None:
            return f"at least {possible.name}"
        return sure.name if sure is possible else f"at most {sure.name}"

    @classmethod
    def show(cls, text: SectionText, name: str, tables: Tables) -> Iterator[Block]:
        rows = _points(text.section, tables)
        yield rate_curves(name, text.summary, text.axis, rows, distinct(row.name for row in rows), rows[0].goal)
        for field, own in grouped(rows, lambda row: row.field).items():
            title = f"Win rate of {own[0].policy} against {field}, by table size (columns)"
            yield grid(
                title,
                own[0].parameter,
                own,
                lambda row: (row.name, row.players),
                lambda row: plus_minus(row.win_rate, row),
            )

    @classmethod
    def brief(cls, text: SectionText, tables: Tables) -> list[Line]:
        [rows, *_] = grouped(_points(text.section, tables), lambda row: row.field).values()
        values = distinct(row.value for row in rows)
        shown = values[:: -(-len(values) // _MOST_COLUMNS)]
        return [
            {"players": str(size)}
            | {row.name: f"{100 * row.win_rate.value:.0f}% won" for row in own if row.value in shown}
            for size, own in by_size(rows).items()
        ]


def _in_words(row: CurvePoint) -> str:
    """Such as "3 deals" for deals:3."""
    word, _, number = spell(row.value).partition(":")
    return plural(int(number), word.removesuffix("s")) if number else f"{row.parameter}={word}"


def _points(section: str, tables: Tables) -> list[SectionPoint]:
    return [row for row in tables[SectionPoint] if row.section == section]
