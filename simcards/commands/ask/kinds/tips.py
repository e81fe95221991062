"""Each switch of a policy as a rule of thumb, whose words are the switch's meaning."""

from collections.abc import Iterator, Sequence
from typing import ClassVar

from simcards.commands.ask.kinds.section import GAIN, Cell, Section, effects_of, gain_cells, paired_plan
from simcards.commands.ask.rows import SectionEffect, SectionText, Tip
from simcards.commands.ask.source import TEXTS, Keys, Source
from simcards.commands.effects import DOTS, Effect, effect_dot, paired_effect
from simcards.core.game import Setup
from simcards.core.verdicts import Judge
from simcards.errors import InputError
from simcards.players.entrant import Entrant
from simcards.report.blocks import Block, TextTable
from simcards.report.plots import Chart, Dots
from simcards.report.rows import Row, Tables, by_size, grouped, sizes_default_first
from simcards.report.showing import Line, flagged, named_by_size, sheet
from simcards.report.wording import as_counted, basis, counts_losses, gain_unit, in_hundred, sentence, sizes_of
from simcards.run.study import Part
from simcards.run.tally import Tally
from simcards.text import listed, plural

MOST_TIPS = 7


class TipsSection(Section):
    kind, required = "tips", ("fields",)
    keys: ClassVar[Keys] = {"fields": TEXTS}

    def cells(
        self, source: Source, policies: list[Entrant], baseline: Entrant | None, fields: list[Entrant]
    ) -> list[Cell]:
        switches = [name for name, value in policies[0].policy.values.items() if value is True]
        with source.blaming(self.index, "policies"):
            if policies[1:] or self.variants[1:] or not switches:
                raise InputError(
                    "a tips section takes one policy and one variant, and a parameter that is true for each tip."
                )
        return [Cell(policies[0], policies[0].using(**{name: False}), each) for each in fields for name in switches]

    def part(self, cells: Sequence[Cell], setup: Setup, games: int, seed: int, judge: Judge) -> Part:
        def read(tallies: Sequence[Tally]) -> Iterator[Row]:
            effects = {cell: paired_effect(tallies[0], *cell, judge) for cell in cells}
            for cell, effect in effects.items():
                yield SectionEffect(**vars(effect), section=self.title, headline=self.headline, parameter=_switch(cell))
            helping = [cell for cell in cells if cell.field == cells[0].field and effects[cell].verdict == "helps"]
            for rank, cell in enumerate(sorted(helping, key=lambda cell: -effects[cell].effect.value)[:MOST_TIPS], 1):
                name = _switch(cell)
                words = cell.policy.policy.parameters[name].meaning or name
                yield Tip(**vars(effects[cell]), section=self.title, rank=rank, parameter=name, tip=words)

        return Part([paired_plan(cells, setup, games, seed)], read, (SectionEffect,))

    def who(self, tables: Tables) -> str:
        return f"with {sizes_of(sizes_default_first(effects_of(self.title, tables))[0])}, {super().who(tables)}"

    def lead(self, tables: Tables) -> list[Sequence[str]]:
        rows = sizes_default_first(effects_of(self.title, tables))[0]
        tips = [tip for tip in _tips(self.title, tables) if tip.players == rows[0].players]
        first = f"With {sizes_of(rows)}, no rule clearly helps."
        if tips:
            first = f"With {sizes_of(rows)}, above all: {tips[0].tip[0].lower()}{tips[0].tip[1:].rstrip('.')}."
            if hurt := _hurts_against(tips[0], tables):
                first += f" But that hurts against {listed(map(self.name_of, hurt))}."
        return [[first], [sentence(f"with all these rules, {self._results(rows)}"), ""]]

    def summary(self, tables: Tables) -> str:
        return self._how_it_fares(sizes_default_first(effects_of(self.title, tables))[0]).removesuffix(".")

    def finding(self, tables: Tables) -> str:
        return " ".join(map(self._how_it_fares, by_size(effects_of(self.title, tables)).values()))

    def _how_it_fares(self, rows: Sequence[Effect]) -> str:
        return sentence(f"with {sizes_of(rows)} and all these rules, {self._results(rows)}")

    def _results(self, rows: Sequence[Effect]) -> str:
        first, *others = [own[0] for own in grouped(rows, lambda row: row.field).values()]

        def count(rate: float) -> int:
            return round(100 * as_counted(first, rate))

        results = [f"{plural(count(first.policy_rate.value), 'game')} in 100 against {self.name_of(first.field)}"]
        results += [f"{count(row.policy_rate.value)} against {self.name_of(row.field)}" for row in others]
        verb = "lose" if counts_losses(rows) else "win"
        return f"you {verb} {listed(results)}; par is {count(first.par)}"

    @classmethod
    def show(cls, text: SectionText, name: str, tables: Tables) -> Iterator[Block]:
        tips = _tips(text.section, tables)
        for chart, rows in named_by_size(name, effects_of(text.section, tables)).items():
            own = [tip for tip in tips if tip.players == rows[0].players]
            words = {tip.parameter: tip.tip for tip in own}
            order = [*words, *(row.parameter for row in rows)]
            rows = (
                sorted((row for row in rows if not row.never_differed), key=lambda row: order.index(row.parameter))
                or rows
            )
            dots = grouped(rows, lambda row: str(row.parameter).replace("_", " "))
            plot = Dots(
                gain_unit(rows),
                {key: [effect_dot(f"against {row.field}", row) for row in each] for key, each in dots.items()},
            )
            title = f"What each rule gains with {sizes_of(rows)}"
            yield Chart(chart, title, f"Each gain is over following all the other rules. {DOTS}", basis(rows), plot)
            yield _sheet(rows, words)

    @classmethod
    def brief(cls, text: SectionText, tables: Tables) -> list[Line]:
        size = sizes_default_first(effects_of(text.section, tables))[0][0].players
        tips = (tip for tip in _tips(text.section, tables) if tip.players == size)
        return [{"rule": _qualified(tip, tables), GAIN: flagged(in_hundred(tip.effect.value, 1), tip)} for tip in tips]


def _hurts_against(tip: Tip, tables: Tables) -> list[str]:
    own = (
        row for row in effects_of(tip.section, tables) if (row.players, row.parameter) == (tip.players, tip.parameter)
    )
    return [row.field for row in own if row.verdict == "hurts"]


def _qualified(tip: Tip, tables: Tables) -> str:
    hurt = _hurts_against(tip, tables)
    return f"{tip.tip} (Hurts against {listed(hurt)}.)" if hurt else tip.tip


def _sheet(rows: Sequence[SectionEffect], words: dict[str, str]) -> TextTable:
    lines = [
        {"switch": name, "rule": words.get(name, "(not a tip at this table)")}
        | {f"against {row.field}": gain_cells(row)[GAIN] for row in own}
        for name, own in grouped(rows, lambda row: str(row.parameter)).items()
    ]
    title = f"The gain of each rule with {sizes_of(rows)}, as {gain_unit(rows)}"
    return sheet(title, lines, any(row.is_flagged for row in rows))


def _switch(cell: Cell) -> str:
    return next(name for name, value in cell.baseline.policy.values.items() if value != cell.policy.policy.values[name])


def _tips(section: str, tables: Tables) -> list[Tip]:
    return [row for row in tables[Tip] if row.section == section]
