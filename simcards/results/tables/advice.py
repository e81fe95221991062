"""The tables of `advise` and `play`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from simcards.results.blocks import Block
from simcards.results.measure import Measure
from simcards.results.rows import Played, Tables
from simcards.results.showing import Line, interval, sheet

_MOST_SHOWN = 10


@dataclass(frozen=True)
class Advice(Played):
    table = "advice"
    move: str
    action: str  # the move in words
    chance: Measure
    could_be_best: bool
    exact: bool
    playouts: int

    @property
    def line(self) -> Line:
        sureness = {} if self.exact else interval(self.chance, lambda end: f"{end:.1%}")
        verdict = "" if self.could_be_best else "worse"
        return {"move": self.action, "chance": f"{self.chance.value:.1%}", **sureness, "verdict": verdict}

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        title = f"The best {_MOST_SHOWN} of {len(rows)} moves" if rows[_MOST_SHOWN:] else ""
        yield sheet(title, [row.line for row in rows[:_MOST_SHOWN]])


@dataclass(frozen=True)
class Outcome(Played):
    table = "outcome"
    seat: int
    policy: str
    wins: float | None  # None if the game was left unfinished
