"""The studies that play many games. Each mirrors the command of its name."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Unpack

from simcards import inputs
from simcards.api.catalogue import questions
from simcards.api.result import Result
from simcards.api.running import Run, Running, choose_games, identify, run_study
from simcards.core.policy import Value
from simcards.games import find_game
from simcards.inputs import DEFAULT_SEED, Count, Players, PolicyLike, Rules
from simcards.results.findings import Row
from simcards.runner.plan import Plan
from simcards.runner.scheduler import Job
from simcards.runner.store import TRIALS_FILE
from simcards.runner.tally import Tally
from simcards.stats.verdicts import DEFAULT_MARGIN
from simcards.studies.compare import plan_comparison
from simcards.studies.pace import affordable_games
from simcards.studies.questions.asking import DEFAULT_GAMES, plan_question, prepare_question
from simcards.studies.questions.file import find_question
from simcards.studies.questions.narrowing import Narrowing
from simcards.studies.simulate import plan_simulation, seat_tables
from simcards.studies.study import Stopping, Study
from simcards.studies.sweep import plan_sweep
from simcards.studies.tournament import plan_tournament
from simcards.studies.tune import DEFAULT_GENERATIONS, DEFAULT_TRIAL_GAMES, MAX_GENERATIONS, POPULATION, Tuning, tunable
from simcards.text import notices

Policies = PolicyLike | Sequence[PolicyLike]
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
    found, stopping, seed = find_game(game), _stopping(precision), inputs.read_seed(seed)
    tables = seat_tables(found, inputs.read_entrants(found, inputs.as_list(policies)), players, rules, variant)
    return _run(lambda games: plan_simulation(tables, games, seed, stopping), games, DEFAULT_GAMES, stopping, running)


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
    found, stopping, seed = find_game(game), _stopping(precision, until_decided), inputs.read_seed(seed)
    setups, margin = inputs.read_setups(found, players, rules, variant), _margin(margin)
    one, other, *fields = inputs.read_entrants(found, [policy, baseline, *inputs.as_list(field)])

    def plan(games: int) -> Study:
        return plan_comparison(setups, one, other, inputs.without_repeats(fields), games, seed, margin, stopping)

    return _run(plan, games, DEFAULT_GAMES, stopping, running)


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
    found, stopping, seed = find_game(game), _stopping(precision), inputs.read_seed(seed)
    setups = inputs.read_setups(found, players, rules, variant)
    named = inputs.as_list(policies) or [each for each in found.policies if "playouts" not in each.parameters]
    entrants = inputs.without_repeats(inputs.read_entrants(found, named))
    if 1 < len(entrants) < len(named):
        notices.info("A policy that is named twice enters once.")
    return _run(
        lambda games: plan_tournament(setups, entrants, mixed, games, seed, stopping),
        games,
        GAMES_FOR_MANY_RATES,
        stopping,
        running,
    )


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
    found, stopping, seed = find_game(game), _stopping(precision), inputs.read_seed(seed)
    setups, margin = inputs.read_setups(found, players, rules, variant), _margin(margin)
    base, *fields = inputs.read_entrants(found, [policy, *inputs.as_list(field)])
    values = inputs.read_vary(base.policy, vary)

    def plan(games: int) -> Study:
        return plan_sweep(setups, base, values, inputs.without_repeats(fields), games, seed, margin, stopping)

    return _run(plan, games, GAMES_FOR_MANY_RATES, stopping, running)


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
    narrowing = Narrowing(sizes, rules or {}, variant, inputs.as_list(field), thorough)
    prepared = prepare_question(found, narrowing)

    def plan(games: int | None) -> Study:
        return plan_question(found, narrowing, prepared, games, seed, margin, stopping)

    # A file's own numbers of games hold only for the policies that it was written for.
    if games is None and not stopping and not narrowing.fields and all(each.section.games for each in prepared):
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
    run, found, seed = Run(running), find_game(game), inputs.read_seed(seed)
    setups = inputs.read_setups(found, players, rules, variant)
    start, *fields = inputs.read_entrants(found, [policy, *(inputs.as_list(field) or ["greedy"])])
    parameters = tunable(start, inputs.as_list(only))
    rounds = inputs.read_count(generations, "--generations", most=MAX_GENERATIONS)

    def tuning_with(trial_games: int, games: int) -> Tuning:
        return Tuning(setups, start, parameters, inputs.without_repeats(fields), rounds, trial_games, games, seed)

    def all_trials(trial_games: int) -> list[Plan]:
        return tuning_with(trial_games * rounds * POPULATION, 1).trial_plans(0, [start])

    each_trial = (
        affordable_games(all_trials, DEFAULT_TRIAL_GAMES)
        if trial_games is None
        else inputs.read_count(trial_games, "--trial-games")
    )
    tuning = tuning_with(
        each_trial,
        choose_games(games, DEFAULT_GAMES, Stopping(), lambda games: tuning_with(1, games).confirmation([]).plans),
    )
    plans = tuning.confirmation([]).plans
    with run.opened(f"tune-{found.name}", identify("tune", parameters, rounds, each_trial, plans=plans), plans):
        return run.complete(tuning.confirmation(_search(tuning, run)))


def _search(tuning: Tuning, run: Run) -> list[Row]:
    def play(plans: Sequence[Plan]) -> list[Tally]:
        tallies = [Tally.empty(plan) for plan in plans]
        run.play([Job([tally]) for tally in tallies])
        return tallies

    earlier = run.folder.read_json(TRIALS_FILE)["trials"] if run.folder and run.folder.has(TRIALS_FILE) else []
    if earlier:
        notices.info("Resuming the search after generation %s.", min(len(earlier), tuning.generations))
    run.write_plan("tune", tuning.command)
    trials: list[Row] = []
    try:
        for trial in tuning.search(play, earlier):
            trials.append(trial)
            if len(trials) > len(earlier):
                notices.info("%s", tuning.describe(trial))
                if run.folder:
                    run.folder.write_json(TRIALS_FILE, {"trials": trials})
    except KeyboardInterrupt:
        raise run.interrupted(tuning.findings_so_far(trials)) from None
    return trials


def _run(
    plan: Callable[[int], Study], games: Count | None, default: int, stopping: Stopping, running: Running
) -> Result:
    run = Run(running)
    return run_study(plan(choose_games(games, default, stopping, lambda games: plan(games).plans)), run)


def _stopping(precision: Fraction | None, until_decided: bool = False) -> Stopping:
    return Stopping(None if precision is None else inputs.read_fraction(precision, "--precision"), bool(until_decided))


def _margin(margin: Fraction) -> float:
    return inputs.read_fraction(margin, "--margin", zero_allowed=True)
