"""The kinds of section that wrap `simulate`, with one policy in every seat."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from simcards.commands.ask.keys import Texts, TextsByName
from simcards.commands.ask.kinds.section import EffectSection, Section, with_change
from simcards.commands.ask.rows import SEAT_LABELS, SectionEffect, SectionEnding, SectionSeat, SectionText, endings_of
from simcards.commands.effects import Arms, effect_row
from simcards.commands.simulate import ending_bars, ending_rows, fixed_plan, seat_rows
from simcards.core.estimate import mean
from simcards.core.game import Setup
from simcards.core.verdicts import Judge
from simcards.players.entrant import Entrant
from simcards.report.blocks import Block
from simcards.report.plots import Bar, Chart
from simcards.report.rows import Row, Tables, grouped
from simcards.report.showing import WHISKERS, listing, panels, rate_bar, rate_cells, text_table
from simcards.report.wording import basis, capitalised, percent, rate_span, results_in_words, sizes_of
from simcards.run.plan import Plan
from simcards.run.tally import Tally
from simcards.text import listed


class _FixedSeats(Section):
    rotates_seats = False

    def arms(self, policies: list[Entrant], baseline: Entrant | None, fields: list[Entrant]) -> list[Arms]:
        return [Arms(each, each, each) for each in fields or policies]

    def plans(self, arms: Sequence[Arms], setup: Setup, games: int, seed: int) -> list[Plan]:
        return [fixed_plan([[each.policy] for each in arms], setup, games, seed)]


class SeatsSection(_FixedSeats, EffectSection):
    """Measures the opener's win rate against the mean of the other sides'."""

    kind = "seats"
    caption = "Seat 0 against the other seats"
    rate_headings = "opener", "others"

    def read(self, arms: Sequence[Arms], judge: Judge, tallies: Sequence[Tally]) -> Iterator[Row]:
        [tally] = tallies
        for seating in tally.plan.wanted:
            opener, *others = (tally.win_rate(seating, seat) for seat in range(tally.plan.setup.sides))
            rest, labels = mean(others), (seating[0].label, *SEAT_LABELS)
            yield self.labelled(effect_row(tally, labels, opener - rest, judge, [opener, rest], [seating]))
            for seat in seat_rows(tally, seating):
                yield SectionSeat(**vars(seat), section=self.title)

    def subject_of(self, row: SectionEffect) -> str:
        return self.subject or "opening the game"

    def figure(self, row: SectionEffect, follows_it: bool) -> str:
        verb, result, others = results_in_words(row, row.policy_rate.value, row.baseline_rate.value)
        return f"{self.table_of(row)}, the opener {verb}s {result} and the others {others}"


@dataclass(frozen=True, kw_only=True)
class EndingsSection(_FixedSeats):
    """Measures how often a deal has the game's unusual ending."""

    kind = "endings"
    watched = SectionEnding

    changes: Texts = ()
    names: TextsByName = field(default_factory=dict)

    def count_verdicts(self, arms: Sequence[Arms], setup: Setup) -> int:
        return 0

    def plans(self, arms: Sequence[Arms], setup: Setup, games: int, seed: int) -> list[Plan]:
        """Returns a plan for each change of rules, or else one for the rules as they are."""
        setups = [with_change(setup, change) for change in self.changes] or [setup]
        return [fixed_plan([[each.policy] for each in arms], changed, games, seed) for changed in setups]

    def read(self, arms: Sequence[Arms], judge: Judge, tallies: Sequence[Tally]) -> Iterator[Row]:
        changes: Sequence[str | None] = self.changes or [None]
        for tally, change in zip(tallies, changes, strict=True):
            for seating in tally.plan.wanted:
                _, unusual = ending_rows(tally, seating)
                yield SectionEnding(
                    unusual.setup,
                    section=self.title,
                    policy=seating[0].label,
                    change=change,
                    end=unusual.end,
                    rate=unusual.rate,
                    games=tally.deals,
                    deals=tally.deals,
                )

    def rows(self, tables: Tables) -> list[SectionEnding]:
        return endings_of(self.title, tables)

    def first_field(self, tables: Tables) -> str:
        return self.rows(tables)[0].policy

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

        rows = endings_of(text.section, tables)
        bars = ending_bars(rows[0].end, panels(rows, bar))
        yield Chart(name, text.summary, f"With one policy in every seat. {WHISKERS}", basis(rows), bars)
        title = f"Share of deals that end in a {rows[0].end}"
        yield listing(title, rows, lambda row: {"policy": row.policy, **rate_cells(row.rate)})

    @classmethod
    def brief(cls, text: SectionText, tables: Tables) -> Iterator[Block]:
        rows = endings_of(text.section, tables)
        shown = [row for row in rows if row.policy == rows[0].policy]
        lines = []
        for rules, own in grouped(shown, lambda row: row.rule_change or row.rules).items():
            rates = {sizes_of([row]): percent(row.rate.value) for row in own}
            lines.append({f"{own[0].end}s under": rules or "default rules", **rates})
        yield text_table(capitalised(text.who), lines)
