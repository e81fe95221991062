"""Judges moves by playing sampled deals to the end."""

from collections.abc import Callable, Mapping
from typing import Annotated

from simcards.ai.endgame import NO_MOVE, make_best_move
from simcards.ai.lookahead import Candidates, Lookahead, keep_better_half, leader
from simcards.core.game import PLAYING, WIN, Engine, State, View
from simcards.core.parameters import Range, Value
from simcards.core.streams import Rng, draw_below, restart
from simcards.jit.bits import apart, bit_length
from simcards.jit.structs import copy_into, scratch

Playouts = Annotated[int, Range(1, 1_000_000), "the most deals that it plays out for one move"]
_SECONDS_A_PLAYOUT = 12e-6  # of the budget for a move, over all of a seat's moves in a deal


def search_cost(values: Mapping[str, Value]) -> float:
    return values["playouts"] * _SECONDS_A_PLAYOUT


def make_choose(engine: Engine[State], lookahead: Lookahead[State, View]) -> Callable[[View, Rng, int, int], int]:
    best_move, race = make_best_move(engine, lookahead), make_race(engine, lookahead)

    @apart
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


def make_play_out(engine: Engine[State], lookahead: Lookahead[State, View]) -> Callable[[State, int, int, int], int]:
    def play_out(start: State, move: int, trial: int, constraint: int) -> int:
        """Returns the mover's score if the deal goes on from `start` with this move.

        Moves that are compared share a `trial`, which settles all else: the players' luck, and whether the opponents
        are naive. They are in odd trials, for a search that expects one kind of opponent is poor against the other.
        """
        state, rng = scratch(lookahead.State), scratch(Rng)
        copy_into(state, start)
        restart(rng, trial)
        searcher, naive = start.seat, trial & 1 == 1
        while True:
            engine.step(state, move)
            if state.end != PLAYING:
                return engine.deal_score(state, searcher)
            move = lookahead.playout_move(state, rng, searcher, constraint, naive)

    return play_out


def first_trial(rng: Rng) -> int:
    """Returns a random number from which trials are numbered on."""
    return draw_below(rng, 1 << 62)


def make_race(
    engine: Engine[State], lookahead: Lookahead[State, View]
) -> Callable[[View, Rng, Candidates, int, int], int]:
    play_out = make_play_out(engine, lookahead)

    def race(view: View, rng: Rng, candidates: Candidates, playouts: int, constraint: int) -> int:
        """Returns the best candidate by sequential halving, in at most this many playouts.

        Each round has an equal share of the budget, tries all that are left on the same deals, and drops the worse
        half. Once a quarter of the budget is spent, a clear lead ends the race.
        """
        start, trial = scratch(lookahead.State), first_trial(rng)
        spent = noise = 0  # `noise` is an upper estimate of the variance of a difference between two totals
        while candidates.count > 1:
            rounds = bit_length(candidates.count - 1)
            for _ in range((playouts - spent) // (rounds * candidates.count)):
                lookahead.sample(view, rng, start)
                worst, best = WIN, 0
                for index in range(candidates.count):
                    score = play_out(start, candidates.moves[index], trial, constraint)
                    candidates.totals[index] += score
                    worst, best = min(worst, score), max(best, score)
                trial, spent = trial + 1, spent + candidates.count
                noise += (best - worst) * (best - worst)
                move, lead = leader(candidates)
                if 4 * spent >= playouts and lead * lead > noise:
                    return move
            keep_better_half(candidates)
        return candidates.moves[0]

    return race
