"""The loop that tells what each seat was dealt, without playing. It runs only compiled."""

from collections.abc import Callable

from simcards.core.game import BaseState, Engine
from simcards.core.streams import Rng, game_key
from simcards.jit.structs import Words, scratch

# Filled in for each game by `specialised`.
# ruff: noqa: F821
engine: Engine[BaseState]
deal_numbered: Callable[[BaseState, Rng, int, int], None]
dealt: Callable[[BaseState, int], tuple[int, ...]]


def note_deals(state: BaseState, seed: int, first: int, count: int, out: Words) -> int:
    """Writes the game's figures for so many games' first deals, by figure, game and seat."""
    rng, seats = scratch(Rng), count * state.players
    for index in range(count):
        engine.begin_game(state)
        deal_numbered(state, rng, game_key(seed, first + index), 0)
        for seat in range(state.players):
            figures = dealt(state, seat)
            for column in range(len(figures)):
                out[column * seats + index * state.players + seat] = figures[column]
    return 0
