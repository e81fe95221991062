"""The studies that play many games. Each mirrors the command of its name."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from simcards.api.catalogue import questions
from simcards.api.result import Result
from simcards.api.running import Run, Running, choose_games, identify, run_study
from simcards.core import inputs
from simcards.core.game import Setup
from simcards.core.inputs import Count, Players, Rules
from simcards.core.policy import Value
from simcards.core.streams import DEFAULT_SEED
from simcards.games import find_game
from simcards.players.loading import Policies, PolicyLike, policy_list, read_entrants, without_repeats
from simcards.players.varying import read_vary
from simcards.runner.pace import affordable_games
from simcards.runner.plan import Plan
from simcards.stats.verdicts import DEFAULT_MARGIN
from simcards.studies.compare import plan_comparison
from simcards.studies.optimiser import POPULATION, tunable
from simcards.studies.questions.asking import DEFAULT_GAMES, Asking
from simcards.studies.questions.file import find_question
from simcards.studies.questions.narrowing import Narrowing
from simcards.studies.simulate import fixed_setups, plan_simulation
from simcards.studies.study import Scope, Stopping, Study
from simcards.studies.sweep import plan_sweep
from simcards.studies.tournament import plan_tournament
from simcards.studies.tune import DEFAULT_GENERATIONS, DEFAULT_TRIAL_GAMES, MAX_GENERATIONS, Tuning
from simcards.text import notices

Fraction = float | str

GAMES_FOR_MANY_RATES = 200_000


def simulate(
    game: str,
    policies: Policies,
    *,
    players: Players | None = None,
    rules: Rules | None = None,
    variant: str | None = None,
    games: Count | None = None,
    seed: Count = DEFAULT_SEED,
    precision: Fraction | None = None,
    **running: Unpack[Running],
) -> Result:
    """Plays one table with fixed seats: a policy for each seat, or one for all."""
    found = find_game(game)
    entrants = read_entrants(found, policy_list(policies))
    scope = _scope(fixed_setups(found, entrants, players, rules, variant), DEFAULT_GAMES, seed, precision)
    return _run(lambda scope: plan_simulation(scope, entrants), scope, games, running)


def compare(
    game: str,
    policy: PolicyLike,
    baseline: PolicyLike,
    *,
    field: Policies | None = None,
    players: Players | None = None,
    rules: Rules | None = None,
    variant: str | None = None,
    games: Count | None = None,
    seed: Count = DEFAULT_SEED,
    margin: Fraction = DEFAULT_MARGIN,
    precision: Fraction | None = None,
    until_decided: bool = False,
    **running: Unpack[Running],
) -> Result:
    """Measures the paired effect of playing `policy` instead of `baseline`. The field defaults to the baseline."""
    setups = inputs.read_setups(find_game(game), players, rules, variant)
    scope = _scope(setups, DEFAULT_GAMES, seed, precision, until_decided, margin)
    one, other, *fields = read_entrants(scope.game, [policy, baseline, *policy_list(field)])
    return _run(lambda scope: plan_comparison(scope, one, other, without_repeats(fields)), scope, games, running)


def tournament(
    game: str,
    policies: Policies | None = None,
    *,
    mixed: bool = False,
    players: Players | None = None,
    rules: Rules | None = None,
    variant: str | None = None,
    games: Count | None = None,
    seed: Count = DEFAULT_SEED,
    precision: Fraction | None = None,
    **running: Unpack[Running],
) -> Result:
    """Plays each policy against a table of each other one. With none named, the fast built-in ones enter."""
    scope = _scope(inputs.read_setups(find_game(game), players, rules, variant), GAMES_FOR_MANY_RATES, seed, precision)
    named = policy_list(policies) or [each for each in scope.game.policies if each.cost is None]
    entrants = without_repeats(read_entrants(scope.game, named))
    if 1 < len(entrants) < len(named):
        notices.info("A policy that is named twice enters once.")
    return _run(lambda scope: plan_tournament(scope, entrants, mixed), scope, games, running)


def sweep(
    game: str,
    policy: PolicyLike,
    vary: str | Mapping[str, Iterable[Value]],
    *,
    field: Policies | None = None,
    players: Players | None = None,
    rules: Rules | None = None,
    variant: str | None = None,
    games: Count | None = None,
    seed: Count = DEFAULT_SEED,
    margin: Fraction = DEFAULT_MARGIN,
    precision: Fraction | None = None,
    **running: Unpack[Running],
) -> Result:
    """Varies one parameter, as in "hide_until=0..10" or {"hide_until": range(11)}. The field defaults to the policy."""
    setups = inputs.read_setups(find_game(game), players, rules, variant)
    scope = _scope(setups, GAMES_FOR_MANY_RATES, seed, precision, margin=margin)
    base, *fields = read_entrants(scope.game, [policy, *policy_list(field)])
    name, values = read_vary(base.policy, vary)
    return _run(lambda scope: plan_sweep(scope, base, name, values, without_repeats(fields)), scope, games, running)


def ask(
    question: str | Path | None = None,
    *,
    thorough: bool = False,
    field: Policies | None = None,
    players: Players | None = None,
    rules: Rules | None = None,
    variant: str | None = None,
    games: Count | None = None,
    seed: Count = DEFAULT_SEED,
    margin: Fraction = DEFAULT_MARGIN,
    precision: Fraction | None = None,
    **running: Unpack[Running],
) -> Result:
    """Answers a built-in question, or a study file's, in words. With none, lists the built-in ones."""
    if question is None:
        return questions()
    run, found, stopping = Run(running), find_question(question), _stopping(precision)
    seed, margin = inputs.read_seed(seed), _margin(margin)
    sizes = [] if players is None else inputs.read_players(players)
    narrowing = Narrowing(sizes, rules or {}, variant, policy_list(field), thorough)
    asking = Asking(found, narrowing)

    def plan(games: int | None) -> Study:
        return asking.plan(games, seed, margin, stopping)

    # A file's own numbers of games hold only for the policies that it was written for.
    if games is None and not stopping and not narrowing.fields and all(each.games for each in asking.sections):
        return run_study(plan(None), run)
    chosen = choose_games(games, DEFAULT_GAMES, stopping, lambda games: plan(games if stopping else None).plans)
    return run_study(plan(None if games is None and chosen == DEFAULT_GAMES and not stopping else chosen), run)


def tune(
    game: str,
    policy: PolicyLike,
    *,
    field: Policies | None = None,
    only: str | Sequence[str] | None = None,
    generations: Count = DEFAULT_GENERATIONS,
    trial_games: Count | None = None,
    players: Players | None = None,
    rules: Rules | None = None,
    variant: str | None = None,
    games: Count | None = None,
    seed: Count = DEFAULT_SEED,
    **running: Unpack[Running],
) -> Result:
    """Optimises a policy's parameters against a field, by default greedy, and confirms the winner on fresh deals."""
    run, scope = Run(running), _scope(inputs.read_setups(find_game(game), players, rules, variant), DEFAULT_GAMES, seed)
    start, *fields = read_entrants(scope.game, [policy, *(policy_list(field) or ["greedy"])])
    parameters = tunable(start, inputs.as_list(only))
    rounds = inputs.read_count(generations, "--generations", most=MAX_GENERATIONS)

    def tuning_with(trial_games: int, games: int) -> Tuning:
        return Tuning(replace(scope, games=games), start, parameters, without_repeats(fields), rounds, trial_games)

    def all_trials(trial_games: int) -> list[Plan]:
        return tuning_with(trial_games * rounds * POPULATION, 1).trial_plans(0, [start])

    if trial_games is None:
        each_trial = affordable_games(all_trials, DEFAULT_TRIAL_GAMES)
    else:
        each_trial = inputs.read_count(trial_games, "--trial-games")
    chosen = choose_games(games, scope.games, scope.stopping, lambda games: tuning_with(1, games).confirmation().plans)
    tuning = tuning_with(each_trial, chosen)
    plans = tuning.confirmation().plans
    with run.opened(f"tune-{scope.game.name}", identify("tune", parameters, rounds, each_trial, plans=plans), plans):
        run.write_plan("tune", tuning.command)
        try:
            tuning.search(run.play_whole, run.folder)
        except KeyboardInterrupt:
            raise run.interrupted(tuning.findings_so_far()) from None
        return run.complete(tuning.confirmation())


def _scope(
    setups: Sequence[Setup],
    default_games: int,
    seed: Count,
    precision: Fraction | None = None,
    until_decided: bool = False,
    margin: Fraction = DEFAULT_MARGIN,
) -> Scope:
    return Scope(setups, default_games, inputs.read_seed(seed), _stopping(precision, until_decided), _margin(margin))


def _run(plan: Callable[[Scope], Study], scope: Scope, games: Count | None, running: Running) -> Result:
    run = Run(running)
    chosen = choose_games(games, scope.games, scope.stopping, lambda games: plan(replace(scope, games=games)).plans)
    return run_study(plan(replace(scope, games=chosen)), run)


def _stopping(precision: Fraction | None, until_decided: bool = False) -> Stopping:
    return Stopping(None if precision is None else inputs.read_fraction(precision, "--precision"), bool(until_decided))


def _margin(margin: Fraction) -> float:
    return inputs.read_fraction(margin, "--margin", zero_allowed=True)
