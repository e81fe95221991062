"""The kinds of section that wrap `sweep`."""

import functools
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, ClassVar

import numpy as np
from msgspec import Meta

from simcards.commands.ask.keys import BadKeyError, Text, Texts, TextsByName, blaming
from simcards.commands.ask.kinds.section import Section
from simcards.commands.ask.rows import SectionBest, SectionEffect, SectionPoint, SectionText, effects_of, rows_of
from simcards.commands.effects import SHORT_VERDICTS, Arms, Effect, effect_row, effects_plan, gain_of
from simcards.commands.rates import score_of
from simcards.commands.sweep import (
    CurvePoint,
    ParameterEffect,
    best_value,
    effect_curves,
    no_value_helps,
    rate_curves,
    rule_curve,
    rule_plans,
    sweep_arms,
    swept_effects,
)
from simcards.commands.sweep.values import find_rule, read_rule_values, read_vary
from simcards.core.game import Setup
from simcards.core.verdicts import Judge
from simcards.players.entrant import Entrant
from simcards.report.blocks import Block
from simcards.report.measure import Measure
from simcards.report.plots import Lines
from simcards.report.rows import Row, Tables, by_size, distinct, grouped, sizes_default_first
from simcards.report.showing import Line, grid, listing, plus_minus, text_table
from simcards.report.wording import GAINED, capitalised, in_hundred, sentence, sizes_of, table_of
from simcards.run.plan import Plan, among
from simcards.run.tally import Tally
from simcards.text import plural, spell

_MOST_COLUMNS = 7


@dataclass(frozen=True, kw_only=True)
class SweepSection(Section):
    """Measures each value of one policy's parameter instead of a baseline, and confirms the best."""

    kind = "sweep"

    vary: Text
    baseline: Text = ""
    fields: Texts = ()
    axis: Text = ""
    names: TextsByName = field(default_factory=dict)
    advice: Text = ""

    def validate(self) -> None:
        if len(self.policies) > 1:
            message = "a sweep section varies one policy. Give each other one a section of its own."
            raise BadKeyError("policies", message)

    def arms(self, policies: list[Entrant], baseline: Entrant | None, fields: list[Entrant]) -> list[Arms]:
        [policy] = policies
        with blaming("vary"):
            name, values = read_vary(policy.policy, self.vary)
        return sweep_arms(policy, name, values, baseline or policy, fields)

    def read(self, arms: Sequence[Arms], judge: Judge, tallies: Sequence[Tally]) -> Iterator[Row]:
        [tally] = tallies
        name, _ = read_vary(arms[0].policy.policy, self.vary)
        yield from map(self.labelled, swept_effects(arms, name, judge, tallies))
        if tally.deals > 1:  # each half needs a deal
            for own in grouped(arms, lambda each: each.field).values():
                best, effect = _confirmed_best(tally, own, judge)
                yield SectionBest(**vars(effect), section=self.title, parameter=name, value=best.policy.values[name])

    def lead(self, tables: Tables) -> list[str]:
        helping = [row for row in rows_of(SectionBest, self.title, tables) if row.verdict == "helps" and self.advice]
        advice = [
            sentence(f"with {sizes_of(own)}, {self.advice.replace('{value}', spell(own[0].value))}")
            for own in sizes_default_first(helping)
        ]
        return [*super().lead(tables), *advice]

    def summary(self, tables: Tables) -> str:
        helping = [row for row in rows_of(SectionBest, self.title, tables) if row.verdict == "helps"]
        if not helping:
            return capitalised(no_value_helps(effects_of(self.title, tables)[0]))
        best = sizes_default_first(helping)[0][0]
        return f"With {sizes_of([best])}, {self._named(best)} does best: on fresh deals, {gain_of([best])}"

    def finding(self, tables: Tables) -> str:
        return f"{self.summary(tables)}."

    def _named(self, row: ParameterEffect) -> str:
        name = self.names.get(spell(row.value))
        return f"{row.setting} ({name})" if name else row.setting

    @classmethod
    def show(cls, text: SectionText, name: str, tables: Tables) -> Iterator[Block]:
        rows = effects_of(text.section, tables)
        yield effect_curves(name, best_value(rows), text.axis, rows)
        yield from map(_gains_sheet, _curves(text.section, tables))
        if bests := rows_of(SectionBest, text.section, tables):
            title = "The value that did best on half of the deals, and its gain on the other half"
            yield listing(
                title, bests, lambda row: {"players": str(row.players), "field": row.field, **_best_cells(row)}
            )

    @classmethod
    def brief(cls, text: SectionText, tables: Tables) -> Iterator[Block]:
        if rows := [own[0] for own in by_size(rows_of(SectionBest, text.section, tables)).values()]:
            lines = [{"players": str(row.players), **_best_cells(row)} for row in rows]
            yield text_table(capitalised(text.who), lines, rows)


def _confirmed_best(tally: Tally, arms: Sequence[Arms], judge: Judge) -> tuple[Entrant, Effect]:
    """Returns the policy that did best on the even deals, and its effect on the odd ones.

    Luck flatters the best of many, so it is measured on deals that had no part in choosing it.
    """
    setup = tally.plan.setup

    def rate_on_even_deals(each: Arms) -> float:
        with_policy, _ = each.seatings(setup)
        even, _ = tally.win_rates_by_half(with_policy)
        return even.value

    best = max(arms, key=rate_on_even_deals)
    seatings = best.seatings(setup)
    policy, baseline = (odd for _, odd in map(tally.win_rates_by_half, seatings))
    effect = effect_row(tally, best.labels, policy - baseline, judge, [policy, baseline], seatings)
    return best.policy, replace(effect, deals=policy.deals, games=policy.deals * setup.sides)


def _curves(section: str, tables: Tables) -> Iterable[list[SectionEffect]]:
    return grouped(effects_of(section, tables), lambda row: (row.rules, row.baseline, row.field)).values()


def _gains_sheet(curve: Sequence[SectionEffect]) -> Block:
    first = curve[0]
    rules = f" ({first.rules})" if first.rules else ""
    return grid(
        f"{capitalised(GAINED)} over {first.baseline}, by table size (columns), against {first.field}{rules}",
        str(first.parameter),
        curve,
        lambda row: (spell(row.value), row.players),
        lambda row: plus_minus(row.effect, row, in_hundred),
    )


def _best_cells(best: SectionBest) -> Line:
    gain = plus_minus(Measure(best.effect.value, best.verdict_low, best.verdict_high), best, in_hundred)
    return {f"best {best.parameter}": spell(best.value), GAINED: gain, "verdict": SHORT_VERDICTS[best.verdict]}


@dataclass(frozen=True, kw_only=True)
class _CurveSection(Section):
    """A kind of section that names the first point of a curve at which a policy surely reaches a goal."""

    watched = SectionPoint
    feat: ClassVar[str] = "win"
    y_axis: ClassVar[str] = ""  # if its figures are no win rates

    fields: Texts = field()  # required
    axis: Text = ""
    goal: Annotated[float, Meta(gt=0, lt=1, description="a win rate between 0 and 1, such as 0.75")] = 0.75
    noun: Text = "game"

    def count_verdicts(self, arms: Sequence[Arms], setup: Setup) -> int:
        return 0

    def point(self, row: CurvePoint, name: str) -> SectionPoint:
        """Returns a point of a curve as a row of this section."""
        point = SectionPoint(**vars(row), section=self.title, name=name, goal=self.goal)
        return replace(point, player=row.policy, who=self.player, opponents=self.opponent_names.get(row.field, ""))

    def rows(self, tables: Tables) -> list[SectionPoint]:
        return rows_of(SectionPoint, self.title, tables)

    def first_field(self, tables: Tables) -> str:
        return self.rows(tables)[0].field

    def lead(self, tables: Tables) -> list[str]:
        _, *others = _by_field(self.title, tables)
        more = [
            sentence(f"against {self.name_of(own[0].field)}, it takes {_need(_at_the_usual_table(own))}")
            for own in others
        ]
        return [f"{self.summary(tables)}.", *more]

    def summary(self, tables: Tables) -> str:
        return self._claim(_by_field(self.title, tables)[0], self.noun)

    def finding(self, tables: Tables) -> str:
        return " ".join(self.lead(tables))

    @classmethod
    def _claim(cls, rows: Sequence[SectionPoint], noun: str = "time") -> str:
        first, *_ = curve = _at_the_usual_table(rows)
        goal = f"{cls.feat} {plural(round(100 * first.goal), noun)} in 100"
        player = f"{first.who or first.policy} needs {_need(curve)}"
        return f"At {table_of(first)} against {first.opponents_name}, {player} to {goal}"

    @classmethod
    def show(cls, text: SectionText, name: str, tables: Tables) -> Iterator[Block]:
        curves = _by_field(text.section, tables)
        rows = [replace(row, field=row.opponents_name) for row in curves[0]]
        chart = rate_curves(
            name, cls._claim(curves[0]), text.axis, rows, distinct(row.name for row in rows), rows[0].goal
        )
        if cls.y_axis and isinstance(chart.plot, Lines):
            chart = replace(chart, plot=replace(chart.plot, y_axis=cls.y_axis), title_if_lost="")
        yield chart
        for own in curves:
            yield grid(
                f"{cls._caption(own)}, by table size (columns)",
                "",
                own,
                lambda row: (row.name, row.players),
                lambda row: plus_minus(row.win_rate, row),
            )

    @classmethod
    def brief(cls, text: SectionText, tables: Tables) -> Iterator[Block]:
        rows = _by_field(text.section, tables)[0]
        values = distinct(row.value for row in rows)
        shown = values[:: math.ceil(len(values) / _MOST_COLUMNS)]
        lines = []
        for size, own in by_size(rows).items():
            rates = {row.name: f"{row.win_rate.value:.0%}" for row in own if row.value in shown}
            lines.append({"": f"{size} players", **rates})
        yield text_table(cls._caption(rows), lines)

    @classmethod
    def _caption(cls, rows: Sequence[SectionPoint]) -> str:
        return f"The chance that {rows[0].who or rows[0].policy} will {cls.feat}, against {rows[0].opponents_name}"


@dataclass(frozen=True, kw_only=True)
class RuleSweepSection(_CurveSection):
    """Measures a policy's win rate under each value of a rule."""

    kind = "rule-sweep"

    vary_rule: Text
    names: TextsByName = field(default_factory=dict)

    def validate(self) -> None:
        with blaming("vary_rule"):
            read_rule_values(self.game, self.vary_rule)
        if len(self.policies) > 1 or len(self.variants) > 1:
            message = "a rule-sweep section takes one policy and one variant. Give each other a section."
            raise BadKeyError("policies", message)

    @property
    def setups(self) -> list[Setup]:
        return [] if self.clashes else self.all_setups

    @property
    def clashes(self) -> list[str]:
        name, _ = read_rule_values(self.game, self.vary_rule)
        rules_set = [find_rule(self.game, each) for each in (*self.game.variant_rules(self.variants), *self.rules)]
        return [f"{name} is both set and varied"] if find_rule(self.game, name) in rules_set else []

    def plans(self, arms: Sequence[Arms], setup: Setup, games: int, seed: int) -> list[Plan]:
        name, values = read_rule_values(self.game, self.vary_rule)
        return rule_plans(arms[0].policy, [each.field for each in arms], name, values, setup, games, seed)

    def read(self, arms: Sequence[Arms], judge: Judge, tallies: Sequence[Tally]) -> Iterator[Row]:
        name, _ = read_rule_values(self.game, self.vary_rule)
        for row in rule_curve(arms[0].policy, [each.field for each in arms], name, tallies):
            yield self.point(row, self._value_in_words(row))

    def _value_in_words(self, row: CurvePoint) -> str:
        """Returns the file's name for a row's value, or else one such as "3 deals" for deals:3."""
        if name := self.names.get(spell(row.value)):
            return name
        word, _, number = spell(row.value).partition(":")
        return plural(int(number), word.removesuffix("s")) if number else f"{row.parameter}={word}"


@dataclass(frozen=True, kw_only=True)
class EveningSection(_CurveSection):
    """Works out from single games how often a policy ends an evening of them ahead of any one opponent."""

    kind = "evening"
    feat, y_axis = "finish ahead of a given opponent", "evenings ahead (%)"

    lengths: Annotated[
        tuple[Annotated[int, Meta(ge=1, le=1_000)], ...],
        Meta(min_length=1, max_length=20, description="up to 20 numbers of games from 1 to 1,000, as [1, 5, 10]"),
    ] = field()  # required
    noun: Text = "evening"

    def validate(self) -> None:
        if len(self.policies) > 1 or len(self.variants) > 1:
            raise BadKeyError("policies", "an evening section takes one policy and one variant. Give each other one.")

    def plans(self, arms: Sequence[Arms], setup: Setup, games: int, seed: int) -> list[Plan]:
        return [effects_plan(setup, [arms[0].policy], [each.field for each in arms], games, seed)]

    def read(self, arms: Sequence[Arms], judge: Judge, tallies: Sequence[Tally]) -> Iterator[Row]:
        [tally], setup = tallies, tallies[0].plan.setup
        for policy, _, opponent in arms:
            score = score_of(tally, among(setup, policy, opponent))
            for length in sorted(set(self.lengths)):
                chance = Measure(*(chance_ahead(setup, each, length) for each in score.win_rate))
                row = CurvePoint(setup, "games", length, policy.label, opponent.label, chance, 0.5, *score[2:])
                yield self.point(row, plural(length, "game"))


def chance_ahead(setup: Setup, win_rate: float, games: int) -> float:
    """Returns the chance of leading one of the other sides after so many games. A tie counts half.

    Each game singles out one side, as its loser or as its winner, and the other sides are equally good.
    """
    own = 1 - win_rate if setup.game.counts_losses else win_rate
    theirs = (1 - own) / (setup.sides - 1)
    up, down = (theirs, own) if setup.game.counts_losses else (own, theirs)
    by_lead = functools.reduce(np.convolve, [np.array([down, 1 - up - down, up])] * games)
    return float(by_lead[games + 1 :].sum() + by_lead[games] / 2)


def _at_the_usual_table(rows: Sequence[SectionPoint]) -> list[SectionPoint]:
    return sizes_default_first(rows)[0]


def _need(curve: Sequence[SectionPoint]) -> str:
    """Returns the first value whose whole interval is at the goal, hedged if another is too close to call."""
    sure = next((row for row in curve if row.win_rate.low >= row.goal), None)
    possible = next((row for row in curve if row.win_rate.high >= row.goal), None)
    if possible is None:
        return f"more than {curve[-1].name}"
    if sure is None:
        return f"at least {possible.name}"
    return sure.name if sure is possible else f"at most {sure.name}"


def _by_field(section: str, tables: Tables) -> list[list[SectionPoint]]:
    return list(grouped(rows_of(SectionPoint, section, tables), lambda row: row.field).values())
