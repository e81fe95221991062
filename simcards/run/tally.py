"""The integer counts that a plan has produced so far, and the rates that they give."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from simcards.core.estimate import Estimate
from simcards.core.game import WIN
from simcards.core.kernel import FINISHED_DEALS, MOVES, SCORES, UNUSUAL_DEALS
from simcards.games import description_of
from simcards.jit.structs import Struct
from simcards.players.entrant import Seating
from simcards.run.plan import GROUPS, Plan

Counts = NDArray[np.int64]
_EVEN = np.arange(GROUPS) % 2 == 0


@dataclass(eq=False)
class Tally:
    """A plan's counts over an unbroken run of deals from the first."""

    plan: Plan
    counts: Counts
    deals: int

    @classmethod
    def empty(cls, plan: Plan) -> "Tally":
        return cls(plan, np.zeros(plan.shape, np.int64), 0)

    def add(self, counts: Counts, deals: int) -> None:
        """Appends the next chunk, whose own groups count from its first deal."""
        self.counts[(self.deals + np.arange(len(counts))) % GROUPS] += counts
        self.deals += deals

    @property
    def games(self) -> int:
        return self.deals * len(self.plan.lineups)

    @property
    def group_sizes(self) -> Counts:
        return group_sizes(self.deals)

    def win_rates_by_half(self, seating: Seating) -> tuple[Estimate, Estimate]:
        """Returns the win rates on the even deals and on the odd ones. There must be one of each."""
        return self.win_rate(seating, among=_EVEN), self.win_rate(seating, among=~_EVEN)

    def row(self, seating: Seating) -> Counts:
        """Returns the seating's counts, by group and column."""
        return self.counts[:, self.plan.locate(seating)[0]]

    def win_rate(self, seating: Seating, position: int = 0, among: NDArray[np.bool_] | bool = True) -> Estimate:
        """Returns the win rate of one position of the seating. `among` picks the groups of deals that count."""
        players, turns = self.plan.setup.players, self.plan.turns(seating)
        position = (position - self.plan.locate(seating)[1]) % players
        # A table that looks the same after a turn was played only once, so its like positions stand in for each other.
        alike = range(position % turns, players, turns) if self.plan.rotate else [position]
        scores = self.row(seating)[:, [SCORES + each for each in alike]].sum(axis=1)
        sizes = self.group_sizes * among
        return Estimate.of_ratio(scores * among, sizes * (WIN * turns * len(alike)), sizes)

    def par(self, seating: Seating) -> float:
        """Returns the mean win rate at the table."""
        scores = self.row(seating)[:, SCORES : SCORES + len(seating)]
        return int(scores.sum()) / (WIN * self.deals * self.plan.turns(seating) * len(seating))

    def deals_dealt(self, seating: Seating) -> Counts:
        """Returns the deals of each group, which outnumber its games where a game is a match."""
        return self.row(seating)[:, FINISHED_DEALS] + self.row(seating)[:, UNUSUAL_DEALS]

    def unusual_rate(self, seating: Seating) -> Estimate:
        """Returns the share of deals that had the game's unusual ending."""
        return self.ratio(self.row(seating)[:, UNUSUAL_DEALS], self.deals_dealt(seating))

    def moves(self, seating: Seating) -> Counts:
        """Returns the number of moves in each group."""
        return self.row(seating)[:, MOVES]

    def described(self, seating: Seating) -> Struct:
        """Returns the game's own counts, each as an array by group."""
        columns = self.row(seating)[:, SCORES + self.plan.setup.players :]
        return description_of(self.plan.setup.game).Counts.unpack(list(columns.T))

    @property
    def changed(self) -> Estimate:
        """The share of a twinned plan's games in which its two seatings ever moved differently."""
        second = self.plan.seatings[-1]
        return self.ratio(self.row(second)[:, -1], self.group_sizes * self.plan.turns(second))

    def ratio(self, events: Counts, trials: Counts) -> Estimate:
        """Returns the rate of events in trials, both of which are counted by group."""
        return Estimate.of_ratio(events, trials, self.group_sizes)


def group_sizes(deals: int) -> Counts:
    """Returns the number of deals in each group. The i-th deal is in group i % GROUPS."""
    return (deals + GROUPS - 1 - np.arange(GROUPS)) // GROUPS
