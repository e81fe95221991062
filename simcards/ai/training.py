"""The loops of actor-critic training, written once for every game. They run only compiled.

The actor scores moves from the view. The critic, which also sees hidden cards, estimates the mover's reward for the
deal. A move is made more likely by how far the estimates at that side's later moves, and the result, exceed its own.
"""

import math
from collections.abc import Callable

from simcards.ai.gradients import FLOAT_ROW_BYTES, FeatureList, adam, backward, output, spread, summed
from simcards.ai.perception import MOST_CHOICES, Choices, SomePerception
from simcards.core.game import MAX_SEATS, PLAYING, UNUSUAL, BaseState, BaseView, Engine
from simcards.core.relay import DEAL_OVER, GAME_OVER, MOVED, Relay, tell
from simcards.core.streams import Rng, derive, draw_below, restart
from simcards.core.turns import Lineup, TurnContext
from simcards.jit.addresses import FAILED, call_at, read_values
from simcards.jit.structs import Struct, Words, copy_into, scratch, struct_at
from simcards.jit.vectors import Memory, floats_at, integers_at, load, store, zeros

# Filled in for each game when a function of this module is compiled.
# ruff: noqa: F821
engine: Engine[BaseState]
view_for: Callable[[BaseState, int], BaseView]
perception: SomePerception
is_trick_over: Callable[[BaseState], bool]
narrow: Callable[[BaseView, int, Choices], None]  # by the sentences at an address
State: type[BaseState]
DECISION_SIZE: int  # a state, and then the index of the move that was chosen

MOST_DECISIONS = 2_048  # of one deal; any after them teach nothing
# A thread's floats: each side's target, and then each decision's chances.
_CHANCES = MAX_SEATS
WORK_FLOATS = _CHANCES + (MOST_DECISIONS + 1) * MOST_CHOICES
# Most moves have next to no chance. One in so many of those is learned from, and counts for them all.
_UNLIKELY, _ONE_IN = 0.01, 8


class TrainingBatch(Struct):
    """One thread's share of a step. From `actor` on, the fields are addresses."""

    key: int
    first: int
    count: int
    sides: int
    has_opponent: int  # who then plays every side but 0
    is_relayed: int  # the opponent is played by Python, which is told of the learner's moves
    number: int  # of the game being played
    actor: int
    critic: int
    actor_gradients: int
    critic_gradients: int
    work: int
    sentences: int
    settings: int  # three doubles: see `_learn`


def learn_from_games(
    state: BaseState, lesson: TrainingBatch, opponent: Lineup, context: TurnContext, decisions: Words
) -> int:
    """Plays games and adds up their gradients. Returns the moves made, or FAILED if the opponent did."""
    rng, moves = scratch(Rng), 0
    for number in range(lesson.first, lesson.first + lesson.count):
        lesson.number, key = number, derive(lesson.key, number)
        restart(rng, key)
        engine.begin_game(state)
        state.opener, is_over = draw_below(rng, state.players), False
        for seat in range(state.players):
            context.streams[seat] = derive(key, seat)
        while not is_over:
            made = _learn_from_deal(state, lesson, opponent, context, decisions, rng)
            if made == FAILED:
                return FAILED
            moves, is_over = moves + made, engine.settle(state)
    return moves


def _learn_from_deal(
    state: BaseState, lesson: TrainingBatch, opponent: Lineup, context: TurnContext, decisions: Words, rng: Rng
) -> int:
    engine.shuffle(state, rng)
    engine.deal(state)
    moves = decided = 0
    while state.end == PLAYING:
        if lesson.has_opponent and state.seat % lesson.sides:
            made = call_at(opponent.entries[state.seat], state, opponent, context)
            if made == FAILED:
                return FAILED
            moves += made
        else:
            seat = state.seat
            move, had_choice = _move(state, lesson, rng, decisions, min(decided, MOST_DECISIONS))
            decided, moves = decided + had_choice, moves + 1
            if not lesson.has_opponent and perception.is_stuck(state):
                state.end = UNUSUAL
            if lesson.is_relayed and _tell_opponent(state, seat, move) == FAILED:
                return FAILED
    targets = floats_at(lesson.work)
    for side in range(lesson.sides):
        targets[side] = perception.reward(state, side)
    for index in range(min(decided, MOST_DECISIONS) - 1, -1, -1):
        before = struct_at(State, decisions, index * DECISION_SIZE)
        _learn(before, decisions[(index + 1) * DECISION_SIZE - 1], index, lesson, rng)
    return moves


def unnarrowed(view: BaseView, sentences: int, choices: Choices) -> None:
    """Stands in for `narrow` where the learner obeys no sentences."""


def _tell_opponent(state: BaseState, seat: int, move: int) -> int:
    booked, news = scratch(State), MOVED
    if state.end != PLAYING:
        copy_into(booked, state)
        news = GAME_OVER if engine.settle(booked) else DEAL_OVER
    return tell(struct_at(Relay, state, DECISION_SIZE - 1), seat, move, is_trick_over(state), news)


def _habits(state: BaseState, lesson: TrainingBatch) -> object:
    """Returns the restrictions of the mover's side, which stay the same all through a game."""
    rng = scratch(Rng)
    restart(rng, derive(derive(lesson.key, lesson.number), MAX_SEATS + state.seat % lesson.sides))
    return perception.random_habits(rng)


def _move(state: BaseState, lesson: TrainingBatch, rng: Rng, decisions: Words, place: int) -> tuple[int, bool]:
    """Draws a move and makes it. Returns it, and whether there was a choice, which it then notes in that place."""
    view, habits, choices = view_for(state, state.seat), _habits(state, lesson), scratch(Choices)
    choices.count = chosen = 0
    perception.propose(view, habits, choices)
    narrow(view, lesson.sentences, choices)
    if choices.count > 1:
        chances, sight = _chances(lesson, place), perception.look(view, habits)
        _weigh(view, sight, choices, floats_at(lesson.actor + _phase_offset(view, sight)), chances)
        left = rng.random() - chances[0]
        while left > 0 and chosen + 1 < choices.count:
            chosen += 1
            left -= chances[chosen]
        copy_into(struct_at(State, decisions, place * DECISION_SIZE), state)
        decisions[(place + 1) * DECISION_SIZE - 1] = chosen
    engine.step(state, choices.moves[chosen])
    return choices.moves[chosen], choices.count > 1


def _phase_offset(view: BaseView, sight: object) -> int:
    """Returns the bytes from the start of an actor in floats, or of its gradients, to the network for this view."""
    return perception.phase_of(view, sight) * perception.ACTOR_ROWS * FLOAT_ROW_BYTES


def _chances(lesson: TrainingBatch, place: int) -> Memory:
    return floats_at(lesson.work + 4 * (_CHANCES + place * MOST_CHOICES))


def _weigh(view: BaseView, sight: object, choices: Choices, actor: Memory, chances: Memory) -> None:
    features = scratch(FeatureList)
    features.count = 0
    perception.describe_view(view, sight, features)
    shared, highest, whole = summed(actor, features, zeros(actor)), -math.inf, 0.0
    for index in range(choices.count):
        features.count = 0
        perception.describe_move(view, sight, choices.moves[index], features)
        chances[index] = output(actor, summed(actor, features, shared))
        highest = max(highest, chances[index])
    for index in range(choices.count):
        chances[index] = math.exp(max(chances[index] - highest, -30.0))
        whole += chances[index]
    for index in range(choices.count):
        chances[index] /= whole


def _learn(state: BaseState, chosen: int, place: int, lesson: TrainingBatch, rng: Rng) -> None:
    """Adds the gradients from one decision. All the later ones must have been learned from."""
    # How much of a later surprise counts for this move; the bonus for entropy; and the pull towards even chances,
    # which, unlike that bonus, doesn't vanish once one move has all the chance.
    trace, entropy_bonus, evening = read_values(lesson.settings, (0.0, 0.0, 0.0))
    view, habits = view_for(state, state.seat), _habits(state, lesson)
    sight, choices, seen = perception.look(view, habits), scratch(Choices), scratch(FeatureList)
    choices.count = seen.count = 0
    perception.propose(view, habits, choices)
    narrow(view, lesson.sentences, choices)
    perception.describe_view(view, sight, seen)
    open_features = seen.count

    perception.describe_hidden(state, view, sight, seen)
    critic, critic_gradients = floats_at(lesson.critic), integers_at(lesson.critic_gradients)
    total, targets, side = summed(critic, seen, zeros(critic)), floats_at(lesson.work), state.seat % lesson.sides
    estimate = 1 / (1 + math.exp(-output(critic, total)))
    advantage = targets[side] - estimate
    targets[side] = estimate + trace * advantage
    spread(critic_gradients, seen, backward(critic, critic_gradients, total, -advantage))

    seen.count = open_features
    offset, features = _phase_offset(view, sight), scratch(FeatureList)
    actor, gradients = floats_at(lesson.actor + offset), integers_at(lesson.actor_gradients + offset)
    chances, entropy = _chances(lesson, place), 0.0
    shared, shared_gradient = summed(actor, seen, zeros(actor)), zeros(gradients)
    for index in range(choices.count):
        entropy -= chances[index] * math.log(chances[index])
    for index in range(choices.count):
        chance = float(chances[index])
        is_unlikely = chance < _UNLIKELY and index != chosen
        if is_unlikely and draw_below(rng, _ONE_IN):
            continue
        slope = advantage * (chance - (index == chosen))
        slope += entropy_bonus * chance * (math.log(chance) + entropy) + evening * (chance - 1 / choices.count)
        features.count = 0
        perception.describe_move(view, sight, choices.moves[index], features)
        gradient = backward(actor, gradients, summed(actor, features, shared), slope * (_ONE_IN if is_unlikely else 1))
        spread(gradients, features, gradient)
        shared_gradient = shared_gradient + gradient
    spread(gradients, seen, shared_gradient)


def improve(
    weights: int, averages: int, gradients: int, threads: int, rows: int, first: int, end: int, rate: int
) -> int:
    """Makes Adam's step for some rows, and clears all threads' gradients. `rate` is the address of a double."""
    parts, [step] = integers_at(gradients), read_values(rate, (0.0,))
    for row in range(first, end):
        total = zeros(parts)
        for thread in range(threads):
            total = total + load(parts, thread * rows + row)
            store(parts, thread * rows + row, zeros(parts))
        adam(floats_at(weights), floats_at(averages), row, total, step)
    return 0
