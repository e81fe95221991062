"""Learning beliefs from games, by contrastive divergence. This runs only compiled.

The features of the real piles are made likelier, and those of the piles that the beliefs stir them into less so.
"""

from collections.abc import Callable

from simcards import cards
from simcards.ai.beliefs import PLACES, Beliefs, Piles
from simcards.core.game import PLAYING, BaseState, BaseView, Engine
from simcards.core.streams import Rng, derive, draw_below, restart
from simcards.core.turns import Lineup, TurnContext, choose
from simcards.jit.addresses import FAILED
from simcards.jit.structs import Struct, scratch
from simcards.jit.vectors import integers_at, shorts_at

# Filled in for each game by `specialised`.
# ruff: noqa: F821
engine: Engine[BaseState]
view_for: Callable[[BaseState, int], BaseView]
beliefs: Beliefs[BaseState, BaseView]
stir: Callable[[BaseView, Rng, Piles, int, int], None]

FINE_BITS = 10  # that are kept below a belief's own, since most steps are smaller than those
_ONE_TURN_IN = 4  # is learned from, since the turns of one game have much in common
_SWEEPS = 3
_LIMIT = 1 << 14 + FINE_BITS


class BeliefBatch(Struct):
    """Consecutive deals to learn from."""

    key: int
    number: int  # of the deal being played
    end: int
    step: int
    fine: int  # the addresses of the beliefs in 32 bits, and of the same in 16
    coarse: int

    def note(self, row: int) -> None:
        value = min(max(integers_at(self.fine)[row] + self.step, -_LIMIT), _LIMIT)
        integers_at(self.fine)[row], shorts_at(self.coarse)[row] = value, value >> FINE_BITS


def learn_beliefs(state: BaseState, batch: BeliefBatch, lineup: Lineup, context: TurnContext) -> int:
    """Plays the deals with this lineup, and learns from some of their turns."""
    rng = scratch(Rng)
    while batch.number < batch.end:
        key = derive(batch.key, batch.number)
        restart(rng, key)
        engine.begin_game(state)
        engine.shuffle(state, rng)
        engine.deal(state)
        for seat in range(state.players):
            context.streams[seat] = derive(key, seat)
        while state.end == PLAYING:
            if draw_below(rng, _ONE_TURN_IN) == 0:
                _learn(state, batch, rng)
            move = choose(state, lineup, context)
            if move == FAILED:
                return FAILED
            engine.step(state, move)
        batch.number += 1
    return 0


def _learn(state: BaseState, batch: BeliefBatch, rng: Rng) -> None:
    view, piles = view_for(state, state.seat), scratch(Piles)
    piles.is_forgetful = draw_below(rng, 2)
    piles.loose = beliefs.unseen(view) | beliefs.forgotten(view, rng) * piles.is_forgetful
    beliefs.gather(view, state, piles)
    for is_real in (True, False):
        for place in range(PLACES):
            beliefs.describe_pile(view, piles, place, cards.ALL, batch)
        if is_real:
            stir(view, rng, piles, batch.coarse, _SWEEPS)
        batch.step = -batch.step
