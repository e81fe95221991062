"""The columns that rates and effects have in every table."""

from collections.abc import Sequence

from simcards.games import GAMES
from simcards.players.entrant import Entrant
from simcards.results import wording
from simcards.results.findings import Row
from simcards.runner.plan import Seating, among
from simcards.runner.tally import Tally
from simcards.stats.estimate import Estimate
from simcards.stats.verdicts import Judge

FIXED_SEATS = "Seats are fixed, so a rate includes its seat's advantage. Intervals are 95%, with the deal as the unit."
PAIRING = "Intervals are 95%, with the deal as the unit. Every lineup plays the same deals, and seats rotate."


def rate_columns(rate: Estimate, name: str = "win_rate", prefix: str = "ci") -> Row:
    low, high = rate.rate_interval()
    return {name: rate.value, f"{prefix}_low": low, f"{prefix}_high": high}


def difference_columns(difference: Estimate, name: str, prefix: str = "ci") -> Row:
    low, high = difference.effect_interval()
    return {name: difference.value, f"{prefix}_low": low, f"{prefix}_high": high}


def mean_columns(mean: Estimate, name: str, prefix: str = "ci") -> Row:
    """One deal gives no interval."""
    low, high = mean.mean_interval() if mean.deals > 1 else (None, None)
    return {name: mean.value, f"{prefix}_low": low, f"{prefix}_high": high}


def ending_columns(tally: Tally, rate: float) -> Row:
    """Every row has the unusual ending of every game, so that rows of several games can share a table."""
    own = tally.plan.setup.game
    return {f"{game.unusual_end}_rate": rate if game is own else 0.0 for game in GAMES.values()}


def size_columns(tally: Tally) -> Row:
    plan = tally.plan
    return {"games": tally.deals * (plan.setup.sides if plan.rotate else 1), "deals": tally.deals}


def win_rate_row(tally: Tally, seating: Seating, names: Row, position: int = 0) -> Row:
    return {
        **tally.plan.setup.columns,
        **names,
        **rate_columns(tally.win_rate(seating, position)),
        "par": tally.par(seating),
        **ending_columns(tally, tally.unusual_rate(seating).value),
        **size_columns(tally),
    }


def effect_row(
    tally: Tally, names: Row, effect: Estimate, judge: Judge, rates: Sequence[Estimate], tables: Sequence[Seating]
) -> Row:
    """`rates` are the policy's and the baseline's, and `tables` those that they were measured at."""
    low, high = judge.interval(effect)
    return {
        **tally.plan.setup.columns,
        **names,
        **difference_columns(effect, "effect"),
        "verdict": judge.verdict(low, high),
        "verdict_low": low,
        "verdict_high": high,
        "never_differed": not effect.has_spread and abs(effect.value) < 1e-15,
        **rate_columns(rates[0], "policy_rate", "policy_rate"),
        **rate_columns(rates[1], "baseline_rate", "baseline_rate"),
        "par": tally.par(tables[-1]),
        **ending_columns(tally, max(tally.unusual_rate(table).value for table in tables)),
        **size_columns(tally),
    }


def paired_effect(tally: Tally, policy: Entrant, baseline: Entrant, field: Entrant, judge: Judge) -> Row:
    tables = [among(tally.plan.setup, entrant, field) for entrant in (policy, baseline)]
    rates = [tally.win_rate(table) for table in tables]
    names = {"field": field.label, "policy": policy.label, "baseline": baseline.label}
    return effect_row(tally, names, rates[0] - rates[1], judge, rates, tables)


def judging(judge: Judge) -> str:
    margin = wording.exact_percent(judge.margin).removesuffix("%")
    text = f"An effect is in percentage points of win rate; one surely within {margin} of zero is no difference."
    if judge.cells > 1:
        text += f" Verdicts allow for multiple comparisons across the {judge.cells} headline cells (Bonferroni)."
    if judge.sequential:
        text += " Verdicts use a wider interval that stays valid under repeated looks; the one shown is pointwise."
    return text
