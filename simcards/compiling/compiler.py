"""Turns snapshots into machine code, through numba and its disk cache."""

import contextlib
import ctypes
import functools
import inspect
import threading
import warnings
from collections.abc import Sequence
from pathlib import Path
from types import CellType, FunctionType, ModuleType
from typing import Any

import numba
from numba import types
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.errors import NumbaError, NumbaWarning
from numba.extending import overload_method

from simcards.compiling import bits, native
from simcards.compiling.native_structs import WORDS, StructType
from simcards.compiling.snapshot import Namespace, Snapshot, digest, take_snapshot
from simcards.compiling.structs import Struct
from simcards.core.streams import Rng
from simcards.text import notices

# Inlining everything lets LLVM drop the fields of a view that a policy doesn't read.
_HELPER_OPTIONS = {"forceinline": True, "boundscheck": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}

_RNG_METHODS = {name: take_snapshot(method) for name, method in vars(Rng).items() if inspect.isfunction(method)}

_lock = threading.RLock()
_helpers: dict[str, Any] = {}
_entries: dict[str, "Entry"] = {}


class Entry:
    """A compiled function of integers and int64 arrays. Calling it releases the GIL."""

    def __init__(self, compiled: Any, arity: int) -> None:
        self._compiled = compiled  # owns the machine code
        self._call = ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_int64] * arity)(compiled.address)
        # For compiled callers: the function inside the C wrapper, which saves a call and reports exceptions.
        self.address: int = compiled._library.get_pointer_to_function(compiled.native_name.removeprefix("cfunc."))

    def __call__(self, *arguments: Any) -> int:
        return int(self._call(*(each if isinstance(each, int) else each.ctypes.data for each in arguments)))


def compile_entry(snapshot: Snapshot, arguments: Sequence[Any], title: str) -> Entry:
    """Compiles a function of `int`s, `Words` and structs that returns an integer, or loads it from the cache."""
    layouts = [getattr(kind, "fields", kind) for kind in arguments]
    key = digest(snapshot.fingerprint, layouts, toolchain_digest(), native.has_fast_deposit())
    with _lock:
        if key not in _entries:
            signature = types.int64(*map(_numba_type, arguments))
            function = _function(snapshot, key)
            _bind(function, snapshot)
            with warnings.catch_warnings(), event.install_listener("numba:run_pass", _Announcer(title)):
                warnings.simplefilter("ignore", NumbaWarning)
                _entries[key] = Entry(_cached_cfunc(function, signature), len(arguments))
        return _entries[key]


@functools.cache
def toolchain_digest() -> str:
    """Covers the code that shapes machine code without being in any snapshot."""
    files = {inspect.getfile(part) for part in (bits, native, StructType, Struct, Entry)}
    sources = [Path(file).read_text(encoding="utf-8") for file in sorted(files)]
    return digest(sources, [snapshot.fingerprint for snapshot in _RNG_METHODS.values()])


def _numba_type(kind: Any) -> Any:
    return types.int64 if kind is int else StructType(kind) if hasattr(kind, "fields") else WORDS


def _cached_cfunc(function: FunctionType, signature: Any) -> Any:
    try:
        compiled = numba.cfunc(signature, cache=True)(function)
        # Some recursive calls are linked only as they are compiled. Loaded from the cache, they would crash.
        if not compiled.cache_hits and ".numba.unresolved$" in compiled.inspect_llvm():
            FunctionCache(function).flush()
        return compiled
    except NumbaError:
        raise
    except Exception:  # No folder can be written, or the cached file is damaged. Neither need stop a run.
        with contextlib.suppress(OSError, RuntimeError):
            FunctionCache(function).flush()
        return numba.cfunc(signature)(function)


class _Announcer(event.Listener):
    """Says so, once, when numba starts on real work."""

    def __init__(self, title: str) -> None:
        self.title = title

    def on_start(self, _: Any) -> None:
        if self.title:
            notices.info("Compiling %s. Later runs reuse it.", self.title)
            self.title = ""

    def on_end(self, _: Any) -> None:
        pass


def _function(snapshot: Snapshot, key: str) -> FunctionType:
    """A fresh function with the snapshot's code, and as yet none of its globals."""
    code = snapshot.code
    code = code.replace(co_argcount=code.co_argcount + code.co_kwonlyargcount, co_kwonlyargcount=0)
    cells = tuple(CellType() for _ in code.co_freevars)
    function = FunctionType(code, {"__name__": __name__}, code.co_name, snapshot.defaults, cells)
    # numba names symbols and cache files by this. Two functions that shared a name could run each other's code.
    function.__qualname__ = f"{code.co_name}_{key}"
    return function


def _bind(function: FunctionType, snapshot: Snapshot) -> None:
    members = {name: _build(value) for name, value in snapshot.members.items()}
    function.__globals__.update(members)
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        cell.cell_contents = members.get(name)


def _build(value: Any) -> Any:
    """What compiled code sees in place of a snapshot's member."""
    if isinstance(value, Snapshot):
        if value.fingerprint not in _helpers:
            function = _function(value, value.fingerprint)
            _helpers[value.fingerprint] = numba.njit(**_HELPER_OPTIONS)(function)
            _bind(function, value)  # after it is listed, so that it can call itself
        return _helpers[value.fingerprint]
    if isinstance(value, Namespace):
        module = ModuleType(value.name)
        vars(module).update({name: _build(member) for name, member in value.members.items()})
        return module
    if isinstance(value, type) and issubclass(value, Struct):
        return StructType(value)
    if value is bits.deposit and not native.has_fast_deposit():
        return _build(take_snapshot(value))
    if inspect.isfunction(value) and value in bits.PRIMITIVES:
        return getattr(native, value.__name__)
    return value


def _offer_method(name: str, snapshot: Snapshot) -> None:
    def implementation(owner: StructType, *arguments: Any) -> FunctionType | None:
        return _build(snapshot).py_func if owner.struct is Rng else None

    implementation.__signature__ = inspect.signature(_function(snapshot, name))  # type: ignore[attr-defined]
    overload_method(StructType, name, strict=False, jit_options=_HELPER_OPTIONS)(implementation)


for _name, _snapshot in _RNG_METHODS.items():
    _offer_method(_name, _snapshot)
