"""What a game can tell of what happens in it, and the loop that plays a plan's games again to note that."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, Protocol

from simcards.core.game import PLAYING, BaseState, Engine
from simcards.core.streams import Rng, game_key
from simcards.core.turns import Lineup, TurnContext, choose, seed_seats
from simcards.jit.addresses import FAILED
from simcards.jit.structs import Struct, Words, copy_into, scratch, struct_at

AT_ONCE, SOON, IN_THE_END = range(3)


class Figure(NamedTuple):
    """Something that helps to explain a result: one count of a story, for each of another."""

    words: str
    events: str
    trials: str
    is_share: bool = True


class Fact(NamedTuple):
    """Something that may happen after a move, as the mover would be told it."""

    words: str
    is_good: bool
    stage: int = SOON  # the earliest fact that sets two moves apart is told


def as_bits(holding: tuple[bool, ...]) -> int:
    """Returns a bit for each fact that holds, the first lowest."""
    bits = 0
    for index in range(len(holding)):
        bits |= holding[index] << index
    return bits


class Storyteller(Protocol):
    """A game's module that counts what happens to a seat in one deal."""

    Story: type[Struct]
    FIGURES: Mapping[str, Figure]
    FACTS: Sequence[Fact]

    def is_answered(self, start: BaseState, state: BaseState) -> bool:
        """Returns whether the first replies to the move that was made at `start` are in. It runs compiled."""

    def facts(self, start: BaseState, move: int, soon: BaseState, end: BaseState) -> int:
        """Returns a bit for each fact of a playout, from its states after those replies and at its end."""

    def note_move(self, before: BaseState, move: int, after: BaseState, seat: int, story: Struct) -> None:
        """Adds anybody's move to this seat's story. It runs compiled."""


# Filled in for each game by `specialised`.
# ruff: noqa: F821
engine: Engine[BaseState]
deal_numbered: Callable[[BaseState, Rng, int, int], None]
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
        engine.begin_game(state)
        deal_numbered(state, rng, key, 0)
        seed_seats(context.streams, key, state.players)
        while state.end == PLAYING:
            move = choose(state, lineup, context)
            if move == FAILED:
                return FAILED
            copy_into(before, state)
            engine.step(state, move)
            storyteller.note_move(before, move, state, watch.seat, struct_at(Story, stories, number * STORY_SIZE))
    return 0
