"""Decides what an effect means, with allowance for many comparisons and for looking more than once."""

import math
from dataclasses import dataclass

from scipy import special

from simcards.core.estimate import ALPHA, Estimate

DEFAULT_MARGIN = 0.0025
# The number of deals at which a sequential interval costs least over a fixed one. It is valid at any number.
_TUNED_FOR_DEALS = 20_000
_LEAST_ALPHA = 1e-30  # after a handful of deals, the level would underflow to zero


@dataclass(frozen=True)
class Judge:
    margin: float = DEFAULT_MARGIN
    cells: int = 1  # how many verdicts share the 5% chance of any being wrong (Bonferroni)
    sequential: bool = False

    def interval(self, effect: Estimate) -> tuple[float, float]:
        alpha = ALPHA / self.cells
        if self.sequential:
            alpha = max(2 * float(special.ndtr(-always_valid_boundary(effect.deals, alpha))), _LEAST_ALPHA)
        return effect.effect_interval(alpha)

    def verdict(self, low: float, high: float) -> str:
        if -self.margin <= low and high <= self.margin:
            return "no-difference"
        return "helps" if low > 0 else "hurts" if high < 0 else "undecided"


def always_valid_boundary(deals: int, alpha: float) -> float:
    """Returns Robbins' normal-mixture boundary in standard errors, which is ever crossed with a chance of alpha.

    That is exact for a known variance. Ours is estimated, so it holds only asymptotically.
    """
    surprise = -2 * math.log(alpha)
    information = deals / _TUNED_FOR_DEALS * (surprise + math.log(surprise + 1))
    return math.sqrt((1 + 1 / information) * (surprise + math.log(1 + information)))
