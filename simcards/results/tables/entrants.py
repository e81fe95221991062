"""The tables of who could play: those whom a cup put out, and a check of a folder."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from simcards.results.blocks import Block, Command, Paragraph, Sheet
from simcards.results.rows import Spanning, Tables


@dataclass(frozen=True)
class Disqualified(Spanning):
    table = "disqualified"
    policy: str
    status: str
    reason: str
    deal: int | None
    replay: str

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        yield Sheet("Disqualified", ["policy", "why"], [[row.policy, row.status] for row in rows])
        yield from _reasons(rows)


@dataclass(frozen=True)
class Checked(Disqualified):
    table = "policies"
    games: int

    @property
    def is_failure(self) -> bool:
        return bool(self.reason)

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        cells = [[row.policy, row.status, f"{row.games:,}" if row.games else ""] for row in rows]
        yield Sheet("", ["policy", "status", "games"], cells)
        yield from _reasons([row for row in rows if row.reason])


def _reasons(rows: Sequence[Disqualified]) -> Iterator[Block]:
    for row in rows:
        yield Paragraph(f"{row.policy} - {row.reason}")
        yield Command(row.replay)
