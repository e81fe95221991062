"""Reading tallies into the rates and effects that every study has."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from simcards.commands import exact_percent
from simcards.core.game import Setup
from simcards.games import all_games
from simcards.players.entrant import Entrant, Seating
from simcards.results.measure import Measure
from simcards.results.rows import Endings
from simcards.results.tables.effects import Effect
from simcards.results.tables.simulation import Seat
from simcards.runner.plan import among
from simcards.runner.tally import Tally
from simcards.stats.estimate import Estimate
from simcards.stats.verdicts import Judge

FIXED_SEATS = "Seats are fixed, so a rate includes its seat's advantage. Intervals are 95%, with the deal as the unit."
PAIRING = "Intervals are 95%, with the deal as the unit. Every lineup plays the same deals, and seats rotate."


class Score(NamedTuple):
    """The columns that a row of a win rate ends with."""

    win_rate: Measure
    par: float
    endings: Endings
    games: int
    deals: int


def score(tally: Tally, seating: Seating, position: int = 0) -> Score:
    rate, unusual = Measure.of_rate(tally.win_rate(seating, position)), tally.unusual_rate(seating).value
    return Score(rate, tally.par(seating), endings(tally.plan.setup, unusual), games_a_rate(tally), tally.deals)


def endings(setup: Setup, rate: float) -> Endings:
    """Every game's unusual ending is there, so that rows of several games can share a table."""
    return {game.unusual_end: 0.0 for game in all_games()} | {setup.game.unusual_end: rate}


def games_a_rate(tally: Tally) -> int:
    return tally.deals * (tally.plan.setup.sides if tally.plan.rotate else 1)


def seats(tally: Tally, seating: Seating) -> Iterator[Seat]:
    for seat, entrant in enumerate(seating):
        own = score(tally, seating, seat)
        yield Seat(tally.plan.setup, seat, entrant.label, *own, own.win_rate.value - own.par)


def effect(
    tally: Tally,
    names: tuple[str, str, str],
    difference: Estimate,
    judge: Judge,
    rates: Sequence[Estimate],
    tables: Sequence[Seating],
) -> Effect:
    """`names` are the field, the policy and the baseline. `rates` are the last two's, measured at these `tables`."""
    low, high = judge.interval(difference)
    return Effect(
        tally.plan.setup,
        *names,
        effect=Measure.of_difference(difference),
        verdict=judge.verdict(low, high),
        verdict_low=low,
        verdict_high=high,
        never_differed=not difference.has_spread and abs(difference.value) < 1e-15,
        policy_rate=Measure.of_rate(rates[0]),
        baseline_rate=Measure.of_rate(rates[1]),
        par=tally.par(tables[-1]),
        endings=endings(tally.plan.setup, max(tally.unusual_rate(table).value for table in tables)),
        games=games_a_rate(tally),
        deals=tally.deals,
    )


def paired_effect(tally: Tally, policy: Entrant, baseline: Entrant, field: Entrant, judge: Judge) -> Effect:
    tables = [among(tally.plan.setup, entrant, field) for entrant in (policy, baseline)]
    rates = [tally.win_rate(table) for table in tables]
    return effect(tally, (field.label, policy.label, baseline.label), rates[0] - rates[1], judge, rates, tables)


def judging(judge: Judge) -> str:
    margin = exact_percent(judge.margin).removesuffix("%")
    text = f"A gain that is surely within {margin} games in 100 of zero is no difference."
    if judge.cells > 1:
        text += f" Verdicts allow for multiple comparisons across the {judge.cells} headline cells (Bonferroni)."
    if judge.sequential:
        text += " Verdicts use a wider interval that allows for repeated looks (asymptotically, since its "
        text += "variance is estimated); the one shown is pointwise."
    return text
