"""What follows from a table of each against each: ranks with ties, ratings, cycles and the equilibrium."""

import math
from collections import deque
from collections.abc import Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from simcards.stats.estimate import ALPHA, Estimate, Floats, weighted_sum

Matrix = Sequence[Sequence[Estimate]]  # [row][column]: the row's win rate at a table of the column

ELO_SCALE = 400 / math.log(10)
_RESAMPLES = 100


def pair_alpha(entrants: int) -> float:
    """The level for each pair that keeps all the comparisons together at 5%."""
    return ALPHA / math.comb(entrants, 2)


def edge(rates: Matrix, one: int, other: int) -> Estimate:
    return (rates[one][other] - rates[other][one]) * 0.5


def rank_ranges(standings: Sequence[Estimate]) -> list[tuple[int, int]]:
    """For each entrant, the best and the worst rank that the data allow."""
    count = len(standings)
    above = np.zeros((count, count), bool)
    for one, other in combinations(range(count), 2):
        low, high = (standings[one] - standings[other]).effect_interval(pair_alpha(count))
        above[one, other], above[other, one] = low > 0, high < 0
    return [(1 + int(above[:, index].sum()), count - int(above[index].sum())) for index in range(count)]


def ratings(rates: Matrix) -> list[Estimate]:
    """The least-squares fit of rating differences to log odds, on the Elo scale and with a mean of zero."""
    odds = [[_log_odds(rate) for rate in row] for row in rates]
    weights = [ELO_SCALE / len(rates)] * len(rates)
    return [weighted_sum([edge(odds, one, other) for other in range(len(rates))], weights) for one in range(len(rates))]


def _log_odds(rate: Estimate) -> Estimate:
    least = 0.25 / rate.deals  # a clean sweep is a large rating, not an infinite one
    value = min(max(rate.value, least), 1 - least)
    return rate.transformed(math.log(value / (1 - value)), 1 / (value * (1 - value)))


def shortest_cycle(beats: NDArray[np.bool_]) -> list[int]:
    """Entrants of whom each beats the next, and the last the first; empty if there are none."""
    cycles = []
    for start in range(len(beats)):
        paths, seen = deque([[start]]), {start}
        while paths:
            path = paths.popleft()
            if beats[path[-1], start]:
                cycles.append(path)
                break
            unseen = [int(beaten) for beaten in np.flatnonzero(beats[path[-1]]) if beaten not in seen]
            seen.update(unseen)
            paths.extend([*path, beaten] for beaten in unseen)
    return min(cycles, key=len, default=[])


def equilibrium(edges: Floats) -> Floats:
    """A mix of entrants over which no entrant has an edge."""
    count = len(edges)
    unbeaten = np.all(edges >= 0, axis=1)
    if unbeaten.any():
        return np.asarray(unbeaten / unbeaten.sum())
    from scipy.optimize import linprog  # slow to import, and seldom needed

    solution = linprog(np.zeros(count), A_ub=edges, b_ub=np.zeros(count), A_eq=np.ones((1, count)), b_eq=[1])
    return np.asarray(np.clip(solution.x, 0, 1))


def equilibrium_with_intervals(rates: Matrix) -> tuple[Floats, Floats, Floats]:
    """The mix, and the range of each share over resamples that give the groups of deals random weights."""
    indexes = range(len(rates))
    edges = [[edge(rates, one, other) for other in indexes] for one in indexes]
    values = np.array([[each.value for each in row] for row in edges])
    pulls = np.array([[each.pulls for each in row] for row in edges])
    weights = np.random.default_rng(0).standard_normal((_RESAMPLES, pulls.shape[2]))
    mix = equilibrium(values)
    if pulls.shape[2] < 2:
        return mix, np.zeros_like(mix), np.ones_like(mix)
    low, high = np.quantile(
        [equilibrium(values + pulls @ each) for each in weights], [ALPHA / 2, 1 - ALPHA / 2], axis=0
    )
    return mix, np.minimum(low, mix), np.maximum(high, mix)
