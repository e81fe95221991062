"""What a game adds to its engine in order to be searched."""

from typing import Annotated, Protocol

from simcards.core import game
from simcards.core.game import WIN
from simcards.core.streams import Rng
from simcards.jit.bits import select
from simcards.jit.structs import Struct, Words

SURE = WIN << 10  # a whole win, in the finer units of an outlook
CAPACITY = 65  # the 64 moves that a game may propose, and a favourite
# Most moves are worse than a good heuristic's, so a rival has to do better by more than a little luck.
HEAD_START = 8 * WIN

# The searcher may put a constraint on its own moves, as a number that only its game can read. This is none.
FREE = -2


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
    """Returns the first move with the highest total, and how far it is ahead of the next."""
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


class Lookahead(Protocol[game.State, game.GivenView]):
    """A module of functions that run compiled as well as in Python."""

    @property
    def State(self) -> type[game.State]: ...

    def sample(self, view: game.GivenView, rng: Rng, state: game.State) -> None:
        """Fills in a state, at random among those that give this view."""

    def propose(self, view: game.GivenView, rng: Rng, constraint: int, candidates: Candidates) -> None:
        """Adds the moves that are worth trying, beginning with a favourite."""

    def playout_move(self, state: game.State, rng: Rng, searcher: int, constraint: int, naive: bool) -> int:
        """Returns a quick move from the mover's view. It is a skilled one, unless opponents are naive and one moves."""

    def is_solvable(self, view: game.GivenView) -> bool:
        """Returns whether this is a small endgame with no hidden card, in which two players share one win."""

    def playouts_worth(self, view: game.GivenView, most: int) -> int:
        """Returns how many playouts this move deserves. Early in a deal they cost most and tell least."""

    def outlook(self, state: game.State, seat: int) -> int:
        """Returns a seat's chance of winning the game once this deal is over, from 0 to SURE. A match may go on."""

    def has_won(self, state: game.State, seat: int) -> bool:
        """Returns whether a seat has won the game, whatever else is played."""

    def can_tie(self, state: game.State) -> bool:
        """Returns whether such an endgame may end level."""

    def move_pools(self, state: game.State) -> tuple[int, ...]:
        """Returns sets of cards that share none, such that every legal move lies within one."""

    def keeps_constraint(self, state: game.State, move: int, constraint: int) -> bool:
        """Returns whether the constraint allows this legal move."""
