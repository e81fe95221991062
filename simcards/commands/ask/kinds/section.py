"""What every kind of section has, and what those that measure effects share."""

import abc
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

from simcards.commands.ask.rows import SectionEffect, SectionText
from simcards.commands.ask.source import Keys, Source
from simcards.commands.effects import SHORT_VERDICTS, Effect, effects_chart, effects_sheet, overall, verdicts_by_size
from simcards.core.game import Setup, SomeGame
from simcards.core.inputs import parse_settings
from simcards.core.verdicts import Judge
from simcards.players.entrant import Entrant
from simcards.players.loading import PolicyLike, read_entrants, without_repeats
from simcards.players.pool import Pool
from simcards.report.blocks import Block
from simcards.report.rows import Played, Tables, by_size, distinct, grouped
from simcards.report.showing import Line, flagged
from simcards.report.wording import (
    as_counted,
    counts_losses,
    gain_unit,
    in_hundred,
    policy_name,
    results_in_words,
    sentence,
)
from simcards.run.plan import Plan, among
from simcards.run.study import Part, rotated_plan
from simcards.text import listed

GAIN = "gain in 100"
_NUMBERS = ("none", "one", "two", "three", "four", "five", "six")


class Cell(NamedTuple):
    """One thing to measure at each setup."""

    policy: Entrant
    baseline: Entrant
    field: Entrant


@dataclass(frozen=True, kw_only=True)
class Section(abc.ABC):
    """Its fields are a study file's keys."""

    kind: ClassVar[str]
    keys: ClassVar[Keys] = {}  # besides those that all kinds take
    required: ClassVar[tuple[str, ...]] = ()
    rotates_seats: ClassVar[bool] = True

    index: int
    title: str
    game: SomeGame
    players: list[int]
    policies: list[str]
    about: str = ""
    subject: str = ""
    player: str = ""
    if_helps: str = ""
    if_hurts: str = ""
    names: Mapping[str, str] = field(default_factory=dict)
    opponent_names: Mapping[str, str] = field(default_factory=dict)  # the question's
    axis: str = ""
    rules: Mapping[str, object] = field(default_factory=dict)
    variants: list[str] = field(default_factory=list)
    changes: list[str] = field(default_factory=list)
    baseline: str | None = None
    fields: list[str] = field(default_factory=list)
    games: int | None = None
    headline: bool = True
    thorough: bool = False
    yardstick: bool = False

    def validate(self, source: Source) -> None:  # noqa: B027 (most kinds have nothing to add)
        """Checks what the types of its keys don't."""

    @property
    def opponents(self) -> list[str]:
        """The policies that `--field` can pick it out by."""
        return self.fields or ([self.baseline] if self.baseline else self.policies)

    @property
    def setups(self) -> list[Setup]:
        """The tables at which it has something to measure."""
        return self.all_setups

    @property
    def clashes(self) -> list[str]:
        """Says what it leaves out because that would set a rule against itself."""
        return []

    @property
    def all_setups(self) -> list[Setup]:
        variants: Sequence[str | None] = self.variants or [None]
        return distinct(self.game.setup(size, self.rules, variant) for variant in variants for size in self.players)

    def changed(self, setup: Setup, change: str) -> Setup:
        return self.game.setup(setup.players, setup.rules | parse_settings(change, "rule"))

    def load(self, source: Source, other_fields: Sequence[PolicyLike], pool: Pool) -> list[Cell]:
        def entrants(key: str, names: Sequence[str]) -> list[Entrant]:
            with source.blaming(self.index, key):
                return without_repeats(read_entrants(self.game, names, pool, source.path.parent))

        policies = entrants("policies", self.policies)
        baselines = entrants("baseline", [self.baseline] if self.baseline else [])
        fields = without_repeats(read_entrants(self.game, other_fields, pool)) or entrants("fields", self.fields)
        return self.cells(source, policies, baselines[0] if baselines else None, fields)

    def cells(
        self, source: Source, policies: list[Entrant], baseline: Entrant | None, fields: list[Entrant]
    ) -> list[Cell]:
        return [Cell(each, baseline or field, field) for each in policies for field in fields or [baseline or each]]

    def verdicts_a_cell(self, setup: Setup) -> int:
        return 1

    @abc.abstractmethod
    def part(self, cells: Sequence[Cell], setup: Setup, games: int, seed: int, judge: Judge) -> Part: ...

    def rows(self, tables: Tables) -> Sequence[Played]:
        return effects_of(self.title, tables)

    def by_subject(self, tables: Tables) -> dict[str, list[SectionEffect]]:
        """The effects that answer one yes-or-no question each, by what they measure, as a sentence's subject."""
        return {}

    def name_of(self, field: str) -> str:
        return self.opponent_names.get(field, f"{field} opponents")

    def who(self, tables: Tables) -> str:
        """Plays whom in its first cells."""
        opponents = self.name_of(str(vars(self.rows(tables)[0]).get("field", self.policies[0])))
        return f"{f'{self.player} ' if self.player else ''}{'against' if self.rotates_seats else 'among'} {opponents}"

    def lead(self, tables: Tables) -> list[Sequence[str]]:
        """For a kind with no subjects: its sentences in the lead, each as versions from the longest down."""
        return [[f"{self.summary(tables)}.", ""]]

    @abc.abstractmethod
    def summary(self, tables: Tables) -> str:
        """What it found, short enough for a chart's title."""

    @abc.abstractmethod
    def finding(self, tables: Tables) -> str:
        """Its evidence, in full."""

    @classmethod
    @abc.abstractmethod
    def show(cls, text: SectionText, name: str, tables: Tables) -> Iterator[Block]:
        """Its chart, under this name, and its sheets. A saved run has only its rows, so this takes no section."""

    @classmethod
    def brief(cls, text: SectionText, tables: Tables) -> list[Line]:
        """For a kind with no subjects: the small table that goes with the lead."""
        return []


def effects_of(section: str, tables: Tables) -> list[SectionEffect]:
    return [row for row in tables[SectionEffect] if row.section == section]


def first_cells(rows: Sequence[SectionEffect]) -> list[SectionEffect]:
    """For each table size, the row of the first policy, field and rules. An answer rests on these."""
    return [own[0] for own in by_size(rows).values()]


def gain_cells(row: Effect) -> Line:
    gain = flagged(f"{in_hundred(row.effect.value, 1)} ±{math.ceil(1000 * row.effect.reach) / 10}", row)
    return {GAIN: gain, "verdict": SHORT_VERDICTS[row.verdict]}


def paired_plan(cells: Sequence[Cell], setup: Setup, games: int, seed: int) -> Plan:
    seatings = [among(setup, each, cell.field) for cell in cells for each in (cell.policy, cell.baseline)]
    return rotated_plan(setup, seed, games, seatings)


def against(rows: Sequence[Effect]) -> str:
    return f"against {listed(distinct(row.field for row in rows))} opponents"


def under(row: Effect) -> str:
    return f" under {row.rules}" if row.rules and not row.rule_change else ""


class EffectSection(Section):
    """A kind whose every row has a verdict of its own."""

    caption: ClassVar[str]  # of its sheet, with {policy} and {baseline} to fill in
    columns: ClassVar[tuple[str, str]] = "with it", "without"

    def figure(self, row: SectionEffect, follows_it: bool) -> str:
        """For the lead: what comes of doing the thing, or else of not doing it, beside the other."""
        rates = row.policy_rate.value, row.baseline_rate.value
        verb, result, other = results_in_words(row, *(rates if follows_it else rates[::-1]))
        doing = f"{self.player} {verb}s" if self.player and not self._is_among_equals(row) else f"you {verb}"
        return f"{self.table_of(row)}, {doing} {result} instead of {other}"

    def table_of(self, row: Effect) -> str:
        table = f"at a table of {_NUMBERS[row.players]}"
        if row.field in self.opponent_names and self._is_among_equals(row):
            return f"{table} {self.opponent_names[row.field]}"
        return f"{table} against {self.opponent_names.get(row.field, row.field)}"

    def _is_among_equals(self, row: Effect) -> bool:
        return not self.rotates_seats or policy_name(row.field) in map(policy_name, (row.policy, row.baseline))

    @abc.abstractmethod
    def subject_of(self, row: SectionEffect) -> str: ...

    def by_subject(self, tables: Tables) -> dict[str, list[SectionEffect]]:
        return grouped(effects_of(self.title, tables), self.subject_of)

    def summary(self, tables: Tables) -> str:
        rows, [subject, *others] = effects_of(self.title, tables), self.by_subject(tables)
        return f"{self.title}: what each choice gains" if others else sentence(f"{subject} {overall(rows)}")[:-1]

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
        yield effects_sheet(f"{cls.caption.format(policy=policy, baseline=baseline)}, as {gain_unit(rows)}", rows)

    @classmethod
    def results(cls, row: SectionEffect) -> Line:
        outcome = "lost" if counts_losses([row]) else "won"
        rates = (f"{100 * as_counted(row, rate.value):.1f}% {outcome}" for rate in (row.policy_rate, row.baseline_rate))
        return dict(zip(cls.columns, rates, strict=True))
