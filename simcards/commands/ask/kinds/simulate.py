"""The kinds of section that wrap `simulate`, with one policy in every seat."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Annotated

import numpy as np
from msgspec import Meta

from simcards.commands.ask.keys import Text, Texts, TextsByName, blaming
from simcards.commands.ask.kinds.section import EffectSection, Section, Terms, with_change
from simcards.commands.ask.rows import SEAT_LABELS, SectionEffect, SectionEnding, SectionSeat, SectionText, rows_of
from simcards.commands.effects import Arms, effect_row
from simcards.commands.simulate import ending_bars, ending_rows, fixed_plan, seat_rows
from simcards.commands.splits import read_by, sums_by_value
from simcards.core.estimate import Estimate, mean
from simcards.core.game import WIN, Setup
from simcards.core.verdicts import Judge
from simcards.players.entrant import Entrant
from simcards.report.blocks import Block
from simcards.report.plots import Bar, Chart
from simcards.report.rows import Row, Tables, grouped
from simcards.report.showing import WHISKERS, panels, rate_bar, text_table
from simcards.report.wording import basis, results_in_words, share_of, share_span, sizes_of, table_of
from simcards.run.plan import Plan
from simcards.run.study import Part
from simcards.run.tally import Tally


class _FixedSeats(Section):
    rotates_seats = False

    def arms(self, policies: list[Entrant], baseline: Entrant | None, fields: list[Entrant]) -> list[Arms]:
        return [Arms(each, each, each) for each in fields or policies]

    def plans(self, arms: Sequence[Arms], setup: Setup, games: int, seed: int) -> list[Plan]:
        return [fixed_plan([[each.policy] for each in arms], setup, games, seed)]


class SeatsSection(_FixedSeats, EffectSection):
    """Measures the opener's win rate against the mean of the other sides'."""

    kind = "seats"
    otherwise = "the other seats"

    def read(self, arms: Sequence[Arms], judge: Judge, tallies: Sequence[Tally]) -> Iterator[Row]:
        [tally] = tallies
        for seating in tally.plan.wanted:
            opener, *others = (tally.win_rate(seating, seat) for seat in range(tally.plan.setup.sides))
            rest, labels = mean(others), (seating[0].label, *SEAT_LABELS)
            effect, label = effect_row(tally, labels, opener - rest, judge, [opener, rest], [seating]), labels[0]
            yield self.labelled(effect, player=label, who=self.opponent_names.get(label, label))
            for seat in seat_rows(tally, seating):
                yield SectionSeat(**vars(seat), section=self.title)

    def _in_two_results(self, row: SectionEffect) -> str:
        verb, result, others = results_in_words(row, row.policy_rate.value, row.baseline_rate.value)
        return f"At {table_of(row)}, among {row.who}, the opener {verb}s {result} and the others {others}."


@dataclass(frozen=True, kw_only=True)
class HandSection(_FixedSeats, EffectSection):
    """Measures the win rate of a side that was dealt at least so many of something, against that of one that wasn't."""

    kind = "hand"
    otherwise = "any other hand"

    by: Text = field()  # required
    at_least: Annotated[int, Meta(ge=1, description="a whole number from 1 up")] = 1

    def validate(self) -> None:
        with blaming("by"):
            read_by(self.game, self.by)

    def parts(self, arms: Sequence[Arms], setup: Setup, terms: Terms) -> Iterator[Part]:
        for each in arms:
            plans = self.plans([each], setup, terms.games or self.usual_games, terms.seed)
            yield Part(plans, functools.partial(self._effect, terms), (self.watched,))

    def _effect(self, terms: Terms, tallies: Sequence[Tally]) -> Iterator[Row]:
        [tally], by = tallies, read_by(self.game, self.by)
        setup, [seating] = tally.plan.setup, tally.plan.wanted
        sums = sums_by_value(by, setup, [[seating] * setup.sides], terms.seed, tally.deals, terms.jobs)
        halves = [[each for value, each in sums.items() if (value >= self.at_least) == has] for has in (True, False)]
        if all(halves):
            totals = (np.sum(half, axis=0) for half in halves)
            good, other = (Estimate.of_ratio(scores, WIN * games, tally.group_sizes) for games, scores in totals)
            labels = seating[0].label, f"{by} from {self.at_least}", f"{by} below {self.at_least}"
            effect = effect_row(tally, labels, good - other, terms.judge, [good, other], [seating])
            subject = self.subject or f"being dealt {labels[1]}"
            yield self.labelled(
                effect, player=labels[0], who=self.opponent_names.get(labels[0], labels[0]), subject=subject
            )

    def _in_two_results(self, row: SectionEffect) -> str:
        verb, result, others = results_in_words(row, row.policy_rate.value, row.baseline_rate.value)
        return f"At {table_of(row)}, among {row.who}, such a hand {verb}s {result} and any other {others}."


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
                    who=self.opponent_names.get(seating[0].label, ""),
                    change_name=self.names.get(change or "", ""),
                )

    def rows(self, tables: Tables) -> list[SectionEnding]:
        return rows_of(SectionEnding, self.title, tables)

    def first_field(self, tables: Tables) -> str:
        return self.rows(tables)[0].policy

    def summary(self, tables: Tables) -> str:
        return _how_often(self.rows(tables))

    def finding(self, tables: Tables) -> str:
        return f"{self.summary(tables)}."

    @classmethod
    def show(cls, text: SectionText, name: str, tables: Tables) -> Iterator[Block]:
        def bar(row: SectionEnding) -> Bar:
            label = ", ".join(filter(None, [_rules_of(row), row.who or row.policy]))
            return rate_bar(label, row.rate, row)._replace(note=share_of(row.rate.value, "deal"))

        rows = rows_of(SectionEnding, text.section, tables)
        bars = ending_bars(rows[0].end, panels(rows, bar))
        yield Chart(name, _how_often(rows), f"With equal players in every seat. {WHISKERS}", basis(rows), bars)
        yield from cls.brief(text, tables)

    @classmethod
    def brief(cls, text: SectionText, tables: Tables) -> Iterator[Block]:
        rows, lines = rows_of(SectionEnding, text.section, tables), []
        for where, own in grouped(rows, lambda row: ", ".join(filter(None, [_rules_of(row), sizes_of([row])]))).items():
            lines.append({"": where, **{row.who or row.policy: share_of(row.rate.value, "deal") for row in own}})
        yield text_table(f"How often a {rows[0].end} ends the deal", lines)


def _rules_of(row: SectionEnding) -> str:
    return row.change_name or row.rule_change or row.rules


def _how_often(rows: Sequence[SectionEnding]) -> str:
    return f"A {rows[0].end} ends {share_span((row.rate.value for row in rows), 'deal')}"
