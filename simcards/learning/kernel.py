"""The loops of actor-critic training, written once for every game. They run only compiled.

The actor scores moves from the view. The critic, which also sees hidden cards, estimates the mover's share of the
deal. A move is made more likely by how far the estimates at that side's later moves, and the result, exceed its own.
"""

import math
from collections.abc import Callable

from simcards.compiling.addresses import FAILED, call_at, read_values
from simcards.compiling.structs import Struct, Words, copy_into, scratch, struct_at
from simcards.compiling.vectors import LANES, floats_at, integers_at, load, store, zeros
from simcards.core.game import MAX_SEATS, PLAYING, WIN, BaseState, BaseView, Engine
from simcards.core.kernel import Lineup, TurnContext
from simcards.core.streams import Rng, derive, draw_below, restart
from simcards.learning.contract import Features, Perception
from simcards.learning.gradients import adam, backward, output, spread
from simcards.learning.playing import summed
from simcards.search.candidates import CAPACITY, Candidates

# Filled in for each game when a function of this module is compiled.
# ruff: noqa: F821
engine: Engine[BaseState]
view_for: Callable[[BaseState, int], BaseView]
perception: Perception[BaseState, BaseView]
State: type[BaseState]
DECISION_SIZE: int  # a state, and then the index of the candidate that was chosen

MOST_DECISIONS = 2_048  # of one deal; any after them teach nothing
# A thread's floats: a row for each candidate's sum, then their chances, then each side's target.
_CHANCES = CAPACITY * LANES
_TARGETS = _CHANCES + CAPACITY
WORK_FLOATS = _TARGETS + MAX_SEATS


class Lesson(Struct):
    """One thread's share of a step. From `actor` on, the fields are addresses."""

    key: int
    first: int
    count: int
    sides: int
    has_opponent: int  # who then plays every side but 0
    number: int  # of the game being played
    actor: int
    critic: int
    actor_gradients: int
    critic_gradients: int
    work: int
    settings: int  # three doubles: see `_learn`


def learn_from_games(state: BaseState, lesson: Lesson, opponent: Lineup, context: TurnContext, decisions: Words) -> int:
    """Plays deals and adds up their gradients. Returns the moves made, or FAILED if the opponent did."""
    rng, moves = scratch(Rng), 0
    for number in range(lesson.first, lesson.first + lesson.count):
        lesson.number, key = number, derive(lesson.key, number)
        restart(rng, key)
        engine.begin_game(state)
        engine.shuffle(state, rng)
        state.opener = draw_below(rng, state.players)
        engine.deal(state)
        for seat in range(state.players):
            context.streams[seat] = derive(key, seat)
        decided = 0
        while state.end == PLAYING:
            if lesson.has_opponent and state.seat % lesson.sides:
                context.last_move = FAILED
                made = call_at(opponent.entries[state.seat], state, opponent, context)
                if made == FAILED:
                    return FAILED
                moves += made
            else:
                decided += _move(state, lesson, rng, decisions, min(decided, MOST_DECISIONS))
                moves += 1
        targets = floats_at(lesson.work)
        for side in range(lesson.sides):
            targets[_TARGETS + side] = engine.deal_score(state, side) / WIN
        for index in range(min(decided, MOST_DECISIONS) - 1, -1, -1):
            before = struct_at(State, decisions, index * DECISION_SIZE)
            _learn(before, decisions[(index + 1) * DECISION_SIZE - 1], lesson)
    return moves


def _move(state: BaseState, lesson: Lesson, rng: Rng, decisions: Words, place: int) -> int:
    """Draws a move and makes it. If there was a choice, notes it in that place and returns 1."""
    view, candidates, work = view_for(state, state.seat), scratch(Candidates), floats_at(lesson.work)
    candidates.count = chosen = 0
    perception.propose(view, candidates)
    if candidates.count > 1:
        _weigh(view, candidates, scratch(Features), lesson)
        left = rng.random() - work[_CHANCES]
        while left > 0 and chosen + 1 < candidates.count:
            chosen += 1
            left -= work[_CHANCES + chosen]
        copy_into(struct_at(State, decisions, place * DECISION_SIZE), state)
        decisions[(place + 1) * DECISION_SIZE - 1] = chosen
    engine.step(state, candidates.moves[chosen])
    return int(candidates.count > 1)


def _weigh(view: BaseView, candidates: Candidates, seen: Features, lesson: Lesson) -> None:
    """Leaves the view's features in `seen`, and each candidate's sum and chance in the thread's floats."""
    actor, work, features = floats_at(lesson.actor), floats_at(lesson.work), scratch(Features)
    seen.count = 0
    perception.describe_view(view, seen)
    shared, highest = summed(actor, seen, zeros(actor)), -math.inf
    for index in range(candidates.count):
        features.count = 0
        perception.describe_move(view, candidates.moves[index], features)
        total = summed(actor, features, shared)
        store(work, index, total)
        work[_CHANCES + index] = output(actor, total)
        highest = max(highest, work[_CHANCES + index])
    whole = 0.0
    for index in range(candidates.count):
        work[_CHANCES + index] = math.exp(max(work[_CHANCES + index] - highest, -30.0))
        whole += work[_CHANCES + index]
    for index in range(candidates.count):
        work[_CHANCES + index] /= whole


def _learn(state: BaseState, chosen: int, lesson: Lesson) -> None:
    """From one decision, once all the later ones have been learned from."""
    # How much of a later surprise counts for this move; the bonus for entropy; and the pull towards even chances,
    # which, unlike that bonus, doesn't vanish once one move has all the chance.
    trace, entropy_bonus, evening = read_values(lesson.settings, (0.0, 0.0, 0.0))
    view, candidates, seen = view_for(state, state.seat), scratch(Candidates), scratch(Features)
    work, target = floats_at(lesson.work), _TARGETS + state.seat % lesson.sides
    candidates.count = 0
    perception.propose(view, candidates)
    _weigh(view, candidates, seen, lesson)
    open_features = seen.count

    perception.describe_hidden(state, view, seen)
    critic, critic_gradients = floats_at(lesson.critic), integers_at(lesson.critic_gradients)
    total = summed(critic, seen, zeros(critic))
    estimate = 1 / (1 + math.exp(-output(critic, total)))
    advantage = work[target] - estimate
    work[target] = estimate + trace * advantage
    spread(critic_gradients, seen, backward(critic, critic_gradients, total, -advantage))

    actor, gradients, features = floats_at(lesson.actor), integers_at(lesson.actor_gradients), scratch(Features)
    entropy, shared = 0.0, zeros(gradients)
    for index in range(candidates.count):
        entropy -= work[_CHANCES + index] * math.log(work[_CHANCES + index])
    for index in range(candidates.count):
        chance = float(work[_CHANCES + index])
        slope = advantage * (chance - (index == chosen))
        slope += entropy_bonus * chance * (math.log(chance) + entropy) + evening * (chance - 1 / candidates.count)
        gradient = backward(actor, gradients, load(work, index), slope)
        features.count = 0
        perception.describe_move(view, candidates.moves[index], features)
        spread(gradients, features, gradient)
        shared = shared + gradient
    seen.count = open_features
    spread(gradients, seen, shared)


def improve(
    weights: int, averages: int, gradients: int, threads: int, rows: int, first: int, end: int, rate: int
) -> int:
    """Adam's step for some rows, from all threads' gradients, which it clears. `rate` is the address of a double."""
    parts, [step] = integers_at(gradients), read_values(rate, (0.0,))
    for row in range(first, end):
        total = zeros(parts)
        for thread in range(threads):
            total = total + load(parts, thread * rows + row)
            store(parts, thread * rows + row, zeros(parts))
        adam(floats_at(weights), floats_at(averages), row, total, step)
    return 0
