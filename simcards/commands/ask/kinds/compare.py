"""The kinds of section that wrap `compare`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from simcards.commands.ask.keys import BadKeyError, Flag, Text, Texts, TextsByName
from simcards.commands.ask.kinds.section import EffectSection, with_change
from simcards.commands.ask.rows import SectionEffect
from simcards.commands.compare import comparison_plan, comparison_rows
from simcards.commands.effects import Arms, Effect, effect_row, gain_of
from simcards.commands.sweep import common_deals
from simcards.commands.sweep.values import find_rule
from simcards.core.game import Setup
from simcards.core.inputs import parse_settings
from simcards.core.verdicts import Judge
from simcards.report.rows import Row, distinct
from simcards.report.showing import Line
from simcards.run.plan import Plan
from simcards.run.tally import Tally
from simcards.text import spell


@dataclass(frozen=True, kw_only=True)
class CompareSection(EffectSection):
    """Measures each policy instead of a baseline."""

    kind = "compare"
    caption = "The gain of {policy} over {baseline}"

    baseline: Text = field()  # required
    fields: Texts = ()
    yardstick: Flag = False
    if_helps: Text = ""
    if_hurts: Text = ""

    def read(self, arms: Sequence[Arms], judge: Judge, tallies: Sequence[Tally]) -> Iterator[Row]:
        return map(self.labelled, comparison_rows(arms, judge, tallies))

    def subject_of(self, row: SectionEffect) -> str:
        if self.subject and len(self.policies) > 1:
            return f"{self.subject} ({row.policy})"
        return self.subject or row.choice


@dataclass(frozen=True, kw_only=True)
class RuleSection(EffectSection):
    """Measures how far a change of rules moves a policy's gain over a baseline. One seed shuffles alike under both."""

    kind = "rule"
    caption = "Change in the gain of {policy} over {baseline}"

    changes: Texts
    baseline: Text = ""
    fields: Texts = ()
    names: TextsByName = field(default_factory=dict)

    def validate(self) -> None:
        if not (self.baseline or self.fields):
            message = "this rule section has nothing to set its policy against. Add fields, or a baseline."
            raise BadKeyError("fields", message)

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
        return [change for change in self.changes if with_change(setup, change) != setup]

    def count_verdicts(self, arms: Sequence[Arms], setup: Setup) -> int:
        return len(arms) * len(self._real_changes(setup))

    def plans(self, arms: Sequence[Arms], setup: Setup, games: int, seed: int) -> list[Plan]:
        """Returns a comparison under the rules as they are, and then one under each change."""
        setups = [setup, *(with_change(setup, change) for change in self._real_changes(setup))]
        deals = common_deals(setups, games)
        return [comparison_plan(arms, each, deals * each.sides, seed) for each in setups]

    def read(self, arms: Sequence[Arms], judge: Judge, tallies: Sequence[Tally]) -> Iterator[Row]:
        before, *changed = tallies
        for after, change in zip(changed, self._real_changes(before.plan.setup), strict=True):
            for each in arms:
                yield self.labelled(_change_in_gain(before, after, each, judge), change=change)

    def subject_of(self, row: SectionEffect) -> str:
        subject = self.subject or f"the gain of {row.policy} over {row.baseline}"
        change = self.names.get(row.rule_change, row.rule_change)
        # The file's words take its own rules for granted, so any that the command line put in their place are named.
        on_trial = [find_rule(self.game, name) for name in parse_settings(row.rule_change, "rule")]
        replaced = [
            f"{name}={spell(value)}" for name, value in self.overrides.items() if find_rule(self.game, name) in on_trial
        ]
        return f"for {subject}, {change} instead of {','.join(replaced)}" if replaced else f"for {subject}, {change}"

    def figure(self, row: SectionEffect, follows_it: bool) -> str:
        return f"at a table of {row.players} against {self.name_of(row.field)}, it means {gain_of([row])}"

    @classmethod
    def result_cells(cls, row: SectionEffect) -> Line:
        """Returns no cells, since both rates are under the new rules and their difference is not the effect."""
        return {}


def _change_in_gain(before: Tally, after: Tally, arms: Arms, judge: Judge) -> Effect:
    old_policy, old_baseline = map(before.win_rate, arms.seatings(before.plan.setup))
    seatings = arms.seatings(after.plan.setup)
    new_policy, new_baseline = map(after.win_rate, seatings)
    difference = (new_policy - new_baseline) - (old_policy - old_baseline)
    return effect_row(after, arms.labels, difference, judge, [new_policy, new_baseline], seatings)
