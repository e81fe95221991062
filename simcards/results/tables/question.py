"""The rows of `ask`. Each belongs to a section, and is shown as that kind of section says."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from simcards.core.parameters import Value
from simcards.results.blocks import Block
from simcards.results.measure import Measure
from simcards.results.rows import Sampled, Spanning, Tables
from simcards.results.tables.effects import Effect
from simcards.results.tables.simulation import Seat
from simcards.results.tables.sweep import CurvePoint, Varied


@dataclass(frozen=True)
class SectionEffect(Varied):
    section: str
    headline: bool
    parameter: str | None = None
    value: Value | None = None
    change: str | None = None
    subject: str = ""  # what it measures, as a sentence's subject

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
    section: str
    name: str  # of the value, in words
    goal: float

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        yield from ()


@dataclass(frozen=True)
class SectionSeat(Seat):
    section: str

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        yield from ()


@dataclass(frozen=True)
class SectionEnding(Sampled):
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
class SectionText(Spanning):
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
    who: str = ""  # plays whom in its first cells, in plain words

    @property
    def prose(self) -> str:
        return f"{self.section}. {self.finding}"
