"""The rows of `ask`. Each belongs to a section, and is shown as that kind of section says."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self, TypeVar

from simcards.commands.effects import Effect
from simcards.commands.simulate import Seat
from simcards.commands.sweep import CurvePoint, ParameterEffect
from simcards.core.parameters import Value
from simcards.report.blocks import Block
from simcards.report.measure import Measure
from simcards.report.rows import CountedRow, MultiSizeRow, SetupRow, Tables
from simcards.report.wording import policy_name

SEAT_LABELS = "seat 0", "the other seats"  # what a `seats` section has in place of a policy and a baseline


class NicknamedRow(SetupRow):
    """A row that keeps what its question calls the player and the opponents. A label takes the place of either."""

    player: str
    field: str
    who: str
    opponents: str

    @property
    def opponents_name(self) -> str:
        return self.opponents or self.field

    def against(self) -> str:
        return f"against {self.opponents_name}"

    def renamed(self, names: Mapping[str, str]) -> Self:
        row, labelled = super().renamed(names), {}
        if row.player != self.player and self.who:
            labelled["who"] = row.player
        if row.field != self.field:
            labelled["opponents"] = row.field
        return replace(row, **labelled)  # type: ignore[arg-type]


@dataclass(frozen=True)
class SectionEffect(ParameterEffect, NicknamedRow):
    """An effect that a section measured."""

    section: str
    headline: bool
    parameter: str | None = None
    value: Value | None = None
    change: str | None = None
    subject: str = ""  # what it measures, as a sentence's subject
    player: str = ""  # the policy that makes the choice
    who: str = ""  # and what the question calls it, such as "a beginner"
    opponents: str = ""
    variant: str = ""
    changed: float | None = None  # the share of games in which sentences changed a move

    @property
    def rule_change(self) -> str:
        return self.change or ""

    @property
    def topic(self) -> str:
        """What it measures, also where the question gives that no name."""
        if self.subject:
            return self.subject
        if self.change:
            return f"the rule {self.change}"
        return "opening the game" if self.policy == SEAT_LABELS[0] else self.choice

    @property
    def is_among_equals(self) -> bool:
        return policy_name(self.field) == policy_name(self.player)


@dataclass(frozen=True)
class Reason(NicknamedRow):
    """A figure from the games behind an effect, with the choice and without."""

    table = "reasons"
    section: str
    player: str
    field: str
    who: str
    reason: str
    is_share: bool
    with_it: Measure
    without: Measure
    deals: int
    opponents: str = ""

    @property
    def both(self) -> tuple[Measure, Measure]:
        return self.with_it, self.without


@dataclass(frozen=True)
class SectionBest(ParameterEffect):
    """A sweep's best value on one half of the deals, with its effect on the other half."""

    table = "confirmed"
    section: str
    parameter: str
    value: Value


@dataclass(frozen=True)
class Tip(Effect):
    """A rule of thumb that helps against a section's first field, with what it gains there."""

    table = "tips"
    section: str
    rank: int
    parameter: str
    tip: str


@dataclass(frozen=True)
class SectionPoint(CurvePoint, NicknamedRow):
    """A win rate under one value of a rule, which its section shows."""

    section: str
    name: str  # of the value, in words
    goal: float
    player: str = ""
    who: str = ""
    opponents: str = ""

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        yield from ()


@dataclass(frozen=True)
class SectionSeat(Seat):
    """A seat's win rate, which is saved but not shown."""

    section: str

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        yield from ()


@dataclass(frozen=True)
class SectionEnding(CountedRow):
    """The share of deals that had the game's unusual ending."""

    table = "endings"
    section: str
    policy: str
    change: str | None
    end: str
    rate: Measure
    games: int
    deals: int
    who: str = ""  # what the question calls the players
    change_name: str = ""

    def renamed(self, names: Mapping[str, str]) -> Self:
        row = super().renamed(names)
        return row if row.policy == self.policy else replace(row, who=row.policy)

    @property
    def rule_change(self) -> str:
        return self.change or ""


@dataclass(frozen=True)
class SectionText(MultiSizeRow):
    """A section's own words, and those for what it found."""

    table = "sections"
    section: str
    kind: str
    headline: bool
    about: str
    subject: str
    axis: str
    summary: str  # short enough for a chart's title
    finding: str
    who: str = ""  # who plays whom in its first row, in plain words
    otherwise: str = ""  # what the subject is set against

    @property
    def prose(self) -> str:
        return f"{self.section}. {self.finding}"


SectionRow = TypeVar("SectionRow", SectionEffect, SectionBest, SectionPoint, SectionEnding, Tip)


def rows_of(kind: type[SectionRow], section: str, tables: Tables) -> list[SectionRow]:
    """Returns one table's rows of the section with this title."""
    return [row for row in tables[kind] if row.section == section]


def effects_of(section: str, tables: Tables) -> list[SectionEffect]:
    return rows_of(SectionEffect, section, tables)
