"""Choosing a move with a network of 16-bit integers, which gives the same game on any processor.

A move's features and the view's pick rows, whose sum goes through ReLU, a layer of leaky units, and one output.
"""

import math
from collections.abc import Callable

from simcards.compiling.structs import scratch
from simcards.compiling.vectors import LANES, Memory, Vector, dot, load, shorts_at, where_positive, zeros
from simcards.core.game import State, View
from simcards.core.streams import Rng, draw_below
from simcards.learning.contract import HIDDEN, OUTPUT_ROW, Features, Perception
from simcards.search.candidates import Candidates

ONE = 256  # as a weight
LEAK_BITS = 4  # a unit below zero passes on 1/16 of itself
BIASES, OUTPUT_WEIGHTS, OUTPUT_BIAS = (OUTPUT_ROW * LANES + part * HIDDEN for part in range(3))
SECONDS_A_DEAL = 4e-5

# The best of scores plus this noise is a draw from their softmax, four times as sharp as in training. Some chance
# keeps a player from going round in circles, and from being read.
_NOISE = tuple(round(-math.log(-math.log((step + 0.5) / 64)) * ONE**3 / 4) for step in range(64))


def summed(weights: Memory, features: Features, start: Vector) -> Vector:
    for index in range(features.count):
        start = start + load(weights, features.rows[index])
    return start


def score(weights: Memory, total: Vector) -> int:
    """In units of 1 / ONE**3."""
    active, output = where_positive(total, total), 0
    for unit in range(HIDDEN):
        level = dot(active, load(weights, unit)) + int(weights[BIASES + unit]) * ONE
        output += max(level, level >> LEAK_BITS) * int(weights[OUTPUT_WEIGHTS + unit])
    return output


def make_choose(perception: Perception[State, View]) -> Callable[[View, Rng, int], int]:
    def learned(view: View, rng: Rng, address: int) -> int:
        candidates, features, weights = scratch(Candidates), scratch(Features), shorts_at(address)
        candidates.count = features.count = 0
        perception.propose(view, candidates)
        best, best_score = candidates.moves[0], -(1 << 62)
        if candidates.count == 1:
            return best
        perception.describe_view(view, features)
        seen = summed(weights, features, zeros(weights))
        for index in range(candidates.count):
            features.count = 0
            perception.describe_move(view, candidates.moves[index], features)
            noisy = score(weights, summed(weights, features, seen)) + _NOISE[draw_below(rng, len(_NOISE))]
            if noisy > best_score:
                best, best_score = candidates.moves[index], noisy
        return best

    return learned
