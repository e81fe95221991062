"""Counts what happens to a player in the games of a study, for figures that say why it wins or loses."""

import functools

import numpy as np

from simcards import jit
from simcards.core import watching
from simcards.core.estimate import Estimate
from simcards.core.game import Setup, SomeGame
from simcards.core.turns import Lineup, specialised
from simcards.core.watching import Figure, Watch
from simcards.games import storyteller_of
from simcards.jit.entries import Entry, words_of
from simcards.jit.structs import Words
from simcards.players.entrant import Seating
from simcards.players.hosting import Seats
from simcards.run.plan import turned


class Stories:
    """The stories of a seating's first player in the first deals, from each side's seat. All must be built in."""

    def __init__(self, setup: Setup, seating: Seating, seed: int, deals: int) -> None:
        story = storyteller_of(setup.game).Story
        counts = np.zeros((setup.sides, deals, story.size), np.int64)
        for seat in range(setup.sides):
            seats, watch = Seats(setup, [turned(seating, seat)]), Watch(seed=seed, deals=deals, seat=seat)
            _compile(setup.game)(words_of(setup.new_state()), words_of(watch), seats.lineups, counts[seat])
        self._by_deal = story.unpack(list(counts.sum(axis=0).T))

    def estimate(self, figure: Figure) -> Estimate | None:
        """Returns a figure's value, or None if it never came up."""
        events, trials = getattr(self._by_deal, figure.events), getattr(self._by_deal, figure.trials)
        return Estimate.of_ratio(events, trials, np.ones_like(trials)) if trials.any() else None


@functools.cache
def _compile(game: SomeGame) -> Entry:
    teller = storyteller_of(game)
    snapshot = specialised(
        watching.watch_deals, game, storyteller=teller, Story=teller.Story, STORY_SIZE=teller.Story.size
    )
    return jit.compile_entry(snapshot, (game.state_class, Watch, Lineup, Words), "")
