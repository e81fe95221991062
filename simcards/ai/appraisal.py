"""What moves are worth, by playing likely deals out with real policies. This runs only compiled."""

from collections.abc import Callable

from simcards.ai.beliefs import Piles
from simcards.core.game import PLAYING, BaseState, BaseView, Engine
from simcards.core.relay import GAME_OVER, MOVED, Relay, tell
from simcards.core.streams import Rng, derive, restart, seat_key
from simcards.core.turns import Lineup, TurnContext, choose
from simcards.jit.addresses import FAILED, call_at, read_values
from simcards.jit.bits import each_bit, lowest_index
from simcards.jit.structs import Struct, Words, copy_into, scratch, struct_at

# Filled in for each game by `specialised`.
# ruff: noqa: F821
engine: Engine[BaseState]
is_trick_over: Callable[[BaseState], bool]
State: type[BaseState]
STATE_SIZE: int
view_example: tuple[BaseView]
believe: Callable[[BaseView, Rng, Piles, int, BaseState], None]
outlook: Callable[[BaseState, int], int]
is_answered: Callable[[BaseState, BaseState], bool]
facts: Callable[[BaseState, int, BaseState, BaseState], int]

MOST_FACTS = 16


class PlayoutBatch(Struct):
    """A run of consecutive playouts. The i-th is tallied in group i % groups."""

    key: int
    first: int
    end: int
    groups: int
    moves: int  # how many are tried
    views: int  # the address of the view for playout 0
    view_bytes: int  # from there to that of the next; 0 if all have the same
    loose: int  # the cards that these views place only by a guess
    is_forgetful: int
    beliefs: int  # their address
    is_relayed: int
    number: int  # of the playout at hand


def play_batch(
    state: BaseState,
    batch: PlayoutBatch,
    lineup: Lineup,
    context: TurnContext,
    moves: Words,
    totals: Words,
    sums: Words,
) -> int:
    """Adds each move's outlooks to `totals`. Every move is tried on the same deals, with the same luck.

    `sums` has two for each move and fact: the playouts in which it held, and their outlooks.
    """
    start, soon, rng, piles = scratch(State), scratch(State), scratch(Rng), scratch(Piles)
    for number in range(batch.first, batch.end):
        batch.number, key = number, derive(batch.key, number)
        restart(rng, derive(key, 0))
        view = read_values(batch.views + number * batch.view_bytes, view_example)[0]
        piles.loose, piles.is_forgetful = batch.loose, batch.is_forgetful
        believe(view, rng, piles, batch.beliefs, start)
        for index in range(batch.moves):
            copy_into(state, start)
            for seat in range(state.players):
                context.streams[seat] = seat_key(key, seat)
            if _play_replies(start, state, moves[index], batch, lineup, context) == FAILED:
                return FAILED
            copy_into(soon, state)
            while state.end == PLAYING:
                if call_at(lineup.entries[state.seat], state, lineup, context) == FAILED:
                    return FAILED
            result = outlook(state, start.seat)
            totals[number % batch.groups * batch.moves + index] += result
            for bit in each_bit(facts(start, moves[index], soon, state)):
                at = 2 * (index * MOST_FACTS + lowest_index(bit))
                sums[at] += 1
                sums[at + 1] += result
    return 0


def _play_replies(
    start: BaseState, state: BaseState, move: int, batch: PlayoutBatch, lineup: Lineup, context: TurnContext
) -> int:
    """Makes the move, and then one move at a time until it is answered."""
    engine.step(state, move)
    news = MOVED if state.end == PLAYING else GAME_OVER
    relay = struct_at(Relay, state, STATE_SIZE)
    if batch.is_relayed and tell(relay, start.seat, move, is_trick_over(state), news) == FAILED:
        return FAILED
    while state.end == PLAYING and not is_answered(start, state):
        if batch.is_relayed:  # a relay never makes more than one
            reply = call_at(lineup.entries[state.seat], state, lineup, context)
        else:
            reply = choose(state, lineup, context)
        if reply == FAILED:
            return FAILED
        if not batch.is_relayed:
            engine.step(state, reply)
    return 0


def answered_at_once(start: BaseState, state: BaseState) -> bool:
    """Stands in for `is_answered` in a game that tells no facts."""
    return True


def no_facts(start: BaseState, move: int, soon: BaseState, end: BaseState) -> int:
    return 0
