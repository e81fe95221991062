"""Looking through deals one by one for those with some outcome."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from simcards.runner.plan import GROUPS, Plan
from simcards.runner.program import Program
from simcards.runner.replaying import explain_failure
from simcards.runner.tally import Counts
from simcards.runner.workers import interruptibly

_QUICK_SECONDS = 0.02


def scan(plan: Plan, first: int, is_wanted: Callable[[Counts], NDArray[np.bool_]]) -> Iterator[tuple[int, int]]:
    """Looks at `plan.deals` deals from `first` on.

    `is_wanted` gets tallies in which each group is one deal, and gives a row of answers for each. Every true one is
    yielded, as the deal's number and the answer's column.
    """
    program = interruptibly(lambda: Program(plan))
    end, size = first + plan.deals, 1

    def advance() -> list[tuple[int, int]]:
        nonlocal first, size
        while first < end:
            start, played = first, program.play(first, min(size, end - first))
            sound = played.failure.number - start if played.failure else len(played.counts)
            found = np.argwhere(is_wanted(played.counts[:sound])).tolist()
            first += sound
            size = min(2 * size, GROUPS) if played.seconds < _QUICK_SECONDS else size
            if found:
                return [(start + deal, column) for deal, column in found]
            if played.failure:
                raise explain_failure(plan, played.failure)
        return []

    try:
        while hits := interruptibly(advance):
            yield from hits
    finally:
        end = 0  # stops a search that Ctrl-C left running
