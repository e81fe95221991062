"""The compiled loop in which Maija's networks for the race learn from look-ahead.

At each choice in a race among three or more, the likeliest moves are all played out on the real cards, with the same
luck. That compares them far more sharply than a critic does, which judges only the move that was made.
"""

import math

from simcards.ai.gradients import FLOAT_ROW_BYTES, FeatureList, backward, spread, summed
from simcards.ai.network import ONE, make_rate, pick
from simcards.ai.perception import Choices
from simcards.core.game import MAX_SEATS, PLAYING, UNUSUAL
from simcards.core.streams import Rng, derive, draw_below, restart
from simcards.games.maija import engine, perception
from simcards.games.maija.engine import State
from simcards.games.maija.habits import Habits
from simcards.games.maija.lookahead import has_won
from simcards.games.maija.view import view_of
from simcards.jit.addresses import read_values
from simcards.jit.bits import count_bits
from simcards.jit.structs import Struct, copy_into, scratch
from simcards.jit.vectors import Memory, floats_at, integers_at, zeros

_WIDEST, _FURTHEST_BEHIND = 4, 7 * ONE**3  # moves that are tried, and by how much they may trail the best
_MOST_TRIED = _WIDEST + 1
WORK_FLOATS = 2 * _MOST_TRIED  # each tried move's chance, and then its result
_EXPLORING = 4  # one choice in so many also tries a move that trails further
_MOOT = 4  # one in so many of the choices that made no difference is learned from, and counts for them all

_rate = make_rate(perception)


class Lesson(Struct):
    """One thread's share of a step. From `player` on, the fields are addresses."""

    key: int
    first: int
    end: int
    game_key: int  # of the game being played
    player: int  # the actor in integers
    actor: int
    gradients: int
    work: int
    settings: int  # two doubles: the bonus for entropy, and the pull towards even chances


def learn_from_races(state: State, lesson: Lesson) -> int:
    """Plays games, and adds up the gradients of the choices in their races."""
    rng, choices = scratch(Rng), scratch(Choices)
    for number in range(lesson.first, lesson.end):
        lesson.game_key = derive(lesson.key, number)
        restart(rng, lesson.game_key)
        engine.begin_game(state)
        engine.shuffle(state, rng)
        engine.deal(state)
        while state.end == PLAYING and count_bits(state.active) > 2:
            move = _choose(state, lesson, rng, choices)
            if state.drawn == state.drawable:
                _shortlist(choices, rng)
                if choices.count > 1:
                    _learn(state, lesson, rng, choices)
            _step(state, move)
    return 0


def _habits(state: State, lesson: Lesson) -> Habits:
    rng = scratch(Rng)
    restart(rng, derive(lesson.game_key, MAX_SEATS + state.seat))
    return perception.random_habits(rng)


def _choose(state: State, lesson: Lesson, rng: Rng, choices: Choices) -> int:
    _rate(view_of(state), _habits(state, lesson), lesson.player, choices)
    return pick(choices, rng)


def _step(state: State, move: int) -> None:
    engine.step(state, move)
    if perception.is_stuck(state):
        state.end = UNUSUAL


def _shortlist(choices: Choices, rng: Rng) -> None:
    """Leaves the moves that are to be tried, best first."""
    kept = 0
    while kept < min(choices.count, _WIDEST):
        for index in range(kept + 1, choices.count):
            if choices.scores[index] > choices.scores[kept]:
                _swap(choices, kept, index)
        if choices.scores[0] - choices.scores[kept] > _FURTHEST_BEHIND:
            break
        kept += 1
    if kept < choices.count and draw_below(rng, _EXPLORING) == 0:
        _swap(choices, kept, kept + draw_below(rng, choices.count - kept))
        kept += 1
    choices.count = kept


def _swap(choices: Choices, one: int, other: int) -> None:
    choices.moves[one], choices.moves[other] = choices.moves[other], choices.moves[one]
    choices.scores[one], choices.scores[other] = choices.scores[other], choices.scores[one]


def _result_of(start: State, move: int, lesson: Lesson, key: int) -> float:
    state, luck, choices = scratch(State), scratch(Rng), scratch(Choices)
    copy_into(state, start)
    restart(luck, key)
    _step(state, move)
    while state.end == PLAYING and not has_won(state, start.seat):
        _step(state, _choose(state, lesson, luck, choices))
    return perception.reward(state, start.seat)


def _learn(state: State, lesson: Lesson, rng: Rng, choices: Choices) -> None:
    chances, results = floats_at(lesson.work), floats_at(lesson.work + 4 * _MOST_TRIED)
    key, whole, is_moot = draw_below(rng, 1 << 62), 0.0, True
    for index in range(choices.count):
        chances[index] = math.exp(max((choices.scores[index] - choices.scores[0]) / ONE**3, -30.0))
        results[index] = _result_of(state, choices.moves[index], lesson, key)
        whole += chances[index]
        is_moot &= results[index] == results[0]
    for index in range(choices.count):
        chances[index] /= whole
    if not is_moot or draw_below(rng, _MOOT) == 0:
        _add_gradients(state, lesson, choices, chances, results, _MOOT if is_moot else 1)


def _add_gradients(
    state: State, lesson: Lesson, choices: Choices, chances: Memory, results: Memory, weight: int
) -> None:
    """Makes each move more likely by how far its result exceeds the expected one."""
    entropy_bonus, evening = read_values(lesson.settings, (0.0, 0.0))
    expected = entropy = 0.0
    for index in range(choices.count):
        expected += chances[index] * results[index]
        entropy -= chances[index] * math.log(chances[index])
    view, seen, features = view_of(state), scratch(FeatureList), scratch(FeatureList)
    sight, seen.count = perception.look(view, _habits(state, lesson)), 0
    perception.describe_view(view, sight, seen)
    offset = perception.phase_of(view, sight) * perception.ACTOR_ROWS * FLOAT_ROW_BYTES
    actor, gradients = floats_at(lesson.actor + offset), integers_at(lesson.gradients + offset)
    shared, shared_gradient = summed(actor, seen, zeros(actor)), zeros(gradients)
    for index in range(choices.count):
        chance = float(chances[index])
        slope = chance * (expected - results[index])
        slope += entropy_bonus * chance * (math.log(chance) + entropy) + evening * (chance - 1 / choices.count)
        features.count = 0
        perception.describe_move(view, sight, choices.moves[index], features)
        gradient = backward(actor, gradients, summed(actor, features, shared), weight * slope)
        spread(gradients, features, gradient)
        shared_gradient = shared_gradient + gradient
    spread(gradients, seen, shared_gradient)
