"""How a compiled policy takes its turns, written once for every game. These functions run only compiled."""

from collections.abc import Callable
from typing import Annotated

from simcards.core.game import LEGAL, MAX_SEATS, PLAYING, BaseState, BaseView, Engine, SomeGame
from simcards.core.streams import Rng, deck_key, restart, seat_key
from simcards.jit.addresses import FAILED, as_integer, call_at, read_values, words_at
from simcards.jit.snapshot import Snapshot, take_snapshot
from simcards.jit.structs import Struct, Words, struct_at

# Filled in for each game and policy by `specialised`.
# ruff: noqa: F821
engine: Engine[BaseState]
view_for: Callable[[BaseState, int], BaseView]
policy: Callable[..., int]
disobeys: Callable[[BaseView, int, int], bool]
amend: Callable[..., int]
HAS_SENTENCES: bool
parameter_examples: tuple[float, ...]
argument_examples: tuple[object, ...]

# What `play_turns` is to do: play on, only choose a move, or only apply its sentences to its base's last choice.
PLAY, CHOOSE, AMEND = range(3)


class Lineup(Struct):
    """Who sits where, and where their results go. The lists are by seat."""

    row: int  # the offset of its tallies within a group's
    positions: Annotated[Words, MAX_SEATS]  # the score column that it adds to
    entries: Annotated[Words, MAX_SEATS]  # the address of a compiled `play_turns`
    parameters: Annotated[Words, MAX_SEATS]  # the address of two things: its sentences' address, and its values
    # Lineups that start their games as one are a family. They are consecutive, and bit 0 stands for the first.
    family: int
    alike: Annotated[Words, MAX_SEATS]  # those of the family that have the same entrant there
    same_base: Annotated[Words, MAX_SEATS]  # those that have it under any sentences


LINEUP_SIZE = Lineup.size


class TurnContext(Struct):
    """What a policy's turns need besides the state."""

    streams: Annotated[Words, MAX_SEATS]
    task: int
    last_move: int  # that was chosen without being played
    base_move: int  # the last choice before any sentences had their say, and the stream after it
    base_stream: int
    trace: int  # the same for two games of one deal only if they had the same moves


CONTEXT_SIZE = TurnContext.size


def specialised(function: Callable[..., object], game: SomeGame, **given: object) -> Snapshot:
    """Freezes a kernel together with a game's rules, and with whatever else its module declares."""
    rules = {"engine": game.engine, "view_for": game.view, "is_trick_over": game.is_trick_over or _never}
    rules["deal_numbered"] = _dealer(game.engine)
    return take_snapshot(function, **rules, State=game.state_class, STATE_SIZE=game.state_class.size, **given)


def _dealer(rules: Engine[BaseState]) -> Callable[[BaseState, Rng, int, int], None]:
    def deal_numbered(state: BaseState, rng: Rng, key: int, number: int) -> None:
        """Deals the deal of this number in the game of this key, just as a simulation does."""
        restart(rng, deck_key(key, number))
        rules.shuffle(state, rng)
        rules.deal(state)

    return deal_numbered


def seed_seats(streams: Words, key: int, players: int) -> None:
    """Gives each seat its luck for the game of this key."""
    for seat in range(players):
        streams[seat] = seat_key(key, seat)


def _never(state: BaseState) -> bool:
    return False


def play_turns(state: BaseState, lineup: Lineup, context: TurnContext) -> int:
    """Asks, checks and steps for as long as it is the turn of a seat with this policy. Returns the moves, or FAILED.

    It is compiled for each policy, so that LLVM sees the view, the choice and the rules together. The policy itself
    gets the view, and never the state.
    """
    own_entry, task, moves = lineup.entries[state.seat], context.task, 0
    while True:
        seat = state.seat
        view, rng = view_for(state, seat), struct_at(Rng, context.streams, seat)
        parameters = lineup.parameters[seat]
        values = read_values(parameters + 8, parameter_examples)
        if HAS_SENTENCES and task == AMEND:  # others would lose speed to this branch, so they choose again
            move, context.streams[seat] = context.base_move, context.base_stream
        else:
            move = as_integer(policy(view, rng, *values))
        if task != PLAY:
            context.base_move, context.base_stream = move, context.streams[seat]
        if HAS_SENTENCES and disobeys(view, move, words_at(parameters)[0]):
            # A second view lets LLVM skip, on most moves, the fields that only `amend` reads.
            move = amend(view_for(state, seat), rng, move, words_at(parameters)[0], *values)
        if engine.fault(state, move) != LEGAL:
            context.last_move = move
            return FAILED
        if task != PLAY:
            context.last_move = move
            return 0
        engine.step(state, move)
        moves += 1
        if state.end != PLAYING or lineup.entries[state.seat] != own_entry:
            return moves


def choose(state: BaseState, lineup: Lineup, context: TurnContext) -> int:
    """Returns the legal move of a seat with a compiled policy, or FAILED. The state stays as it is."""
    context.task, context.last_move = CHOOSE, FAILED
    status = call_at(lineup.entries[state.seat], state, lineup, context)
    context.task = PLAY
    return FAILED if status == FAILED else context.last_move


def call_for_python(address: int, first: Words, second: Words, third: Words) -> int:
    """Calls `play_turns` or `answer_view` for Python, which could not catch their exceptions."""
    return call_at(address, first, second, third)


def answer_view(arguments: int, rng: Struct, unused: int) -> int:
    """Asks a policy, or a helper like one, about a view that lies at this address, followed by its parameters."""
    values = read_values(arguments, argument_examples)
    return as_integer(policy(*((values[0], rng) + values[1:])))  # noqa: RUF005 (numba can't unpack into a tuple)
