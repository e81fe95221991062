"""Turns snapshots into machine code, through numba and a cache on disk."""

import contextlib
import functools
import gc
import inspect
import pickle
import sys
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from types import CellType, FunctionType, ModuleType
from typing import Any

import llvmlite
import numba
import numpy as np
from numba import types
from numba.core import event, serialize
from numba.core.ccallback import CFunc
from numba.core.compiler import CompileResult
from numba.core.compiler_lock import global_compiler_lock
from numba.core.errors import NumbaWarning
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys
from numba.extending import overload_attribute, overload_method

from simcards.errors import InputError
from simcards.jit import bits, cache, linking, native, native_vectors, replacing, vectors
from simcards.jit.addresses import Linked
from simcards.jit.checked import SNAPSHOT
from simcards.jit.entries import Entry
from simcards.jit.helpers import HelperPipeline, OurHelper, users_pipeline
from simcards.jit.native_structs import WORDS, BoxType, StructType
from simcards.jit.origins import is_ours
from simcards.jit.pipeline import Pipeline, explaining_failures
from simcards.jit.snapshot import (
    Constant,
    FrozenClass,
    Namespace,
    Opaque,
    Snapshot,
    digest,
    frozen_class,
    take_snapshot,
)
from simcards.text import notices

# Inlining everything lets LLVM drop the fields of a view that a policy doesn't read.
_HELPER_OPTIONS: dict[str, Any] = {
    "forceinline": True,
    "boundscheck": True,
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
    # Left unsaid, these two would be inherited from whichever function happened to call the helper first.
    "fastmath": False,
    "error_model": "python",
}

replacing.register()

_helpers: dict[str, Any] = {}
_entries: dict[str, Entry] = {}
_methods: dict[tuple[type, str], dict[Any, Snapshot]] = {}  # by class of numba type and name, then by the type itself


def compile_entry(snapshot: Snapshot, arguments: Sequence[Any], title: str) -> Entry:
    """Compiles a function of `int`s, `Words` and structs that returns an integer, or loads it from the cache."""
    if numba.config.DISABLE_JIT:
        raise InputError("NUMBA_DISABLE_JIT is set, and simcards plays its games compiled. Unset it.")
    kinds = [frozen_class(kind) if hasattr(kind, "fields") else kind for kind in arguments]
    layouts = [_fingerprint_of(kind) if isinstance(kind, FrozenClass) else kind for kind in kinds]
    key = digest(snapshot.fingerprint, layouts, toolchain_digest())
    with global_compiler_lock:
        if key not in _entries:
            function = _function(snapshot, key)
            with _quietly(title), _without_collecting(), explaining_failures():
                compiled = CFunc(function, (list(map(_numba_type, kinds)), types.int64), {}, {}, Pipeline)
                for link in snapshot.links:
                    native.linked_address(link.name, link())
                if not snapshot.opaque:
                    compiled._cache = _Cache(function.__qualname__, _is_wholly_ours(snapshot))
                if snapshot.opaque or not compiled._cache.stored:
                    _bind(function, snapshot)
                compiled.compile()
            _entries[key] = Entry(compiled, len(arguments))
        return _entries[key]


def warm_up() -> None:
    """Has numba load its own implementations, which it otherwise does at the first compile."""
    cpu_target.target_context.refresh()


@functools.cache
def toolchain_digest() -> str:
    """Returns a digest of all that shapes machine code without being in any snapshot."""
    sources = [file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py"))]
    versions = sys.version, numba.__version__, llvmlite.__version__, np.__version__
    settings = numba.config.BOUNDSCHECK, repr(numba.config.OPT), numba.config.DEBUGINFO_DEFAULT
    return digest(sources, versions, settings, cpu_target.target_context.codegen().magic_tuple())


@contextlib.contextmanager
def _quietly(title: str) -> Iterator[None]:
    with warnings.catch_warnings(), event.install_listener("numba:run_pass", _Announcer(title)):
        warnings.simplefilter("ignore", NumbaWarning)
        yield


@contextlib.contextmanager
def _without_collecting() -> Iterator[None]:
    """Keeps the garbage collector from going through numba's many objects again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _numba_type(kind: Any) -> Any:
    if not isinstance(kind, FrozenClass):
        return types.int64 if kind is int else WORDS
    owner = BoxType(f"{kind.name}_{_fingerprint_of(kind)}", kind.struct) if kind.is_box else StructType(kind.struct)
    for name, method in kind.members.items():
        if (type(owner), name) not in _methods:
            _register_method(type(owner), name, method, is_property=name in kind.properties)
        _methods[type(owner), name][owner] = method
    return owner


def _fingerprint_of(kind: FrozenClass) -> str:
    methods = [(name, method.fingerprint) for name, method in kind.members.items()]
    return digest(kind.struct, kind.struct.fields, methods)


class _Cache:
    """One function's place in our cache. It stands in for numba's own, which runs whatever its files hold."""

    def __init__(self, name: str, is_ours: bool) -> None:
        rtsys.initialize(cpu_target.target_context)
        if not is_ours:  # a user's stored code may call any of numba's own, which is slow to load
            warm_up()
        callees, stored = pickle.loads(found) if (found := cache.load(name)) else ((), None)
        self._name, self.stored = name, stored if linking.find_all(callees) else None

    def load_overload(self, signature: Any, context: Any) -> Any:
        return CompileResult._rebuild(context, *pickle.loads(self.stored)) if self.stored else None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        module = compiled.library._final_module
        if not compiled.library.has_dynamic_globals and linking.is_portable(module):  # large arrays go by address
            cache.store(self._name, pickle.dumps((linking.callees_of(module), serialize.dumps(compiled._reduce()))))
            cache.prune()


class _Announcer(event.Listener):
    """A listener that says so, once, when numba starts on real work."""

    def __init__(self, title: str) -> None:
        self.title = title

    def on_start(self, _: Any) -> None:
        if self.title:
            notices.info("Compiling %s. Later runs reuse it.", self.title)
            self.title = ""

    def on_end(self, _: Any) -> None:
        pass


def _function(snapshot: Snapshot, key: str) -> FunctionType:
    """Returns a fresh function with the snapshot's code, and as yet none of its globals."""
    code = snapshot.code
    code = code.replace(co_argcount=code.co_argcount + code.co_kwonlyargcount, co_kwonlyargcount=0)
    cells = tuple(CellType() for _ in code.co_freevars)
    scope = {"__name__": __name__, SNAPSHOT: snapshot} if snapshot.is_checked else {"__name__": __name__}
    function = FunctionType(code, scope, code.co_name, _build(snapshot.defaults), cells)
    # numba names symbols and cache files by this. Two functions that shared a name could run each other's code.
    function.__qualname__ = f"{code.co_name}_{key}"
    return function


def _bind(function: FunctionType, snapshot: Snapshot) -> None:
    """Gives the function its globals and the variables that it closes over."""
    members = {name: _build(value, snapshot.is_ours) for name, value in snapshot.members.items() if name.isidentifier()}
    function.__globals__.update(members)
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        cell.cell_contents = members.get(name)


def _helper(snapshot: Snapshot) -> Any:
    if snapshot.fingerprint not in _helpers:
        function, options = _function(snapshot, snapshot.fingerprint), _HELPER_OPTIONS | snapshot.options
        signatures = options.pop("signatures", ())
        if snapshot.is_ours:
            helper = OurHelper(function, options, functools.partial(_helper_name, snapshot))
        else:
            helper = numba.njit(pipeline_class=functools.partial(users_pipeline, snapshot), **options)(function)
        _helpers[snapshot.fingerprint] = helper
        try:
            _bind(function, snapshot)  # after it is listed, so that it can call itself
            for signature in signatures:
                helper.compile(signature)
        except BaseException:
            del _helpers[snapshot.fingerprint]
            raise
        if signatures:
            helper.disable_compile()
    return _helpers[snapshot.fingerprint]


def _is_wholly_ours(snapshot: Snapshot) -> bool:
    return all(each.is_ours for each in snapshot.reachable())


def _helper_name(snapshot: Snapshot, arguments: Sequence[Any]) -> str | None:
    """Returns the name under which a helper is kept for these types, or None if a user's code is part of it.

    Theirs may be linked by addresses in this process. Ours reaches its data through `Linked`.
    """
    layouts = _layout_of(types.Tuple(arguments))
    if snapshot.opaque or not (layouts and _is_wholly_ours(snapshot)):
        return None
    return linking.PREFIX + digest(snapshot.fingerprint, layouts, toolchain_digest())


@functools.cache
def _layout_of(kind: Any) -> str | None:
    """Returns a digest of all that matters of a type, or None for one that isn't made of numbers and our classes."""
    if isinstance(kind, StructType):
        return _fingerprint_of(frozen_class(kind.struct)) if is_ours(kind.struct) else None
    if isinstance(kind, types.BaseTuple):
        parts, named = list(map(_layout_of, kind)), getattr(kind, "instance_class", None)
        is_known = all(parts) and (named is None or is_ours(named))
        return digest(named, getattr(named, "_fields", ()), parts) if is_known else None
    if isinstance(kind, types.Omitted):
        return repr(kind.value)
    is_plain = isinstance(kind, types.Number | types.Boolean | types.CPointer | native_vectors.VectorType)
    return str(kind) if is_plain else None


def _build(value: Any, is_for_us: bool = False) -> Any:
    """Returns what compiled code sees in place of a snapshot's member."""
    if isinstance(value, Snapshot):
        return _helper(value)
    if isinstance(value, tuple):
        return getattr(value, "_make", tuple)(map(_build, value))
    if isinstance(value, Constant | Opaque):
        value = value.value
    if isinstance(value, Linked):
        return native.linked_address(value.name, value())
    if isinstance(value, FrozenClass):
        return _numba_type(value)
    if isinstance(value, Namespace):
        module = ModuleType(value.name)
        vars(module).update({name: _build(member, is_for_us) for name, member in value.members.items()})
        return module
    if isinstance(value, type) and getattr(value, "_field_defaults", None) and is_ours(value) and not is_for_us:
        return _constructor(value)
    if value is bits.deposit and not native.has_fast_deposit():
        return _build(take_snapshot(value))
    if inspect.isfunction(value) and value in bits.PRIMITIVES:
        return getattr(native_vectors if value.__module__ == vectors.__name__ else native, value.__name__)
    return value


@functools.cache
def _constructor(kind: Any) -> Any:
    """Returns a compiled maker of a named tuple that heeds its defaults, which numba itself ignores."""
    fields = ", ".join(kind._fields)
    function = eval(f"lambda {fields}: kind({fields})", {"kind": kind, "__name__": __name__})
    function.__defaults__ = kind.__new__.__defaults__
    function.__qualname__ = kind.__module__.replace(".", "_") + kind.__name__
    return numba.njit(**_HELPER_OPTIONS)(function)


def _register_method(kind: type, name: str, example: Snapshot, is_property: bool) -> None:
    """Tells numba of a method. Those that share a name must share their parameters too."""
    by_owner = _methods[kind, name] = {}

    def implementation(owner: Any, *arguments: Any, **keywords: Any) -> FunctionType | None:
        return _build(by_owner[owner]).py_func if owner in by_owner else None

    implementation.__signature__ = inspect.signature(_function(example, name))  # type: ignore[attr-defined]
    overload = overload_attribute if is_property else overload_method
    overload(kind, name, strict=False, jit_options=_HELPER_OPTIONS | {"pipeline_class": HelperPipeline})(implementation)
