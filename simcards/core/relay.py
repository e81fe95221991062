"""How compiled games reach the seats that Python plays. These functions run only compiled.

At a table with such a seat, every entry of the lineup is `relay_turn`. It passes each turn on, to a compiled policy or
to Python, and keeps a journal of the moves. The kernel is the same, and other tables pay nothing for this.
"""

from collections.abc import Callable
from typing import Annotated

from simcards.core.game import LEGAL, PLAYING, BaseState, BaseView, Engine
from simcards.core.turns import Lineup, TurnContext, choose
from simcards.jit.addresses import FAILED, call_python, write_values
from simcards.jit.structs import Struct, Words, copy_into, scratch, struct_at

# Filled in for each game by `specialised`.
# ruff: noqa: F821
engine: Engine[BaseState]
view_for: Callable[[BaseState, int], BaseView]
is_trick_over: Callable[[BaseState], bool]
State: type[BaseState]
STATE_SIZE: int

IN_PYTHON = -1  # as a seat's entry
NOBODY = -1
# Why Python is called. It reads the journal first, in each case.
TO_MOVE, MOVED, DEAL_OVER, GAME_OVER = range(4)
_JOURNAL_SIZE, _VIEW_SIZE = 64, 64
_TRACE_FACTOR = 0x2545F4914F6CDD1D


class Relay(Struct):
    """What compiled code and Python share. It lies just after the game's state."""

    host: int  # the address of the Python to call
    busy: int  # the seat whose Python is running, or NOBODY
    seating: int  # the `row` of the inner lineup
    seat: int
    stream: int
    unread: int
    shown: Annotated[Words, _VIEW_SIZE]  # the view of that seat
    movers: Annotated[Words, _JOURNAL_SIZE]
    moves: Annotated[Words, _JOURNAL_SIZE]
    trick_ends: Annotated[Words, _JOURNAL_SIZE]


def relay_turn(state: BaseState, outer: Lineup, context: TurnContext) -> int:
    """Makes one move. A seat's parameter says how many words further on the lineup of real entries lies."""
    seat, relay = state.seat, struct_at(Relay, state, STATE_SIZE)
    inner = struct_at(Lineup, outer, outer.parameters[seat])
    relay.seating = inner.row
    move = _ask_python(state, relay, context) if inner.entries[seat] == IN_PYTHON else choose(state, inner, context)
    if move == FAILED:
        return FAILED
    engine.step(state, move)
    # The shift brings the high cards down, where the product spreads them.
    context.trace = (context.trace ^ context.trace >> 32) * _TRACE_FACTOR + move + 1
    return FAILED if tell(relay, seat, move, is_trick_over(state), _news(state)) == FAILED else 1


def tell(relay: Relay, seat: int, move: int, ends_trick: bool, news: int) -> int:
    """Adds a move to the journal. Returns FAILED if a policy fails on hearing of it."""
    relay.movers[relay.unread], relay.moves[relay.unread] = seat, move
    relay.trick_ends[relay.unread] = ends_trick
    relay.unread += 1
    if news == MOVED and relay.unread < _JOURNAL_SIZE:
        return 0
    return call_python(relay.host, news)


def _ask_python(state: BaseState, relay: Relay, context: TurnContext) -> int:
    relay.seat, relay.stream = state.seat, context.streams[state.seat]
    write_values(relay.shown, view_for(state, state.seat))
    context.last_move = move = call_python(relay.host, TO_MOVE)
    context.streams[state.seat] = relay.stream
    return move if move != FAILED and engine.fault(state, move) == LEGAL else FAILED


def _news(state: BaseState) -> int:
    if state.end == PLAYING:
        return MOVED
    booked = scratch(State)
    copy_into(booked, state)
    return GAME_OVER if engine.settle(booked) else DEAL_OVER
