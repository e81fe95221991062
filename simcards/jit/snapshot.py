"""A function frozen together with everything that it refers to.

Engines, helpers and policies are all plain Python. A snapshot is what gets compiled, what a cluster's workers are
sent, and, by its fingerprint, what names cached code. Only what is listed here is understood. Anything else is
`Opaque`, and makes the fingerprint one that never comes up again.
"""

import abc
import dis
import enum
import functools
import hashlib
import inspect
import sys
import uuid
from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from types import CodeType, ModuleType
from typing import Any

from simcards.jit.addresses import Linked
from simcards.jit.bits import PRIMITIVES
from simcards.jit.origins import is_ours, is_overloaded, is_standard, package_of
from simcards.jit.structs import Box, Struct

_LITERALS = (type(None), type(...), bool, int, float, complex, str, bytes, range)
# The options of a user's @njit that can change a result. Its loops stay serial, since games have threads already.
_JIT_OPTIONS = ("boundscheck", "error_model", "fastmath")


class Preset(abc.ABC):
    """A callable that compiles as its function, with other defaults."""

    function: Callable[..., int]

    @property
    @abc.abstractmethod
    def defaults(self) -> tuple[object, ...]: ...

    @property
    def is_whole(self) -> bool:
        """Whether its function is all that it does. If not, compiled code can't call it."""
        return True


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
class Constant:
    """A value that is compiled as it is."""

    value: Any
    content: object  # all that matters of it, with the same repr in every process


@dataclass(eq=False)
class Opaque:
    """A value whose content can't be captured."""

    value: Any
    token: str = field(default_factory=lambda: uuid.uuid4().hex)


@dataclass(eq=False)
class Snapshot:
    """A function's code, with frozen copies of all that it reads."""

    code: CodeType
    defaults: tuple[Any, ...] = ()
    members: dict[str, Any] = field(default_factory=dict)  # its globals and the variables that it closes over
    options: dict[str, Any] = field(default_factory=dict)  # for numba
    is_ours: bool = False
    is_checked: bool = False  # whether its arithmetic must be Python's, as in a user's function without @njit

    def reachable(self) -> list["Snapshot"]:
        """Returns itself and every function that it may call."""
        found: dict[Snapshot, None] = {}

        def visit(function: Snapshot) -> None:
            if function not in found:
                found[function] = None
                for part in function._parts():
                    if isinstance(part, Snapshot):
                        visit(part)

        visit(self)
        return list(found)

    @property
    def is_recursive(self) -> bool:
        return any(self in part.reachable() for part in self._parts() if isinstance(part, Snapshot))

    @functools.cached_property
    def opaque(self) -> list[Opaque]:
        """The values that it reaches whose content can't be captured."""
        return [part for function in self.reachable() for part in function._parts() if isinstance(part, Opaque)]

    @functools.cached_property
    def links(self) -> list[Linked]:
        """The data that it finds by address, such as a network's weights."""
        parts = (part for function in self.reachable() for part in function._parts())
        return [part.value for part in parts if isinstance(part, Constant) and isinstance(part.value, Linked)]

    @functools.cached_property
    def fingerprint(self) -> str:
        """A digest that two snapshots share only if they are sure to compile to the same behaviour."""
        return digest(_describe_all(self.reachable()), [each.token for each in self.opaque])

    def _parts(self) -> Iterator[object]:
        return _leaves((self.defaults, *self.members.values()))


def _leaves(value: object) -> Iterator[object]:
    if isinstance(value, tuple | Namespace):
        for member in value if isinstance(value, tuple) else value.members.values():
            yield from _leaves(member)
    else:
        yield value


def digest(*parts: object) -> str:
    """Returns a short hash of the values' reprs."""
    return hashlib.sha256(repr(parts).encode(errors="backslashreplace")).hexdigest()[:20]


def take_snapshot(root: Callable[..., Any], **given: object) -> Snapshot:
    """Returns a function's snapshot. `given` fills in the globals that its module only declares, such as an engine."""
    return _Freezer(root.__module__, given, is_for_user=not is_ours(root)).function(root, root, ())


def as_users_call_it(root: Callable[..., Any]) -> Snapshot:
    """Returns the snapshot of a function of ours, with the helpers that it has in a user's policy."""
    return _Freezer(root.__module__, {}, is_for_user=True).function(root, root, ())


def frozen_class(kind: type[Struct]) -> FrozenClass:
    """Returns a struct's or a box's class with snapshots of its methods."""
    return _Freezer("", {}).struct(kind)


class _Freezer:
    def __init__(self, module: str, given: Mapping[str, object], is_for_user: bool = False) -> None:
        self._module, self._given, self._is_for_user = module, given, is_for_user
        self._functions: dict[object, Snapshot] = {}
        self._classes: dict[type, FrozenClass] = {}

    def freeze(self, value: Any) -> Any:
        if type(value) in _LITERALS or isinstance(value, Snapshot):
            return value
        if isinstance(value, Linked):
            return Constant(value, value.name)
        if isinstance(value, Preset) and value.is_whole and inspect.isfunction(value.function):
            return self.function(value, value.function, value.defaults)
        if type(value).__name__ == "CPUDispatcher" and not is_standard(value):
            return self.function(value, value.py_func, _defaults_of(value.py_func), _jit_options(value))
        if inspect.isfunction(value) and not (value in PRIMITIVES or is_standard(value) or is_overloaded(value)):
            return self.function(value, value, _defaults_of(value))
        if isinstance(value, type) and issubclass(value, Struct | Box):
            return self.struct(value)
        if type(value) in (list, tuple):  # compiled code can read a global tuple, but no list
            return tuple(map(self.freeze, value))
        if type(value) in (set, frozenset):
            return tuple(map(self.freeze, sorted(value, key=repr)))
        if isinstance(value, tuple) and hasattr(value, "_make"):
            return value._make(map(self.freeze, value))
        if isinstance(value, enum.IntEnum) and is_ours(value):
            return int(value)
        return _constant(value) or Opaque(value)

    def function(self, key: object, function: Any, defaults: tuple[object, ...], options: Any = None) -> Snapshot:
        """Returns a function's snapshot. `options` are those of its @njit, if it has one."""
        if key not in self._functions:
            snapshot = self._functions[key] = Snapshot(function.__code__, options=options or {})
            snapshot.is_ours = is_ours(function)
            is_apart = hasattr(function, "is_apart") or (self._is_for_user and hasattr(function, "is_apart_for_users"))
            if snapshot.is_ours and is_apart:
                snapshot.options = {"forceinline": False}
            snapshot.is_checked = options is None and not snapshot.is_ours
            snapshot.defaults = self.freeze(defaults)
            given = self._given if function.__module__ == self._module else {}
            scope = ChainMap(_closure_of(function), dict(given), function.__globals__)
            # The shortest paths come last, so that a whole module wins over its parts.
            for path in sorted(references(function.__code__), key=len, reverse=True):
                self._bind(snapshot.members, scope, path)
        return self._functions[key]

    def struct(self, kind: Any) -> FrozenClass:
        if kind not in self._classes:
            own = {name: member for name, member in vars(kind).items() if not name.startswith("_")}
            getters = {name: member.fget for name, member in own.items() if isinstance(member, property)}
            methods = {name: member for name, member in own.items() if inspect.isfunction(member)}
            is_box = issubclass(kind, Box)
            frozen = self._classes[kind] = FrozenClass(
                kind.__name__, struct=kind.holds if is_box else kind, is_box=is_box, properties=tuple(getters)
            )
            frozen.members.update({name: self.freeze(function) for name, function in (methods | getters).items()})
        return self._classes[kind]

    def _bind(self, members: dict[str, Any], scope: Mapping[str, Any], path: tuple[str, ...]) -> None:
        name, *rest = path
        if name not in scope:
            return
        value = scope[name]
        if rest and (isinstance(value, ModuleType) or (isinstance(value, enum.EnumType) and is_ours(value))):
            inner = {rest[0]: getattr(value, rest[0])} if hasattr(value, rest[0]) else {}
            if is_standard(value):  # numba wants the module itself, so what is read from it is noted beside it
                members[name] = self.freeze(value)
                self._bind(members.setdefault(f"{name}.", Namespace(name)).members, inner, tuple(rest))
            else:
                self._bind(members.setdefault(name, Namespace(value.__name__)).members, inner, tuple(rest))
        else:
            members[name] = self.freeze(value)


def _constant(value: Any) -> Constant | None:
    numpy = sys.modules.get("numpy")
    if numpy and isinstance(value, numpy.ndarray | numpy.generic) and not value.dtype.hasobject:
        value = value.copy(order="K") if isinstance(value, numpy.ndarray) else value  # or a later edit would reach it
        layout = type(value).__name__, value.dtype.descr, value.shape, value.strides
        return Constant(value, (layout, hashlib.sha256(value.tobytes()).hexdigest()))
    if (numpy and isinstance(value, numpy.dtype)) or _is_scalar_type(value):
        return Constant(value, repr(value))
    if isinstance(value, enum.Enum | enum.EnumType):
        kind = value if isinstance(value, type) else type(value)
        members: dict[str, object] = {name: kind[name].value for name in kind.__members__}
        if all(type(each) in _LITERALS for each in members.values()):
            return Constant(value, (kind.__name__, issubclass(kind, int), members, getattr(value, "_value_", None)))
    elif isinstance(value, type) and issubclass(value, tuple) and hasattr(value, "_field_defaults"):
        if all(type(each) in _LITERALS for each in value._field_defaults.values()):
            name = repr(value) if is_ours(value) else value.__name__  # cached code finds ours by where they are
            return Constant(value, (name, getattr(value, "_fields", ()), value._field_defaults))
    elif is_standard(value) or (is_ours(value) and inspect.isroutine(value)) or _is_exception(value):
        return Constant(value, (package_of(value) if is_standard(value) else "", value.__name__, repr(type(value))))
    return None


def _is_exception(value: object) -> bool:
    return isinstance(value, type) and issubclass(value, BaseException)


def _is_scalar_type(value: object) -> bool:
    """Returns whether it is a type such as `numba.int32`."""
    return type(value).__module__ == "numba.core.types.scalars"


def _jit_options(dispatcher: Any) -> dict[str, Any]:
    given = {name: dispatcher.targetoptions.get(name) for name in _JIT_OPTIONS}
    options = {name: value for name, value in given.items() if value is not None}
    signatures = [] if dispatcher._can_compile else dispatcher.nopython_signatures
    if signatures and all(map(_is_scalar_type, (kind for each in signatures for kind in each.args))):
        options["signatures"] = signatures
    return options | ({"locals": dict(dispatcher.locals)} if dispatcher.locals else {})


def _defaults_of(function: Any) -> tuple[Any, ...]:
    """Returns its defaults, with one for each keyword-only parameter, since those compile as trailing ones."""
    code = function.__code__
    keywords = code.co_varnames[code.co_argcount : code.co_argcount + code.co_kwonlyargcount]
    return (*(function.__defaults__ or ()), *map((function.__kwdefaults__ or {}).get, keywords))


def _closure_of(function: Any) -> dict[str, Any]:
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    return {name: cell.cell_contents for name, cell in cells}


@functools.cache
def references(code: CodeType) -> tuple[tuple[str, ...], ...]:
    """Returns the dotted names that the code reads from outside itself, such as ("cards", "lowest")."""

    def scan(code: CodeType, outer: tuple[str, ...]) -> Iterator[list[str]]:
        path: list[str] = []
        for instruction in dis.get_instructions(code):
            is_closed_over = instruction.opname == "LOAD_DEREF" and instruction.argval in outer
            if instruction.opname == "LOAD_GLOBAL" or is_closed_over:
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


def _describe_all(functions: list[Snapshot]) -> list[object]:
    order = {function: index for index, function in enumerate(functions)}
    return [
        _describe((each.code, each.defaults, each.members, each.options, each.is_checked), order) for each in functions
    ]


def _describe(value: Any, order: dict[Snapshot, int]) -> object:
    """Returns what matters of a frozen value, in a form whose repr is the same in every process."""
    match value:
        case Snapshot():
            return ("function", order[value])
        case FrozenClass():
            return (
                repr(value.struct),
                value.name,
                repr(value.struct.fields),
                value.properties,
                _describe(value.members, order),
            )
        case Namespace():
            return _describe(value.members, order)
        case Constant():
            return value.content
        case Opaque():
            return "opaque"  # its token is in the fingerprint
        case CodeType():
            names = (value.co_names, value.co_varnames, value.co_freevars, value.co_cellvars)
            arguments = (value.co_argcount, value.co_kwonlyargcount, value.co_flags & ~inspect.CO_NESTED)
            return (value.co_code, value.co_exceptiontable, names, arguments, _describe(value.co_consts, order))
        case dict():
            return [(key, _describe(member, order)) for key, member in value.items()]
        case tuple():
            return (getattr(value, "_fields", ()), [_describe(member, order) for member in value])
        case set() | frozenset():
            return sorted(map(repr, value))
    return repr(value)  # a literal of the code, or one of numba's options
