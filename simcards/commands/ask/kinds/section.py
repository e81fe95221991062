"""What every kind of section has, and what those that measure effects share."""

import abc
import functools
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar

from simcards.commands.ask.keys import Flag, Text, Texts, blaming
from simcards.commands.ask.rows import SectionEffect, SectionText, effects_of
from simcards.commands.compare import comparison_plan
from simcards.commands.effects import (
    SHORT_VERDICTS,
    Arms,
    Effect,
    effects_chart,
    effects_table,
    overall,
    verdicts_by_size,
)
from simcards.core.game import Setup, SomeGame
from simcards.core.inputs import parse_settings
from simcards.core.verdicts import Judge
from simcards.players.entrant import Entrant
from simcards.players.loading import PolicyLike, read_entrants, without_repeats
from simcards.players.pool import Pool
from simcards.report.blocks import Block
from simcards.report.rows import Row, SetupRow, Tables, distinct, grouped
from simcards.report.showing import Line, flagged
from simcards.report.wording import (
    as_counted,
    capitalised,
    counts_losses,
    gain_unit,
    in_hundred,
    policy_name,
    results_in_words,
    sentence,
)
from simcards.run.plan import Plan
from simcards.run.study import Part
from simcards.run.tally import Tally
from simcards.text import listed

# The ways to put one sentence of a lead, the longest first. One that may be left out ends with the empty text.
Versions = Sequence[str]

GAIN = "gain in 100"
_NO_FIELDS: tuple[str, ...] = ()
_NUMBERS = ("none", "one", "two", "three", "four", "five", "six")


@dataclass(frozen=True, kw_only=True)
class Section(abc.ABC):
    """One [[section]] of a study file. A kind adds the keys of its own as fields."""

    kind: ClassVar[str]
    rotates_seats: ClassVar[bool] = True
    watched: ClassVar[type[Row]] = SectionEffect  # the table whose intervals decide an early stop

    index: int
    opponent_names: Mapping[str, str]  # the question's plain names for fields
    overrides: Mapping[str, object] = field(default_factory=dict)  # those of its rules that the command line set

    game: SomeGame
    policies: Texts
    title: Text
    players: Sequence[int] = ()
    rules: Mapping[str, object] = field(default_factory=dict)
    variants: Texts = ()
    games: int | None = None
    about: Text = ""
    subject: Text = ""
    player: Text = ""
    headline: Flag = True
    thorough: Flag = False

    # These have no annotation, so they are keys only of the kinds that declare them.
    # A kind that requires one declares it with a bare field(), which drops the default here.
    baseline = ""
    fields = _NO_FIELDS
    axis = ""
    yardstick = False
    if_helps = ""
    if_hurts = ""

    def validate(self) -> None:  # noqa: B027 (most kinds have nothing to add)
        """Raises BadKeyError for a mistake that the types of the keys let through."""

    # What it plays

    @property
    def opponents(self) -> Sequence[str]:
        """The policies that `--field` can pick it out by."""
        return self.fields or ([self.baseline] if self.baseline else self.policies)

    @property
    def all_setups(self) -> list[Setup]:
        """Each of its table sizes under each of its variants."""
        variants: Sequence[str | None] = self.variants or [None]
        return distinct(self.game.setup(size, self.rules, variant) for variant in variants for size in self.players)

    @property
    def setups(self) -> list[Setup]:
        """The setups at which it has something to measure."""
        return self.all_setups

    @property
    def clashes(self) -> list[str]:
        """A clause for each thing that it leaves out, because that would set a rule against itself."""
        return []

    def load(self, folder: Path, other_fields: Sequence[PolicyLike], pool: Pool) -> list[Arms]:
        """Loads its policies, and returns what it measures at each setup. Any `other_fields` replace its own."""

        def entrants(key: str, names: Sequence[str]) -> list[Entrant]:
            with blaming(key):
                return without_repeats(read_entrants(self.game, names, pool, folder))

        policies = entrants("policies", self.policies)
        baseline = entrants("baseline", [self.baseline])[0] if self.baseline else None
        fields = without_repeats(read_entrants(self.game, other_fields, pool)) or entrants("fields", self.fields)
        return self.arms(policies, baseline, fields)

    def arms(self, policies: list[Entrant], baseline: Entrant | None, fields: list[Entrant]) -> list[Arms]:
        """Returns each policy in each field. The baseline and the field stand in for each other if one is missing."""
        return [
            Arms(policy, baseline or opponent, opponent)
            for policy in policies
            for opponent in fields or [baseline or policy]
        ]

    def count_verdicts(self, arms: Sequence[Arms], setup: Setup) -> int:
        """Returns how many verdicts it gives at one setup, for the judge to allow for."""
        return len(arms)

    def part(self, arms: Sequence[Arms], setup: Setup, games: int, seed: int, judge: Judge) -> Part:
        """Returns its part of the question's study at one setup."""
        return Part(self.plans(arms, setup, games, seed), functools.partial(self.read, arms, judge), (self.watched,))

    def plans(self, arms: Sequence[Arms], setup: Setup, games: int, seed: int) -> list[Plan]:
        """Returns the plans of the study that it wraps, which for most kinds is a comparison."""
        return [comparison_plan(arms, setup, games, seed)]

    # Its rows

    @abc.abstractmethod
    def read(self, arms: Sequence[Arms], judge: Judge, tallies: Sequence[Tally]) -> Iterable[Row]:
        """Returns that study's rows, labelled as this section's. There is a tally for each plan."""

    def labelled(self, effect: Effect, **columns: Any) -> SectionEffect:
        """Returns a study's effect as a row of this section."""
        return SectionEffect(**vars(effect), section=self.title, headline=self.headline, **columns)

    def rows(self, tables: Tables) -> Sequence[SetupRow]:
        """Returns its rows of its main table."""
        return effects_of(self.title, tables)

    # Its words

    def name_of(self, field: str) -> str:
        """Returns what the question calls a table of this policy."""
        return self.opponent_names.get(field, f"{field} opponents")

    def first_field(self, tables: Tables) -> str:
        """Returns the label of the opponents in its first row."""
        return effects_of(self.title, tables)[0].field

    def who(self, tables: Tables) -> str:
        """Returns who plays whom in its first row, such as "a beginner against strong players"."""
        opponents = f"{'against' if self.rotates_seats else 'among'} {self.name_of(self.first_field(tables))}"
        return f"{self.player} {opponents}" if self.player else opponents

    def lead(self, tables: Tables) -> list[Versions]:
        """Returns its sentences for the lead. Those of an EffectSection come from its topics instead."""
        return [[f"{self.summary(tables)}.", ""]]

    @abc.abstractmethod
    def summary(self, tables: Tables) -> str:
        """Returns what it found, in few enough words for a chart's title."""

    @abc.abstractmethod
    def finding(self, tables: Tables) -> str:
        """Returns its evidence in full sentences."""

    # Its charts and tables. A saved run has only rows, so these are drawn without a section.

    @classmethod
    @abc.abstractmethod
    def show(cls, text: SectionText, name: str, tables: Tables) -> Iterator[Block]:
        """Yields its chart, under this name, and its tables."""

    @classmethod
    def brief(cls, text: SectionText, tables: Tables) -> Iterator[Block]:
        """Yields the small table that goes with the lead, if any. EffectSections share one that is made elsewhere."""
        yield from ()


class EffectSection(Section):
    """A kind of section whose every row answers a yes-or-no question with a verdict of its own."""

    caption: ClassVar[str]  # of its table, with {policy} and {baseline} to fill in
    rate_headings: ClassVar[tuple[str, str]] = "with it", "without"

    def labelled(self, effect: Effect, **columns: Any) -> SectionEffect:
        row = super().labelled(effect, **columns)
        return replace(row, subject=self.subject_of(row))

    @abc.abstractmethod
    def subject_of(self, row: SectionEffect) -> str:
        """Returns what a row measures, as the subject of a sentence."""

    def by_subject(self, tables: Tables) -> dict[str, list[SectionEffect]]:
        """Returns its effects, by what they measure."""
        return grouped(effects_of(self.title, tables), self.subject_of)

    def figure(self, row: SectionEffect, follows_it: bool) -> str:
        """Returns the lead's figure: what comes of doing the thing, or else of not doing it, beside the other."""
        with_it, without = row.policy_rate.value, row.baseline_rate.value
        rates = (with_it, without) if follows_it else (without, with_it)
        verb, result, other = results_in_words(row, *rates)
        doing = f"{self.player} {verb}s" if self.player and not self._is_among_equals(row) else f"you {verb}"
        return f"{self.table_of(row)}, {doing} {result} instead of {other}"

    def table_of(self, row: Effect) -> str:
        """Returns where a row was played, such as "at a table of four strong players"."""
        table = f"at a table of {_NUMBERS[row.players]}"
        if row.field in self.opponent_names and self._is_among_equals(row):
            return f"{table} {self.opponent_names[row.field]}"
        return f"{table} against {self.opponent_names.get(row.field, row.field)}"

    def _is_among_equals(self, row: Effect) -> bool:
        return not self.rotates_seats or policy_name(row.field) in map(policy_name, (row.policy, row.baseline))

    def summary(self, tables: Tables) -> str:
        subject, *others = self.by_subject(tables)
        if others:
            return f"{self.title}: what each choice gains"
        return capitalised(f"{subject} {overall(effects_of(self.title, tables))}")

    def finding(self, tables: Tables) -> str:
        return " ".join(
            sentence(f"{against(own)}{under(own[0])}, {subject} {verdicts_by_size(own)}")
            for subject, rows in self.by_subject(tables).items()
            for own in grouped(rows, lambda row: (row.rules, row.field)).values()
        )

    @classmethod
    def show(cls, text: SectionText, name: str, tables: Tables) -> Iterator[Block]:
        rows = effects_of(text.section, tables)
        choices = distinct((row.policy, row.baseline) for row in rows)
        policy, baseline = choices[0] if len(choices) == 1 else ("each policy", "its baseline")
        yield effects_chart(name, text.summary, f"{text.section}.", rows)
        yield effects_table(f"{cls.caption.format(policy=policy, baseline=baseline)}, as {gain_unit(rows)}", rows)

    @classmethod
    def result_cells(cls, row: SectionEffect) -> Line:
        """Returns a row's two rates, for the small table that goes with the lead."""
        outcome = "lost" if counts_losses([row]) else "won"
        rates = (f"{100 * as_counted(row, rate.value):.1f}% {outcome}" for rate in (row.policy_rate, row.baseline_rate))
        return dict(zip(cls.rate_headings, rates, strict=True))


def with_change(setup: Setup, change: str) -> Setup:
    """Returns a setup with one of a section's `changes` of rules, such as "hand=6"."""
    return setup.game.setup(setup.players, setup.rules | parse_settings(change, "rule"))


def against(rows: Sequence[Effect]) -> str:
    """Returns a phrase such as "against greedy and saver opponents"."""
    return f"against {listed(distinct(row.field for row in rows))} opponents"


def under(row: Effect) -> str:
    """Returns a phrase such as " under hand=6". It is empty for the default rules, and where a rule is on trial."""
    return f" under {row.rules}" if row.rules and not row.rule_change else ""


def gain_cells(row: Effect) -> Line:
    """Returns a row's gain and verdict, as the cells of a small table."""
    reach = math.ceil(1000 * row.effect.reach) / 10
    return {GAIN: flagged(f"{in_hundred(row.effect.value, 1)} ±{reach}", row), "verdict": SHORT_VERDICTS[row.verdict]}
