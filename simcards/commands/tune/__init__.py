"""`tune` optimises a policy's parameters, and confirms the winner on deals that the search never saw."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Unpack

import msgspec
import numpy as np

from simcards.commands import options as o
from simcards.commands.compare import plan_comparison
from simcards.commands.effects import effects_plan, verdicts_by_size
from simcards.commands.scope import DEFAULT_GAMES, Scope, choose_games, read_scope
from simcards.commands.tune.optimiser import FIRST_SPREAD, POPULATION, Optimiser, tunable
from simcards.commands.tune.rows import Generation, TunedEffect, TunedValue
from simcards.commands.tune.tuned_file import TunedFile
from simcards.core import inputs
from simcards.core.arguments import Option
from simcards.core.inputs import Count
from simcards.core.parameters import Parameter, Value
from simcards.core.shell import exact_percent, short_count
from simcards.core.streams import DEFAULT_SEED, MAX_SEED, derive
from simcards.games import find_game
from simcards.players.entrant import Entrant
from simcards.players.loading import policy_list, read_entrants, without_repeats
from simcards.report.findings import Findings
from simcards.report.folder import TRIALS_FILE, RunFolder
from simcards.report.result import Result
from simcards.report.rows import Row, Tables, distinct, grouped
from simcards.report.wording import in_hundred
from simcards.run.checkpoint import Checkpoint
from simcards.run.pace import DEFAULT_SECONDS, affordable_games, expected_seconds
from simcards.run.plan import Plan, among
from simcards.run.run import Run, Running, identify
from simcards.run.search_work import SearchWork, as_confirmation
from simcards.run.study import Conclusion, Study
from simcards.run.study_work import longer_run
from simcards.run.tally import Tally
from simcards.text import notices, read_path

DEFAULT_GENERATIONS, MAX_GENERATIONS = 30, 1_000
DEFAULT_TRIAL_GAMES = 20_000
_FINALISTS = 6
_FINAL_LENGTH = 8  # times a trial's games


def tune(
    game: o.Game,
    policy: o.Policy,
    *,
    field: o.Field = None,
    only: Annotated[str | Sequence[str] | None, Option("NAME", "Tune just this parameter.", gather=list)] = None,
    generations: Annotated[Count, Option("N", "Rounds of 12 candidates.  [default: 30]")] = DEFAULT_GENERATIONS,
    trial_games: Annotated[Count | None, Option("N", "Games for each candidate.  [default: 20k]")] = None,
    spread: Annotated[
        float | str, Option("PERCENT", "First steps, as a share of each range. 5% refines.  [default: 30%]")
    ] = FIRST_SPREAD,
    save: Annotated[str | Path | None, Option("FILE", "Write the result as a policy file.")] = None,
    players: o.Players = None,
    rules: o.Rules = None,
    variant: o.Variant = None,
    games: o.Games = None,
    seed: o.Seed = DEFAULT_SEED,
    **running: Unpack[Running],
) -> Result:
    """Optimises a policy's parameters against a field, by default greedy, and confirms the winner on fresh deals."""
    with Run(running) as run:
        scope = read_scope(inputs.read_setups(find_game(game), players, rules, variant), DEFAULT_GAMES, seed)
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
        result = run.carry_out(tuning)
        if file:
            file.write(tuning.winner, result.lead)
        return result


class Trial(msgspec.Struct, forbid_unknown_fields=True):
    """The result of one generation, or of the final. Its first two candidates are the start and the search's centre."""

    generation: int
    gains: list[float]
    settings: list[dict[str, Value]]
    games: int

    def __post_init__(self) -> None:
        if not len(self.gains) == len(self.settings) > 2:
            raise ValueError("a trial has a gain for each candidate")


class _SavedTrials(msgspec.Struct, forbid_unknown_fields=True):
    format: int
    trials: list[Trial]


class Tuning(SearchWork):
    """The work of `tune`: generations of candidates, a final among the best, and the winner's confirmation."""

    def __init__(
        self,
        scope: Scope,
        policy: Entrant,
        parameters: Sequence[Parameter],
        fields: Sequence[Entrant],
        generations: int,
        trial_games: int,
        spread: float,
    ) -> None:
        self._scope, self._policy, self._parameters, self._fields = scope, policy, parameters, fields
        self._generations, self._trial_games, self._spread = generations, trial_games, spread
        self._trials: list[Trial] = []
        self._saved: list[Trial] = []  # those that were restored, or have been written since
        command = scope.command(
            "tune",
            policy,
            only=[each.name for each in parameters] if len(parameters) < len(policy.values) else None,
            field=[each.spec for each in fields],
            generations=generations,
            trial_games=short_count(trial_games),
            spread=None if spread == FIRST_SPREAD else exact_percent(spread),
        )
        ranges = [(each.name, str(each.range)) for each in parameters]
        self._plans = plan_comparison(scope, policy, policy, fields).plans
        identity = identify("tune", ranges, generations, trial_games, spread, plans=self._plans)
        super().__init__("tune", scope.game.name, identity, command)

    def trial_plans(self, generation: int, candidates: Sequence[Entrant], length: int = 1) -> list[Plan]:
        """Returns a generation's plans. Each has deals of its own, and none has those that confirm the winner."""
        setups, seed = self._scope.setups, derive(self._scope.seed, generation) & MAX_SEED
        games = -(-self._trial_games * length // (len(setups) * len(self._fields)))
        return [effects_plan(setup, candidates, self._fields, games, seed) for setup in setups]

    def restore(self, folder: RunFolder) -> list[Entrant]:
        """Takes up the folder's trials, and returns who played in them."""
        if Checkpoint.read(folder).most_deals > max(plan.deals for plan in self._plans):
            raise longer_run(folder)
        self._saved = []
        try:
            if folder.has(TRIALS_FILE):
                self._saved = msgspec.convert(folder.read_json(TRIALS_FILE), _SavedTrials).trials
        except msgspec.ValidationError:
            raise folder.damaged(TRIALS_FILE) from None
        return [self._policy, *self._fields] if self._saved else []

    def search(self, run: Run) -> None:
        """Plays every generation and the final, but for those that were restored."""
        run.try_policies((entrant, plan.setup) for plan in self._plans for entrant in plan.entrants)
        if self._saved:
            notices.info("Resuming the search after generation %s.", min(len(self._saved), self._generations))
        optimiser = Optimiser(self._policy, self._parameters, self._scope.seed, self._spread)
        seen: list[tuple[float, Entrant]] = []
        for _ in range(self._generations):
            candidates = optimiser.ask()
            gains = self._gains(run, optimiser.centre, candidates)
            optimiser.tell(gains)
            seen += zip(gains, candidates, strict=True)
        best_first = distinct(candidate for _, candidate in sorted(seen, key=lambda pair: -pair[0]))
        self._gains(run, optimiser.centre, best_first[:_FINALISTS], _FINAL_LENGTH)

    def save_search(self, folder: RunFolder) -> None:
        if len(self._trials) > len(self._saved):
            folder.write_json(TRIALS_FILE, {"trials": msgspec.to_builtins(self._trials)})
            self._saved = list(self._trials)

    def _gains(self, run: Run, centre: Entrant, candidates: Sequence[Entrant], length: int = 1) -> list[float]:
        """Returns each candidate's gain in the next trial, which is played unless it was restored."""
        index = len(self._trials)
        entrants = [self._policy, centre, *candidates]
        if index < len(self._saved) and self._saved[index].settings != _settings(entrants):
            notices.info(
                "This version of cma tries other candidates from generation %s on, so they are played.", index + 1
            )
            del self._saved[index:]
        if index < len(self._saved):
            self._trials.append(self._saved[index])
        else:
            self._add_trial(entrants, run.play_whole(self.trial_plans(index + 1, entrants, length)))
            if run.folder:
                self.save_search(run.folder)
        return self._trials[index].gains[2:]

    def _add_trial(self, candidates: Sequence[Entrant], tallies: Sequence[Tally]) -> None:
        def gain(candidate: Entrant) -> float:
            """Returns the candidate's gain over the start, as a mean over table sizes and fields."""
            effects = [
                tally.win_rate(among(tally.plan.setup, candidate, field)).value
                - tally.win_rate(among(tally.plan.setup, self._policy, field)).value
                for tally in tallies
                for field in self._fields
            ]
            return float(np.mean(effects))

        generation, gains = len(self._trials) + 1, list(map(gain, candidates))
        self._trials.append(Trial(generation, gains, _settings(candidates), sum(tally.games for tally in tallies)))
        stage = f"Generation {generation} of {self._generations}" if generation <= self._generations else "Final"
        notices.info("%s: the best candidate gains %s games in 100.", stage, in_hundred(max(gains[1:])))

    @property
    def winner(self) -> Entrant:
        """The best candidate of the latest trial, or the start if there has been none."""
        if not self._trials:
            return self._policy
        last = self._trials[-1]
        return self._policy.using(**last.settings[int(np.argmax(last.gains))])

    def _rows(self) -> Iterator[Row]:
        where, winner = self._scope.span, self.winner
        for name in (each.name for each in self._parameters):
            yield TunedValue(*where, winner.spec, name, self._policy.policy.values[name], winner.policy.values[name])
        for trial in self._trials[: self._generations]:
            _, centre, *gains = trial.gains
            yield Generation(*where, trial.generation, centre, max(gains), float(np.median(gains)), trial.games)

    def confirmation(self, folder: RunFolder | None = None) -> Study:
        """Returns the study that sets the best of the last trial against the starting point."""
        comparison = plan_comparison(self._scope, self.winner, self._policy, self._fields)
        note = "The effects come from fresh deals, which the search never saw."
        return replace(
            as_confirmation(comparison, TunedEffect, list(self._rows()), note),
            name="tune",
            title=f"{self._scope.game.title}: tuning {self._policy.label}",
            command=self.command,
            conclude=_conclude,
            earlier_games=sum(trial.games for trial in self._trials),
        )

    def unconfirmed(self) -> Findings:
        study = self.confirmation()
        findings = study.findings([Tally.empty(plan) for plan in study.plans], partial=True)
        lead = f"The best so far, not yet confirmed: {self.winner.spec}"
        return replace(findings, tables=Tables(self._rows(), listed=(TunedValue, Generation)), lead=lead, method=[])


def _settings(candidates: Sequence[Entrant]) -> list[dict[str, Value]]:
    return [dict(each.policy.settings) for each in candidates]


def _conclude(tables: Tables) -> Conclusion:
    spec, verdicts = tables[TunedValue][0].policy, {row.verdict for row in tables[TunedEffect]}
    if all(row.start == row.value for row in tables[TunedValue]):
        return Conclusion(f"The search found nothing better than the starting point. Use: {spec}")
    details = [
        f"On fresh deals against {field} opponents, it {verdicts_by_size(effects)}."
        for field, effects in grouped(tables[TunedEffect], lambda row: row.field).items()
    ]
    if "helps" not in verdicts:
        return Conclusion(f"The best setting found was not confirmed to be better than the start: {spec}", details)
    if "hurts" in verdicts:
        return Conclusion(f"The best setting on average is worse than the start at some tables. Use: {spec}", details)
    return Conclusion(f"Use: {spec}", details)
