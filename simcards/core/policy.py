"""Policies: plain functions with named, typed parameters."""

import inspect
import io
import math
import numbers
import pickle
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Annotated, get_args, get_origin

from simcards.compiling.origins import is_ours
from simcards.compiling.snapshot import Preset
from simcards.errors import InputError, PolicyError, brief, unknown
from simcards.text import spell

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from simcards.core.game import Setup

Value = int | float | bool
Cost = Callable[[Mapping[str, Value]], float]  # from a policy's values to the seconds that one seat takes in a deal

# While this is set, it makes the calls that plain Python makes of built-in policies.
built_in_runner: ContextVar[Callable[..., int] | None] = ContextVar("built_in_runner", default=None)

_TRUTH = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}
_KIND_NAMES = {bool: "true or false", int: "a whole number", float: "a number"}


@dataclass(frozen=True)
class Range:
    """The values that a parameter may take, both ends included: `Annotated[int, Range(0, 5)]`."""

    low: float
    high: float

    def __post_init__(self) -> None:
        if not -math.inf < self.low <= self.high < math.inf:
            raise InputError(f"Range({self.low}, {self.high}) needs two finite ends, the lower one first.")

    def __str__(self) -> str:
        return f"{self.low}..{self.high}"


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: type
    default: Value
    range: Range | None = None
    meaning: str = ""

    def read(self, given: object) -> Value:
        """The value of this parameter's type that `given`, a number or its text, stands for."""
        value = _convert(given, self.kind)
        if value is None:
            raise InputError(f"parameter {self.name} takes {_KIND_NAMES[self.kind]}, not {brief(given)}.")
        if self.range and not self.range.low <= value <= self.range.high:
            raise InputError(f"parameter {self.name} must be in the range {self.range}, not {value}.")
        return value


def _convert(given: object, kind: type) -> Value | None:
    text = str(given).strip().lower()
    if kind is bool:
        return _TRUTH.get(text)
    try:
        if kind is float:
            return float(text) if math.isfinite(float(text)) else None
        number = int(float(given)) if isinstance(given, numbers.Real) and text.endswith(".0") else int(text)
    except ValueError:
        return None
    return number if abs(number) < 1 << 63 else None


@dataclass(frozen=True, eq=False, repr=False)
class Policy(Preset):
    """A way to play one game. Made by `@maija.policy` or `@sedma.policy`, and callable like its function."""

    game: str
    name: str
    summary: str
    function: Callable[..., int]
    parameters: Mapping[str, Parameter]
    settings: Mapping[str, Value] = field(default_factory=dict)
    source: str = ""  # if it was loaded from a file: a digest of that and of the neighbours that it imported
    cost: Cost | None = None  # declared by policies that take far longer than the engine does
    # A network's. Their address follows the function's other arguments, so new weights need no compile.
    weights: "NDArray[np.int16] | None" = None
    trained_for: "tuple[Setup, ...]" = ()

    @classmethod
    def define(cls, game: str, function: Callable[..., int]) -> "Policy":
        if not inspect.isfunction(function):
            raise PolicyError(f"@{game}.policy goes on a plain function, not on {brief(function)}.")
        summary = " ".join((inspect.getdoc(function) or "").split("\n\n")[0].split())
        return cls(game, function.__name__, summary, function, _parameters_of(function))

    def using(self, /, **settings: object) -> "Policy":
        """The same policy with other parameter values."""
        for name in settings:
            if name not in self.parameters:
                raise unknown("parameter", name, self.parameters, where=f"{self.name}: ")
        read = {name: self.parameters[name].read(value) for name, value in settings.items()}
        return replace(self, settings={**self.settings, **read})

    def preset(self, name: str, summary: str) -> "Policy":
        """A policy of its own, whose defaults are this one's present values."""
        parameters = {key: replace(self.parameters[key], default=value) for key, value in self.values.items()}
        return replace(self, name=name, summary=summary, parameters=parameters, settings={})

    @property
    def values(self) -> dict[str, Value]:
        return {name: self.settings.get(name, parameter.default) for name, parameter in self.parameters.items()}

    @property
    def is_built_in(self) -> bool:
        return is_ours(self.function)

    @property
    def defaults(self) -> tuple[Value, ...]:
        return tuple(self.values.values())

    @property
    def arguments(self) -> tuple[Value, ...]:
        """All that its function takes after the view and the random stream."""
        return self.defaults if self.weights is None else (*self.defaults, self.weights.ctypes.data)

    def __call__(self, view: object, rng: object, *values: Value, **settings: Value) -> int:
        later = dict(list(self.values.items())[len(values) :])
        if self.weights is not None:
            return self.function(view, rng, *values, **{**later, **settings}, address=self.weights.ctypes.data)
        if (run := built_in_runner.get()) and self.is_built_in:
            return run(self, view, rng, values, {**later, **settings})
        return self.function(view, rng, *values, **{**later, **settings})

    def __reduce__(self) -> tuple[object, ...]:
        """Its function goes by value: the name that pickle would look it up by is the policy's."""
        import cloudpickle

        class ByValue(cloudpickle.Pickler):
            def reducer_override(self, value: object) -> object:
                is_policy = isinstance(value, Policy)
                return (object.__new__, (Policy,), vars(value)) if is_policy else super().reducer_override(value)

        ByValue(pickled := io.BytesIO()).dump(self)
        return pickle.loads, (pickled.getvalue(),)

    def __str__(self) -> str:
        """The policy as it is written on the command line."""
        settings = ",".join(f"{name}={spell(value)}" for name, value in self.settings.items())
        return f"{self.name}:{settings}" if settings else self.name

    def __repr__(self) -> str:
        return f"<{self.game} policy {self}>"


def costing(cost: Cost) -> Callable[[Policy], Policy]:
    """Declares a slow policy's cost, which lowers the default number of games and keeps it out of default cups."""
    return lambda policy: replace(policy, cost=cost)


def _parameters_of(function: Callable[..., int]) -> dict[str, Parameter]:
    declared = list(inspect.signature(function).parameters.values())
    where = f"policy {function.__name__}"
    if len(declared) < 2 or any(each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD) for each in declared):
        raise PolicyError(f"{where} must take (view, rng), and then only parameters with defaults.")
    parameters = {}
    for each in declared[2:]:
        annotation = _evaluated(each, function)
        kind, *extras = get_args(annotation) if get_origin(annotation) is Annotated else [annotation]
        kind = type(each.default) if kind is each.empty else kind
        if each.default is each.empty or kind not in _KIND_NAMES:
            raise PolicyError(f"{where}: parameter {each.name} must be an int, float or bool with a default.")
        limits = next((extra for extra in extras if isinstance(extra, Range)), None)
        meaning = next((extra for extra in extras if isinstance(extra, str)), "")
        parameter = Parameter(each.name, kind, each.default, limits, meaning)
        try:
            parameters[each.name] = replace(parameter, default=parameter.read(each.default))
        except InputError as error:
            raise PolicyError(f"{where} has a wrong default: {error}") from None
    return parameters


def _evaluated(parameter: inspect.Parameter, function: Callable[..., int]) -> object:
    """Only parameters' annotations are needed: the view's may name something imported just for a type checker."""
    if not isinstance(parameter.annotation, str):
        return parameter.annotation
    try:
        return eval(parameter.annotation, function.__globals__)
    except NameError as error:
        raise PolicyError(f"policy {function.__name__}: in the type of {parameter.name}, {error}.") from None
