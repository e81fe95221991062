"""Playing numbered deals again, and finding deals by how they ended."""

import functools
from collections.abc import Iterator
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from simcards.core.game import Setup
from simcards.core.kernel import SCORES, UNUSUAL_DEALS
from simcards.errors import RunError, unknown
from simcards.players.entrant import Seating
from simcards.players.untrained import mention_untrained
from simcards.runner.pace import affordable_games
from simcards.runner.plan import Plan
from simcards.runner.replaying import play_again
from simcards.runner.scan import scan
from simcards.runner.tally import Counts
from simcards.runner.workers import interruptibly
from simcards.table.table import Table
from simcards.text import notices, plural

MAX_SEARCHED = 10_000_000
_SEARCH_SECONDS = 60


def replay_games(
    setup: Setup, seating: Seating, seed: int, first: int, games: int, find: str | None
) -> Iterator[Table]:
    mention_untrained((entrant, setup) for entrant in seating)
    numbers = range(first, first + games) if find is None else _find(setup, seating, seed, first, games, find)
    for number in numbers:
        yield interruptibly(functools.partial(play_again, setup, seating, seed, number))


def _find(setup: Setup, seating: Seating, seed: int, first: int, games: int, find: str) -> list[int]:
    kind = str(find).strip().lower()
    if kind not in (setup.game.unusual_end, "loss"):
        raise unknown(f"{setup.game.name} outcome to find", find, (setup.game.unusual_end, "loss"))

    def is_wanted(counts: Counts) -> NDArray[np.bool_]:
        return np.asarray(counts[:, :, SCORES] == 0 if kind == "loss" else counts[:, :, UNUSUAL_DEALS] > 0)

    def plans(deals: int) -> list[Plan]:
        return [Plan(setup, seed, deals, (seating,), rotate=False)]

    searched = affordable_games(plans, MAX_SEARCHED, _SEARCH_SECONDS)
    numbers = [number for number, _ in islice(scan(plans(searched)[0], first, is_wanted), games)]
    where = f"in the {plural(searched, 'deal')} from deal {first} on"
    if not numbers:
        raise RunError(f"there is no {kind} {where}. Try other policies or rules, or look further with --deal.")
    if len(numbers) < games:
        notices.info("Found only %s %s.", len(numbers), where)
    return numbers
