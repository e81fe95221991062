"""The studies that play many games. Each mirrors the command of its name."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from simcards.api.catalogue import questions
from simcards.api.cups import Cup, is_disqualifying
from simcards.api.result import Result
from simcards.api.running import Run, Running, Tallying, choose_games, folder_name, identify, longer_run
from simcards.core import inputs
from simcards.core.game import Setup, Variant
from simcards.core.inputs import Count, Players, Rules
from simcards.core.parameters import Value
from simcards.core.streams import DEFAULT_SEED
from simcards.errors import InputError
from simcards.games import find_game
from simcards.players.entrant import Entrant
from simcards.players.loading import Policies, PolicyLike, policy_list, read_entrants, without_repeats
from simcards.players.varying import read_rule_values, read_vary
from simcards.results.findings import Findings
from simcards.runner.checkpoint import Checkpoint
from simcards.runner.pace import DEFAULT_SECONDS, affordable_games, expected_seconds
from simcards.runner.plan import Plan
from simcards.runner.store import RunFolder
from simcards.stats.verdicts import DEFAULT_MARGIN
from simcards.studies.compare import plan_comparison
from simcards.studies.optimiser import FIRST_SPREAD, POPULATION, tunable
from simcards.studies.questions.asking import DEFAULT_GAMES, Asking
from simcards.studies.questions.file import find_question
from simcards.studies.questions.narrowing import Narrowing
from simcards.studies.simulate import fixed_setups, plan_simulation
from simcards.studies.study import Scope, Stopping, Study
from simcards.studies.sweep import plan_rule_sweep, plan_sweep
from simcards.studies.tune import DEFAULT_GENERATIONS, DEFAULT_TRIAL_GAMES, MAX_GENERATIONS, Tuning
from simcards.studies.tuned_file import TunedFile
from simcards.text import listed, notices, read_path

Fraction = float | str

GAMES_FOR_MANY_RATES = 200_000


def simulate(
    game: str,
    policies: Policies,
    *,
    players: Players | None = None,
    rules: Rules | None = None,
    variant: Variant | None = None,
    games: Count | None = None,
    seed: Count = DEFAULT_SEED,
    precision: Fraction | None = None,
    **running: Unpack[Running],
) -> Result:
    """Plays one table with fixed seats: a policy for each seat, or one for all."""
    with Run(running) as run:
        found = find_game(game)
        entrants = read_entrants(found, policy_list(policies), run.pool)
        scope = _scope(fixed_setups(found, entrants, players, rules, variant), DEFAULT_GAMES, seed, precision)
        return _run(lambda scope: plan_simulation(scope, entrants), scope, games, run)


def compare(
    game: str,
    policy: PolicyLike,
    baseline: PolicyLike,
    *,
    field: Policies | None = None,
    players: Players | None = None,
    rules: Rules | None = None,
    variant: Variant | None = None,
    games: Count | None = None,
    seed: Count = DEFAULT_SEED,
    margin: Fraction = DEFAULT_MARGIN,
    precision: Fraction | None = None,
    until_decided: bool = False,
    **running: Unpack[Running],
) -> Result:
    """Measures the paired effect of playing `policy` instead of `baseline`. The field defaults to the baseline."""
    with Run(running) as run:
        setups = inputs.read_setups(find_game(game), players, rules, variant)
        scope = _scope(setups, DEFAULT_GAMES, seed, precision, until_decided, margin)
        one, other, *fields = read_entrants(scope.game, [policy, baseline, *policy_list(field)], run.pool)
        return _run(lambda scope: plan_comparison(scope, one, other, without_repeats(fields)), scope, games, run)


def tournament(
    game: str,
    policies: Policies | None = None,
    *,
    mixed: bool = False,
    on_failure: str = "stop",
    players: Players | None = None,
    rules: Rules | None = None,
    variant: Variant | None = None,
    games: Count | None = None,
    seed: Count = DEFAULT_SEED,
    precision: Fraction | None = None,
    **running: Unpack[Running],
) -> Result:
    """Plays each policy against a table of each other one. With none named, the fast built-in ones enter.

    A folder enters every policy of its files. With `on_failure="disqualify"`, one that fails is put out.
    """
    with Run(running, outlives_failures=is_disqualifying(on_failure)) as run:
        setups = inputs.read_setups(find_game(game), players, rules, variant)
        scope = _scope(setups, GAMES_FOR_MANY_RATES, seed, precision)
        named = policy_list(policies)
        if not named:
            named = [each for each in scope.game.policies if each.cost is None]
            if slow := [each.name for each in scope.game.policies if each.cost]:
                notices.info("The strongest policies, %s, are slow, and enter only if you name them.", listed(slow))
        return Cup(run, scope, named, mixed, games).hold()


def sweep(
    game: str,
    policy: PolicyLike,
    vary: str | Mapping[str, Iterable[Value]] | None = None,
    *,
    vary_rule: str | Mapping[str, Iterable[object]] | None = None,
    field: Policies | None = None,
    players: Players | None = None,
    rules: Rules | None = None,
    variant: Variant | None = None,
    games: Count | None = None,
    seed: Count = DEFAULT_SEED,
    margin: Fraction = DEFAULT_MARGIN,
    precision: Fraction | None = None,
    **running: Unpack[Running],
) -> Result:
    """Varies one parameter, as in "hide_until=0..10" or {"hide_until": range(11)}, or one rule."""
    with Run(running) as run:
        setups = inputs.read_setups(find_game(game), players, rules, variant)
        scope = _scope(setups, GAMES_FOR_MANY_RATES, seed, precision, margin=margin)
        base, *fields = read_entrants(scope.game, [policy, *policy_list(field)], run.pool)
        if vary_rule is not None and vary is None:
            rule, choices = read_rule_values(scope.game, vary_rule)
            if rule in setups[0].changed_rules:
                raise InputError(f"{rule} is both set and varied. Leave it out of --rule and --variant.")
            if not fields:
                raise InputError("--vary-rule needs a --field: among its own kind, a policy is at par under any rule.")
            return _run(
                lambda scope: plan_rule_sweep(scope, base, rule, choices, without_repeats(fields)), scope, games, run
            )
        if vary is None or vary_rule is not None:
            raise InputError("a sweep varies one thing. Give either --vary NAME=LO..HI or --vary-rule NAME=A,B,C.")
        name, values = read_vary(base.policy, vary)
        return _run(lambda scope: plan_sweep(scope, base, name, values, without_repeats(fields)), scope, games, run)


def ask(
    question: str | Path | None = None,
    *,
    thorough: bool = False,
    details: bool = False,
    field: Policies | None = None,
    players: Players | None = None,
    rules: Rules | None = None,
    variant: Variant | None = None,
    games: Count | None = None,
    seed: Count = DEFAULT_SEED,
    margin: Fraction = DEFAULT_MARGIN,
    precision: Fraction | None = None,
    **running: Unpack[Running],
) -> Result:
    """Answers a built-in question, or a study file's, in words. With none, lists the built-in ones."""
    if question is None:
        return questions()
    with Run(running, in_short=not details) as run:
        found, stopping = find_question(question), _stopping(precision)
        seed, margin = inputs.read_seed(seed), _margin(margin)
        sizes = [] if players is None else inputs.read_players(players)
        narrowing = Narrowing(sizes, rules or {}, variant, policy_list(field), thorough)
        asking = Asking(found, narrowing, run.pool)

        def plan(games: int | None) -> Study:
            return asking.plan(games, seed, margin, stopping)

        # A file's own numbers of games hold only for the policies that it was written for.
        if games is None and not stopping and not narrowing.fields and all(each.games for each in asking.sections):
            return run.carry_out(Tallying(plan(None)))
        chosen = choose_games(games, DEFAULT_GAMES, stopping, lambda games: plan(games if stopping else None).plans)
        is_as_written = games is None and chosen == DEFAULT_GAMES and not stopping
        return run.carry_out(Tallying(plan(None if is_as_written else chosen)))


def tune(
    game: str,
    policy: PolicyLike,
    *,
    field: Policies | None = None,
    only: str | Sequence[str] | None = None,
    generations: Count = DEFAULT_GENERATIONS,
    trial_games: Count | None = None,
    spread: Fraction = FIRST_SPREAD,
    save: str | Path | None = None,
    players: Players | None = None,
    rules: Rules | None = None,
    variant: Variant | None = None,
    games: Count | None = None,
    seed: Count = DEFAULT_SEED,
    **running: Unpack[Running],
) -> Result:
    """Optimises a policy's parameters against a field, by default greedy, and confirms the winner on fresh deals.

    A small `spread`, as a share of each range, refines a good start. `save` writes the winner as a policy file.
    """
    with Run(running) as run:
        scope = _scope(inputs.read_setups(find_game(game), players, rules, variant), DEFAULT_GAMES, seed)
        start, *fields = read_entrants(scope.game, [policy, *(policy_list(field) or ["greedy"])], run.pool)
        parameters = tunable(start, inputs.as_list(only))
        rounds = inputs.read_count(generations, "--generations", most=MAX_GENERATIONS)
        width = inputs.read_fraction(spread, "--spread")

        def tuning_with(trial_games: int, games: int) -> Tuning:
            return Tuning(
                replace(scope, games=games), start, parameters, without_repeats(fields), rounds, trial_games, width
            )

        def all_trials(trial_games: int) -> list[Plan]:
            return tuning_with(trial_games * rounds * POPULATION, 1).trial_plans(0, [start])

        if trial_games is None:
            # It is part of what the run is, so no stopwatch chooses it.
            each_trial = affordable_games(all_trials, DEFAULT_TRIAL_GAMES, timed=False)
            if (seconds := expected_seconds(all_trials(each_trial))) > 2 * DEFAULT_SECONDS:
                notices.info(
                    "This may take %s minutes of one core. Lower --trial-games to shorten it.", f"{seconds / 60:,.0f}"
                )
        else:
            each_trial = inputs.read_count(trial_games, "--trial-games")
        chosen = choose_games(
            games, scope.games, scope.stopping, lambda games: tuning_with(1, games).confirmation().plans
        )
        tuning = tuning_with(each_trial, chosen)
        file = None if save is None else TunedFile(read_path(save), start, tuning.command)
        result = run.carry_out(_TuningWork(tuning))
        if file:
            file.write(tuning.winner, result.lead)
        return result


class _TuningWork:
    def __init__(self, tuning: Tuning) -> None:
        self._tuning, self._plans = tuning, tuning.confirmation().plans
        self._confirming: Tallying | None = None
        self.identity = identify("tune", *tuning.settings, plans=self._plans)
        self.name = folder_name("tune", self._plans[0].setup.game.name, self.identity)

    def restore(self, folder: RunFolder) -> list[Entrant]:
        if Checkpoint.read(folder).most_deals > max(plan.deals for plan in self._plans):
            raise longer_run(folder)
        return self._tuning.restore(folder)

    def perform(self, run: Run) -> Findings:
        run.write_plan("tune", self._tuning.command)
        run.try_policies((entrant, plan.setup) for plan in self._plans for entrant in plan.entrants)
        self._tuning.search(run.play_whole, run.folder)
        self._confirming = Tallying(self._tuning.confirmation())
        if run.folder:
            self._confirming.restore(run.folder)
        return self._confirming.perform(run)

    def so_far(self) -> Findings:
        return self._confirming.so_far() if self._confirming else self._tuning.findings_so_far()


def _scope(
    setups: Sequence[Setup],
    default_games: int,
    seed: Count,
    precision: Fraction | None = None,
    until_decided: bool = False,
    margin: Fraction = DEFAULT_MARGIN,
) -> Scope:
    return Scope(setups, default_games, inputs.read_seed(seed), _stopping(precision, until_decided), _margin(margin))


def _run(plan: Callable[[Scope], Study], scope: Scope, games: Count | None, run: Run) -> Result:
    chosen = choose_games(games, scope.games, scope.stopping, lambda games: plan(replace(scope, games=games)).plans)
    return run.carry_out(Tallying(plan(replace(scope, games=chosen))))


def _stopping(precision: Fraction | None, until_decided: bool = False) -> Stopping:
    return Stopping(None if precision is None else inputs.read_fraction(precision, "--precision"), bool(until_decided))


def _margin(margin: Fraction) -> float:
    return inputs.read_fraction(margin, "--margin", zero_allowed=True)
