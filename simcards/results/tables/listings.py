"""The tables of `policies`, `rules`, `questions` and `check`, which are not saved."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from simcards.results.blocks import Block, Sheet
from simcards.results.rows import Played, Row, Tables, grouped
from simcards.results.showing import listing


@dataclass(frozen=True)
class PolicyListing(Row):
    table = "policies"
    game: str
    policy: str
    summary: str

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        parameters = grouped(tables[ParameterListing], lambda row: (row.game, row.policy))
        for game, own in grouped(rows, lambda row: row.game).items():
            cells = []
            for policy in own:
                cells.append([policy.policy, "", policy.summary])
                for each in parameters.get((game, policy.policy), []):
                    cells.append([f"  {each.parameter}={each.default}", each.range or each.type, each.meaning])
            yield Sheet(f"Policies for {game}", ["policy and defaults", "range", "meaning"], cells)


@dataclass(frozen=True)
class ParameterListing(Row):
    table = "parameters"
    game: str
    policy: str
    parameter: str
    type: str
    default: str
    range: str
    meaning: str


@dataclass(frozen=True)
class OptionListing(Played):
    table = "options"
    option: str
    value: str
    default: str
    allowed: str
    meaning: str

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        cells = [[row.option, row.value, row.allowed, row.meaning] for row in rows]
        yield Sheet("Options (--rule name=value)", ["option", "in force", "allowed", "meaning"], cells)


@dataclass(frozen=True)
class VariantListing(Played):
    table = "variants"
    variant: str

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        yield listing("Variants (--variant name)", rows, lambda row: {"variant": row.variant})


@dataclass(frozen=True)
class QuestionListing(Row):
    table = "questions"
    question: str
    title: str
    claim: str

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        yield Sheet("", ["question", "asks"], [[row.question, row.title] for row in rows])


@dataclass(frozen=True)
class Speed(Played):
    table = "speed"
    policy: str
    games_per_second: float
    relative_to_greedy: float


@dataclass(frozen=True)
class Tried(Played):
    table = "tried"
    games: int
    moves: int
