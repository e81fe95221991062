"""A tournament's tallies, lineup by lineup, so that entrants can come, go or change without the others playing again.

A plan's lineups may then have got unequally far. Those that are level make up one piece, which is a plan of its own.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from simcards.players.entrant import Entrant, Seating
from simcards.results.rows import grouped
from simcards.runner.checkpoint import lineup_keys, play_first, saved_arrays, write_tallies
from simcards.runner.plan import Plan
from simcards.runner.store import RunFolder
from simcards.runner.tally import Counts, Sample, Tally


class Terms(NamedTuple):
    """What a checkpoint says of its tournament, to tell whether another may take it over."""

    digest: str = ""  # of all but its entrants and its length
    labels: Sequence[str] = ()  # of the entrants that it has games of
    is_default_length: bool = False


class _Entry(NamedTuple):
    counts: Counts
    deals: int
    sampled: int
    checksum: int
    is_proven: bool  # to play now as it did then


class Ledger:
    def __init__(self) -> None:
        self.terms, self.identity = Terms(), ""
        self._entries: dict[tuple[int, str], _Entry] = {}  # by the place of its plan in the study, and its key

    @classmethod
    def read(cls, folder: RunFolder) -> "Ledger":
        ledger = cls()
        with saved_arrays(folder) as saved:
            ledger.identity, deals, sampled = str(saved["identity"]), saved["deals"], saved["sample_deals"]
            if "terms" in saved:
                ledger.terms = Terms(str(saved["terms"]), saved["labels"].tolist(), bool(saved["is_default_length"]))
            for index, place in enumerate(saved["places"].tolist() if "places" in saved else range(len(deals))):
                counts, checksums = saved[f"counts_{index}"], saved[f"checksums_{index}"].tolist()
                for row, key in enumerate(saved[f"lineups_{index}"].tolist()):
                    entry = _Entry(counts[:, row], int(deals[index]), int(sampled[index]), checksums[row], False)
                    ledger._entries[place, key] = entry
        return ledger

    def keep(self, pieces: Sequence[Sequence[Tally]], folder: RunFolder | None, identity: str, terms: Terms) -> None:
        """Takes these pieces, by plan, for all that there is, and saves them."""
        placed = [(place, piece) for place, own in enumerate(pieces) for piece in own if piece.deals]
        if not placed:
            return
        self._entries = {
            (place, key): _Entry(
                piece.counts[:, row], piece.deals, piece.sample.deals, piece.sample.checksums[row], True
            )
            for place, piece in placed
            for row, key in enumerate(lineup_keys(piece.plan))
        }
        if folder:
            places, tallies = zip(*placed, strict=True)
            labels = sorted({each.label for tally in tallies for seating in tally.plan.wanted for each in seating})
            more = {"terms": terms.digest, "labels": labels, "is_default_length": terms.is_default_length}
            write_tallies(folder, identity, tallies, places=places, **more)

    def pieces(self, place: int, plan: Plan) -> list[Tally]:
        held = {seating: self._entries.get((place, key)) for seating, key in _keyed(plan)}
        pieces = []
        for reached, seatings in grouped(held, lambda each: (entry := held[each]) and entry[1:3]).items():
            part = plan if len(seatings) == len(held) else replace(plan, wanted=tuple(seatings))
            entries = [entry for seating in seatings if (entry := held[seating])]
            if reached:
                counts, checksums = np.stack([each.counts for each in entries], 1), [each.checksum for each in entries]
                pieces.append(Tally(part, counts, reached[0], Sample(reached[1], checksums)))
            else:
                pieces.append(Tally.empty(part))
        return pieces

    def longest(self, place: int, plan: Plan) -> int:
        """The most deals that it has of any of the plan's lineups."""
        return max((self._entries[place, key].deals for _, key in self._held(place, plan)), default=0)

    def has_others(self, place: int, plan: Plan) -> bool:
        """Whether it has lineups in that place that the plan has not."""
        return sum(own == place for own, _ in self._entries) > len(self._held(place, plan))

    def forget(self, place: int, plan: Plan, is_unwanted: Callable[[Seating], bool] = lambda seating: True) -> None:
        for seating, key in self._held(place, plan):
            if is_unwanted(seating):
                del self._entries[place, key]

    def changed(self, place: int, plan: Plan, among: Callable[[Seating], bool] = lambda seating: True) -> list[Seating]:
        """The seatings whose first deals now go otherwise. Each is played again once, at most."""
        doubted = [
            each for each in self._held(place, plan) if among(each[0]) and not self._entries[place, each[1]].is_proven
        ]
        changed = []
        for sampled, own in grouped(doubted, lambda each: self._entries[place, each[1]].sampled).items():
            part = replace(plan, wanted=tuple(seating for seating, _ in own))
            checksums = Sample.of(play_first(part, sampled), sampled).checksums if sampled else [0] * len(own)
            for (seating, key), checksum in zip(own, checksums, strict=True):
                entry = self._entries[place, key]
                if checksum == entry.checksum and entry.counts.shape == plan.shape[::2]:
                    self._entries[place, key] = entry._replace(is_proven=True)
                else:
                    changed.append(seating)
        return changed

    def _held(self, place: int, plan: Plan) -> list[tuple[Seating, str]]:
        return [(seating, key) for seating, key in _keyed(plan) if (place, key) in self._entries]


def _keyed(plan: Plan) -> Iterator[tuple[Seating, str]]:
    return zip(plan.seatings, lineup_keys(plan), strict=True)


def suspects(changed: Sequence[Seating]) -> set[Entrant]:
    """The fewest users' entrants, roughly, that account for these seatings. Those that do so equally are all taken."""
    found: set[Entrant] = set()
    while counts := Counter(
        each for seating in changed if found.isdisjoint(seating) for each in set(seating) if not each.is_built_in
    ):
        found |= {entrant for entrant, count in counts.items() if count == max(counts.values())}
    return found


def joined(plan: Plan, pieces: Sequence[Tally]) -> Tally:
    """Of pieces that are level."""
    if len(pieces) == 1:
        return replace(pieces[0], plan=plan)
    counts = np.zeros(plan.shape, np.int64)
    for piece in pieces:
        counts[:, [plan.locate(seating)[0] for seating in piece.plan.seatings]] = piece.counts
    sampled = min(piece.sample.deals for piece in pieces)
    return Tally(plan, counts, pieces[0].deals, Sample.of(play_first(plan, sampled), sampled))
