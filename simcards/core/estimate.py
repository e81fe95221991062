"""Estimates that carry their own error through sums and differences.

Games on one deal are correlated, so the deal is the sampling unit. Deals are tallied in groups, and an estimate keeps
each group's pull on its value. Estimates from the same deals can then be combined freely, with every correlation
between them accounted for.
"""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import special

ALPHA = 0.05
_ROUNDING = 1e-13  # of a value near 1; the smallest real pull, at the limit on games, is about this size
_FEW_DIFFERENCES, _SOME_DIFFERENCES = 5, 40

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Estimate:
    value: float
    pulls: Floats  # by group; they add up to zero
    sizes: Integers  # deals in each group

    @classmethod
    def of_ratio(cls, events: Floats | Integers, trials: Integers, sizes: Integers) -> "Estimate":
        used = sizes > 0
        total = float(trials.sum(dtype=np.float64))
        value = float(events.sum(dtype=np.float64)) / total
        return cls(value, (events[used] - value * trials[used]) / total, sizes[used])

    def __add__(self, other: "Estimate") -> "Estimate":
        return Estimate(self.value + other.value, self.pulls + other.pulls, self.sizes)

    def __sub__(self, other: "Estimate") -> "Estimate":
        return self + other * -1

    def __mul__(self, factor: float) -> "Estimate":
        return Estimate(self.value * factor, self.pulls * factor, self.sizes)

    def transformed(self, value: float, slope: float) -> "Estimate":
        """Returns a smooth function of this estimate, given the function's value and slope here."""
        return Estimate(value, self.pulls * slope, self.sizes)

    @functools.cached_property
    def deals(self) -> int:
        return int(self.sizes.sum())

    @functools.cached_property
    def has_spread(self) -> bool:
        return bool(np.abs(self.pulls).max() * len(self.pulls) > _ROUNDING)

    @functools.cached_property
    def error(self) -> float:
        """The standard error."""
        if not self.has_spread:
            return 0.0
        return math.sqrt(self.deals * float(np.sum(self.pulls**2 / self.sizes)) / (len(self.sizes) - 1))

    def critical_value(self, alpha: float) -> float:
        return _students_t(max(len(self.sizes) - 1, 1), alpha)

    def unseen_bound(self, alpha: float) -> float:
        """Returns how often a thing may happen that never did in these deals, which is 3/N at 95%."""
        return 3 / self.deals * math.log(alpha) / math.log(ALPHA)

    def mean_interval(self) -> tuple[float, float]:
        """Returns Student's interval, which suits a quantity of any size."""
        reach = self.critical_value(ALPHA) * self.error if self.deals > 1 else math.nan
        return self.value - reach, self.value + reach

    def effect_interval(self, alpha: float = ALPHA) -> tuple[float, float]:
        """Returns the interval for a difference of rates."""
        critical = self.critical_value(alpha)
        below = above = critical * self.error
        totals = self.pulls + self.value * self.sizes / self.deals
        differing = totals[np.abs(totals) * len(totals) > _ROUNDING]
        # Few differing deals say little about the spread, and a handful next to nothing.
        if self.has_spread and 0 < len(differing) < _SOME_DIFFERENCES:
            score_below, score_above = _score_reach(differing, -float(special.ndtri(alpha / 2)))
            below, above = max(below, score_below), max(above, score_above)
        if not self.has_spread or len(differing) < _FEW_DIFFERENCES:
            below, above = max(below, self.unseen_bound(alpha)), max(above, self.unseen_bound(alpha))
        return max(self.value - below, -1.0), min(self.value + above, 1.0)

    def rate_interval(self) -> tuple[float, float]:
        """Returns Wilson's interval, for as many independent trials as would give this error. It suits rare events."""
        rate = self.value
        if not self.has_spread or not 0 < rate < 1:
            bound = self.unseen_bound(ALPHA)
            return max(rate - bound, 0.0), min(rate + bound, 1.0)
        reach = self.critical_value(ALPHA) * self.error
        pull = reach**2 / (rate * (1 - rate))
        centre = (rate + pull / 2) / (1 + pull)
        half = math.sqrt(reach**2 + pull**2 / 4) / (1 + pull)
        return max(centre - half, 0.0), min(centre + half, 1.0)


def _score_reach(differences: Floats, critical: float) -> tuple[float, float]:
    """Returns how far the score interval for gains less losses, both Poisson counts, reaches below and above."""
    step = float(np.sum(differences**2) / np.sum(np.abs(differences)))
    count, net = float(np.sum(np.abs(differences))) / step, float(np.sum(differences)) / step
    # With u = net - truth, the test u^2 = critical^2 * (the variance that fits best given the truth) is this cubic.
    roots = np.roots([critical**-4, 0, -count / critical**2 - 1, net]).real
    return step * float(roots.max()), -step * float(roots.min())


@functools.lru_cache(maxsize=256)
def _students_t(degrees_of_freedom: int, alpha: float) -> float:
    return -float(special.stdtrit(degrees_of_freedom, alpha / 2))


def weighted_sum(estimates: Sequence[Estimate], weights: Sequence[float] | Floats) -> Estimate:
    pulls = np.asarray(weights) @ np.array([each.pulls for each in estimates])
    return Estimate(float(np.dot(weights, [each.value for each in estimates])), pulls, estimates[0].sizes)


def mean(estimates: Sequence[Estimate]) -> Estimate:
    return weighted_sum(estimates, [1 / len(estimates)] * len(estimates))
