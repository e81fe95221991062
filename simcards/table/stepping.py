"""The single steps of a `Table`'s game, which Python keeps as words. These run only compiled."""

from collections.abc import Callable
from typing import Annotated

from simcards.ai.obeying import NOT_NOW, Measures
from simcards.ai.perception import Choices
from simcards.core.game import LEGAL, MAX_SEATS, PLAYING, BaseState, BaseView, Engine
from simcards.core.streams import Rng, derive
from simcards.core.turns import CHOOSE, Lineup, TurnContext, seed_seats
from simcards.jit.addresses import FAILED, call_at, write_values
from simcards.jit.structs import Struct, Words, scratch, struct_at

# Filled in for each game by `specialised`.
# ruff: noqa: F821
engine: Engine[BaseState]
deal_numbered: Callable[[BaseState, Rng, int, int], None]
view_for: Callable[[BaseState, int], BaseView]
measures: Measures
State: type[BaseState]

OVER = -2  # in place of the seat to move
MOST_LISTED, _VIEW_SIZE = 200, 64


class TableState(Struct):
    """A game between two steps. Its state follows this in memory."""

    shown: Annotated[Words, _VIEW_SIZE]  # the view of the seat to move
    key: int
    deal: int  # of a match
    streams: Annotated[Words, MAX_SEATS]
    scores: Annotated[Words, MAX_SEATS]  # once it is over
    legal: Annotated[Words, MOST_LISTED]


TABLE_STATE_SIZE = TableState.size


def step(game: TableState, move: int) -> int:
    """Makes a move, or for FAILED begins the game. Returns the seat to move, OVER, or FAILED if it is illegal."""
    state = struct_at(State, game, TABLE_STATE_SIZE)
    if move == FAILED:
        engine.begin_game(state)
        seed_seats(game.streams, game.key, state.players)
    elif state.end != PLAYING or engine.fault(state, move) != LEGAL:
        return FAILED
    else:
        game.streams[state.seat] = derive(game.streams[state.seat], 0)
        engine.step(state, move)
    if move == FAILED or (state.end != PLAYING and not engine.settle(state)):
        game.deal += move != FAILED
        deal_numbered(state, scratch(Rng), game.key, game.deal)
    write_values(game.shown, view_for(state, state.seat))
    if state.end == PLAYING:
        return state.seat
    for seat in range(state.players):
        game.scores[seat] = engine.score(state, seat)
    return OVER


def list_legal(game: TableState) -> int:
    """Lists the legal moves and returns their number, or FAILED if there is no room for them."""
    state, count = struct_at(State, game, TABLE_STATE_SIZE), 0
    view = view_for(state, state.seat)
    move = measures.next_move(view, NOT_NOW)
    if move == NOT_NOW:  # then the sensible moves are all that there are
        choices = scratch(Choices)
        choices.count = 0
        measures.propose(view, choices)
        for index in range(choices.count):
            game.legal[index] = choices.moves[index]
        return choices.count
    while move != NOT_NOW and count < MOST_LISTED:
        game.legal[count], count = move, count + 1
        move = measures.next_move(view, move)
    return count if move == NOT_NOW else FAILED


def ask(game: TableState, lineup: Lineup) -> int:
    """Returns a compiled policy's move, or FAILED. Its luck is not used up."""
    state, context = struct_at(State, game, TABLE_STATE_SIZE), scratch(TurnContext)
    context.task, context.streams[state.seat] = CHOOSE, game.streams[state.seat]
    return FAILED if call_at(lineup.entries[state.seat], state, lineup, context) == FAILED else context.last_move
