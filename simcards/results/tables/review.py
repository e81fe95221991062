"""The tables of `review`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from simcards.results.blocks import Block
from simcards.results.charts import Chart, Lines, Point
from simcards.results.measure import Measure
from simcards.results.rows import Played, Tables
from simcards.results.showing import Line, interval, listing
from simcards.results.wording import basis, in_hundred, percent
from simcards.text import plural

_MOST_MOVES_SHOWN = 300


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

    @property
    def is_costly(self) -> bool:
        return self.cost.low > 0

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        is_cut = len(rows) > _MOST_MOVES_SHOWN
        title = f"The first {_MOST_MOVES_SHOWN} moves (the CSV and JSON have all)" if is_cut else "Every move"
        yield listing(title, rows[:_MOST_MOVES_SHOWN], _line)
        worst = next(iter(tables[CostlyMove]), None)
        yield _chances([row for row in rows if row.record == (worst or rows[0]).record], worst)


class CostlyMove(ReviewedMove):
    table, is_shown_first = "costliest", True

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        yield listing("The costliest moves (cost in games in 100)", rows, _line)


def _line(row: ReviewedMove) -> Line:
    return {
        "line": f"{row.line:,}",
        "move": f"{row.move:,}",
        "seat": str(row.seat),
        "hand": row.hand,
        "played": row.played,
        "chance": percent(row.chance, 0),
        "best": row.best,
        "its chance": percent(row.best_chance, 0),
        "cost": in_hundred(row.cost.value, 1),
        **({"95% interval": "exact"} if row.exact else interval(row.cost, lambda end: in_hundred(end, 1))),
    }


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
