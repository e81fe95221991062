"""A figure with its 95% interval."""

import math
from typing import NamedTuple

from simcards.core.estimate import Estimate


class Measure(NamedTuple):
    """A value and the ends of its interval. One that is unknown or unbounded isn't finite, and is exported as null."""

    value: float
    low: float = math.nan
    high: float = math.nan

    @classmethod
    def of_rate(cls, rate: Estimate) -> "Measure":
        return cls(rate.value, *rate.rate_interval())

    @classmethod
    def of_difference(cls, difference: Estimate) -> "Measure":
        return cls(difference.value, *difference.effect_interval())

    @classmethod
    def of_mean(cls, mean: Estimate) -> "Measure":
        return cls(mean.value, *mean.mean_interval())

    @property
    def has_interval(self) -> bool:
        return math.isfinite(self.low) and math.isfinite(self.high)

    @property
    def reach(self) -> float:
        """The distance from the value to the further end of its interval."""
        return max(self.high - self.value, self.value - self.low)

    @property
    def in_percent(self) -> "Measure":
        return Measure(100 * self.value, 100 * self.low, 100 * self.high)
