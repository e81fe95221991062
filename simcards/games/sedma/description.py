"""What `simulate` reports about Sedma itself: the length of a deal, and the spread of points and stakes."""

from collections.abc import Iterator
from typing import Annotated, Any

from simcards import cards
from simcards.compiling.structs import Struct, Words
from simcards.core.game import Ratio, Setup
from simcards.games.sedma.scoring import sides, stake
from simcards.games.sedma.state import SEATS, State

MOST_TRICKS = 16
TOTALS = (0, 10, 20, 30, 40, 50, 60, 70, 80, 90, 94)
TOTALS_A_SIDE = len(TOTALS)
STAKES_A_SIDE = 5


class Counts(Struct):
    tricks: int
    lengths: Annotated[Words, MOST_TRICKS + 1]
    points: Annotated[Words, SEATS * TOTALS_A_SIDE]
    stakes: Annotated[Words, SEATS * STAKES_A_SIDE]


def count_deal(state: State, moves: int, counts: Counts) -> None:
    tricks = cards.count(state.leads)
    counts.tricks += tricks
    counts.lengths[tricks] += 1
    for side in range(sides(state)):
        counts.points[TOTALS_A_SIDE * side + (state.points[side] + 9) // 10] += 1
        counts.stakes[STAKES_A_SIDE * side + stake(state, side)] += 1


def ratios(setup: Setup, counts: Counts, deals: Any) -> Iterator[Ratio]:
    yield Ratio("averages", {"measure": "tricks a deal"}, counts.tricks, deals, is_rate=False)
    for tricks, count in enumerate(counts.lengths):
        yield Ratio("length", {"length": tricks, "unit": "tricks", "or_more": False}, count, deals)
    in_pairs = setup.sides < setup.players
    for side in range(setup.sides):
        totals = list(zip(TOTALS, counts.points[TOTALS_A_SIDE * side :], strict=False))
        points = sum(total * count for total, count in totals)
        yield Ratio("averages", {"measure": f"points a deal, side {side}"}, points, deals, is_rate=False)
        for total, count in totals if in_pairs else totals[:-1]:
            yield Ratio("points", {"side": side, "points": total}, count, deals)
        for amount in range(STAKES_A_SIDE if in_pairs else STAKES_A_SIDE - 1):
            yield Ratio("stakes", {"side": side, "stake": amount}, counts.stakes[STAKES_A_SIDE * side + amount], deals)
