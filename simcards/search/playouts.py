"""Judging moves by playing sampled deals to the end."""

from collections.abc import Callable
from typing import Any

from simcards.bits import bit_length
from simcards.core.game import PLAYING, Engine
from simcards.core.streams import Rng, draw_below, restart
from simcards.core.structs import copy_into, scratch
from simcards.search.candidates import Candidates, keep_better_half
from simcards.search.contract import Lookahead


def draw_luck(rng: Rng) -> int:
    """The key of a playout's random stream. Moves that are compared share it, as they share the deal."""
    return draw_below(rng, 1 << 62)


def make_play_out(engine: Engine, lookahead: Lookahead) -> Callable[[Any, int, int, int, Any], None]:
    def play_out(start: Any, move: int, luck: int, vow: int, state: Any) -> None:
        """Leaves in `state` the end of a deal that goes on from `start` with this move."""
        rng = scratch(Rng)
        restart(rng, luck)
        copy_into(state, start)
        searcher = start.seat
        while True:
            engine.step(state, move)
            if state.end != PLAYING:
                return
            move = lookahead.playout_move(state, rng, searcher, vow)

    return play_out


def make_race(engine: Engine, lookahead: Lookahead) -> Callable[[Any, Rng, Candidates, int, int], int]:
    play_out = make_play_out(engine, lookahead)

    def race(view: Any, rng: Rng, candidates: Candidates, playouts: int, vow: int) -> int:
        """The best candidate by sequential halving, in at most this many playouts.

        Each round has an equal share of the budget, tries all that are left on the same deals, and drops the worse
        half. A round that can't afford one deal drops the later half.
        """
        start, end = scratch(lookahead.State), scratch(lookahead.State)
        while candidates.count > 1:
            rounds = bit_length(candidates.count - 1)
            for _ in range(playouts // (rounds * candidates.count)):
                lookahead.sample(view, rng, start)
                luck = draw_luck(rng)
                for index in range(candidates.count):
                    play_out(start, candidates.moves[index], luck, vow, end)
                    candidates.totals[index] += lookahead.worth(end, view.seat)
                playouts -= candidates.count
            keep_better_half(candidates)
        return candidates.moves[0]

    return race
