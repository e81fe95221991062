"""The loops that play games, written once for every game. They run only compiled."""

from collections.abc import Callable
from typing import Annotated, Any

from simcards.bits import primitive
from simcards.core.game import FINISHED, LEGAL, MAX_SEATS, PLAYING, Description, Engine
from simcards.core.streams import Rng, deck_key, game_key, restart, seat_key
from simcards.core.structs import Struct, Words, scratch, struct_at

# Filled in for each game and policy when a function of this module is compiled.
engine: Engine
description: Description
Counts: type[Struct]
view_of: Callable[[Any], Any]
policy: Callable[..., int]
appraise: Callable[[Any, Rng, int, int, Any], int]
parameter_examples: tuple[Any, ...]

FAILED = -1

# A row of tallies has these columns, then a score for each position, then the game's own counts, if it is described.
FINISHED_DEALS, UNUSUAL_DEALS, MOVES, SCORES = range(4)


class Lineup(Struct):
    """Who sits where, and where their results go."""

    row: int  # the offset of its tallies within a group's
    positions: Annotated[Words, MAX_SEATS]  # by seat, the score column that it adds to
    entries: Annotated[Words, MAX_SEATS]  # by seat, the address of a compiled `decide`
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


class Streams(Struct):
    by_seat: Annotated[Words, MAX_SEATS]


class Turn(Struct):
    """A move, and the mover's random stream as it was before."""

    seat: int
    move: int
    stream: int


TURN_SIZE = Turn.size


@primitive
def call_policy(address: int, state: Any, rng: Rng, parameters: int) -> int:
    """Calls the compiled `decide` at this address."""
    raise TypeError("only compiled code can call an address")


@primitive
def read_parameters(address: int, examples: tuple[Any, ...]) -> tuple[Any, ...]:
    """The words at this address, as values of the examples' types."""
    raise TypeError("only compiled code can read an address")


@primitive
def as_move(returned: int | None) -> int:
    """None becomes an illegal move. Any type but an integer fails to compile."""
    return FAILED if returned is None else returned


def decide(state: Any, rng: Rng, parameters: int) -> int:
    """All that stands between the engine and a policy, which gets the view and never the state."""
    arguments = (view_of(state), rng) + read_parameters(parameters, parameter_examples)  # noqa: RUF005
    try:
        return as_move(policy(*arguments))
    except Exception:  # A compiled callback would swallow it and return 0, which is a legal move.
        return FAILED


def appraise_move(state: Any, rng: Rng, move: int, playouts: int, appraisal: Any) -> int:
    return appraise(view_of(state), rng, move, playouts, appraisal)


def play_chunk(state: Any, chunk: Chunk, lineups: Words, tallies: Words) -> int:
    """Plays every lineup on every deal. The i-th deal is tallied in group i % chunk.groups."""
    streams = scratch(Streams)
    group = 0
    for number in range(chunk.first, chunk.first + chunk.count):
        key = game_key(chunk.seed, number)
        shuffled = -1
        for index in range(chunk.lineups):
            lineup = struct_at(Lineup, lineups, index * LINEUP_SIZE)
            row = group * chunk.group_size + lineup.row
            _begin_game(state, streams, key)
            deal, over = 0, False
            while not over:
                if shuffled != deal:
                    _shuffle(state, key, deal)
                    shuffled = deal
                moves = _play_deal(state, lineup, streams)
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


def record_deal(state: Any, lineup: Lineup, streams: Streams, key: int, deal: int, turns: Words) -> int:
    """Plays one deal of a game and returns the number of turns. After a bad move, `state` is as it was before it."""
    if deal == 0:
        _begin_game(state, streams, key)
    _shuffle(state, key, deal)
    engine.deal(state)
    moves = 0
    while state.end == PLAYING:
        turn = struct_at(Turn, turns, moves * TURN_SIZE)
        turn.seat, turn.stream = state.seat, streams.by_seat[state.seat]
        turn.move = _ask(state, lineup, streams)
        moves += 1
        if engine.fault(state, turn.move) != LEGAL:
            break
        engine.step(state, turn.move)
    return moves


def _begin_game(state: Any, streams: Streams, key: int) -> None:
    engine.begin_game(state)
    for seat in range(state.players):
        streams.by_seat[seat] = seat_key(key, seat)


def _shuffle(state: Any, key: int, deal: int) -> None:
    rng = scratch(Rng)
    restart(rng, deck_key(key, deal))
    engine.shuffle(state, rng)


def _play_deal(state: Any, lineup: Lineup, streams: Streams) -> int:
    engine.deal(state)
    moves = 0
    while state.end == PLAYING:
        move = _ask(state, lineup, streams)
        if engine.fault(state, move) != LEGAL:
            return FAILED
        engine.step(state, move)
        moves += 1
    return moves


def _ask(state: Any, lineup: Lineup, streams: Streams) -> int:
    seat = state.seat
    return call_policy(lineup.entries[seat], state, struct_at(Rng, streams.by_seat, seat), lineup.parameters[seat])
