"""The rows of `ask`. Each belongs to a section, and is shown as that kind of section says."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

from simcards.commands.effects import Effect
from simcards.commands.simulate import Seat
from simcards.commands.sweep import CurvePoint, Varied
from simcards.core.parameters import Value
from simcards.report.blocks import Block
from simcards.report.measure import Measure
from simcards.report.rows import CountedRow, MultiSizeRow, Tables, by_size

SEAT_LABELS = "seat 0", "the other seats"  # what a `seats` section has in place of a policy and a baseline

# A section is saved with its sentences. A policy's name may be an ordinary word too, so it counts only in these places.
_AROUND_A_POLICY = (
    (r"(?<=[Pp]laying )", r"(?= instead of )"),
    (r"(?:(?<= instead of )|(?<= improves on )|(?<= over ))", ""),
    (r"(?<=the gain of )", r"(?= over )"),
    (r"(?:(?<=against )|(?<=among ))", ""),
    (r"(?<=for )", r"(?= to win )"),
    (r"(?<=\()", r"(?=\))"),
)


@dataclass(frozen=True)
class SectionEffect(Varied):
    """An effect that a section measured."""

    section: str
    headline: bool
    parameter: str | None = None
    value: Value | None = None
    change: str | None = None
    subject: str = ""  # what it measures, as a sentence's subject

    def renamed(self, names: Mapping[str, str]) -> Self:
        return replace(super().renamed(names), subject=_with_names(self.subject, names))

    @property
    def rule_change(self) -> str:
        return self.change or ""


@dataclass(frozen=True)
class SectionBest(Varied):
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
class SectionPoint(CurvePoint):
    """A win rate under one value of a rule, which its section shows."""

    section: str
    name: str  # of the value, in words
    goal: float

    @property
    def value_in_words(self) -> str:
        return self.name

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

    def renamed(self, names: Mapping[str, str]) -> Self:
        return replace(self, summary=_with_names(self.summary, names), who=_with_names(self.who, names))

    @property
    def prose(self) -> str:
        return f"{self.section}. {self.finding}"


def effects_of(section: str, tables: Tables) -> list[SectionEffect]:
    """Returns the effects of the section with this title."""
    return [row for row in tables[SectionEffect] if row.section == section]


def bests_of(section: str, tables: Tables) -> list[SectionBest]:
    """Returns the confirmed best values of the section with this title."""
    return [row for row in tables[SectionBest] if row.section == section]


def tips_of(section: str, tables: Tables) -> list[Tip]:
    """Returns the tips of the section with this title."""
    return [row for row in tables[Tip] if row.section == section]


def points_of(section: str, tables: Tables) -> list[SectionPoint]:
    """Returns the points of the curve of the section with this title."""
    return [row for row in tables[SectionPoint] if row.section == section]


def endings_of(section: str, tables: Tables) -> list[SectionEnding]:
    """Returns the rates of the unusual ending of the section with this title."""
    return [row for row in tables[SectionEnding] if row.section == section]


def first_of_each_size(rows: Sequence[SectionEffect]) -> list[SectionEffect]:
    """Returns, for each table size, the row of the first policy, field and rules. An answer rests on these."""
    return [own[0] for own in by_size(rows).values()]


def _with_names(text: str, names: Mapping[str, str]) -> str:
    """Returns a saved sentence with other names for these policies."""
    policies = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    places = "|".join(rf"{before}(?:{policies})(?![\w=-]|[.:/]\w){after}" for before, after in _AROUND_A_POLICY)
    return re.sub(places, lambda found: names[found[0]], text) if names else text
