"""Reads tallies into the win rates that every study has."""

from typing import NamedTuple

from simcards.core.game import Setup
from simcards.games import all_games
from simcards.players.entrant import Seating
from simcards.report.measure import Measure
from simcards.report.rows import Endings
from simcards.run.tally import Tally

PAIRING = "Intervals are 95%, with the deal as the unit. Every lineup plays the same deals, and seats rotate."


class Score(NamedTuple):
    """The columns that a row of a win rate ends with."""

    win_rate: Measure
    par: float
    endings: Endings
    games: int
    deals: int


def score_of(tally: Tally, seating: Seating, position: int = 0) -> Score:
    """Returns the win rate of one position at a table, with the columns that go with it."""
    rate = Measure.of_rate(tally.win_rate(seating, position))
    endings = ending_rates(tally.plan.setup, tally.unusual_rate(seating).value)
    return Score(rate, tally.par(seating), endings, games_a_rate(tally), tally.deals)


def ending_rates(setup: Setup, rate: float) -> Endings:
    """Returns the rate of this game's unusual ending, and zero for the others', so that games can share a table."""
    return {game.unusual_end: 0.0 for game in all_games()} | {setup.game.unusual_end: rate}


def games_a_rate(tally: Tally) -> int:
    """Returns how many games are behind each of a tally's rates."""
    return tally.deals * (tally.plan.setup.sides if tally.plan.rotate else 1)
