"""Playing games on from one other move, to learn which sentences might gain. This runs only compiled.

A probe is the player with one more sentence, or one fewer. Where it would move differently, its move and the player's
own are both played out, and a row notes the gain and every condition that held. So one playout bears on a hundred
sentences, where playing a sentence's own games would bear on one.
"""

from collections.abc import Callable
from typing import Annotated

from simcards.ai.obeying import CARDS, CLAUSE_SIZE, MEASURE, NOT_NOW, Measures, fits
from simcards.core.game import PLAYING, BaseState, BaseView, Engine
from simcards.core.streams import Rng, draw_below, game_key
from simcards.core.turns import LINEUP_SIZE, Lineup, TurnContext, choose, seed_seats
from simcards.jit.addresses import FAILED, call_at, words_at
from simcards.jit.structs import Struct, Words, copy_into, scratch, struct_at

# Filled in for each game by `specialised`.
# ruff: noqa: F821
engine: Engine[BaseState]
deal_numbered: Callable[[BaseState, Rng, int, int], None]
view_for: Callable[[BaseState, int], BaseView]
measures: Measures
State: type[BaseState]

ONE_TURN_IN = 4  # is scouted, since the turns of one game have much in common
# A row is the gain, a bit for each condition that held, and a bit for each probe that made this move.
BIT_WORDS = 4
GAIN, HELD, PROBED, ROW_SIZE = 0, 1, 1 + BIT_WORDS, 1 + 2 * BIT_WORDS
# A probe is the clause that it obeys, if it has one more, and then the addresses of its code and its parameters.
ENTRY, PARAMETERS, PROBE_SIZE = range(CLAUSE_SIZE, CLAUSE_SIZE + 3)
MOST_MOVES = 24  # that are tried at one turn


class Survey(Struct):
    """Consecutive games in which one seat is scouted, and how far it has got."""

    seed: int
    number: int  # of the next game
    end: int
    probes: int
    probes_address: int
    conditions: int
    conditions_address: int
    rows: int  # that have been written
    room: int


class TriedMoves(Struct):
    """The moves of one turn, the player's own first, and the score that each led to."""

    moves: Annotated[Words, MOST_MOVES]
    scores: Annotated[Words, MOST_MOVES]


def scout_games(state: BaseState, survey: Survey, lineups: Words, rows: Words) -> int:
    """Plays up to the survey's end, or until half of the room is used. The k-th lineup has the player in seat k."""
    context, rng = scratch(TurnContext), scratch(Rng)
    while survey.number < survey.end and 2 * survey.rows < survey.room:
        key, seat = game_key(survey.seed, survey.number), survey.number % state.players
        lineup = struct_at(Lineup, lineups, seat * LINEUP_SIZE)
        engine.begin_game(state)
        deal_numbered(state, rng, key, 0)
        seed_seats(context.streams, key, state.players)
        while state.end == PLAYING:
            is_due = state.seat == seat and survey.rows + MOST_MOVES <= survey.room
            if is_due and draw_below(rng, ONE_TURN_IN) == 0:
                _scout_turn(state, context, survey, lineup, rows)
            move = choose(state, lineup, context)
            if move == FAILED:
                return FAILED
            engine.step(state, move)
        survey.number += 1
    return 0


def _scout_turn(start: BaseState, luck: TurnContext, survey: Survey, lineup: Lineup, rows: Words) -> None:
    """Writes a row for each probe's move that ends in another score than the player's own."""
    state, context, probing, tried = scratch(State), scratch(TurnContext), scratch(Lineup), scratch(TriedMoves)
    view, probes, first = view_for(start, start.seat), words_at(survey.probes_address), survey.rows
    copy_into(probing, lineup)
    tried.moves[0] = own = _first_move(start, luck, lineup, state, context)
    tried.scores[0], count = _played_out(state, context, lineup, start.seat), 1
    for probe in range(survey.probes):
        at = probe * PROBE_SIZE
        if probes[at + MEASURE] != NOT_NOW:
            value = measures.of_move(view, own, probes[at + MEASURE], probes[at + CARDS])
            if value == NOT_NOW or fits(probes, at, value):
                continue
        probing.entries[start.seat], probing.parameters[start.seat] = probes[at + ENTRY], probes[at + PARAMETERS]
        move, index = _first_move(start, luck, probing, state, context), 0
        while index < count and tried.moves[index] != move:
            index += 1
        if index == 0 or index == MOST_MOVES:
            continue
        row = (first + index - 1) * ROW_SIZE
        if index == count:
            tried.moves[index], tried.scores[index] = move, _played_out(state, context, lineup, start.seat)
            count += 1
            for word in range(ROW_SIZE):
                rows[row + word] = 0
        rows[row + PROBED + probe // 64] |= 1 << probe % 64
    for index in range(1, count):
        if tried.scores[index] != tried.scores[0]:
            row = survey.rows * ROW_SIZE
            for word in range(PROBED, ROW_SIZE):
                rows[row + word] = rows[(first + index - 1) * ROW_SIZE + word]
            rows[row + GAIN] = tried.scores[index] - tried.scores[0]
            _note_conditions(view, survey, rows, row)
            survey.rows += 1


def _first_move(start: BaseState, luck: TurnContext, lineup: Lineup, state: BaseState, context: TurnContext) -> int:
    """Returns the mover's move, and leaves the game after it in `state` and `context`."""
    copy_into(state, start)
    copy_into(context, luck)
    move = choose(state, lineup, context)
    if move != FAILED:
        engine.step(state, move)
    return move


def _played_out(state: BaseState, context: TurnContext, lineup: Lineup, seat: int) -> int:
    while state.end == PLAYING:
        if call_at(lineup.entries[state.seat], state, lineup, context) == FAILED:
            return 0
    return engine.deal_score(state, seat)


def _note_conditions(view: BaseView, survey: Survey, rows: Words, row: int) -> None:
    conditions = words_at(survey.conditions_address)
    for index in range(survey.conditions):
        at = index * CLAUSE_SIZE
        value = measures.of_position(view, conditions[at + MEASURE], conditions[at + CARDS])
        rows[row + HELD + index // 64] |= int(fits(conditions, at, value)) << index % 64
