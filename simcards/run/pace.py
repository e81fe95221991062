"""Chooses fewer games by default when a policy is slow."""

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
    """Returns `wanted`, or else the largest power of ten under it that fits in about `seconds`."""
    cost = expected_seconds(plans_for(wanted), timed)
    if cost <= seconds:
        return wanted
    digits = len(str(int(wanted * seconds / cost)))
    return max(int(10 ** (digits - 1)), FEWEST_GAMES)


def expected_seconds(plans: Sequence[Plan], timed: bool = True) -> float:
    """Returns the seconds that one core would need. Unless `timed`, declared costs alone decide that."""
    return sum(plan.deals * _seconds_a_game(plan, timed) for plan in plans)


def _seconds_a_game(plan: Plan, timed: bool) -> float:
    """Returns the seconds that one game of each of the plan's lineups takes, all together."""
    game = plan.setup.game
    deals = game.matches.deals_a_game(plan.setup) if game.matches else 1
    costs = {entrant: entrant.cost if timed else _cost_with_calls(entrant) for entrant in plan.entrants}
    estimate = deals * sum(_SECONDS_A_DEAL + sum(costs[entrant] for entrant in lineup) for lineup in plan.lineups)
    if not timed or all(entrant.is_built_in for entrant in plan.entrants):
        return estimate
    measured = interruptibly(lambda: _measure(plan))
    return measured if measured > 10 * estimate else estimate


def _cost_with_calls(entrant: Entrant) -> float:
    if not entrant.policy.compiled:
        return _UNCOMPILED_SECONDS
    return entrant.cost or entrant.code.cost_of_calls


def _measure(plan: Plan) -> float:
    """Returns the same by a stopwatch, or 0 if a move is illegal, which the run itself then reports."""
    runner, deals = PlanRunner(plan), 1
    is_warm = all(entrant.policy.compiled for entrant in plan.entrants)
    while not (played := runner.play(0, deals)).failure:
        if played.seconds < _PROBE_SECONDS:
            deals *= 4
        elif is_warm:
            return played.seconds / deals
        else:  # that may have been a runner starting, or Python importing.
            return runner.play(0, deals).seconds / deals
    if played.failure.error:
        raise explain_failure(plan, played.failure)
    return 0
