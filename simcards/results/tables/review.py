"""The tables of `review`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from simcards.results.blocks import Block, Paragraph
from simcards.results.charts import Chart, Lines, Point
from simcards.results.measure import Measure
from simcards.results.rows import Played, Tables
from simcards.results.wording import basis, sentence
from simcards.text import plural


@dataclass(frozen=True)
class ReviewedMove(Played):
    table = "moves"
    record: int
    line: int
    move: int
    seat: int
    policy: str
    hand: str
    played: str
    chance: float
    best: str
    best_chance: float
    cost: Measure
    exact: bool
    position: str = ""
    played_action: str = ""  # the two moves in words
    best_action: str = ""
    listed: bool = False  # it is among the --top costliest, clearly costly or not

    @property
    def is_costly(self) -> bool:
        return self.cost.low > 0

    @property
    def by_cost(self) -> tuple[bool, float]:
        """Sorts the clearly costly ones first."""
        return not self.is_costly, -self.cost.value

    @property
    def in_words(self) -> str:
        """What the mover held and faced, and what it did."""
        held = ", ".join(filter(None, [f"hand {self.hand}", self.position]))
        done = f"{sentence(held)} Chosen: {self.played_action or self.played} ({self.chance:.0%})"
        if self.best_chance <= self.chance:
            return f"{done}, and nothing was found to be better."
        ends = "exact" if self.exact else f"{100 * self.cost.low:.0f} to {100 * self.cost.high:.0f}"
        label = "Best" if self.is_costly else "Perhaps better"
        better = f"{label}: {self.best_action or self.best} ({self.best_chance:.0%})"
        return f"{done}. {better}. Cost: {100 * self.cost.value:.0f} in 100 ({ends})."

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        # A review of format 1 marks none.
        listed: Sequence[ReviewedMove] = sorted((row for row in rows if row.listed), key=lambda row: row.by_cost)
        for row in listed or tables[CostlyMove]:
            mover = f"seat {row.seat} ({row.policy})" if row.policy else f"seat {row.seat}"
            yield Paragraph(f"Line {row.line:,}, move {row.move:,}, {mover}. {row.in_words}")
        worst = next(iter(tables[CostlyMove]), None)
        yield _chances([row for row in rows if row.record == (worst or rows[0]).record], worst)


class CostlyMove(ReviewedMove):
    table = "costliest"

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        yield from ()


def _chances(rows: Sequence[ReviewedMove], worst: ReviewedMove | None) -> Chart:
    title = "No move was clearly worse than the best one found"
    if worst:
        loss = f"{plural(round(100 * worst.cost.value), 'win')} in 100"
        title = f"The costliest move is number {worst.move}: seat {worst.seat} gave up {loss}"
    subtitle = (
        f"The record on line {rows[0].line}. Each mover's chance from their own view; "
        "a stem rises to that of a better move."
    )
    lines: dict[str, list[Point]] = {}
    for row in sorted(rows, key=lambda row: row.seat):
        point = Point(row.move, Measure(100 * row.chance), stem_to=100 * row.best_chance if row.is_costly else None)
        lines.setdefault(f"seat {row.seat} {row.policy}".strip(), []).append(point)
    plot = Lines("move", "chance of winning (%)", lines, y_limits=(-3, 103))
    return Chart(ReviewedMove.table, title, subtitle, basis(rows), plot)
