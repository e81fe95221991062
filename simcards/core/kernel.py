"""The loops that play games, written once for every game. They run only compiled."""

from collections.abc import Callable
from typing import Annotated

from simcards.core.game import FINISHED, LEGAL, MAX_SEATS, PLAYING, BaseState, BaseView, Engine, SomeGame
from simcards.core.streams import Rng, deck_key, game_key, restart, seat_key
from simcards.jit.addresses import FAILED, as_integer, call_at, read_values
from simcards.jit.snapshot import Snapshot, take_snapshot
from simcards.jit.structs import Struct, Words, scratch, struct_at

# Filled in for each game and policy by `specialised`.
# ruff: noqa: F821
engine: Engine[BaseState]
view_for: Callable[[BaseState, int], BaseView]
Counts: type[Struct]
count_deal: Callable[[BaseState, int, Struct], None]
policy: Callable[..., int]
parameter_examples: tuple[float, ...]
argument_examples: tuple[object, ...]

# A row of tallies has these columns, then a score for each position, then the game's own counts, if it is described.
# A plan with references has the number of games that differed from theirs instead.
FINISHED_DEALS, UNUSUAL_DEALS, MOVES, SCORES = range(4)
_TRACE_FACTOR = 0x2545F4914F6CDD1D


class Lineup(Struct):
    """Who sits where, and where their results go."""

    row: int  # the offset of its tallies within a group's
    positions: Annotated[Words, MAX_SEATS]  # by seat, the score column that it adds to
    entries: Annotated[Words, MAX_SEATS]  # by seat, the address of a compiled `play_turns`
    parameters: Annotated[Words, MAX_SEATS]


LINEUP_SIZE = Lineup.size


class Chunk(Struct):
    """A run of consecutive games, and how far it has got."""

    seed: int
    first: int
    count: int
    lineups: int
    groups: int
    group_size: int
    describe: int
    references: int  # the first so many lineups, whose moves those of the others are compared with
    number: int  # of the game being played
    lineup: int


class TurnContext(Struct):
    """What a policy's turns need besides the state."""

    streams: Annotated[Words, MAX_SEATS]
    one_at_a_time: int
    last_move: int
    trace: int  # a hash of the game's moves so far


class Traces(Struct):
    """Those of one deal's reference lineups."""

    by_lineup: Annotated[Words, MAX_SEATS]


def specialised(function: Callable[..., int], game: SomeGame, **given: object) -> Snapshot:
    """Freezes a kernel together with a game's rules, and with whatever else its module declares."""
    rules = {"engine": game.engine, "view_for": game.view, "is_trick_over": game.is_trick_over or _never}
    return take_snapshot(function, **rules, **given)


def _never(state: BaseState) -> bool:
    return False


def play_turns(state: BaseState, lineup: Lineup, context: TurnContext) -> int:
    """Asks, checks and steps for as long as it is the turn of a seat with this policy. Returns the moves, or FAILED.

    It is compiled for each policy, so that LLVM sees the view, the choice and the rules together. The policy itself
    gets the view, and never the state.
    """
    own_entry = 0 if context.one_at_a_time else lineup.entries[state.seat]  # no seat's entry is 0
    moves, trace = 0, context.trace
    while True:
        seat = state.seat
        known = (view_for(state, seat), struct_at(Rng, context.streams, seat))
        move = as_integer(policy(*(known + read_values(lineup.parameters[seat], parameter_examples))))
        if engine.fault(state, move) != LEGAL:
            context.last_move = move
            return FAILED
        engine.step(state, move)
        moves, trace = moves + 1, traced(trace, move)
        if state.end != PLAYING or lineup.entries[state.seat] != own_entry:
            context.last_move, context.trace = move, trace
            return moves


def traced(trace: int, move: int) -> int:
    """Returns a trace with one more move. The shift brings the high cards down, where the product spreads them."""
    return (trace ^ trace >> 32) * _TRACE_FACTOR + move


def call_for_python(address: int, first: Words, second: Words, third: Words) -> int:
    """Calls `play_turns` or `answer_view` for Python, which could not catch their exceptions."""
    return call_at(address, first, second, third)


def answer_view(arguments: int, rng: Struct, unused: int) -> int:
    """Asks a policy, or a helper like one, about a view that lies at this address, followed by its parameters."""
    values = read_values(arguments, argument_examples)
    return as_integer(policy(*((values[0], rng) + values[1:])))  # noqa: RUF005 (numba can't unpack into a tuple)


def play_chunk(state: BaseState, chunk: Chunk, lineups: Words, tallies: Words) -> int:
    """Plays every lineup on every deal. The i-th deal is tallied in group i % chunk.groups."""
    context, traces = scratch(TurnContext), scratch(Traces)
    context.one_at_a_time = False
    group = 0
    for number in range(chunk.first, chunk.first + chunk.count):
        key = game_key(chunk.seed, number)
        shuffled = -1
        for index in range(chunk.lineups):
            lineup = struct_at(Lineup, lineups, index * LINEUP_SIZE)
            row = group * chunk.group_size + lineup.row
            chunk.number, chunk.lineup = number, index
            _begin_game(state, context, key)
            deal, over = 0, False
            while not over:
                if shuffled != deal:
                    _shuffle(state, key, deal)
                    shuffled = deal
                moves = _play_deal(state, lineup, context)
                if moves == FAILED:
                    return FAILED
                tallies[row + state.end - FINISHED] += 1
                tallies[row + MOVES] += moves
                if chunk.describe:
                    count_deal(state, moves, struct_at(Counts, tallies, row + SCORES + state.players))
                deal, over = deal + 1, engine.settle(state)
            for seat in range(state.players):
                tallies[row + SCORES + lineup.positions[seat]] += engine.score(state, seat)
            if index < chunk.references:
                traces.by_lineup[index] = context.trace
            elif chunk.references:
                tallies[row + SCORES + state.players] += context.trace != traces.by_lineup[index % chunk.references]
        group = 0 if group + 1 == chunk.groups else group + 1
    return 0


def _begin_game(state: BaseState, context: TurnContext, key: int) -> None:
    engine.begin_game(state)
    context.trace = 1
    for seat in range(state.players):
        context.streams[seat] = seat_key(key, seat)


def _shuffle(state: BaseState, key: int, deal: int) -> None:
    rng = scratch(Rng)
    restart(rng, deck_key(key, deal))
    engine.shuffle(state, rng)


def _play_deal(state: BaseState, lineup: Lineup, context: TurnContext) -> int:
    engine.deal(state)
    moves = 0
    while state.end == PLAYING:
        made = call_at(lineup.entries[state.seat], state, lineup, context)
        if made == FAILED:
            return FAILED
        moves += made
    return moves
