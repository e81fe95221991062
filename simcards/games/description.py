"""What a game's `description.py` gives `simulate`, and the tables that suit any game."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import ArrayLike

from simcards.core.estimate import Estimate, Integers
from simcards.core.game import BaseState, Setup
from simcards.jit.structs import Struct
from simcards.report.blocks import Block
from simcards.report.measure import Measure
from simcards.report.plots import Chart, Lines, Point
from simcards.report.rows import Row, SetupRow, Tables, by_size, distinct
from simcards.report.showing import interval, listing
from simcards.report.wording import basis

_SHOWN_SHARE = 0.99


@dataclass(frozen=True)
class DealSample:
    """The deals that a game's counts are of. Each count is an array, by group of deals."""

    setup: Setup
    deals: Integers
    group_sizes: Integers

    def rate(self, events: ArrayLike, trials: ArrayLike | None = None) -> Measure:
        """Returns the rate of the events among the trials, which by default are the deals."""
        among = self.deals if trials is None else np.asarray(trials)
        return Measure.of_rate(Estimate.of_ratio(np.asarray(events), among, self.group_sizes))

    def average(self, measure: str, total: ArrayLike) -> "Average":
        """Returns the row with a total's mean for one deal."""
        mean = Estimate.of_ratio(np.asarray(total), self.deals, self.group_sizes)
        return Average(self.setup, measure, Measure.of_mean(mean))

    def lengths(self, unit: str, counts: Sequence[ArrayLike], is_cut_off: bool = False) -> Iterator["Length"]:
        """Yields a row for each length that some deal had. If `is_cut_off`, the last count has the longer ones too."""
        for length, deals in enumerate(counts):
            if np.any(deals):
                yield Length(self.setup, length, unit, is_cut_off and length == len(counts) - 1, self.rate(deals))


class Dealt(NamedTuple):
    """A figure of a seat's first cards."""

    kind: type
    noun: str  # what it counts, or for a bool the card that it tells of


class Description(Protocol):
    Counts: type[Struct]
    TABLES: tuple[type[Row], ...]  # the game's own
    DEALT: Mapping[str, Dealt]  # by column, with `hand` first
    ENDED: str  # the name of the figure for how it ended

    def dealt(self, state: BaseState, seat: int) -> tuple[int, ...]:
        """Returns the figures of a seat in a fresh deal. It runs compiled."""

    def ended(self, state: BaseState, seat: int) -> int:
        """Returns the figure of a seat in a finished deal. A match adds them up. It runs compiled."""

    def count_deal(self, state: BaseState, moves: int, counts: Struct) -> None:
        """Adds a finished deal to the counts. It runs compiled."""

    def describe(self, counts: Struct, sample: DealSample) -> Iterator[Row]: ...


@dataclass(frozen=True)
class Average(SetupRow):
    table = "averages"
    measure: str
    mean: Measure

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        show = "{:.2f}".format
        yield listing(
            "Averages",
            rows,
            lambda row: {"measure": row.measure, "mean": show(row.mean.value), **interval(row.mean, show)},
        )


@dataclass(frozen=True)
class Length(SetupRow):
    table = "length"
    length: int
    unit: str
    or_more: bool
    rate: Measure

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        sizes, unit = by_size(rows), rows[0].unit
        medians = sorted(_quantile(own, 0.5) for own in sizes.values())
        longest = max(_quantile(own, _SHOWN_SHARE) for own in sizes.values())
        title = f"The median deal has {' to '.join(distinct([str(medians[0]), str(medians[-1])]))} {unit}"
        subtitle = f"Bands are 95% intervals. At least {_SHOWN_SHARE:.0%} of deals are shown."
        if any(row.or_more and row.length == longest for row in rows):
            subtitle += f" The last point is {longest} or more."
        lines = {}
        for size, own in sizes.items():
            rates = {row.length: row.rate.in_percent for row in own}
            lengths = range(own[0].length, min(own[-1].length, longest) + 1)
            lines[f"{size} players"] = [Point(length, rates.get(length, Measure(0, 0, 0))) for length in lengths]
        plot = Lines(f"length of a deal ({unit})", "share of deals (%)", lines, y_limits=(0, None))
        yield Chart(cls.table, title, subtitle, basis(rows), plot)


def _quantile(rows: Sequence[Length], share: float) -> int:
    totals = accumulate(row.rate.value for row in rows)
    return next((row for row, total in zip(rows, totals, strict=True) if total >= share), rows[-1]).length
