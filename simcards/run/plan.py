"""What to play: a setup, a seed, a number of deals, and the seatings that meet every one of them."""

import functools
from collections.abc import Iterable
from dataclasses import dataclass

from simcards.core.game import Setup
from simcards.core.kernel import SCORES
from simcards.games import description_of
from simcards.players.entrant import Entrant, Seating

# Deal k is tallied in group k % GROUPS. This is part of the saved format.
GROUPS = 256


@dataclass(frozen=True, eq=False)
class Plan:
    """Some seatings, each of which plays the same numbered deals."""

    setup: Setup
    seed: int
    deals: int
    wanted: tuple[Seating, ...]
    rotate: bool = True  # each seating also plays every deal from each of the other seats
    describe: bool = False  # the game's own counts are tallied too
    itemise: bool = False  # each deal is a group of its own, with a figure for how each seat ended
    is_twinned: bool = False  # it has two seatings, and counts the games in which they ever move differently

    def turns(self, seating: Seating) -> int:
        """Returns the number of different rotations in which the seating plays each deal."""
        if not self.rotate:
            return 1
        return next(by for by in range(1, len(seating) + 1) if turned(seating, by) == seating)

    def _simplicity(self, seating: Seating) -> tuple[int, int]:
        """Orders twins. The kernel compares the second with the first, and spares it the first's choice of a move."""
        return self.turns(seating), len(seating[0].policy.sentences)

    @functools.cached_property
    def _layout(self) -> tuple[list[Seating], dict[Seating, tuple[int, int]]]:
        seatings: list[Seating] = []
        places: dict[Seating, tuple[int, int]] = {}
        for seating in sorted(self.wanted, key=self._simplicity) if self.is_twinned else self.wanted:
            if seating not in places:
                places |= {turned(seating, by): (len(seatings), by) for by in range(self.turns(seating))}
                seatings.append(seating)
        return seatings, places

    @property
    def seatings(self) -> list[Seating]:
        """The seatings that get a row of tallies. Those that differ only by rotation share one."""
        return self._layout[0]

    def locate(self, seating: Seating) -> tuple[int, int]:
        """Returns the row that tallies this seating, and how far that row's seating must turn to match it."""
        return self._layout[1][seating]

    @property
    def lineups(self) -> dict[Seating, tuple[int, int]]:
        """Every table that plays each deal, with what `locate` returns for it."""
        return self._layout[1]

    @property
    def entrants(self) -> Iterable[Entrant]:
        return dict.fromkeys(entrant for seating in self.seatings for entrant in seating)

    @property
    def shape(self) -> tuple[int, int, int]:
        """The shape of its tallies: groups, rows and columns."""
        described = description_of(self.setup.game).Counts.size if self.describe else 0
        return (
            GROUPS,
            len(self.seatings),
            SCORES + self.setup.players * (1 + self.itemise) + described + self.is_twinned,
        )


def among(setup: Setup, policy: Entrant, field: Entrant) -> Seating:
    """Returns a seating with one side of `policy`, at position 0, and `field` in the other seats."""
    return tuple(field if seat % setup.sides else policy for seat in range(setup.players))


def turned(seating: Seating, by: int) -> Seating:
    """Returns the seating with everybody moved `by` seats clockwise."""
    return tuple(seating[(seat - by) % len(seating)] for seat in range(len(seating)))


def describe_plan(plan: Plan) -> dict[str, object]:
    """Returns all of a plan but its number of deals."""
    return {
        "game": plan.setup.game.name,
        "players": plan.setup.players,
        "rules": plan.setup.changed_rules,
        "seed": plan.seed,
        "rotate": plan.rotate,
        "describe": plan.describe,
        "policies": {each.label: each.identity for each in plan.entrants},
        "seatings": [[each.label for each in seating] for seating in plan.seatings],
    }
