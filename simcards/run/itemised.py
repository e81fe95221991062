"""Plays a plan's games one by one into arrays, beside what each seat was dealt."""

import functools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from simcards import jit
from simcards.core import dealing
from simcards.core.game import Setup, SomeGame
from simcards.core.kernel import SCORES
from simcards.core.turns import specialised
from simcards.games import description_of
from simcards.jit.entries import Entry, words_of
from simcards.jit.structs import Words
from simcards.players.entrant import Seating
from simcards.run.executors import interruptibly, map_in_order
from simcards.run.plan import Plan
from simcards.run.replaying import explain_failure
from simcards.run.runner import PlanRunner
from simcards.run.tally import Counts

_MOST_GAMES = 16_384  # of one stretch, which then stays in the processor's cache


class Stretch(NamedTuple):
    """Some consecutive deals, as each seating played them."""

    numbers: Counts
    counts: Counts  # by deal, then as a tally's
    dealt: dict[str, Counts]  # the game's figures, each by deal and seat
    plan: Plan

    def row(self, seating: Seating) -> Counts:
        return self.counts[:, self.plan.locate(seating)[0]]

    def scores(self, seating: Seating) -> Counts:
        """Returns a seating's scores, by deal and seat."""
        return self.row(seating)[:, SCORES : SCORES + len(seating)]

    def ended(self, seating: Seating) -> Counts:
        """Returns the game's own figure for how each seat ended, by deal and seat."""
        return self.row(seating)[:, SCORES + len(seating) :]


def stretches(setup: Setup, seatings: Sequence[Seating], seed: int, deals: int, threads: int) -> Iterator[Stretch]:
    """Yields the first so many deals in order. The seatings play as they are, without turning."""
    plan = Plan(setup, seed, deals, tuple(seatings), rotate=False, itemise=True)
    runner, dealer = interruptibly(lambda: (PlanRunner(plan), _compile(setup.game)))
    names = list(description_of(setup.game).DEALT)
    # A short run is cut up too, or one thread would play all of it.
    length = max(min(_MOST_GAMES // len(plan.lineups), -(-deals // (4 * threads))), 1)

    def play(first: int) -> Stretch:
        count = min(length, deals - first)
        played, dealt = runner.play(first, count), np.empty((len(names), count, setup.players), np.int64)
        if played.failure:
            raise explain_failure(plan, played.failure)
        dealer(words_of(setup.new_state()), seed, first, count, dealt)
        return Stretch(np.arange(first, first + count), played.counts, dict(zip(names, dealt, strict=True)), plan)

    return map_in_order((functools.partial(play, first) for first in range(0, deals, length)), threads)


@functools.cache
def _compile(game: SomeGame) -> Entry:
    snapshot = specialised(dealing.note_deals, game, dealt=description_of(game).dealt)
    return jit.compile_entry(snapshot, (game.state_class, int, int, int, Words), "")
