"""Choosing fewer games by default when a policy is slow."""

from collections.abc import Callable, Sequence

from simcards.players.entrant import Entrant
from simcards.run.executors import interruptibly
from simcards.run.plan import Plan
from simcards.run.replaying import explain_failure
from simcards.run.runner import PlanRunner

DEFAULT_SECONDS = 400  # of one core, so that the choice doesn't depend on --jobs
FEWEST_GAMES = 10
# Declared costs are rough, and only ever choose a power of ten. Unlike a stopwatch, they always choose the same.
_SECONDS_A_DEAL = 1e-6
_UNCOMPILED_SECONDS = 2e-4  # for one seat
_PROBE_SECONDS = 0.02


def affordable_games(
    plans_for: Callable[[int], Sequence[Plan]], wanted: int, seconds: float = DEFAULT_SECONDS, timed: bool = True
) -> int:
    """`wanted`, or the largest power of ten under it that fits in about `seconds`."""
    cost = expected_seconds(plans_for(wanted), timed)
    if cost <= seconds:
        return wanted
    return max(int(10 ** (len(str(int(wanted * seconds / cost))) - 1)), FEWEST_GAMES)


def expected_seconds(plans: Sequence[Plan], timed: bool = True) -> float:
    """Of one core. Unless `timed`, it goes by declared costs alone, and is the same on any machine."""
    return sum(plan.deals * _seconds_a_game(plan, timed) for plan in plans)


def _seconds_a_game(plan: Plan, timed: bool) -> float:
    """For all the plan's lineups together."""
    game = plan.setup.game
    deals = game.matches.deals_a_game(plan.setup) if game.matches else 1
    costs = {entrant: entrant.cost if timed else _cost_with_calls(entrant) for entrant in plan.entrants}
    estimate = deals * sum(_SECONDS_A_DEAL + sum(costs[entrant] for entrant in lineup) for lineup in plan.lineups)
    if not timed or all(entrant.is_built_in for entrant in plan.entrants):
        return estimate
    measured = interruptibly(lambda: _measure(plan))
    return measured if measured > 10 * estimate else estimate


def _cost_with_calls(entrant: Entrant) -> float:
    return entrant.cost or entrant.code.cost_of_calls if entrant.policy.compiled else _UNCOMPILED_SECONDS


def _measure(plan: Plan) -> float:
    program, deals = PlanRunner(plan), 1
    is_warm = all(entrant.policy.compiled for entrant in plan.entrants)
    while not (played := program.play(0, deals)).failure:
        if played.seconds < _PROBE_SECONDS:
            deals *= 4
        elif is_warm:
            return played.seconds / deals
        else:  # that may have been a program starting, or Python importing.
            return program.play(0, deals).seconds / deals
    if played.failure.error:
        raise explain_failure(plan, played.failure)
    return 0
