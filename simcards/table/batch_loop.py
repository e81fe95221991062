"""The loop that steps all the games of a `Batch`. It runs only compiled."""

from collections.abc import Callable

from simcards.ai.perception import Choices
from simcards.core.game import PLAYING, WIN, BaseState, BaseView, Engine
from simcards.core.observing import Observer
from simcards.core.streams import Rng, game_key
from simcards.core.turns import CONTEXT_SIZE, LINEUP_SIZE, Lineup, TurnContext, seed_seats
from simcards.jit.addresses import FAILED, call_at
from simcards.jit.structs import Struct, Words, scratch, struct_at
from simcards.jit.vectors import floats_at

# Filled in for each game by `specialised`.
# ruff: noqa: F821
engine: Engine[BaseState]
view_for: Callable[[BaseState, int], BaseView]
observer: Observer
deal_numbered: Callable[[BaseState, Rng, int, int], None]
State: type[BaseState]
STATE_SIZE: int
FEATURES: int
MOVE_FEATURES: int

NO_MOVE = -1  # in a slot whose first game is yet to begin
_FLOAT_BYTES = 4


class BatchJob(Struct):
    """What all the games share. From `observations` on, the fields are the addresses of float32 arrays."""

    seed: int
    games: int
    sides: int  # or 0 if the caller plays every seat
    most: int
    slot: int  # the one at hand
    observations: int
    move_features: int
    rewards: int


class Slot(Struct):
    """One place of the batch. Its context and its state follow it in memory."""

    number: int
    deal: int  # of a match
    move: int  # that the caller has chosen
    is_over: int  # that move ended a game
    seat: int
    count: int  # of the candidates


SLOT_HEAD = Slot.size


def step_all(job: BatchJob, slots: Words, opponents: Lineup, moves: Words) -> int:
    """Makes each slot's move, plays on to the caller's next turn, and describes that. A policy may fail."""
    for index in range(job.games):
        job.slot, at = index, index * (SLOT_HEAD + CONTEXT_SIZE + STATE_SIZE)
        slot, context = struct_at(Slot, slots, at), struct_at(TurnContext, slots, at + SLOT_HEAD)
        state = struct_at(State, slots, at + SLOT_HEAD + CONTEXT_SIZE)
        slot.is_over = False
        if slot.move == NO_MOVE:
            _begin(job, slot, context, state)
        else:
            engine.step(state, slot.move)
        if _play_on(job, slot, context, state, opponents) == FAILED:
            return FAILED
        _describe(job, slot, state, moves)
    return 0


def _begin(job: BatchJob, slot: Slot, context: TurnContext, state: BaseState) -> None:
    key, slot.deal = game_key(job.seed, slot.number), 0
    seed_seats(context.streams, key, state.players)
    engine.begin_game(state)
    deal_numbered(state, scratch(Rng), key, 0)


def _play_on(job: BatchJob, slot: Slot, context: TurnContext, state: BaseState, opponents: Lineup) -> int:
    """Plays until it is the caller's turn, in this game or a later one."""
    has_moved = slot.move != NO_MOVE
    while state.end != PLAYING or (job.sides and (state.seat - _side(job, slot)) % job.sides):
        if state.end == PLAYING:
            own = struct_at(Lineup, opponents, _side(job, slot) * LINEUP_SIZE)
            if call_at(own.entries[state.seat], state, own, context) == FAILED:
                return FAILED
        elif not engine.settle(state):
            slot.deal += 1
            deal_numbered(state, scratch(Rng), game_key(job.seed, slot.number), slot.deal)
        else:
            if has_moved:
                _reward(job, slot, state)
            slot.number, slot.is_over, has_moved = slot.number + job.games, slot.is_over | has_moved, False
            _begin(job, slot, context, state)
    return 0


def _side(job: BatchJob, slot: Slot) -> int:
    """Returns the caller's side, which goes round the table both from slot to slot and from game to game."""
    return (slot.number % job.games + slot.number // job.games) % job.sides


def _reward(job: BatchJob, slot: Slot, state: BaseState) -> None:
    rewards = floats_at(job.rewards)
    if job.sides:
        rewards[job.slot] = engine.score(state, _side(job, slot)) / WIN
    else:
        for seat in range(state.players):
            rewards[job.slot * state.players + seat] = engine.score(state, seat) / WIN


def _describe(job: BatchJob, slot: Slot, state: BaseState, moves: Words) -> None:
    view, choices, first = view_for(state, state.seat), scratch(Choices), job.slot * job.most
    choices.count = 0
    observer.propose(view, choices)
    slot.seat, slot.count = state.seat, min(choices.count, job.most)
    observer.observe(view, floats_at(job.observations + _FLOAT_BYTES * FEATURES * job.slot))
    for index in range(slot.count):
        moves[first + index] = choices.moves[index]
        out = floats_at(job.move_features + _FLOAT_BYTES * MOVE_FEATURES * (first + index))
        observer.describe(view, choices.moves[index], out)
