"""The kinds of section that put one policy in every seat."""

from collections.abc import Iterator, Sequence
from typing import ClassVar

from simcards.commands.ask.kinds.section import Cell, EffectSection, Section
from simcards.commands.ask.rows import SectionEffect, SectionEnding, SectionSeat, SectionText
from simcards.commands.ask.source import TABLE, TEXTS, Keys, Source
from simcards.commands.effects import effect_row
from simcards.commands.simulate import seat_rows
from simcards.core.estimate import mean
from simcards.core.game import Setup
from simcards.core.verdicts import Judge
from simcards.players.entrant import Entrant
from simcards.report.blocks import Block
from simcards.report.measure import Measure
from simcards.report.plots import Bar, Bars, Chart, Sense
from simcards.report.rows import Row, Tables, grouped
from simcards.report.showing import WHISKERS, Line, listing, panels, rate_bar, rate_cells
from simcards.report.wording import basis, percent, rate_span, results_in_words, sizes_of
from simcards.run.plan import Plan
from simcards.run.study import Part
from simcards.run.tally import Tally
from simcards.text import listed


class _FixedSeats(Section):
    rotates_seats = False

    def cells(
        self, source: Source, policies: list[Entrant], baseline: Entrant | None, fields: list[Entrant]
    ) -> list[Cell]:
        return [Cell(each, each, each) for each in fields or policies]


def _plan(cells: Sequence[Cell], setup: Setup, games: int, seed: int) -> Plan:
    return Plan(setup, seed, games, tuple((cell.policy,) * setup.players for cell in cells), rotate=False)


class SeatsSection(_FixedSeats, EffectSection):
    """The opener's win rate against the mean of the other sides'."""

    kind, caption = "seats", "Seat 0 against the other seats"
    columns = "opener", "others"

    def figure(self, row: SectionEffect, follows_it: bool) -> str:
        verb, result, others = results_in_words(row, row.policy_rate.value, row.baseline_rate.value)
        return f"{self.table_of(row)}, the opener {verb}s {result} and the others {others}"

    def part(self, cells: Sequence[Cell], setup: Setup, games: int, seed: int, judge: Judge) -> Part:
        def read(tallies: Sequence[Tally]) -> Iterator[Row]:
            [tally] = tallies
            for seating in tally.plan.wanted:
                first, *others = (tally.win_rate(seating, seat) for seat in range(setup.sides))
                names = seating[0].label, "seat 0", "the other seats"
                effect = effect_row(tally, names, first - mean(others), judge, [first, mean(others)], [seating])
                yield SectionEffect(**vars(effect), section=self.title, headline=self.headline)
                yield from (SectionSeat(**vars(seat), section=self.title) for seat in seat_rows(tally, seating))

        return Part([_plan(cells, setup, games, seed)], read, (SectionEffect,))

    def subject_of(self, row: SectionEffect) -> str:
        return self.subject or "opening the game"


class EndingsSection(_FixedSeats):
    """How often a deal has the game's unusual ending."""

    kind = "endings"
    keys: ClassVar[Keys] = {"changes": TEXTS, "names": TABLE}

    def verdicts_a_cell(self, setup: Setup) -> int:
        return 0

    def part(self, cells: Sequence[Cell], setup: Setup, games: int, seed: int, judge: Judge) -> Part:
        changes: Sequence[str | None] = self.changes or [None]

        def read(tallies: Sequence[Tally]) -> Iterator[Row]:
            for tally, change in zip(tallies, changes, strict=True):
                for seating in tally.plan.wanted:
                    names = self.title, seating[0].label, change, self.game.unusual_end
                    rate = Measure.of_rate(tally.unusual_rate(seating))
                    yield SectionEnding(tally.plan.setup, *names, rate, games=tally.deals, deals=tally.deals)

        setups = [self.changed(setup, change) if change else setup for change in changes]
        return Part([_plan(cells, each, games, seed) for each in setups], read, (SectionEnding,))

    def rows(self, tables: Tables) -> list[SectionEnding]:
        return _endings_of(self.title, tables)

    def summary(self, tables: Tables) -> str:
        spans = []
        for change, own in grouped(self.rows(tables), lambda row: row.change).items():
            where = f" under {self.names.get(change, change)}" if change else ""
            spans.append(f"{rate_span(row.rate.value for row in own)} of deals{where}")
        return f"A {self.game.unusual_end} ends {listed(spans)}"

    def finding(self, tables: Tables) -> str:
        return f"{self.summary(tables)}."

    @classmethod
    def show(cls, text: SectionText, name: str, tables: Tables) -> Iterator[Block]:
        def bar(row: SectionEnding) -> Bar:
            return rate_bar(", ".join(filter(None, [row.change or row.rules, row.policy])), row.rate, row)

        rows = _endings_of(text.section, tables)
        bars = Bars(f"{rows[0].end}s (% of deals)", panels(rows, bar), sense=Sense.NEITHER)
        yield Chart(name, text.summary, f"With one policy in every seat. {WHISKERS}", basis(rows), bars)
        title = f"Share of deals that end in a {rows[0].end}"
        yield listing(title, rows, lambda row: {"policy": row.policy, **rate_cells(row.rate)})

    @classmethod
    def brief(cls, text: SectionText, tables: Tables) -> list[Line]:
        rows = _endings_of(text.section, tables)
        by_rules = grouped(
            (row for row in rows if row.policy == rows[0].policy), lambda row: row.rule_change or row.rules
        )
        return [
            {f"{own[0].end}s under": rules or "default rules"}
            | {sizes_of([row]): percent(row.rate.value) for row in own}
            for rules, own in by_rules.items()
        ]


def _endings_of(section: str, tables: Tables) -> list[SectionEnding]:
    return [row for row in tables[SectionEnding] if row.section == section]
