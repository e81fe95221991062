"""Plays a plan's games again move by move, to note what happens to one seat. This runs only compiled."""

from collections.abc import Mapping
from typing import NamedTuple, Protocol

from simcards.core.game import PLAYING, BaseState, Engine
from simcards.core.streams import Rng, deck_key, game_key, restart, seat_key
from simcards.core.turns import Lineup, TurnContext, choose
from simcards.jit.addresses import FAILED
from simcards.jit.structs import Struct, Words, copy_into, scratch, struct_at


class Figure(NamedTuple):
    """Something that helps to explain a result: one count of a story, for each of another."""

    words: str
    events: str
    trials: str
    is_share: bool = True


class Storyteller(Protocol):
    """A game's module that counts what happens to a seat in one deal."""

    Story: type[Struct]
    FIGURES: Mapping[str, Figure]

    def note_move(self, before: BaseState, move: int, after: BaseState, seat: int, story: Struct) -> None:
        """Adds anybody's move to this seat's story. It runs compiled."""


# Filled in for each game by `specialised`.
# ruff: noqa: F821
engine: Engine[BaseState]
State: type[BaseState]
storyteller: Storyteller
Story: type[Struct]
STORY_SIZE: int


class Watch(Struct):
    seed: int
    deals: int
    seat: int


def watch_deals(state: BaseState, watch: Watch, lineup: Lineup, stories: Words) -> int:
    """Writes a story for each deal. They are the very games that the kernel plays, or of a match its first deal."""
    context, rng, before = scratch(TurnContext), scratch(Rng), scratch(State)
    for number in range(watch.deals):
        key = game_key(watch.seed, number)
        restart(rng, deck_key(key, 0))
        engine.begin_game(state)
        engine.shuffle(state, rng)
        engine.deal(state)
        for seat in range(state.players):
            context.streams[seat] = seat_key(key, seat)
        while state.end == PLAYING:
            move = choose(state, lineup, context)
            if move == FAILED:
                return FAILED
            copy_into(before, state)
            engine.step(state, move)
            storyteller.note_move(before, move, state, watch.seat, struct_at(Story, stories, number * STORY_SIZE))
    return 0
