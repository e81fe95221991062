"""CMA-ES over a policy's parameters."""

import warnings
from collections.abc import Sequence

import numpy as np

from simcards.core.parameters import Parameter, Range, Value
from simcards.errors import InputError, unknown
from simcards.players.entrant import Entrant
from simcards.report.backend import import_matplotlib
from simcards.text import listed, notices

POPULATION = 12
FIRST_SPREAD = 0.3  # of each parameter's range


def tunable(policy: Entrant, only: Sequence[str]) -> list[Parameter]:
    """Returns the parameters to tune: those in `only`, or else every switch and every number with a range."""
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


class Optimiser:
    """A CMA-ES search, in which each parameter's range is scaled to run from 0 to 1."""

    def __init__(self, start: Entrant, parameters: Sequence[Parameter], seed: int, spread: float) -> None:
        import_matplotlib()  # as cma would
        with warnings.catch_warnings(action="ignore"):
            import cma

        self._start, self._parameters = start, parameters
        point = [_to_unit(each, start.policy.values[each.name]) for each in parameters]
        normal = np.random.default_rng(seed).standard_normal
        options = {"bounds": [0, 1], "popsize": POPULATION, "verbose": -9, "seed": np.nan}
        # CMA-ES needs two dimensions; a spare one does no harm.
        self._strategy = cma.CMAEvolutionStrategy(
            point if len(point) > 1 else [*point, 0.5], spread, options | {"randn": lambda *shape: normal(shape)}
        )

    @property
    def centre(self) -> Entrant:
        """The policy at the mean of the search's distribution."""
        return self._entrant(self._strategy.result.xfavorite)

    def ask(self) -> list[Entrant]:
        """Returns the next generation's candidates."""
        self._points = self._strategy.ask()
        return list(map(self._entrant, self._points))

    def tell(self, gains: Sequence[float]) -> None:
        """Moves the search on, by the gains of the candidates that `ask` last returned."""
        with warnings.catch_warnings(action="ignore"):
            self._strategy.tell(self._points, [-gain for gain in gains])

    def _entrant(self, point: Sequence[float]) -> Entrant:
        units = zip(self._parameters, point, strict=False)
        return self._start.using(**{each.name: _from_unit(each, float(unit)) for each, unit in units})


def _span(parameter: Parameter) -> tuple[float, float]:
    """Returns the ends of the parameter's range, widened so that every whole value gets an equal stretch."""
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
