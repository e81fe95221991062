"""The same network in floats, with its gradient and Adam's step. These run compiled as well as in Python.

Gradients are added up as fixed-point integers, so their sum doesn't depend on which thread played which game.
"""

from typing import Annotated

from simcards.ai.network import LEAK_BITS
from simcards.ai.perception import OUTPUT_ROW
from simcards.jit.bits import apart
from simcards.jit.structs import Struct, Words
from simcards.jit.vectors import (
    LANES,
    UNITS,
    Memory,
    Vector,
    dot,
    load,
    root,
    store,
    to_floats,
    to_integers,
    where_positive,
    zeros,
)

BIASES, OUTPUT_WEIGHTS, OUTPUT_BIAS = (OUTPUT_ROW * LANES + part * UNITS for part in range(3))
FLOAT_ROW_BYTES = 4 * LANES
MOST_FEATURES = 192
GRADIENT_ONE = 2.0**18
MOMENTUM, SMOOTHING = 0.9, 0.995
LEAK = 2.0**-LEAK_BITS
_DAMPING = 1e-3  # keeps the rows of rare features from taking full steps on next to no evidence
_TINY = 1e-20  # keeps an unused row's averages from decaying into denormal numbers, which are slow


class FeatureList(Struct):
    """A list of the rows that features picked, which the gradient needs again."""

    count: int
    rows: Annotated[Words, MOST_FEATURES]

    def note(self, row: int) -> None:
        self.rows[self.count] = row
        self.count += 1


def summed(weights: Memory, features: FeatureList, start: Vector) -> Vector:
    for index in range(features.count):
        start = start + load(weights, features.rows[index])
    return start


@apart
def output(weights: Memory, total: Vector) -> float:
    active, result = where_positive(total, total), float(weights[OUTPUT_BIAS])
    for unit in range(UNITS):
        level = dot(active, load(weights, unit)) + weights[BIASES + unit]
        result += max(level, LEAK * level) * weights[OUTPUT_WEIGHTS + unit]
    return result


@apart
def backward(weights: Memory, gradients: Memory, total: Vector, slope: float) -> Vector:
    """Adds the gradient of `slope * output` for the upper layers, and returns that for `total`, as integers."""
    slope *= GRADIENT_ONE
    active, below = where_positive(total, total), zeros(weights)
    gradients[OUTPUT_BIAS] += int(slope)
    for unit in range(UNITS):
        row = load(weights, unit)
        level = dot(active, row) + weights[BIASES + unit]
        passed = slope if level > 0 else slope * LEAK
        gradients[OUTPUT_WEIGHTS + unit] += int(passed * level)
        passed *= weights[OUTPUT_WEIGHTS + unit]
        gradients[BIASES + unit] += int(passed)
        store(gradients, unit, load(gradients, unit) + to_integers(active * passed))
        below = below + row * passed
    return to_integers(where_positive(total, below))


def spread(gradients: Memory, features: FeatureList, gradient: Vector) -> None:
    """Adds a sum's gradient to that of each row that went into the sum."""
    for index in range(features.count):
        row = features.rows[index]
        store(gradients, row, load(gradients, row) + gradient)


def adam(weights: Memory, averages: Memory, row: int, gradient: Vector, rate: float) -> None:
    """Makes Adam's step for one row. `averages` has two rows for it: the gradient's mean, and its square's."""
    slope = to_floats(gradient) * (1 / GRADIENT_ONE)
    mean = load(averages, 2 * row) * MOMENTUM + slope * (1 - MOMENTUM) + _TINY
    square = load(averages, 2 * row + 1) * SMOOTHING + slope * slope * (1 - SMOOTHING) + _TINY
    store(averages, 2 * row, mean)
    store(averages, 2 * row + 1, square)
    store(weights, row, load(weights, row) - mean * rate / (root(square) + _DAMPING))
