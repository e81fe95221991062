"""`tournament` plays each policy against a table of each other one."""

from typing import Annotated, Unpack

from simcards.commands import options as o
from simcards.commands.scope import GAMES_FOR_MANY_RATES, read_scope
from simcards.commands.tournament.cup import Cup, is_disqualifying
from simcards.core import inputs
from simcards.core.arguments import Option
from simcards.core.policy import Policy
from simcards.core.streams import DEFAULT_SEED
from simcards.games import find_game
from simcards.players.loading import policy_list
from simcards.report.result import Result
from simcards.run.run import Run, Running
from simcards.text import listed, notices

_SLOW_SECONDS = 1e-4  # for one seat in one deal


def tournament(
    game: o.Game,
    policies: o.Policies = None,
    *,
    mixed: Annotated[bool, Option("", "Also seat different policies at one table.")] = False,
    on_failure: Annotated[str, Option("ACTION", "stop, or disqualify a policy that fails and play on.")] = "stop",
    labels: o.Labels = None,
    details: o.Details = False,
    players: o.Players = None,
    rules: o.Rules = None,
    variant: o.Variant = None,
    games: o.Games = None,
    seed: o.Seed = DEFAULT_SEED,
    precision: o.Precision = None,
    **running: Unpack[Running],
) -> Result:
    """Plays each policy against a table of each other one.

    A folder enters every policy of its files. With none named, the built-in ones enter, but for those that look ahead.
    """
    with Run(running, in_short=not details, outlives_failures=is_disqualifying(on_failure)) as run:
        setups = inputs.read_setups(find_game(game), players, rules, variant)
        scope = read_scope(setups, GAMES_FOR_MANY_RATES, seed, precision)
        named = policy_list(policies)
        if not named:
            named = [each for each in scope.game.policies if not _is_slow(each)]
            if slow := [each.name for each in scope.game.policies if _is_slow(each)]:
                notices.info("%s look ahead and are slow, so they enter only if you name them.", listed(slow))
        return Cup(run, scope, named, mixed, games, labels or {}).hold()


def _is_slow(policy: Policy) -> bool:
    return policy.cost is not None and policy.cost(policy.values) > _SLOW_SECONDS
