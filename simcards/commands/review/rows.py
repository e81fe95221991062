"""The tables of `review`: each move with its grade, each player's error rate, and the deals that the page shows."""

import json
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from simcards import cards
from simcards.report.blocks import Block, CommandBlock, Paragraph, Viewer
from simcards.report.measure import Measure
from simcards.report.plots import Chart, Lines, Point
from simcards.report.rows import Row, SetupRow, Tables, grouped
from simcards.report.showing import Line, text_table
from simcards.report.wording import basis, capitalised, fitting, sentence
from simcards.table.picture import faces, frames_of
from simcards.table.playthrough import Playthrough
from simcards.text import listed, plural

NO_CARDS = "none"  # the empty move, in a table
GRADES = {"blunder": 0.1, "mistake": 0.05, "slip": 0.02}  # the least that each costs
# Among a game's many moves, a 95% interval would convict a good one now and then. This is about three standard errors.
_WARINESS = 1.5


def grade_of(cost: Measure) -> str:
    """Returns the grade of a move with this cost, or nothing unless that is surely more than luck."""
    is_sure = cost.value > _WARINESS * (cost.value - cost.low)
    return next((grade for grade, least in GRADES.items() if is_sure and cost.value >= least), "")


@dataclass(frozen=True)
class ReviewedMove(SetupRow):
    """A recorded move beside the best one that was found."""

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
    position: str = ""  # all that the mover could see, but for the hand
    played_action: str = ""  # the two moves in words
    best_action: str = ""
    listed: bool = False  # it is among the --top costliest mistakes
    grade: str = ""
    why: str = ""
    # The cost as it was measured, which may be negative, or None if there was nothing to decide.
    error: float | None = None
    retry: str = ""  # the command that plays on from a mistake
    error_reach: float = 0  # the half-width of the error's interval

    @property
    def mover(self) -> str:
        return f"seat {self.seat} ({self.policy})" if self.policy else f"seat {self.seat}"

    @property
    def verdict(self) -> str:
        """How good the move was, and why, in a few sentences."""
        chosen = f"{self.played_action or self.played} ({self.chance:.0%})"
        if not (self.grade or isinstance(self, CostlyMove)):
            return f"{sentence(chosen)} {self.why}".strip()
        better = f"{self.best_action or self.best} ({self.best_chance:.0%})"
        return f"{capitalised(self.grade or 'chosen')}: {chosen}. Better: {better}. {self.why}".strip()

    @property
    def in_words(self) -> str:
        """What the mover held and saw, and the verdict."""
        position = sentence(self.position) if self.position else ""
        return " ".join(filter(None, [f"Hand: {self.hand}.", position, self.verdict]))

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        worst = next(iter(tables[CostlyMove]), None)
        yield _chances([row for row in rows if row.record == (worst or rows[0]).record], worst)


class CostlyMove(ReviewedMove):
    """One of the costliest mistakes."""

    table = "costliest"

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        for row in rows:
            yield Paragraph(f"Line {row.line:,}, move {row.move:,}, {row.mover}. {row.in_words}")
        if rows[0].retry:
            yield Paragraph("To try the costliest again:")
            yield CommandBlock(rows[0].retry)


@dataclass(frozen=True)
class ErrorRate(Row):
    """How much of a chance a seat's player gave away at each decision. The cards' luck has no part in it."""

    table = "players"
    seat: int
    policy: str
    decisions: int
    error_rate: Measure
    slips: int
    mistakes: int
    blunders: int

    @classmethod
    def of(cls, moves: Sequence[ReviewedMove]) -> Iterator[Self]:
        """Yields a row for each seat and policy that had something to decide."""
        deciding = sorted((row for row in moves if row.error is not None), key=lambda row: row.seat)
        for (seat, policy), own in grouped(deciding, lambda row: (row.seat, row.policy)).items():
            mean, grades = sum(row.error or 0 for row in own) / len(own), Counter(row.grade for row in own)
            reach = math.hypot(*(row.error_reach for row in own)) / len(own)
            rate = Measure(*(max(each, 0) for each in (mean, mean - reach, mean + reach)))
            yield cls(seat, policy, len(own), rate, grades["slip"], grades["mistake"], grades["blunder"])

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        def line(row: ErrorRate) -> Line:
            counts = {name: str(getattr(row, name)) for name in ("slips", "mistakes", "blunders")}
            rate = f"{100 * row.error_rate.value:.1f} ±{100 * row.error_rate.reach:.1f}"
            return {"seat": f"{row.seat} {row.policy}", "error rate": rate, **counts}

        yield text_table("The error rate is the games in 100 given away at each decision", list(map(line, rows)))


@dataclass(frozen=True)
class ShownDeal(Row):
    """A record that the page's viewer shows."""

    table, is_shown_first = "shown", True
    record: int
    line: int
    eyes: int | None  # the seat whose view it opens with
    content: str  # as JSON

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        by_record = grouped(tables[ReviewedMove], lambda row: row.record)
        yield Viewer([row._pictured(by_record.get(row.record, [])) for row in rows])

    def _pictured(self, moves: Sequence[ReviewedMove]) -> dict[str, object]:
        table = Playthrough.from_record(json.loads(self.content))
        setup, frames = table.setup, frames_of(table)
        for row in moves:
            frames[row.move - 1]["advice"] = {
                "chance": round(row.chance, 3),
                "grade": row.grade,
                "text": cards.with_symbols(row.verdict),
                "better": faces(cards.each(cards.parse(row.best))) if row.grade and row.best != NO_CARDS else [],
                "retry": row.retry,
            }
        names = table.deal.policies or [""] * setup.players
        number = "" if table.deal.number is None else f" (deal {table.deal.number})"
        return {
            "title": f"{setup.game.title}, line {self.line}{number}",
            "eyes": self.eyes,
            "seats": [
                {"name": f"seat {seat}" + f" ({name})" * bool(name), "shown_to": setup.game.open_partner(setup, seat)}
                for seat, name in enumerate(names)
            ],
            "frames": frames,
            "result": _result(table),
        }


def _result(table: Playthrough) -> str:
    """Returns who won the deal, in a sentence."""
    if not (wins := table.wins):
        return "The record stops here."
    losers, winners = ([seat for seat, share in enumerate(wins) if (share == max(wins)) == won] for won in (0, 1))
    seats, verb = (losers, "Lost") if table.setup.game.counts_losses else (winners, "Won")
    if not losers:
        return "The deal ends level."
    return f"{verb} by {'seats' if seats[1:] else 'seat'} {listed(seats)}."


def lead(moves: Sequence[ReviewedMove]) -> str:
    """Returns how many mistakes there were, and which cost most."""
    mistakes = [row for row in moves if row.grade]
    if not mistakes:
        return f"None of {plural(len(moves), 'move')} was a clear mistake."
    worst, grades = max(mistakes, key=lambda row: row.cost.value), Counter(row.grade for row in mistakes)
    counts = listed(plural(grades[grade], grade) for grade in GRADES if grades[grade])
    opening = f"In {plural(len(moves), 'move')}: {counts}. The costliest is move {worst.move} on line {worst.line}"
    choice = f"chose to {worst.played_action} for a chance of {worst.chance:.0%}"
    return fitting(
        f"{opening}: seat {worst.seat} {choice}, where another move gave {worst.best_chance:.0%}.", f"{opening}."
    )


def _chances(rows: Sequence[ReviewedMove], worst: ReviewedMove | None) -> Chart:
    """Returns the chart of one record's chances, move by move."""
    title = "No move was a clear mistake"
    if worst:
        loss = f"{plural(round(100 * worst.cost.value), 'win')} in 100"
        title = f"The costliest move is number {worst.move}: seat {worst.seat} gave up {loss}"
    subtitle = (
        f"The record on line {rows[0].line}. Each mover's chance from their own view; "
        "a stem rises to that of a better move."
    )
    lines: dict[str, list[Point]] = {}
    for row in sorted(rows, key=lambda row: row.seat):
        point = Point(
            row.move, Measure(100 * row.chance), stem_to=100 * row.best_chance if grade_of(row.cost) else None
        )
        lines.setdefault(f"seat {row.seat} {row.policy}".strip(), []).append(point)
    plot = Lines("move", "chance of winning (%)", lines, y_limits=(-3, 103))
    return Chart(ReviewedMove.table, title, subtitle, basis(rows), plot)
