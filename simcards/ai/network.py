"""Choosing a move with a network of 16-bit integers, which gives the same game on any processor.

A move's features and the view's pick rows, whose sum goes through ReLU, a layer of leaky units, and one output.
"""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Annotated

from simcards import cards
from simcards.ai.perception import MOST_CHOICES, BeliefLayout, Choices, Habits, Layout, Perception, Sight
from simcards.core.game import State, View
from simcards.core.policy import StaysCompiled
from simcards.core.streams import Rng, draw_below
from simcards.jit.addresses import Linked
from simcards.jit.bits import lowest_index, select
from simcards.jit.structs import Struct, Words, scratch
from simcards.jit.vectors import (
    LANES,
    Memory,
    Vector,
    keep_shorts,
    leaky_layer,
    load,
    scratch_shorts,
    shorts_at,
    shorts_in,
    store,
    where_positive,
    zeros,
)

ONE_BITS = 8
ONE = 1 << ONE_BITS  # as a weight
LEAK_BITS = 4  # a unit below zero passes on 1/16 of itself
ROW_BYTES = 2 * LANES
_SUITS = len(cards.SUITS)

# The best of scores plus this noise is a draw from their softmax, four times as sharp as in training. Some chance
# keeps a player from going round in circles, and from being read.
_NOISE = tuple(round(-math.log(-math.log((step + 0.5) / 64)) * ONE**3 / 4) for step in range(64))


class Accumulator(Struct):
    """The running sum of the rows that features pick. Compiled, it lives in registers."""

    address: int  # of the network
    total: Annotated[Words, ROW_BYTES // 8]

    def note(self, row: int) -> None:
        keep_shorts(self.total, shorts_in(self.total) + load(shorts_at(self.address), row))


def score(weights: Memory, total: Vector) -> int:
    """Returns the network's output for a sum of rows, in units of 1 / ONE**3."""
    return leaky_layer(where_positive(total, total), weights, ONE_BITS, LEAK_BITS)


def make_rate(perception: Perception[State, View, Habits, Sight]) -> Callable[[View, Habits, int, Choices], None]:
    """Returns a function that fills in a network's candidates and their scores."""
    score_moves = make_score_moves(perception)

    def rate(view: View, habits: Habits, address: int, choices: Choices) -> None:
        choices.count = 0
        perception.propose(view, habits, choices)
        score_moves(view, habits, address, choices)

    return rate


def make_score_moves(
    perception: Perception[State, View, Habits, Sight],
) -> Callable[[View, Habits, int, Choices], None]:
    """Returns a function that fills in the scores of any legal moves. An only move scores 0."""
    describe_suit = perception.describe_suit

    def note_suits(view: View, sight: Sight, suits: Memory, features: Accumulator) -> None:
        """Notes each suit as it is before any move, and keeps the sum of its rows."""
        if describe_suit is not None:
            for index in range(_SUITS):
                before = shorts_in(features.total)
                describe_suit(view, sight, cards.NONE, cards.CLUBS << index, features)
                store(suits, index, shorts_in(features.total) - before)

    def change_suits(view: View, sight: Sight, move: int, suits: Memory, features: Accumulator) -> None:
        """Replaces the rows of just the suits that the move has cards of."""
        if describe_suit is not None:
            rest = move
            while rest:
                index = lowest_index(rest) % _SUITS
                keep_shorts(features.total, shorts_in(features.total) - load(suits, index))
                describe_suit(view, sight, move, cards.CLUBS << index, features)
                rest &= ~(cards.CLUBS << index)

    def score_moves(view: View, habits: Habits, address: int, choices: Choices) -> None:
        choices.scores[0] = 0
        if choices.count == 1:
            return
        sight, features = perception.look(view, habits), scratch(Accumulator)
        features.address = address + perception.phase_of(view, sight) * perception.ACTOR_ROWS * ROW_BYTES
        weights, suits, totals = shorts_at(features.address), scratch_shorts(_SUITS), scratch_shorts(MOST_CHOICES)
        keep_shorts(features.total, zeros(weights))
        perception.describe_view(view, sight, features)
        note_suits(view, sight, suits, features)
        shared = shorts_in(features.total)
        for index in range(choices.count):
            keep_shorts(features.total, shared)
            perception.describe_play(view, sight, choices.moves[index], features)
            change_suits(view, sight, choices.moves[index], suits, features)
            store(totals, index, shorts_in(features.total))
        # In a loop without branches, the processor overlaps the long sums of several moves.
        for index in range(choices.count):
            choices.scores[index] = score(weights, load(totals, index))

    return score_moves


def pick(choices: Choices, rng: Rng) -> int:
    best, best_score = 0, -(1 << 62)
    for index in range(choices.count):
        noisy = choices.scores[index] + _NOISE[draw_below(rng, len(_NOISE))]
        best, best_score = select(noisy > best_score, index, best), max(noisy, best_score)
    return choices.moves[best]


def make_rated_moves(rate_freely: Callable[[View, Choices], int]) -> Callable[[View], list[tuple[int, float]]]:
    rate = StaysCompiled(rate_freely)

    def rated_moves(view: View) -> list[tuple[int, float]]:
        """Returns `master`'s candidates as (move, score), best first. The best scores 0, and the others less."""
        choices = scratch(Choices)
        rate(view, choices)
        return ranked(choices)

    return rated_moves


def ranked(choices: Choices) -> list[tuple[int, float]]:
    """Returns the moves, best first, each with its score less the best's."""
    highest = max([choices.scores[index] for index in range(max(choices.count, 1))])
    rated = [(choices.moves[index], (choices.scores[index] - highest) / ONE**3) for index in range(choices.count)]
    for index in range(1, len(rated)):  # numba's own sort takes seconds to compile
        while index and rated[index - 1][1] < rated[index][1]:
            rated[index - 1], rated[index] = rated[index], rated[index - 1]
            index -= 1
    return rated


def link_actors(game: str, layout: Layout, beliefs: BeliefLayout, names: Sequence[str]) -> Linked:
    """Returns the address of a game's own actors, each followed by its beliefs. They are read on first use."""
    return Linked(actors_link(game), functools.partial(_actors_address, game, layout, beliefs, names))


def actors_link(game: str) -> str:
    """Returns the name by which compiled code finds those actors."""
    return f"simcards_{game}_actors"


def _actors_address(game: str, layout: Layout, beliefs: BeliefLayout, names: Sequence[str]) -> int:
    from simcards.ai.weights_file import shipped_actors  # imports NumPy

    return int(shipped_actors(game, layout, beliefs, names).ctypes.data)
