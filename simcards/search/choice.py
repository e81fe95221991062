"""Choosing a move: exactly where that can be done, and otherwise by playouts."""

from collections.abc import Callable, Mapping
from typing import Annotated

from simcards.compiling.structs import scratch
from simcards.core.game import Engine, State, View
from simcards.core.parameters import Range, Value
from simcards.core.streams import Rng
from simcards.search.candidates import Candidates
from simcards.search.contract import Lookahead
from simcards.search.endgame import NO_MOVE, make_best_move
from simcards.search.playouts import make_race

Playouts = Annotated[int, Range(1, 1_000_000), "the most deals that it plays out for one move"]
_SECONDS_A_PLAYOUT = 12e-6  # of the budget for a move, over all of a seat's moves in a deal


def search_cost(values: Mapping[str, Value]) -> float:
    return values["playouts"] * _SECONDS_A_PLAYOUT


def make_choose(engine: Engine[State], lookahead: Lookahead[State, View]) -> Callable[[View, Rng, int, int], int]:
    best_move, race = make_best_move(engine, lookahead), make_race(engine, lookahead)

    def choose(view: View, rng: Rng, playouts: int, constraint: int) -> int:
        if lookahead.is_solvable(view):
            state = scratch(lookahead.State)
            lookahead.sample(view, rng, state)
            move, _ = best_move(state, view.seat, constraint)
            if move != NO_MOVE:
                return move
            # All moves lose to perfect play. Playouts find the one that an opponent is likeliest to get wrong.
        candidates = scratch(Candidates)
        candidates.count = 0
        lookahead.propose(view, rng, constraint, candidates)
        return race(view, rng, candidates, playouts, constraint)

    return choose
