"""Optimising a policy's parameters with CMA-ES, and confirming the winner on deals that the search never saw."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from simcards.core.game import Setup
from simcards.core.policy import Parameter, Range, Value
from simcards.core.streams import derive
from simcards.errors import InputError, unknown
from simcards.inputs import MAX_SEED
from simcards.players.entrant import Entrant
from simcards.results import wording
from simcards.results.findings import Findings, Row, Tables, distinct, grouped
from simcards.runner.plan import Plan, among
from simcards.runner.tally import Tally
from simcards.stats.verdicts import DEFAULT_MARGIN
from simcards.studies.compare import effects_plan, judged_arguments, plan_comparison
from simcards.studies.study import Part, Stopping, Study, command_line
from simcards.text import listed, notices

DEFAULT_GENERATIONS, MAX_GENERATIONS = 30, 1_000
DEFAULT_TRIAL_GAMES = 20_000
POPULATION = 12
_FIRST_SPREAD = 0.3  # of each parameter's range
_FINALISTS = 6
_FINAL_LENGTH = 8  # times a trial's games

Play = Callable[[Sequence[Plan]], Sequence[Tally]]


def tunable(policy: Entrant, only: Sequence[str]) -> list[Parameter]:
    parameters = policy.policy.parameters
    for name in only:
        if name not in parameters:
            raise unknown("parameter", name, parameters, where=f"{policy.label}: ")
    wanted = [each for each in parameters.values() if not only or each.name in only]
    chosen = [each for each in wanted if each.range or each.kind is bool]
    fixed = [each.name for each in wanted if each not in chosen]
    if not chosen or (only and fixed):
        lack = f"has no range for {listed(fixed)}" if fixed else "has no parameters"
        raise InputError(
            f"{policy.label} {lack} to tune. Declare one as `keep: Annotated[int, simcards.Range(0, 5)] = 2`."
        )
    if fixed:
        notices.info("Leaving %s alone: no range is declared.", listed(fixed))
    return chosen


def _span(parameter: Parameter) -> tuple[float, float]:
    """Its ends, set so that every whole value gets an equal stretch between them."""
    limits, rounding = parameter.range or Range(0, 1), 0 if parameter.kind is float else 0.499
    return limits.low - rounding, limits.high + rounding


def _to_unit(parameter: Parameter, value: Value) -> float:
    low, high = _span(parameter)
    return (value - low) / (high - low) if high > low else 0.5


def _from_unit(parameter: Parameter, unit: float) -> Value:
    low, high = _span(parameter)
    value = low + unit * (high - low)
    if parameter.kind is float:
        return min(max(float(f"{value:.3g}"), low), high)
    limits = parameter.range or Range(0, 1)
    return int(min(max(round(value), np.ceil(limits.low)), np.floor(limits.high)))


@dataclass(frozen=True)
class Tuning:
    setups: Sequence[Setup]
    policy: Entrant
    parameters: Sequence[Parameter]
    fields: Sequence[Entrant]
    generations: int
    trial_games: int
    games: int
    seed: int

    @property
    def command(self) -> str:
        only = [word for each in self.parameters for word in ("--only", each.name)]
        only = only if len(self.parameters) < len(self.policy.policy.parameters) else []
        effort = ["--generations", self.generations, "--trial-games", wording.short_count(self.trial_games)]
        words = [self.policy.spec, *only, *judged_arguments(self.fields, DEFAULT_MARGIN, Stopping()), *effort]
        return command_line("tune", self.setups, *words, games=self.games, seed=self.seed)

    def trial_plans(self, generation: int, candidates: Sequence[Entrant], length: int = 1) -> list[Plan]:
        """Each generation has deals of its own, and none has those of `seed` itself, which confirm the winner."""
        seed = derive(self.seed, generation) & MAX_SEED
        games = -(-self.trial_games * length // (len(self.setups) * len(self.fields)))
        return [effects_plan(setup, candidates, self.fields, games, seed) for setup in self.setups]

    def search(self, play: Play, earlier: Sequence[Row]) -> Iterator[Row]:
        """Yields each generation's trial, and last the final's. Those in `earlier` are not played again."""
        optimiser, seen = self._optimiser(), []

        def trial(generation: int, candidates: list[Entrant], length: int = 1) -> Row:
            if generation <= len(earlier):
                return earlier[generation - 1]
            return self._score(generation, candidates, play(self.trial_plans(generation, candidates, length)))

        for generation in range(1, self.generations + 1):
            points = optimiser.ask()
            candidates = [self._candidate(point) for point in points]
            outcome = trial(generation, [self.policy, self._candidate(optimiser.result.xfavorite), *candidates])
            gains = outcome["gains"][2:]
            with warnings.catch_warnings(action="ignore"):
                optimiser.tell(points, [-gain for gain in gains])
            seen += list(zip(gains, candidates, strict=True))
            yield outcome
        best = dict.fromkeys(candidate for _, candidate in sorted(seen, key=lambda pair: -pair[0]))
        finalists = [self.policy, self._candidate(optimiser.result.xfavorite), *list(best)[:_FINALISTS]]
        yield trial(self.generations + 1, finalists, _FINAL_LENGTH)

    def _optimiser(self) -> Any:
        with warnings.catch_warnings(action="ignore"):
            import cma

        start = [_to_unit(each, self.policy.policy.values[each.name]) for each in self.parameters]
        normal = np.random.default_rng(self.seed).standard_normal
        options = {
            "bounds": [0, 1],
            "popsize": POPULATION,
            "verbose": -9,
            "seed": np.nan,
            "randn": lambda *shape: normal(shape),
        }
        # CMA-ES needs two dimensions; a spare one does no harm.
        return cma.CMAEvolutionStrategy(start + [0.5] * (len(start) == 1), _FIRST_SPREAD, options)

    def _candidate(self, point: Sequence[float]) -> Entrant:
        return self.policy.using(
            **{each.name: _from_unit(each, float(unit)) for each, unit in zip(self.parameters, point, strict=False)}
        )

    def _score(self, generation: int, candidates: Sequence[Entrant], tallies: Sequence[Tally]) -> Row:
        """Each candidate's gain over the first, as a mean over table sizes and fields."""
        gains = []
        for candidate in candidates:
            effects = [
                tally.win_rate(among(tally.plan.setup, candidate, field))
                - tally.win_rate(among(tally.plan.setup, self.policy, field))
                for tally in tallies
                for field in self.fields
            ]
            gains.append(float(np.mean([effect.value for effect in effects])))
        return {
            "generation": generation,
            "gains": gains,
            "settings": [dict(each.policy.settings) for each in candidates],
            "games": sum(tally.games for tally in tallies),
        }

    def describe(self, trial: Row) -> str:
        """A line of progress."""
        stage = (
            f"Generation {trial['generation']} of {self.generations}"
            if trial["generation"] <= self.generations
            else "Final"
        )
        return f"{stage}: the best candidate gains {wording.points(max(trial['gains'][1:]))} points."

    def _winner(self, trials: Sequence[Row]) -> Entrant:
        return (
            self.policy.using(**trials[-1]["settings"][int(np.argmax(trials[-1]["gains"]))]) if trials else self.policy
        )

    def _tables(self, trials: Sequence[Row]) -> Tables:
        sizes, winner = [each.players for each in self.setups], self._winner(trials)
        columns = self.setups[0].columns | {"players": ",".join(map(str, sizes)) if sizes[1:] else sizes[0]}
        start, end = self.policy.policy.values, winner.policy.values
        return {
            "tuned": [
                {
                    **columns,
                    "policy": winner.spec,
                    "parameter": each.name,
                    "start": start[each.name],
                    "value": end[each.name],
                }
                for each in self.parameters
            ],
            "progress": [
                {
                    **columns,
                    "generation": trial["generation"],
                    "centre": trial["gains"][1],
                    "best": max(trial["gains"][2:]),
                    "median": float(np.median(trial["gains"][2:])),
                    "games": trial["games"],
                }
                for trial in trials[: self.generations]
            ],
        }

    def confirmation(self, trials: Sequence[Row]) -> Study:
        """The study that sets the best of the last trial against the starting point."""
        study = plan_comparison(
            self.setups,
            self._winner(trials),
            self.policy,
            self.fields,
            self.games,
            self.seed,
            DEFAULT_MARGIN,
            Stopping(),
        )
        return replace(
            study,
            name="tune",
            title=f"{self.setups[0].game.title}: tuning {self.policy.label}",
            command=self.command,
            parts=[Part(part.plans, part.read, part.watched) for part in study.parts],
            framing=lambda tables: tables | self._tables(trials),
            conclude=_conclude,
            method=["The effects come from fresh deals, which the search never saw.", *study.method],
            earlier_games=sum(trial["games"] for trial in trials),
        )

    def findings_so_far(self, trials: Sequence[Row]) -> Findings:
        study = self.confirmation(trials)
        findings = study.findings([Tally.empty(plan) for plan in study.plans], partial=True)
        lead = f"The best so far, not yet confirmed: {self._winner(trials).spec}"
        return replace(findings, tables=self._tables(trials), lead=lead, method=[])


def _conclude(tables: Tables) -> tuple[str, list[str]]:
    effects, spec = tables["effects"], tables["tuned"][0]["policy"]
    if all(row["start"] == row["value"] for row in tables["tuned"]):
        return f"The search found nothing better than the starting point. Use: {spec}", []
    details = [
        f"On fresh deals against {field} opponents, it {wording.verdicts_by_size(own)}."
        for field, own in grouped(effects, "field").items()
    ]
    if "helps" not in distinct(effects, "verdict"):
        return f"The best setting found was not confirmed to be better than the start: {spec}", details
    if "hurts" in distinct(effects, "verdict"):
        return f"The best setting on average is worse than the start at some tables. Use: {spec}", details
    return f"Use: {spec}", details
