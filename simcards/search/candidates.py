"""The moves under consideration, and how well each has done."""

from typing import Annotated

from simcards.core.structs import Struct, Words

CAPACITY = 64


class Candidates(Struct):
    count: int
    moves: Annotated[Words, CAPACITY]
    totals: Annotated[Words, CAPACITY]


def add(candidates: Candidates, move: int) -> None:
    """Lists the move, unless it is there already or the list is full."""
    count = candidates.count
    for index in range(count):
        if candidates.moves[index] == move:
            return
    if count < CAPACITY:
        candidates.moves[count], candidates.totals[count] = move, 0
        candidates.count = count + 1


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
