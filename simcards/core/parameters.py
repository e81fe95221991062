"""A policy's parameters: its keyword defaults, with their types and ranges."""

import inspect
import math
import numbers
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Annotated, Any, get_args, get_origin

from simcards.errors import InputError, PolicyError, brief

Value = int | float | bool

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
        """Returns the value of this parameter's type that `given`, a number or its text, stands for."""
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


def parameters_of(function: Callable[..., object], name: str, is_compiled: bool) -> dict[str, Parameter]:
    """Returns a policy's parameters by name. An uncompiled policy's defaults that aren't numbers are left out."""
    where, parameters = f"policy {name}", {}
    for each in _after_view_and_rng(function, where, is_compiled):
        annotation = _evaluated(each, function, where)
        kind, *extras = get_args(annotation) if get_origin(annotation) is Annotated else [annotation]
        kind = type(each.default) if kind is each.empty else kind
        is_number = kind in tuple(_KIND_NAMES) and (is_compiled or isinstance(each.default, numbers.Real))
        if each.default is each.empty or (is_compiled and not is_number):
            raise PolicyError(f"{where}: parameter {each.name} must be an int, float or bool with a default.")
        if is_number:
            limits = next((extra for extra in extras if isinstance(extra, Range)), None)
            meaning = next((extra for extra in extras if isinstance(extra, str)), "")
            parameter = Parameter(each.name, kind, each.default, limits, meaning)
            try:
                parameters[each.name] = replace(parameter, default=parameter.read(each.default))
            except InputError as error:
                raise PolicyError(f"{where} has a wrong default: {error}") from None
    return parameters


def _after_view_and_rng(function: Callable[..., object], where: str, is_compiled: bool) -> list[inspect.Parameter]:
    declared = list(inspect.signature(function).parameters.values())
    named = [each for each in declared if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
    if inspect.isclass(function):
        if not any("__call__" in vars(each) for each in function.__mro__):
            raise PolicyError(f"{where} needs a method __call__(self, view, rng), which returns its move.")
        return named
    has_stars = len(named) < len(declared)
    if (has_stars and is_compiled) or (len(named) < 2 and not has_stars):
        raise PolicyError(f"{where} must take (view, rng), and then only parameters with defaults.")
    return named[2:]


def _evaluated(parameter: inspect.Parameter, function: Callable[..., object], where: str) -> Any:
    """Returns the annotation, evaluated only for a number, since another may name what only a type checker imports."""
    if not (isinstance(parameter.annotation, str) and isinstance(parameter.default, numbers.Real)):
        return parameter.annotation
    defining = inspect.unwrap(vars(function).get("__init__", function) if inspect.isclass(function) else function)
    module = inspect.getmodule(function)
    try:
        return eval(
            parameter.annotation, getattr(defining, "__globals__", None) or dict(vars(module) if module else {})
        )
    except NameError as error:
        raise PolicyError(f"{where}: in the type of {parameter.name}, {error}.") from None
