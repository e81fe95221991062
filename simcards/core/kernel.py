"""The loops that play games, written once for every game. They run only compiled."""

from collections.abc import Callable
from typing import Annotated, Any

from simcards.compiling.bits import primitive
from simcards.compiling.structs import Struct, Words, scratch, struct_at
from simcards.core.game import FINISHED, LEGAL, MAX_SEATS, PLAYING, Description, Engine
from simcards.core.streams import Rng, deck_key, game_key, restart, seat_key

# Filled in for each game and policy when a function of this module is compiled.
# ruff: noqa: F821
engine: Engine
description: Description
Counts: type[Struct]
view_of: Callable[[Any], Any]
policy: Callable[..., int]
appraise: Callable[[Any, Rng, int, int, Any], int]
parameter_examples: tuple[Any, ...]

FAILED = -1  # as a move it is illegal in any game, since no hand has every bit

# A row of tallies has these columns, then a score for each position, then the game's own counts, if it is described.
FINISHED_DEALS, UNUSUAL_DEALS, MOVES, SCORES = range(4)


class Lineup(Struct):
    """Who sits where, and where their results go."""

    row: int  # the offset of its tallies within a group's
    positions: Annotated[Words, MAX_SEATS]  # by seat, the score column that it adds to
    entries: Annotated[Words, MAX_SEATS]  # by seat, the address of a compiled `play_turns`
    parameters: Annotated[Words, MAX_SEATS]


LINEUP_SIZE = Lineup.size


class Chunk(Struct):
    """A run of consecutive games, and on return the one that failed, if any."""

    seed: int
    first: int
    count: int
    lineups: int
    groups: int
    group_size: int
    describe: int
    failed_number: int
    failed_lineup: int


class Sitting(Struct):
    """What a game in progress has besides its state."""

    streams: Annotated[Words, MAX_SEATS]
    stepwise: int  # nonzero while moves are being written down
    last_move: int


class Turn(Struct):
    """A move, and the mover's random stream as it was before."""

    seat: int
    move: int
    stream: int


TURN_SIZE = Turn.size


@primitive
def call_policy(address: int, state: Any, lineup: Lineup, sitting: Sitting) -> int:
    """Calls the compiled `play_turns` at this address. FAILED if it raises."""
    raise TypeError("only compiled code can call an address")


@primitive
def read_parameters(address: int, examples: tuple[Any, ...]) -> tuple[Any, ...]:
    """The words at this address, as values of the examples' types."""
    raise TypeError("only compiled code can read an address")


@primitive
def as_move(returned: int | None) -> int:
    """None becomes an illegal move. Any type but an integer fails to compile."""
    return FAILED if returned is None else returned


def play_turns(state: Any, lineup: Lineup, sitting: Sitting) -> int:
    """Asks, checks and steps for as long as it is the turn of a seat with this policy. Returns the moves, or FAILED.

    It is compiled for each policy, so that LLVM sees the view, the choice and the rules together. The policy itself
    gets the view, and never the state.
    """
    own, moves = 0 if sitting.stepwise else lineup.entries[state.seat], 0
    while True:
        seat = state.seat
        known = (view_of(state), struct_at(Rng, sitting.streams, seat))
        move = as_move(policy(*(known + read_parameters(lineup.parameters[seat], parameter_examples))))
        if engine.fault(state, move) != LEGAL:
            sitting.last_move = move
            return FAILED
        engine.step(state, move)
        moves += 1
        if state.end != PLAYING or lineup.entries[state.seat] != own:
            sitting.last_move = move
            return moves


def appraise_move(state: Any, rng: Rng, move: int, playouts: int, appraisal: Any) -> int:
    return appraise(view_of(state), rng, move, playouts, appraisal)


def play_chunk(state: Any, chunk: Chunk, lineups: Words, tallies: Words) -> int:
    """Plays every lineup on every deal. The i-th deal is tallied in group i % chunk.groups."""
    sitting = scratch(Sitting)
    sitting.stepwise = False
    group = 0
    for number in range(chunk.first, chunk.first + chunk.count):
        key = game_key(chunk.seed, number)
        shuffled = -1
        for index in range(chunk.lineups):
            lineup = struct_at(Lineup, lineups, index * LINEUP_SIZE)
            row = group * chunk.group_size + lineup.row
            _begin_game(state, sitting, key)
            deal, over = 0, False
            while not over:
                if shuffled != deal:
                    _shuffle(state, key, deal)
                    shuffled = deal
                moves = _play_deal(state, lineup, sitting)
                if moves == FAILED:
                    chunk.failed_number, chunk.failed_lineup = number, index
                    return FAILED
                tallies[row + state.end - FINISHED] += 1
                tallies[row + MOVES] += moves
                if chunk.describe:
                    description.count_deal(state, moves, struct_at(Counts, tallies, row + SCORES + state.players))
                deal, over = deal + 1, engine.settle(state)
            for seat in range(state.players):
                tallies[row + SCORES + lineup.positions[seat]] += engine.score(state, seat)
        group = 0 if group + 1 == chunk.groups else group + 1
    return 0


def record_deal(state: Any, lineup: Lineup, sitting: Sitting, key: int, deal: int, turns: Words) -> int:
    """Plays one deal of a game and returns the number of turns. After a bad move, `state` is as it was before it."""
    if deal == 0:
        _begin_game(state, sitting, key)
    _shuffle(state, key, deal)
    engine.deal(state)
    moves = 0
    while state.end == PLAYING:
        turn = struct_at(Turn, turns, moves * TURN_SIZE)
        turn.seat, turn.stream = state.seat, sitting.streams[state.seat]
        sitting.stepwise, sitting.last_move = True, FAILED
        made = call_policy(lineup.entries[state.seat], state, lineup, sitting)
        turn.move = sitting.last_move
        moves += 1
        if made == FAILED:
            break
    return moves


def _begin_game(state: Any, sitting: Sitting, key: int) -> None:
    engine.begin_game(state)
    for seat in range(state.players):
        sitting.streams[seat] = seat_key(key, seat)


def _shuffle(state: Any, key: int, deal: int) -> None:
    rng = scratch(Rng)
    restart(rng, deck_key(key, deal))
    engine.shuffle(state, rng)


def _play_deal(state: Any, lineup: Lineup, sitting: Sitting) -> int:
    engine.deal(state)
    moves = 0
    while state.end == PLAYING:
        made = call_policy(lineup.entries[state.seat], state, lineup, sitting)
        if made == FAILED:
            return FAILED
        moves += made
    return moves
