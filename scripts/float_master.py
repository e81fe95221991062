"""`master`'s network in float32 arrays under numba's `fastmath`, for the benchmark to set it beside."""

import numba
import numpy as np
from numpy.typing import NDArray

from simcards.ai.gradients import LEAK, FeatureList
from simcards.ai.network import ONE, pick
from simcards.ai.perception import OUTPUT_ROW, Choices
from simcards.core.game import BaseView, Setup
from simcards.core.policy import Policy
from simcards.core.streams import Rng
from simcards.games import perception_of
from simcards.jit.structs import scratch
from simcards.jit.vectors import LANES, UNITS
from simcards.players.weights import masters_weights

Floats = NDArray[np.float32]

vectorised = numba.njit(fastmath=True, boundscheck=False)


@vectorised
def add_rows(total: Floats, weights: Floats, features: FeatureList) -> None:
    for index in range(features.count):
        row = np.uint64(features.rows[index])  # a signed index would be checked for wrapping round
        for lane in range(LANES):
            total[lane] += weights[row, lane]


@vectorised
def score(weights: Floats, shared: Floats, total: Floats, features: FeatureList) -> float:
    for lane in range(LANES):
        total[lane] = shared[lane]
    add_rows(total, weights, features)
    output = 0.0
    for unit in range(UNITS):
        level = weights[OUTPUT_ROW, unit]
        for lane in range(LANES):
            level += max(total[lane], np.float32(0)) * weights[unit, lane]
        output += max(level, LEAK * level) * weights[OUTPUT_ROW, UNITS + unit]
    return output


def float_master(setup: Setup, habits: object) -> Policy:
    """Returns a policy that scores its moves as `master` does, but in floats."""
    perception = perception_of(setup.game)
    networks = masters_weights(setup).actor.reshape(perception.PHASES, -1, LANES) / np.float32(ONE)

    def in_floats(view: BaseView, rng: Rng) -> int:
        choices, features = scratch(Choices), scratch(FeatureList)
        choices.count = features.count = 0
        perception.propose(view, habits, choices)
        if choices.count > 1:
            sight, sums = perception.look(view, habits), np.zeros((2, LANES), np.float32)
            weights = networks[perception.phase_of(view, sight)]
            perception.describe_view(view, sight, features)
            add_rows(sums[0], weights, features)
            for index in range(choices.count):
                features.count = 0
                perception.describe_move(view, sight, choices.moves[index], features)
                choices.scores[index] = int(score(weights, sums[0], sums[1], features) * ONE**3)
        return pick(choices, rng)

    return Policy.define(setup.game.name, in_floats)
