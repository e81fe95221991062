"""Improves on a network's choice by playing its likeliest moves out, on deals that its beliefs make likely."""

import math
from collections.abc import Callable, Mapping
from typing import Annotated

from simcards import cards
from simcards.ai.beliefs import Beliefs, Piles, make_believe, make_stir
from simcards.ai.endgame import NO_MOVE, make_solver
from simcards.ai.lookahead import SURE, Candidates, Lookahead, add, leader
from simcards.ai.network import ONE
from simcards.ai.perception import Choices
from simcards.core.game import PLAYING, Engine, State, View
from simcards.core.parameters import Range, Value
from simcards.core.streams import Rng, draw_below, restart
from simcards.jit.bits import apart
from simcards.jit.structs import copy_into, scratch

Playouts = Annotated[int, Range(1, 100_000), "the most deals on which it tries each move"]
_SECONDS_A_PLAYOUT = 1e-4  # over all of a seat's moves in a deal

_WIDEST = 8  # moves that are tried
_WINS_A_UNIT = 0.6  # the head start, in playouts won, that a unit of the network's score gives
_PATIENCE = 40  # a move is dropped as warily as if so many more playouts had been played
_DOUBT = 1.5  # standard errors by which a move may trail and stay in
_MOST_BEHIND = 1_000  # in units of score, so that every total is positive
_FIRST_VARIANCE, _ITS_WEIGHT = 0.25, 8  # of a difference between two results, before any are in


def foresight_cost(values: Mapping[str, Value]) -> float:
    return values["playouts"] * _SECONDS_A_PLAYOUT


def make_foresee(
    engine: Engine[State],
    lookahead: Lookahead[State, View],
    beliefs: Beliefs[State, View],
    rate: Callable[[View, Choices], int],
    move_in: Callable[[State, Rng], int],
) -> Callable[[View, Rng, int, int], int]:
    """Returns a policy of a number of playouts and the address of beliefs.

    `rate` fills in the network's choices, and `move_in` gives its move from the view of an imagined mover.
    """
    believe, stir = make_believe(beliefs), make_stir(beliefs)
    value_of, move_reaching = make_solver(engine, lookahead)

    def keep_perfect(view: View, rng: Rng, choices: Choices) -> None:
        """Leaves just the moves that do best against perfect play. It finds one if the network has none."""
        state, kept, best = scratch(lookahead.State), 0, 0
        lookahead.sample(view, rng, state)
        for index in range(choices.count):
            value = value_of(state, choices.moves[index])
            if value > best:
                kept, best = 0, value
            if value == best:
                choices.moves[kept], choices.scores[kept] = choices.moves[index], choices.scores[index]
                kept += 1
        choices.count = kept
        overlooked = move_reaching(state, best + 1) if best < SURE else NO_MOVE
        if overlooked != NO_MOVE:
            choices.count, choices.moves[0] = 1, overlooked

    def result_of(start: State, move: int, key: int) -> int:
        state, luck = scratch(lookahead.State), scratch(Rng)
        copy_into(state, start)
        restart(luck, key)
        while True:
            engine.step(state, move)
            if state.end != PLAYING:
                return lookahead.outlook(state, start.seat)
            if lookahead.has_won(state, start.seat):
                return SURE
            move = move_in(state, luck)

    def race(view: View, rng: Rng, candidates: Candidates, playouts: int, address: int) -> int:
        """Tries all the moves on the same deals with the same luck, and drops each as soon as it clearly trails."""
        start, piles, squares = scratch(lookahead.State), scratch(Piles), 0.0
        if candidates.count == 1:
            return candidates.moves[0]
        piles.loose, piles.is_forgetful = cards.NONE, False
        believe(view, rng, piles, address, start)
        for tried in range(playouts):
            variance = (squares + _FIRST_VARIANCE * _ITS_WEIGHT) / (tried + _ITS_WEIGHT)
            _drop_those_behind(candidates, int(SURE * _DOUBT * math.sqrt(variance * (tried + _PATIENCE))))
            if candidates.count == 1:
                break
            key, worst, best = draw_below(rng, 1 << 62), SURE, 0
            for index in range(candidates.count):
                result = result_of(start, candidates.moves[index], key)
                candidates.totals[index] += result
                worst, best = min(worst, result), max(best, result)
            squares += (best - worst) * (best - worst) / (SURE * SURE)
            stir(view, rng, piles, address, 1)
            beliefs.lay_out(view, rng, piles, start)
        return leader(candidates)[0]

    @apart
    def foresee(view: View, rng: Rng, playouts: int, address: int) -> int:
        choices, candidates = scratch(Choices), scratch(Candidates)
        rate(view, choices)
        if lookahead.is_solvable(view):
            keep_perfect(view, rng, choices)
        _list_likeliest(choices, candidates)
        playouts = lookahead.playouts_worth(view, playouts)
        return race(view, rng, candidates, playouts, address) if playouts else candidates.moves[0]

    return foresee


def _list_likeliest(choices: Choices, candidates: Candidates) -> None:
    """Moves the best few choices to the candidates, each with a head start by its score."""
    candidates.count = top = 0
    while candidates.count < _WIDEST and choices.count:
        best = 0
        for index in range(choices.count):
            best = index if choices.scores[index] > choices.scores[best] else best
        top = top if candidates.count else choices.scores[best]
        behind = (top - choices.scores[best]) / ONE**3
        add(candidates, choices.moves[best], int(SURE * _WINS_A_UNIT * (_MOST_BEHIND - behind)))
        choices.count -= 1
        choices.moves[best], choices.scores[best] = choices.moves[choices.count], choices.scores[choices.count]


def _drop_those_behind(candidates: Candidates, margin: int) -> None:
    highest, kept = candidates.totals[0], 0
    for index in range(candidates.count):
        highest = max(highest, candidates.totals[index])
    for index in range(candidates.count):
        candidates.moves[kept], candidates.totals[kept] = candidates.moves[index], candidates.totals[index]
        kept += candidates.totals[index] >= highest - margin
    candidates.count = kept
