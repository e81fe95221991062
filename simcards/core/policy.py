"""Policies: plain functions with named, typed parameters."""

import functools
import inspect
import io
import linecache
import marshal
import pickle
import pkgutil
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from types import CodeType
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, cast, overload

from simcards.core.parameters import Parameter, Value, parameters_of
from simcards.core.vocabulary import Sentence
from simcards.errors import InputError, PolicyError, brief, unknown
from simcards.jit.origins import is_ours
from simcards.jit.snapshot import Preset
from simcards.jit.structs import Struct
from simcards.text import spell

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Cost = Callable[[Mapping[str, Value]], float]  # from a policy's values to the seconds that one seat takes in a deal
# Calls a function of ours compiled: with a view, a struct, and numbers that are like these examples. None if it can't.
Runner = Callable[[Callable[..., int], object, object, tuple[Value, ...], tuple[Value, ...]], int | None]

# While this is set, it makes the calls that plain Python makes of built-in policies.
built_in_runner: ContextVar[Runner | None] = ContextVar("built_in_runner", default=None)


class Sentences(Protocol):
    """What a policy obeys, if it is a strategy."""

    @property
    def sentences(self) -> tuple[Sentence, ...]: ...

    def ask(self, base: "Policy", view: object, rng: object, arguments: tuple[Value, ...]) -> int:
        """Returns the move that the base makes under these sentences."""


@dataclass(frozen=True, eq=False, repr=False)
class Policy(Preset):
    """A way to play one game, which `@maija.policy` or `@sedma.policy` makes. It is called like its function."""

    game: str
    name: str
    summary: str
    function: Callable[..., Any]  # or a class, whose objects are called
    parameters: Mapping[str, Parameter]
    settings: Mapping[str, Value] = field(default_factory=dict)
    compiled: bool = True
    # If it was loaded from a file: that, its name there, and a digest of the file and the neighbours that it imported.
    home: tuple[str, str] | None = None
    source: str = ""
    cost: Cost | None = None  # declared by policies that take far longer than the engine does
    # A network's weights. Their address follows the function's other arguments, so new ones need no compile.
    weights: "NDArray[np.int16] | None" = None
    trained_for: tuple[Any, ...] = ()  # the Setups that they were trained for
    rater: Callable[[Any, int], list[tuple[int, float]]] | None = None  # of a view, by the weights at an address
    strategy: Sentences | None = None  # then all the other fields but the name and the summary are its base's

    @classmethod
    def define(cls, game: str, function: Callable[..., Any], compiled: bool = True) -> "Policy":
        """Returns the policy of a function or class, or raises PolicyError if that can't be one."""
        if not callable(function) or isinstance(function, Policy):
            raise PolicyError(f"@{game}.policy goes on a plain function, not on {brief(function)}.")
        if compiled and not inspect.isfunction(function):
            raise PolicyError(
                f"@{game}.policy goes on a plain function, not on {brief(function)}. "
                f"For a class, or any other Python, write @{game}.policy(compiled=False)."
            )
        name = getattr(function, "__name__", type(function).__name__)
        summary = " ".join((function.__doc__ or "").strip().split("\n\n")[0].split())
        return cls(game, name, summary, function, parameters_of(function, name, compiled), compiled=compiled)

    def using(self, /, **settings: object) -> "Policy":
        """Returns the same policy with other parameter values."""
        for name in settings:
            if name not in self.parameters:
                raise unknown("parameter", name, self.parameters, where=f"{self.name}: ")
        read = {name: self.parameters[name].read(value) for name, value in settings.items()}
        return replace(self, settings={**self.settings, **read})

    def preset(self, name: str, summary: str) -> "Policy":
        """Returns a policy of its own, whose defaults are this one's present values."""
        parameters = {key: replace(self.parameters[key], default=value) for key, value in self.values.items()}
        return replace(self, name=name, summary=summary, parameters=parameters, settings={})

    @property
    def values(self) -> dict[str, Value]:
        """The present value of each parameter."""
        return {name: self.settings.get(name, parameter.default) for name, parameter in self.parameters.items()}

    @functools.cached_property
    def is_built_in(self) -> bool:
        return self.compiled and is_ours(self.function) and self.function is not in_a_worker

    @property
    def is_whole(self) -> bool:
        return self.strategy is None and self.weights is None

    @property
    def sentences(self) -> tuple[Sentence, ...]:
        return self.strategy.sentences if self.strategy else ()

    @functools.cached_property
    def defaults(self) -> tuple[Value, ...]:
        return tuple(self.values.values())

    @property
    def arguments(self) -> tuple[Value, ...]:
        """All that its function takes after the view and the random stream."""
        return self.defaults if self.weights is None else (*self.defaults, self.weights.ctypes.data)

    def __call__(self, view: object, rng: object, *values: Value, **settings: Value) -> int:
        if self.strategy:
            return self.strategy.ask(replace(self, strategy=None), _plain(view), rng, self._in_order(values, settings))
        if self.is_built_in and (run := built_in_runner.get()):
            arguments = self._in_order(values, settings) if values or settings else self.arguments
            if (move := run(self.function, view, rng, arguments, self.arguments)) is not None:
                return move
        later = dict(list(self.values.items())[len(values) :]) | settings
        if inspect.isclass(self.function):
            bot: Any = self.function(*values, **later)
            return cast(int, bot(view, rng))
        if self.weights is not None:
            later["address"] = self.weights.ctypes.data
        return cast(int, self.function(_plain(view) if self.compiled else view, rng, *values, **later))

    def rated_moves(self, view: object) -> list[tuple[int, float]]:
        """Returns a trained player's candidates as (move, score), best first. The best scores 0."""
        if self.rater is None or self.weights is None:
            raise InputError(f"only a trained player has rated_moves. For master's, call {self.game}.rated_moves.")
        return self.rater(view, self.weights.ctypes.data)

    def _in_order(self, values: tuple[Value, ...], settings: Mapping[str, Value]) -> tuple[Value, ...]:
        """Returns a call's arguments in order. With a wrong name there are too many, and plain Python complains."""
        later = dict(list(zip(self.parameters, self.defaults, strict=True))[len(values) :]) | dict(settings)
        return (*values, *later.values(), *self.arguments[len(self.parameters) :])

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> object:
            """Returns an attribute of its class, whose methods still use that name, as in `memo.WEIGHTS`."""
            function = vars(self).get("function")
            if name.startswith("__") or not inspect.isclass(function):
                raise AttributeError(f"a policy has no attribute {name!r}")
            return getattr(function, name)

    def __mro_entries__(self, bases: object) -> tuple[object, ...]:
        """Lets a class inherit from one that is a policy already."""
        return (self.function,)

    def __reduce__(self) -> tuple[object, ...]:
        return pickle.loads, (pickled(self),)

    def __str__(self) -> str:
        """Returns the policy as it is written on the command line."""
        settings = ",".join(f"{name}={spell(value)}" for name, value in self.settings.items())
        return f"{self.name}:{settings}" if settings else self.name

    def __repr__(self) -> str:
        return f"<{self.game} policy {self}>"


def in_a_worker(*arguments: object) -> int:
    """Stands in for the function of a user's policy, which only worker processes have."""
    raise TypeError("this policy's function is in another process")


def costing(cost: Cost) -> Callable[[Policy], Policy]:
    """Declares a slow policy's cost, which lowers the default number of games and keeps it out of default cups."""
    return lambda policy: replace(policy, cost=cost)


class Decorator:
    """Makes a policy of a function `(view, rng, parameter=default, ...) -> cards`.

    With `compiled=False` it may be any Python at all, or a class whose objects are called with the view and `rng`.
    """

    def __init__(self, game: str) -> None:
        self._game = game

    @overload
    def __call__(self, function: Callable[..., object], *, compiled: bool = True) -> Policy: ...
    @overload
    def __call__(self, *, compiled: bool = True) -> Callable[[Callable[..., object]], Policy]: ...
    def __call__(self, function: Callable[..., object] | None = None, *, compiled: bool = True) -> object:
        define = functools.partial(Policy.define, self._game, compiled=bool(compiled))
        return define if function is None else define(function)


@dataclass(frozen=True, eq=False)
class StaysCompiled(Preset):
    """A helper that fills in a struct from a view, and that runs compiled for plain Python, as built-in policies do."""

    function: Callable[..., int]
    runners: ClassVar[list[Runner]] = []  # the one for a script's own calls, once the package that has it is loaded

    @property
    def defaults(self) -> tuple[()]:
        return ()

    def __call__(self, view: object, filled: Struct, *numbers: int) -> None:
        run = built_in_runner.get() or next(iter(self.runners), None)
        if run is None or run(self.function, view, filled, numbers, numbers) is None:
            self.function(_plain(view), filled, *numbers)


def _plain(value: Any) -> Any:
    """Returns the view with Python's numbers for NumPy's, whose integers overflow and whose True + True is True."""
    if isinstance(value, tuple):
        items = [each if type(each) is int else _plain(each) for each in value]
        return getattr(value, "_make", tuple)(items)
    return value.item() if hasattr(value, "dtype") else value


def pickled(whole: object) -> bytes:
    """Pickles a user's functions by value, since the name that pickle would look one up by is its policy's."""
    import cloudpickle

    class ByValue(cloudpickle.Pickler):
        def reducer_override(self, value: Any) -> object:
            if isinstance(value, Policy):
                return object.__new__, (Policy,), vars(value)
            if isinstance(value, CodeType):  # cloudpickle would leave out its file, which errors point into
                return _code, (marshal.dumps(value), linecache.getlines(value.co_filename))
            if isinstance(value, _CACHED) and not is_ours(value):
                return _cached, (value.__wrapped__, value.cache_parameters())
            if inspect.isfunction(value) and is_ours(value) and isinstance(_named_as(value), Policy):
                return pkgutil.resolve_name, (f"{value.__module__}:{value.__name__}.function",)
            return super().reducer_override(value)

    ByValue(content := io.BytesIO()).dump(whole)
    return content.getvalue()


def _code(marshalled: bytes, lines: list[str]) -> CodeType:
    """Rebuilds code together with its source, which for a notebook's cell is in no file."""
    code: CodeType = marshal.loads(marshalled)
    if lines:
        linecache.cache[code.co_filename] = (0, None, lines, code.co_filename)
    return code


def _named_as(function: Any) -> object:
    return function.__globals__.get(function.__qualname__)


def _cached(function: Callable[..., object], settings: Mapping[str, Any]) -> object:
    return functools.lru_cache(**settings)(function)


_CACHED: Any = type(functools.cache(_cached))
