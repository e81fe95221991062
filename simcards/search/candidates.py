"""The moves under consideration, and how well each has done."""

from typing import Annotated

from simcards.compiling.bits import select
from simcards.compiling.structs import Struct, Words
from simcards.core.game import WIN

CAPACITY = 65  # the 64 moves that a game may propose, and a favourite
# Most moves are worse than a good heuristic's, so a rival has to do better by more than a little luck.
HEAD_START = 8 * WIN


class Candidates(Struct):
    count: int
    moves: Annotated[Words, CAPACITY]
    totals: Annotated[Words, CAPACITY]


def add(candidates: Candidates, move: int, head_start: int = 0) -> None:
    """Lists the move, unless it is there already."""
    for index in range(candidates.count):
        if candidates.moves[index] == move:
            candidates.totals[index] += head_start
            return
    if candidates.count < CAPACITY:
        candidates.moves[candidates.count], candidates.totals[candidates.count] = move, head_start
        candidates.count += 1


def leader(candidates: Candidates) -> tuple[int, int]:
    """The first move with the highest total, and how far it is ahead of the next."""
    move, first, second = candidates.moves[0], candidates.totals[0], 0
    for index in range(1, candidates.count):
        total = candidates.totals[index]
        move = select(total > first, candidates.moves[index], move)
        first, second = max(first, total), max(second, min(first, total))
    return move, first - second


def keep_better_half(candidates: Candidates) -> None:
    """Sorts by total, best first and ties in their present order, and drops the rest."""
    moves, totals = candidates.moves, candidates.totals
    for index in range(1, candidates.count):
        move, total, place = moves[index], totals[index], index
        while place and totals[place - 1] < total:
            moves[place], totals[place] = moves[place - 1], totals[place - 1]
            place -= 1
        moves[place], totals[place] = move, total
    candidates.count = (candidates.count + 1) // 2
