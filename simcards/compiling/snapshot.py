"""A function frozen together with everything that it refers to.

Engines, helpers and policies are all plain Python. A snapshot is what gets compiled, what a cluster's workers are
sent, and, by its fingerprint, what names cached code and saved runs: an edit to any function or constant that a
policy reaches changes the fingerprint.
"""

import abc
import dis
import enum
import functools
import hashlib
import inspect
import sys
from collections import ChainMap
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from types import CodeType, ModuleType
from typing import Any

from simcards.compiling.bits import PRIMITIVES
from simcards.compiling.structs import Box, Struct


class Preset(abc.ABC):
    """A callable that compiles as its function, with other defaults."""

    function: Callable[..., int]

    @property
    @abc.abstractmethod
    def defaults(self) -> tuple[object, ...]: ...


@dataclass(eq=False)
class Namespace:
    """The attributes of a module or enum that a function uses."""

    name: str
    members: dict[str, Any] = field(default_factory=dict)


@dataclass(eq=False, kw_only=True)
class FrozenClass(Namespace):
    """A struct or a box, whose members are its methods and properties."""

    struct: type[Struct]
    is_box: bool
    properties: tuple[str, ...]


@dataclass(eq=False)
class Snapshot:
    code: CodeType
    defaults: tuple[Any, ...]
    members: dict[str, Any] = field(default_factory=dict)  # its globals and the variables that it closes over

    def reachable(self) -> list["Snapshot"]:
        """Itself and every function that it may call."""
        found: dict[Snapshot, None] = {}

        def visit(function: Snapshot) -> None:
            if function not in found:
                found[function] = None
                for callee in _functions_in(function.members):
                    visit(callee)

        visit(self)
        return list(found)

    @functools.cached_property
    def fingerprint(self) -> str:
        functions = self.reachable()
        order = {function: index for index, function in enumerate(functions)}
        return digest(*(_describe((each.code, each.defaults, each.members), order) for each in functions))


def _functions_in(members: dict[str, Any]) -> Iterator[Snapshot]:
    for member in members.values():
        if isinstance(member, Snapshot):
            yield member
        elif isinstance(member, Namespace):
            yield from _functions_in(member.members)


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:20]


def take_snapshot(root: Callable[..., Any], **given: Any) -> Snapshot:
    """`given` fills in the globals that the root's module only declares, such as a kernel's engine."""
    home = _package_of(root.function if isinstance(root, Preset) else root)
    taken: dict[object, Snapshot] = {}
    classes: dict[type, FrozenClass] = {}

    def freeze(value: Any) -> Any:
        value = getattr(value, "py_func", value) if callable(value) else value  # numba's own decorators
        if isinstance(value, Preset):
            return freeze_function(value, value.function, value.defaults)
        if isinstance(value, type) and issubclass(value, Struct | Box):
            return freeze_class(value)
        if inspect.isfunction(value) and value not in PRIMITIVES and _is_followed(value, home):
            return freeze_function(value, value, _defaults_of(value))
        if type(value) in (list, tuple):  # compiled code can read a global tuple, but no list
            return tuple(map(freeze, value))
        if type(value) in (set, frozenset):
            return tuple(sorted(value, key=repr))
        return int(value) if isinstance(value, enum.IntEnum) and _package_of(type(value)) == "simcards" else value

    def freeze_function(key: object, function: Any, defaults: tuple[Any, ...]) -> Snapshot:
        if key not in taken:
            snapshot = taken[key] = Snapshot(function.__code__, freeze(defaults))
            supplied = given if function.__module__ == root.__module__ else {}
            scope = ChainMap(_closure_of(function), supplied, function.__globals__)
            for path in references(function.__code__):
                bind(snapshot.members, scope, path)
        return taken[key]

    def freeze_class(kind: Any) -> FrozenClass:
        if kind not in classes:
            own = {name: member for name, member in vars(kind).items() if not name.startswith("_")}
            getters = {name: member.fget for name, member in own.items() if isinstance(member, property)}
            methods = {name: member for name, member in own.items() if inspect.isfunction(member)}
            is_box = issubclass(kind, Box)
            frozen = classes[kind] = FrozenClass(
                kind.__name__, struct=kind.holds if is_box else kind, is_box=is_box, properties=tuple(getters)
            )
            frozen.members.update({name: freeze(function) for name, function in (methods | getters).items()})
        return classes[kind]

    def bind(members: dict[str, Any], scope: Any, path: tuple[str, ...]) -> None:
        name, *rest = path
        if name not in scope:
            return
        value = scope[name]
        is_our_enum = isinstance(value, enum.EnumType) and _package_of(value) == "simcards"
        if rest and (is_our_enum or (isinstance(value, ModuleType) and _is_followed(value, home))):
            inner = {rest[0]: getattr(value, rest[0])} if hasattr(value, rest[0]) else {}
            bind(members.setdefault(name, Namespace(value.__name__)).members, inner, tuple(rest))
        else:
            members[name] = freeze(value)

    snapshot: Snapshot = freeze(root) if isinstance(root, Preset) else freeze_function(root, root, ())
    return snapshot


def frozen_class(kind: type[Struct]) -> FrozenClass:
    frozen: FrozenClass = take_snapshot(lambda: kind).members["kind"]
    return frozen


def _defaults_of(function: Any) -> tuple[Any, ...]:
    """Keyword-only parameters are compiled as trailing ordinary ones, so each needs a value here."""
    code = function.__code__
    keywords = code.co_varnames[code.co_argcount : code.co_argcount + code.co_kwonlyargcount]
    return (*(function.__defaults__ or ()), *map((function.__kwdefaults__ or {}).get, keywords))


def _closure_of(function: Any) -> dict[str, Any]:
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    return {name: cell.cell_contents for name, cell in cells}


def _package_of(value: Any) -> str:
    module = value.__name__ if isinstance(value, ModuleType) else value.__module__
    return str(module).partition(".")[0]


def _is_followed(value: Any, home: str) -> bool:
    """Whether this is our code or the user's. Libraries are left to numba, which has its own versions of them."""
    package = _package_of(value)
    if package in ("simcards", home):
        return True
    if inspect.isfunction(value):
        file = value.__code__.co_filename
    else:
        file = getattr(value if isinstance(value, ModuleType) else sys.modules.get(package), "__file__", "") or ""
    return package not in sys.stdlib_module_names and "site-packages" not in file and "dist-packages" not in file


@functools.cache
def references(code: CodeType) -> tuple[tuple[str, ...], ...]:
    """The dotted names that the code reads from outside itself, such as ("cards", "lowest")."""

    def scan(code: CodeType, outer: tuple[str, ...]) -> Iterator[list[str]]:
        path: list[str] = []
        for instruction in dis.get_instructions(code):
            if instruction.opname == "LOAD_GLOBAL" or (
                instruction.opname == "LOAD_DEREF" and instruction.argval in outer
            ):
                path = [instruction.argval]
                yield path
            elif instruction.opname in ("LOAD_ATTR", "LOAD_METHOD"):
                path.append(instruction.argval)
            elif instruction.opname != "EXTENDED_ARG":
                path = []
        for constant in code.co_consts:
            if isinstance(constant, CodeType):
                yield from scan(constant, outer)

    return tuple(dict.fromkeys(map(tuple, list(scan(code, code.co_freevars)))))


def _describe(value: Any, order: dict[Snapshot, int]) -> object:
    """What matters of a value, in a form whose repr is the same in every process."""
    match value:
        case Snapshot():
            return ("function", order.get(value) or value.code.co_name)
        case FrozenClass():
            return (value.name, _describe((value.struct.fields, value.properties, value.members), order))
        case Namespace():
            return _describe(value.members, order)
        case CodeType():
            parts = (value.co_consts, value.co_names, value.co_varnames, value.co_freevars, value.co_argcount)
            return (value.co_code, value.co_exceptiontable, _describe(parts, order))
        case dict():
            return [(key, _describe(member, order)) for key, member in value.items()]
        case tuple():
            return (getattr(value, "_fields", ()), [_describe(member, order) for member in value])
        case frozenset():
            return sorted(map(repr, value))
        case enum.EnumType():
            return repr(dict(value.__members__))
        case None | bool() | int() | float() | complex() | str() | bytes() | range() | enum.Enum():
            return repr(value)
    if hasattr(value, "tobytes") and not isinstance(value, type):
        return (str(value.dtype), value.shape, value.tobytes())
    return (getattr(value, "__name__", type(value).__name__), getattr(value, "_fields", ()))
