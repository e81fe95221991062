"""What follows from a table of each against each: ranks with ties, ratings, cycles and the equilibrium."""

import math
from collections import deque
from collections.abc import Mapping, Sequence
from itertools import combinations, permutations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from simcards.core.estimate import ALPHA, Estimate, Floats, weighted_sum

Matrix = Sequence[Sequence[Estimate]]  # [row][column]: the row's win rate at a table of the column

ELO_SCALE = 400 / math.log(10)


def pair_alpha(entrants: int) -> float:
    """Returns the level for each pair that keeps all the comparisons together at 5%."""
    return ALPHA / math.comb(entrants, 2)


def edge(rates: Matrix, one: int, other: int) -> Estimate:
    """Returns half of the amount by which `one` does better among `other` than `other` does among `one`."""
    return (rates[one][other] - rates[other][one]) * 0.5


def rank_ranges(standings: Sequence[Estimate]) -> list[tuple[int, int]]:
    """Returns each entrant's best and worst rank that the data allow."""
    count = len(standings)
    above = np.zeros((count, count), bool)
    for one, other in combinations(range(count), 2):
        low, high = (standings[one] - standings[other]).effect_interval(pair_alpha(count))
        above[one, other], above[other, one] = low > 0, high < 0
    return [(1 + int(above[:, index].sum()), count - int(above[index].sum())) for index in range(count)]


class Rating(NamedTuple):
    """A rating and its interval. Where there is no estimate, one end of the interval is infinite, or both are."""

    value: float
    low: float
    high: float


def ratings(rates: Matrix) -> list[Rating]:
    """Returns the least-squares fit of rating differences to log odds, on the Elo scale and with a mean of zero.

    A clean sweep has no finite log odds, and is left out. So is whoever that cuts off from the largest group.
    """
    indexes = range(len(rates))
    is_mixed = np.array([[0 < rates[one][other].value < 1 and one != other for other in indexes] for one in indexes])
    is_linked = is_mixed & is_mixed.T
    rated = _largest_group(is_linked)
    links = is_linked[np.ix_(rated, rated)].astype(float)
    leads = [
        weighted_sum(
            [_log_odds(rates[one][other]) - _log_odds(rates[other][one]) for other in rated if is_linked[one, other]],
            [ELO_SCALE / 2] * int(is_linked[one].sum()),
        )
        for one in rated
    ]
    weights = np.linalg.pinv(np.diag(links.sum(axis=1)) - links, rcond=1e-9)
    fitted = {one: weighted_sum(leads, row) for one, row in zip(rated, weights, strict=True)}
    return [
        Rating(fitted[one].value, *fitted[one].mean_interval()) if one in fitted else _open_rating(rates, one, fitted)
        for one in indexes
    ]


def _largest_group(is_linked: NDArray[np.bool_]) -> list[int]:
    """Returns the largest group of linked entrants, or none if no two are linked."""
    reached = is_linked | np.eye(len(is_linked), dtype=bool)
    for _ in range(len(is_linked).bit_length()):
        reached = reached @ reached
    largest = reached[reached.sum(axis=1).argmax()]
    return np.flatnonzero(largest).tolist() if largest.sum() > 1 else []


def _open_rating(rates: Matrix, one: int, fitted: Mapping[int, Estimate]) -> Rating:
    """Returns the bounds that the ends of an entrant's matchups' intervals give, as a mean over the rated ones."""
    lows, highs = [], []
    for other, rating in fitted.items():
        own, theirs = (special.logit(rate.rate_interval()).tolist() for rate in (rates[one][other], rates[other][one]))
        lows.append(rating.value + ELO_SCALE * (own[0] - theirs[1]) / 2)
        highs.append(rating.value + ELO_SCALE * (own[1] - theirs[0]) / 2)
    low, high = (sum(ends) / len(ends) if ends else math.nan for ends in (lows, highs))
    return Rating(math.nan, low if math.isfinite(low) else -math.inf, high if math.isfinite(high) else math.inf)


def _log_odds(rate: Estimate) -> Estimate:
    return rate.transformed(math.log(rate.value / (1 - rate.value)), 1 / (rate.value * (1 - rate.value)))


def shortest_cycle(beats: NDArray[np.bool_]) -> list[int]:
    """Returns entrants of whom each beats the next and the last beats the first, or none if there is no cycle."""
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
    """Returns a mix of entrants over which no entrant has an edge."""
    count = len(edges)
    unbeaten = np.all(edges >= 0, axis=1)
    if unbeaten.any():
        return np.asarray(unbeaten / unbeaten.sum())
    # The mix that keeps the largest edge over it lowest. That edge is zero, but asking for just zero can fail on
    # rounding. The unknowns are the shares, and then that edge.
    scaled = np.c_[edges / np.abs(edges).max(), -np.ones(count)]
    return _cheapest_mix(np.eye(count + 1)[count], scaled)


def equilibrium_with_intervals(rates: Matrix) -> tuple[Floats, Floats, Floats]:
    """Returns the mix, and each share's range over all the mixes that no entrant surely has an edge over."""
    count = len(rates)
    values, least = np.zeros((count, count)), np.zeros((count, count))
    for one, other in permutations(range(count), 2):
        own = edge(rates, one, other)
        values[one, other], end = own.value, own.effect_interval()[0]
        least[one, other] = end if own.effect_interval(pair_alpha(count))[0] > 0 else min(end, 0)  # a tie may be level
    mix = equilibrium(values)
    if np.any(np.sum(least > 0, axis=1) == count - 1):  # one entrant surely beats all the others
        return mix, mix, mix
    scaled = least / (np.abs(least).max() or 1)
    low, high = (np.diag([_cheapest_mix(sign * costs, scaled) for costs in np.eye(count)]) for sign in (1, -1))
    return mix, np.minimum(low, mix), np.maximum(high, mix)


def _cheapest_mix(costs: Floats, edges: Floats) -> Floats:
    """Returns the cheapest shares that leave no row an edge. Any further column is an unbounded unknown."""
    from scipy.optimize import linprog  # slow to import, and seldom needed

    count, more = len(edges), len(costs) - len(edges)
    problem = {"A_ub": edges, "b_ub": np.zeros(count), "A_eq": [[1] * count + [0] * more], "b_eq": [1]}
    for method in ("highs", "highs-ipm"):
        solution = linprog(costs, bounds=[(0, None)] * count + [(None, None)] * more, method=method, **problem)
        if solution.success:
            return np.asarray(np.clip(solution.x[:count], 0, 1) + 0.0)  # adding turns -0.0 into 0.0
    raise ArithmeticError(f"no equilibrium was found: {solution.message}")
