"""Each policy instead of a baseline."""

from collections.abc import Iterator, Sequence
from typing import ClassVar

from simcards.commands.ask.kinds.section import Cell, EffectSection, paired_plan
from simcards.commands.ask.rows import SectionEffect
from simcards.commands.ask.source import FLAG, TEXT, TEXTS, Keys
from simcards.commands.effects import paired_effect
from simcards.core.game import Setup
from simcards.core.verdicts import Judge
from simcards.report.rows import Row
from simcards.run.study import Part
from simcards.run.tally import Tally


class CompareSection(EffectSection):
    kind, required = "compare", ("baseline",)
    keys: ClassVar[Keys] = {"baseline": TEXT, "fields": TEXTS, "yardstick": FLAG, "if_helps": TEXT, "if_hurts": TEXT}
    caption = "The gain of {policy} over {baseline}"

    def part(self, cells: Sequence[Cell], setup: Setup, games: int, seed: int, judge: Judge) -> Part:
        def read(tallies: Sequence[Tally]) -> Iterator[Row]:
            for cell in cells:
                effect = paired_effect(tallies[0], *cell, judge)
                yield SectionEffect(**vars(effect), section=self.title, headline=self.headline)

        return Part([paired_plan(cells, setup, games, seed)], read, (SectionEffect,))

    def subject_of(self, row: SectionEffect) -> str:
        if self.subject and len(self.policies) > 1:
            return f"{self.subject} ({row.policy})"
        return self.subject or row.choice
