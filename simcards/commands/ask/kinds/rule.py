"""How far a change of rules moves a policy's gain over a baseline. One seed shuffles alike under both."""

from collections.abc import Iterator, Sequence
from typing import ClassVar

from simcards.commands.ask.kinds.section import Cell, EffectSection, paired_plan
from simcards.commands.ask.rows import SectionEffect
from simcards.commands.ask.source import TABLE, TEXT, TEXTS, Keys, Source
from simcards.commands.effects import Effect, effect_row, gain_of
from simcards.core.game import Setup
from simcards.core.verdicts import Judge
from simcards.errors import InputError
from simcards.players.entrant import Seating
from simcards.report.rows import Row, distinct
from simcards.report.showing import Line
from simcards.run.plan import among
from simcards.run.study import Part
from simcards.run.tally import Tally


class RuleSection(EffectSection):
    kind, required = "rule", ("changes",)
    keys: ClassVar[Keys] = {"baseline": TEXT, "fields": TEXTS, "changes": TEXTS, "names": TABLE}
    caption = "Change in the gain of {policy} over {baseline}"

    def validate(self, source: Source) -> None:
        with source.blaming(self.index):
            if not (self.baseline or self.fields):
                raise InputError("this rule section has nothing to set its policy against. Add fields, or a baseline.")

    @property
    def setups(self) -> list[Setup]:
        return [setup for setup in self.all_setups if self._real_changes(setup)]

    @property
    def clashes(self) -> list[str]:
        return distinct(
            f"{change} changes nothing under {setup.rules_text or 'the default rules'}"
            for setup in self.all_setups
            for change in self.changes
            if change not in self._real_changes(setup)
        )

    def _real_changes(self, setup: Setup) -> list[str]:
        return [change for change in self.changes if self.changed(setup, change) != setup]

    def verdicts_a_cell(self, setup: Setup) -> int:
        return len(self._real_changes(setup))

    def part(self, cells: Sequence[Cell], setup: Setup, games: int, seed: int, judge: Judge) -> Part:
        changes = self._real_changes(setup)

        def read(tallies: Sequence[Tally]) -> Iterator[Row]:
            for after, change in zip(tallies[1:], changes, strict=True):
                for cell in cells:
                    effect = _shift(tallies[0], after, cell, judge)
                    yield SectionEffect(**vars(effect), section=self.title, headline=self.headline, change=change)

        # Where a change regroups the sides, the table with the fewest needs the most deals.
        setups = [setup, *(self.changed(setup, change) for change in changes)]
        deals = -(-games // min(each.sides for each in setups))
        return Part([paired_plan(cells, each, deals * each.sides, seed) for each in setups], read, (SectionEffect,))

    def subject_of(self, row: SectionEffect) -> str:
        subject = self.subject or f"the gain of {row.policy} over {row.baseline}"
        return f"for {subject}, {self.names.get(row.rule_change, row.rule_change)}"

    def figure(self, row: SectionEffect, follows_it: bool) -> str:
        return f"at a table of {row.players} against {self.name_of(row.field)}, it means {gain_of([row])}"

    @classmethod
    def results(cls, row: SectionEffect) -> Line:
        """Its rates are of the policy and the baseline under the new rules, and their difference is not the effect."""
        return {}


def _shift(before: Tally, after: Tally, cell: Cell, judge: Judge) -> Effect:
    def tables(tally: Tally) -> list[Seating]:
        return [among(tally.plan.setup, each, cell.field) for each in (cell.policy, cell.baseline)]

    old, new = ([tally.win_rate(table) for table in tables(tally)] for tally in (before, after))
    names = cell.field.label, cell.policy.label, cell.baseline.label
    return effect_row(after, names, (new[0] - new[1]) - (old[0] - old[1]), judge, new, tables(after))
