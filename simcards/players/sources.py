"""How a user's policy reaches the worker processes, and how each seat there gets a copy of its own.

A policy that is named by its file is loaded from that. One that is given as an object is pickled, so that it plays just
as it stands in the caller's process. Compiled code also travels as its snapshot, which is then the same everywhere.
"""

import contextlib
import functools
import io
import pickle
import sys
import threading
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

import cloudpickle

from simcards.core.policy import Policy, in_a_worker, pickled
from simcards.errors import InputError
from simcards.games import find_game
from simcards.jit.origins import is_ours
from simcards.jit.snapshot import Snapshot, digest
from simcards.players.entrant import Entrant, built_in_snapshot
from simcards.players.failures import not_loaded
from simcards.players.neighbours import NEIGHBOURS, builtins_beside
from simcards.players.policy_files import policy_in
from simcards.players.tracebacks import is_library
from simcards.players.worker import note_users_python


class PolicySource(NamedTuple):
    """What a worker needs in order to get a user's policy."""

    is_named: bool  # by its file, rather than given as an object
    pickled: bytes
    snapshot: bytes


_pickling = threading.Lock()
# In a worker, by fingerprint:
_sources: dict[str, PolicySource] = {}
_unused: dict[str, Policy] = {}  # a first load, which saves the next
_local: dict[str, Entrant] = {}


def packed(entrant: Entrant, is_named: bool, for_cluster: bool = False) -> tuple[Entrant, PolicySource | None]:
    """Splits an entrant into one without its function, and the source from which a worker can get that."""
    if entrant.is_built_in or entrant.is_program:
        return entrant, None
    policy, content, snapshot = entrant.policy, b"", b""
    try:
        snapshot = pickled(entrant.frozen) if entrant.code.is_exact else b""
        content = _by_value(policy) if for_cluster or not is_named else b""
    except Exception as error:
        if not is_named:
            advice = "Put it in a policy file, and name that file instead of passing the object."
            raise not_loaded(entrant.label, f"It can't be sent to a worker process: {error}. {advice}") from None
    fingerprint = digest(policy.home, policy.source) if is_named and not entrant.code.is_exact else entrant.fingerprint
    bare = replace(entrant, fingerprint=fingerprint, policy=replace(policy, function=in_a_worker), frozen=None)
    return bare, PolicySource(is_named, content, snapshot)


def receive(fingerprint: str, source: PolicySource | None, loaded: Policy | None = None) -> None:
    """Notes a source in a worker, and perhaps a copy of its policy that nobody has played yet."""
    if source:
        _sources[fingerprint] = source
    if loaded:
        _unused[fingerprint] = loaded


def fresh_function(entrant: Entrant) -> Callable[..., Any]:
    """Returns the policy's function or class with globals of its own, unless it is the caller's own object."""
    if entrant.is_callers_own:
        return entrant.policy.function
    return (_unused.pop(entrant.fingerprint, None) or _load(entrant, _sources[entrant.fingerprint])).function


def with_function(entrant: Entrant) -> Entrant:
    """Returns a compiled entrant together with its plain function, which is loaded if need be."""
    if entrant.policy.function is not in_a_worker:
        return entrant
    if entrant.fingerprint not in _local:
        _local[entrant.fingerprint] = Entrant.of(replace(entrant.policy, function=fresh_function(entrant)))
    known = _local[entrant.fingerprint]
    policy = replace(entrant.policy, function=known.policy.function)
    return replace(entrant, fingerprint=known.fingerprint, policy=policy, frozen=known.frozen)


def snapshot_of(entrant: Entrant) -> Snapshot:
    """Returns what is compiled for an entrant, in a process where it plays."""
    if entrant.is_built_in:
        return built_in_snapshot(entrant.policy.function)
    if not entrant.frozen and (sent := _sources[entrant.fingerprint].snapshot):
        return _unpickled_snapshot(sent)
    frozen = with_function(entrant).frozen
    assert frozen
    return frozen


@functools.cache
def _unpickled_snapshot(content: bytes) -> Snapshot:
    known = set(sys.modules)
    snapshot: Snapshot = pickle.loads(content)
    if not all(is_ours(sys.modules[name]) for name in set(sys.modules) - known):  # such as the home of a user's enum
        note_users_python()
    return snapshot


def _load(entrant: Entrant, source: PolicySource) -> Policy:
    home = entrant.policy.home
    note_users_python()
    _forget_users_modules()
    if home and source.is_named:
        with contextlib.suppress(InputError):  # a cluster's worker may not have the file
            policy = policy_in(find_game(entrant.policy.game), Path(home[0]), home[1], is_copy=True)
            if policy.source == entrant.policy.source:
                return policy
    if not source.pickled:
        raise not_loaded(entrant.label, "Its file has changed since the run began, or is on another machine.")
    try:
        unpickled: Policy = _Copier(source.pickled, Path(home[0]) if home else None).load()
    except Exception as error:
        advice = "Put its files on the worker." if source.is_named else "Put it in a policy file, and name that."
        raise not_loaded(entrant.label, f"A worker process can't unpickle it: {error!r}. {advice}") from None
    return unpickled


def _forget_users_modules() -> None:
    """Makes the next copy import its own. A package with machine code stays, since that can't be loaded twice."""
    by_package: dict[str, list[str]] = {}
    for name in sys.modules:
        by_package.setdefault(name.partition(".")[0], []).append(name)
    for package, names in by_package.items():
        modules = [sys.modules[name] for name in names if getattr(sys.modules[name], "__file__", None)]
        if modules and all(map(_is_users, modules)) and not package.startswith(NEIGHBOURS):
            for name in names:
                del sys.modules[name]


def _by_value(policy: Policy) -> bytes:
    """Pickles a policy with the user's own modules as they are now, or else with just their names."""
    with _pickling:
        with contextlib.suppress(Exception), _registered(list(filter(_is_users, sys.modules.copy().values()))):
            return pickled(policy)
        return pickled(policy)


def _is_users(module: ModuleType) -> bool:
    file = vars(module).get("__file__") if type(module) is ModuleType else None
    if not (isinstance(file, str) and file.endswith(".py") and sys.modules.get(module.__name__) is module):
        return False
    return not (is_ours(module) or is_library(file))


@contextlib.contextmanager
def _registered(modules: list[ModuleType]) -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        for module in modules:
            if module.__name__ not in cloudpickle.list_registry_pickle_by_value():
                cloudpickle.register_pickle_by_value(module)
                stack.callback(cloudpickle.unregister_pickle_by_value, module)
        yield


class _Copier(pickle.Unpickler):
    """An unpickler whose classes are new every time, and whose functions can import their neighbours."""

    def __init__(self, content: bytes, file: Path | None) -> None:
        super().__init__(io.BytesIO(content))
        self._builtins = builtins_beside(file) if file else None
        cloudpickle.cloudpickle._DYNAMIC_CLASS_TRACKER_BY_ID.clear()

    def find_class(self, module: str, name: str) -> Any:
        is_function_maker = (module, name) == ("cloudpickle.cloudpickle", "_make_function")
        return self._make_function if is_function_maker and self._builtins else super().find_class(module, name)

    def _make_function(self, code: Any, namespace: dict[str, object], *rest: Any) -> FunctionType:
        namespace["__builtins__"] = self._builtins
        return FunctionType(code, namespace, *rest)
