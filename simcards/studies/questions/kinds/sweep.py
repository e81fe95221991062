"""Each value of one policy's parameter instead of a baseline, as a curve."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

from simcards.core.game import Setup
from simcards.errors import InputError
from simcards.players.entrant import Entrant
from simcards.players.varying import read_vary
from simcards.results.blocks import Block
from simcards.results.rows import Row, Tables, by_size, grouped
from simcards.results.showing import grid, plus_minus
from simcards.results.tables.effects import Effect, span_of, verdicts_by_size
from simcards.results.tables.question import SectionEffect, SectionText
from simcards.results.tables.sweep import best_value, effect_curves
from simcards.results.wording import points, sentence, sizes_of
from simcards.runner.tally import Tally
from simcards.stats.verdicts import Judge
from simcards.studies import reading
from simcards.studies.questions.kinds.section import Cell, Section, against, effects_of, paired_plan, under
from simcards.studies.questions.source import TABLE, TEXT, TEXTS, Keys, Source
from simcards.studies.study import Part
from simcards.text import spell


@dataclass(frozen=True, kw_only=True)
class SweepSection(Section):
    kind, required = "sweep", ("vary",)
    keys: ClassVar[Keys] = {"baseline": TEXT, "fields": TEXTS, "vary": TEXT, "axis": TEXT, "names": TABLE}

    vary: str
    names: Mapping[str, str] = field(default_factory=dict)

    def validate(self, source: Source) -> None:
        with source.blaming(self.index, "policies"):
            if len(self.policies) > 1:
                raise InputError("a sweep section varies one policy. Give each other one a section of its own.")

    def cells(
        self, source: Source, policies: list[Entrant], baseline: Entrant | None, fields: list[Entrant]
    ) -> list[Cell]:
        [policy] = policies
        with source.blaming(self.index, "vary"):
            name, values = read_vary(policy.policy, self.vary)
        baseline = baseline or policy
        return [
            Cell(policy.using(**{name: value}), baseline, each) for each in fields or [baseline] for value in values
        ]

    def part(self, cells: Sequence[Cell], setup: Setup, games: int, seed: int, judge: Judge) -> Part:
        name = self.vary.partition("=")[0].strip()

        def read(tallies: Sequence[Tally]) -> Iterator[Row]:
            for cell in cells:
                effect, value = reading.paired_effect(tallies[0], *cell, judge), cell.policy.policy.values[name]
                yield SectionEffect(
                    **vars(effect), section=self.title, headline=self.headline, parameter=name, value=value
                )

        return Part([paired_plan(cells, setup, games, seed)], read, (SectionEffect,))

    def summary(self, tables: Tables) -> str:
        rows = effects_of(self.title, tables)
        return best_value(rows, self.names.get(spell(max(rows, key=_gain).value), ""))

    def finding(self, tables: Tables) -> str:
        return " ".join(each for curve in _curves(self.title, tables) for each in self._sentences(curve))

    def _sentences(self, curve: Sequence[SectionEffect]) -> Iterator[str]:
        bests = [max(own, key=_gain) for own in by_size(curve).values()]
        clauses = [
            f"with {sizes_of([row])} {self._named(row)} does best ({span_of([row])} points)"
            for row in bests
            if row.verdict == "helps"
        ]
        if flat := [row for row in bests if row.verdict != "helps"]:
            clauses.append(f"with {sizes_of(flat)} no value clearly improves on {curve[0].baseline}")
        yield sentence(f"{against(curve)}{under(curve[0])}, {'; '.join(clauses)}")
        worst = min(curve, key=_gain)
        if worst.verdict == "hurts":
            alike = [row for row in curve if row.value == worst.value]
            yield f"The worst is {self._named(worst)}, which {verdicts_by_size(alike)}."

    def _named(self, row: SectionEffect) -> str:
        name = self.names.get(spell(row.value))
        return f"{row.setting} ({name})" if name else row.setting

    @classmethod
    def show(cls, text: SectionText, name: str, tables: Tables) -> Iterator[Block]:
        yield effect_curves(name, text.summary, text.axis, effects_of(text.section, tables))
        for curve in _curves(text.section, tables):
            first = curve[0]
            title = (
                f"Effect of {first.parameter} by table size (columns), in points over {first.baseline} "
                f"against {first.field}{f' ({first.rules})' if first.rules else ''}"
            )
            yield grid(
                title,
                str(first.parameter),
                curve,
                lambda row: (spell(row.value), row.players),
                lambda row: plus_minus(row.effect, row, points),
            )


def _gain(row: Effect) -> float:
    return row.effect.value


def _curves(section: str, tables: Tables) -> Iterable[list[SectionEffect]]:
    return grouped(effects_of(section, tables), lambda row: (row.rules, row.baseline, row.field)).values()
