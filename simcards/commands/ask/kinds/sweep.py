"""Each value of one policy's parameter instead of a baseline, as a curve."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

from simcards.commands.ask.kinds.section import Cell, Section, against, effects_of, gain_cells, paired_plan, under
from simcards.commands.ask.rows import SectionBest, SectionEffect, SectionText
from simcards.commands.ask.source import TABLE, TEXT, TEXTS, Keys, Source
from simcards.commands.effects import Effect, effect_row, gain_of, paired_effect, verdicts_by_size
from simcards.commands.sweep import Varied, effect_curves
from simcards.commands.sweep.values import read_vary
from simcards.core.game import Setup
from simcards.core.verdicts import Judge
from simcards.errors import InputError
from simcards.players.entrant import Entrant
from simcards.report.blocks import Block
from simcards.report.rows import Row, Tables, by_size, grouped, sizes_default_first
from simcards.report.showing import Line, grid, listing, plus_minus
from simcards.report.wording import gain_unit, in_hundred, sentence, sizes_of
from simcards.run.plan import among
from simcards.run.study import Part
from simcards.run.tally import Tally
from simcards.text import spell


@dataclass(frozen=True, kw_only=True)
class SweepSection(Section):
    kind, required = "sweep", ("vary",)
    keys: ClassVar[Keys] = {
        "baseline": TEXT,
        "fields": TEXTS,
        "vary": TEXT,
        "axis": TEXT,
        "names": TABLE,
        "advice": TEXT,
    }

    vary: str
    advice: str = ""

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
                effect, value = paired_effect(tallies[0], *cell, judge), cell.policy.policy.values[name]
                yield SectionEffect(
                    **vars(effect), section=self.title, headline=self.headline, parameter=name, value=value
                )
            for own in grouped(cells, lambda cell: cell.field).values() if tallies[0].deals > 1 else ():
                cell, effect = _chosen_and_confirmed(tallies[0], own, judge)
                yield SectionBest(
                    **vars(effect), section=self.title, parameter=name, value=cell.policy.policy.values[name]
                )

        return Part([paired_plan(cells, setup, games, seed)], read, (SectionEffect,))

    def bests(self, tables: Tables) -> list[SectionBest]:
        return _bests(self.title, tables)

    def advice_for(self, best: SectionBest) -> str:
        return self.advice.replace("{value}", spell(best.value))

    def summary(self, tables: Tables) -> str:
        helping = [own[0] for own in sizes_default_first(row for row in self.bests(tables) if row.verdict == "helps")]
        if not helping:
            [first, *_] = effects_of(self.title, tables)
            return f"No value of {first.parameter} clearly improves on {first.baseline}"
        [best, *_] = helping
        return f"With {sizes_of([best])}, {self._named(best)} does best: on fresh deals, {gain_of([best])}"

    def finding(self, tables: Tables) -> str:
        return " ".join(each for curve in _curves(self.title, tables) for each in self._sentences(curve, tables))

    def _sentences(self, curve: Sequence[SectionEffect], tables: Tables) -> Iterator[str]:
        bests = [row for row in self.bests(tables) if (row.rules, row.field) == (curve[0].rules, curve[0].field)]
        clauses = [
            f"with {sizes_of([row])} {self._named(row)} does best ({gain_of([row])})"
            for row in bests
            if row.verdict == "helps"
        ]
        if flat := [row for row in bests if row.verdict != "helps"] or ([] if bests else curve):
            clauses.append(f"with {sizes_of(flat)} no value clearly improves on {curve[0].baseline}")
        yield sentence(f"{against(curve)}{under(curve[0])}, {'; '.join(clauses)}")
        worst = min(curve, key=_gain)
        if worst.verdict == "hurts":
            alike = [row for row in curve if row.value == worst.value]
            yield f"The worst is {self._named(worst)}, which {verdicts_by_size(alike)}."

    def _named(self, row: Varied) -> str:
        name = self.names.get(spell(row.value))
        return f"{row.setting} ({name})" if name else row.setting

    @classmethod
    def show(cls, text: SectionText, name: str, tables: Tables) -> Iterator[Block]:
        yield effect_curves(name, text.summary, text.axis, effects_of(text.section, tables))
        for curve in _curves(text.section, tables):
            first = curve[0]
            title = (
                f"The gain of {first.parameter} by table size (columns), as {gain_unit(curve)} than {first.baseline}, "
                f"against {first.field}{f' ({first.rules})' if first.rules else ''}"
            )
            yield grid(
                title,
                str(first.parameter),
                curve,
                lambda row: (spell(row.value), row.players),
                lambda row: plus_minus(row.effect, row, in_hundred),
            )
        if bests := _bests(text.section, tables):
            title = "The value that did best on half of the deals, and its gain on the other half"
            yield listing(title, bests, lambda row: {"players": str(row.players), "field": row.field, **_line(row)})

    @classmethod
    def brief(cls, text: SectionText, tables: Tables) -> list[Line]:
        return [{"players": str(size), **_line(own[0])} for size, own in by_size(_bests(text.section, tables)).items()]


def _line(best: SectionBest) -> Line:
    return {f"best {best.parameter}": spell(best.value), **gain_cells(best)}


def _bests(section: str, tables: Tables) -> list[SectionBest]:
    return [row for row in tables[SectionBest] if row.section == section]


def _chosen_and_confirmed(tally: Tally, cells: Sequence[Cell], judge: Judge) -> tuple[Cell, Effect]:
    """Luck flatters the best of many, so it is measured on deals that had no part in choosing it."""
    setup = tally.plan.setup
    cell = max(cells, key=lambda cell: tally.win_rates_by_half(among(setup, cell.policy, cell.field))[0].value)
    tables = [among(setup, each, cell.field) for each in (cell.policy, cell.baseline)]
    rates = [tally.win_rates_by_half(table)[1] for table in tables]
    names = cell.field.label, cell.policy.label, cell.baseline.label
    effect = effect_row(tally, names, rates[0] - rates[1], judge, rates, tables)
    return cell, replace(effect, deals=rates[0].deals, games=rates[0].deals * setup.sides)


def _gain(row: Effect) -> float:
    return row.effect.value


def _curves(section: str, tables: Tables) -> Iterable[list[SectionEffect]]:
    return grouped(effects_of(section, tables), lambda row: (row.rules, row.baseline, row.field)).values()
