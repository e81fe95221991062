"""Choosing fewer games by default when a policy is slow."""

from collections.abc import Callable, Sequence

from simcards.runner.plan import Plan
from simcards.runner.program import program_for
from simcards.runner.workers import interruptibly

DEFAULT_SECONDS = 400  # of one core, so that the choice doesn't depend on --jobs
FEWEST_GAMES = 10
# Declared costs are rough, and only ever choose a power of ten. Unlike a stopwatch, they always choose the same.
_SECONDS_A_DEAL = 1e-6
_PROBE_SECONDS = 0.02


def affordable_games(plans_for: Callable[[int], Sequence[Plan]], wanted: int, seconds: float = DEFAULT_SECONDS) -> int:
    """`wanted`, or the largest power of ten under it that fits in about `seconds`."""
    cost = sum(plan.deals * _seconds_a_game(plan) for plan in plans_for(wanted))
    if cost <= seconds:
        return wanted
    return max(int(10 ** (len(str(int(wanted * seconds / cost))) - 1)), FEWEST_GAMES)


def _seconds_a_game(plan: Plan) -> float:
    """For all the plan's lineups together."""
    matches = plan.setup.game.matches
    deals = matches.deals_a_game(plan.setup) if matches else 1
    estimate = deals * sum(_SECONDS_A_DEAL + sum(entrant.cost for entrant in lineup) for lineup in plan.lineups)
    if all(entrant.is_built_in for entrant in plan.entrants):
        return estimate
    measured = interruptibly(lambda: _measure(plan))
    return measured if measured > 10 * estimate else estimate


def _measure(plan: Plan) -> float:
    program, deals = program_for(plan), 1
    while (played := program.play(0, deals)).seconds < _PROBE_SECONDS and not played.failure:
        deals *= 4
    return 0 if played.failure else played.seconds / deals
