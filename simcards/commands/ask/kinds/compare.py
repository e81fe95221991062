"""The kinds of section that wrap `compare`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from simcards.commands.ask.keys import BadKeyError, Flag, Text, Texts, TextsByName
from simcards.commands.ask.kinds.section import EffectSection, with_change
from simcards.commands.compare import comparison_plan
from simcards.commands.effects import Arms, Effect, effect_row
from simcards.commands.sweep import common_deals
from simcards.commands.sweep.values import find_rule
from simcards.core.game import Setup
from simcards.core.inputs import parse_settings
from simcards.core.verdicts import Judge
from simcards.report.rows import Row, distinct
from simcards.run.plan import Plan
from simcards.run.tally import Tally
from simcards.text import spell


@dataclass(frozen=True, kw_only=True)
class CompareSection(EffectSection):
    """Measures each policy instead of a baseline."""

    kind = "compare"

    baseline: Text = field()  # required
    fields: Texts = ()
    otherwise: Text = ""
    yardstick: Flag = False
    if_helps: Text = ""
    if_hurts: Text = ""


@dataclass(frozen=True, kw_only=True)
class RuleSection(EffectSection):
    """Measures how far a change of rules moves a policy's gain over a baseline. One seed shuffles alike under both."""

    kind = "rule"
    has_results = False  # both rates are under the new rules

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
                who = self.player or self.subject or f"{each.policy.label} over {each.baseline.label}"
                effect = _change_in_gain(before, after, each, judge)
                yield self.labelled(effect, change=change, subject=self._name_of_change(change), who=who)

    def _name_of_change(self, change: str) -> str:
        """Returns the file's words for a change. They take its own rules for granted, so any others are named."""
        on_trial = [find_rule(self.game, name) for name in parse_settings(change, "rule")]
        replaced = [
            f"{name}={spell(value)}" for name, value in self.overrides.items() if find_rule(self.game, name) in on_trial
        ]
        return self.names.get(change, f"the rule {change}") + f" instead of {','.join(replaced)}" * bool(replaced)


def _change_in_gain(before: Tally, after: Tally, arms: Arms, judge: Judge) -> Effect:
    old_policy, old_baseline = map(before.win_rate, arms.seatings(before.plan.setup))
    seatings = arms.seatings(after.plan.setup)
    new_policy, new_baseline = map(after.win_rate, seatings)
    difference = (new_policy - new_baseline) - (old_policy - old_baseline)
    return effect_row(after, arms.labels, difference, judge, [new_policy, new_baseline], seatings)
