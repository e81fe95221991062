"""The kinds of section that wrap `sweep`."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated

from msgspec import Meta

from simcards.commands.ask.keys import BadKeyError, Text, Texts, TextsByName, blaming
from simcards.commands.ask.kinds.section import Section, Versions, against, gain_cells, under
from simcards.commands.ask.rows import (
    SectionBest,
    SectionEffect,
    SectionPoint,
    SectionText,
    bests_of,
    effects_of,
    points_of,
)
from simcards.commands.effects import Arms, Effect, effect_row, gain_of, verdicts_by_size
from simcards.commands.sweep import (
    CurvePoint,
    Varied,
    curve_sheet,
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
from simcards.report.rows import Row, Tables, by_size, distinct, grouped, sizes_default_first
from simcards.report.showing import Line, grid, listing, plus_minus, text_table
from simcards.report.wording import capitalised, gain_unit, in_hundred, sentence, sizes_of
from simcards.run.plan import Plan
from simcards.run.tally import Tally
from simcards.text import listed, plural, spell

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

    def advice_for(self, best: SectionBest) -> str:
        """Returns the file's advice, with the best value filled in."""
        return self.advice.replace("{value}", spell(best.value))

    def summary(self, tables: Tables) -> str:
        helping = [row for row in bests_of(self.title, tables) if row.verdict == "helps"]
        if not helping:
            return capitalised(no_value_helps(effects_of(self.title, tables)[0]))
        best = sizes_default_first(helping)[0][0]
        return f"With {sizes_of([best])}, {self._named(best)} does best: on fresh deals, {gain_of([best])}"

    def finding(self, tables: Tables) -> str:
        return " ".join(each for curve in _curves(self.title, tables) for each in self._sentences(curve, tables))

    def _sentences(self, curve: Sequence[SectionEffect], tables: Tables) -> Iterator[str]:
        first = curve[0]
        bests = [row for row in bests_of(self.title, tables) if (row.rules, row.field) == (first.rules, first.field)]
        clauses = [
            f"with {sizes_of([row])} {self._named(row)} does best ({gain_of([row])})"
            for row in bests
            if row.verdict == "helps"
        ]
        flat: Sequence[Effect] = [row for row in bests if row.verdict != "helps"] if bests else curve
        if flat:
            clauses.append(f"with {sizes_of(flat)} no value clearly improves on {first.baseline}")
        yield sentence(f"{against(curve)}{under(first)}, {'; '.join(clauses)}")
        worst = min(curve, key=lambda row: row.effect.value)
        if worst.verdict == "hurts":
            alike = [row for row in curve if row.value == worst.value]
            yield f"The worst is {self._named(worst)}, which {verdicts_by_size(alike)}."

    def _named(self, row: Varied) -> str:
        name = self.names.get(spell(row.value))
        return f"{row.setting} ({name})" if name else row.setting

    @classmethod
    def show(cls, text: SectionText, name: str, tables: Tables) -> Iterator[Block]:
        yield effect_curves(name, text.summary, text.axis, effects_of(text.section, tables))
        yield from map(_gains_sheet, _curves(text.section, tables))
        if bests := bests_of(text.section, tables):
            title = "The value that did best on half of the deals, and its gain on the other half"
            yield listing(
                title, bests, lambda row: {"players": str(row.players), "field": row.field, **_best_cells(row)}
            )

    @classmethod
    def brief(cls, text: SectionText, tables: Tables) -> Iterator[Block]:
        if rows := [own[0] for own in by_size(bests_of(text.section, tables)).values()]:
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
        f"The gain of {first.parameter} by table size (columns), as {gain_unit(curve)} than {first.baseline}, "
        f"against {first.field}{rules}",
        str(first.parameter),
        curve,
        lambda row: (spell(row.value), row.players),
        lambda row: plus_minus(row.effect, row, in_hundred),
    )


def _best_cells(best: SectionBest) -> Line:
    return {f"best {best.parameter}": spell(best.value), **gain_cells(best)}


@dataclass(frozen=True, kw_only=True)
class RuleSweepSection(Section):
    """Measures a policy's win rate under each value of a rule, and names the first at which it reaches a goal."""

    kind = "rule-sweep"
    watched = SectionPoint

    vary_rule: Text
    fields: Texts = field()  # required
    axis: Text = ""
    names: TextsByName = field(default_factory=dict)
    goal: Annotated[float, Meta(gt=0, lt=1, description="a win rate between 0 and 1, such as 0.75")] = 0.75
    noun: Text = "game"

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

    def count_verdicts(self, arms: Sequence[Arms], setup: Setup) -> int:
        return 0

    def plans(self, arms: Sequence[Arms], setup: Setup, games: int, seed: int) -> list[Plan]:
        name, values = read_rule_values(self.game, self.vary_rule)
        return rule_plans(arms[0].policy, [each.field for each in arms], name, values, setup, games, seed)

    def read(self, arms: Sequence[Arms], judge: Judge, tallies: Sequence[Tally]) -> Iterator[Row]:
        name, _ = read_rule_values(self.game, self.vary_rule)
        for row in rule_curve(arms[0].policy, [each.field for each in arms], name, tallies):
            yield SectionPoint(**vars(row), section=self.title, name=self._value_in_words(row), goal=self.goal)

    def _value_in_words(self, row: CurvePoint) -> str:
        """Returns the file's name for a row's value, or else one such as "3 deals" for deals:3."""
        if name := self.names.get(spell(row.value)):
            return name
        word, _, number = spell(row.value).partition(":")
        return plural(int(number), word.removesuffix("s")) if number else f"{row.parameter}={word}"

    def rows(self, tables: Tables) -> list[SectionPoint]:
        return points_of(self.title, tables)

    def first_field(self, tables: Tables) -> str:
        return self.rows(tables)[0].field

    def lead(self, tables: Tables) -> list[Versions]:
        first, *others = _by_field(self.title, tables)
        more = [sentence(f"against {self.name_of(own[0].field)}, {self._needs(own)}") for own in others]
        return [[sentence(self._claim(first))], *([each, ""] for each in more)]

    def summary(self, tables: Tables) -> str:
        return capitalised(self._claim(_by_field(self.title, tables)[0]))

    def finding(self, tables: Tables) -> str:
        return " ".join(sentence(self._claim(rows)) for rows in _by_field(self.title, tables))

    def _claim(self, rows: Sequence[SectionPoint]) -> str:
        goal = f"win {plural(round(100 * self.goal), self.noun)} in 100 against {self.name_of(rows[0].field)}"
        return f"{self._needs(rows)} for {self.player or rows[0].policy} to {goal}"

    def _needs(self, rows: Sequence[SectionPoint]) -> str:
        needs = {size: self._need(own) for size, own in by_size(rows).items()}
        alike = grouped(rows, lambda row: needs[row.players])
        return f"it takes {listed(f'{need} with {sizes_of(own)}' for need, own in alike.items())}"

    def _need(self, curve: Sequence[SectionPoint]) -> str:
        """Returns the first value whose whole interval is at the goal, hedged if another is too close to call."""
        sure = next((row for row in curve if row.win_rate.low >= self.goal), None)
        possible = next((row for row in curve if row.win_rate.high >= self.goal), None)
        if possible is None:
            return f"more than {curve[-1].name}"
        if sure is None:
            return f"at least {possible.name}"
        return sure.name if sure is possible else f"at most {sure.name}"

    @classmethod
    def show(cls, text: SectionText, name: str, tables: Tables) -> Iterator[Block]:
        rows = points_of(text.section, tables)
        yield rate_curves(name, text.summary, text.axis, rows, distinct(row.name for row in rows), rows[0].goal)
        for own in _by_field(text.section, tables):
            yield curve_sheet(f"Win rate of {own[0].policy}", own)

    @classmethod
    def brief(cls, text: SectionText, tables: Tables) -> Iterator[Block]:
        rows = _by_field(text.section, tables)[0]
        values = distinct(row.value for row in rows)
        shown = values[:: math.ceil(len(values) / _MOST_COLUMNS)]
        lines = []
        for size, own in by_size(rows).items():
            rates = {row.name: f"{100 * row.win_rate.value:.0f}% won" for row in own if row.value in shown}
            lines.append({"players": str(size), **rates})
        yield text_table(capitalised(text.who), lines)


def _by_field(section: str, tables: Tables) -> list[list[SectionPoint]]:
    return list(grouped(points_of(section, tables), lambda row: row.field).values())
