"""A run's tallies, kept lineup by lineup, so that a tournament's entrants can come and go without all playing again.

A plan's lineups may then have got unequally far. Those that are level make up one piece, which is a plan of its own.
"""

import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from simcards.jit.snapshot import digest
from simcards.players.entrant import Seating
from simcards.report.folder import FORMAT, TALLIES_FILE, RunFolder
from simcards.report.rows import grouped
from simcards.run.plan import GROUPS, Plan
from simcards.run.tally import Counts, Tally

_Key = tuple[int, str]  # the place of its plan in the study, and a digest of its table and its entrants


class _SavedLineup(NamedTuple):
    counts: Counts
    deals: int


class Checkpoint:
    """The saved games of a study, by plan and lineup."""

    def __init__(self) -> None:
        self._lineups: dict[_Key, _SavedLineup] = {}

    @classmethod
    def read(cls, folder: RunFolder) -> Self:
        """Returns what the folder holds, which may be nothing."""
        checkpoint = cls()
        if folder.has(TALLIES_FILE):
            with folder.arrays(TALLIES_FILE) as saved:
                for place in saved["places"].tolist():
                    keys, deals = saved[f"lineups_{place}"].tolist(), saved[f"deals_{place}"].tolist()
                    for key, counts, reached in zip(keys, saved[f"counts_{place}"], deals, strict=True):
                        checkpoint._lineups[place, key] = _SavedLineup(counts, reached)
        return checkpoint

    def write(self, folder: RunFolder) -> None:
        by_place = grouped(self._lineups, lambda key: key[0])
        arrays = {"format": np.array(FORMAT), "places": np.array(list(by_place), np.int64)}
        for place, keys in by_place.items():
            arrays[f"lineups_{place}"] = np.array([key for _, key in keys])
            arrays[f"deals_{place}"] = np.array([self._lineups[key].deals for key in keys], np.int64)
            arrays[f"counts_{place}"] = np.array([self._lineups[key].counts for key in keys])
        np.savez(content := io.BytesIO(), **arrays)  # type: ignore[arg-type]
        if self._lineups:
            folder.write(TALLIES_FILE, content.getvalue())
        else:
            folder.remove(TALLIES_FILE)

    def update(self, pieces: Sequence[Sequence[Tally]], replacing: bool = False) -> None:
        """Takes in each plan's pieces. It keeps any lineup that has got further, unless `replacing` is set."""
        if replacing:
            self._lineups.clear()
        for place, plans_pieces in enumerate(pieces):
            for piece in plans_pieces:
                for row, (_, key) in enumerate(_keyed(place, piece.plan)):
                    if piece.deals > self._deals(key):
                        self._lineups[key] = _SavedLineup(piece.counts[:, row].copy(), piece.deals)

    def _deals(self, key: _Key) -> int:
        return self._lineups[key].deals if key in self._lineups else 0

    def pieces(self, place: int, plan: Plan) -> list[Tally]:
        """Returns tallies that together have each of the plan's lineups, as far as that has got."""
        keys = dict(_keyed(place, plan))
        pieces = []
        for deals, seatings in grouped(keys, lambda seating: self._deals(keys[seating])).items():
            part = plan if len(seatings) == len(keys) else replace(plan, wanted=tuple(seatings))
            if deals:
                counts = [self._lineups[keys[seating]].counts for seating in seatings]
                pieces.append(Tally(part, np.stack(counts, axis=1), deals))
            else:
                pieces.append(Tally.empty(part))
        return pieces

    def held(self, plans: Iterable[Plan]) -> Iterator[tuple[Plan, Seating, int]]:
        """Yields each of these plans' seatings that it has games of, with their number of deals."""
        for place, plan in enumerate(plans):
            for seating, key in _keyed(place, plan):
                if key in self._lineups:
                    yield plan, seating, self._lineups[key].deals

    @property
    def most_deals(self) -> int:
        return max((saved.deals for saved in self._lineups.values()), default=0)

    def has_others(self, place: int, plan: Plan) -> bool:
        """Returns whether it has lineups in that place that the plan has not."""
        return bool({key for key in self._lineups if key[0] == place} - {key for _, key in _keyed(place, plan)})

    def forget(self, plans: Iterable[Plan], label: str) -> None:
        """Drops the games of the entrant with this label."""
        for place, plan in enumerate(plans):
            for seating, key in _keyed(place, plan):
                if any(each.label == label for each in seating):
                    self._lineups.pop(key, None)


def _keyed(place: int, plan: Plan) -> Iterator[tuple[Seating, _Key]]:
    """Yields each of the plan's seatings with the key that it is saved under."""
    setup = plan.setup
    table = setup.game.name, setup.players, setup.rules_text, plan.seed, plan.rotate, plan.describe, GROUPS
    return ((each, (place, digest(table, [entrant.identity for entrant in each]))) for each in plan.seatings)


def joined(plan: Plan, pieces: Sequence[Tally]) -> Tally:
    """Returns the plan's tally, from pieces that are level."""
    counts = np.zeros(plan.shape, np.int64)
    for piece in pieces:
        counts[:, [plan.locate(seating)[0] for seating in piece.plan.seatings]] = piece.counts
    return Tally(plan, counts, pieces[0].deals)
