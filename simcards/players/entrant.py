"""A policy as it enters a run: frozen, with a value for every parameter and a name to report it under."""

import contextlib
import functools
import hashlib
import inspect
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from simcards.commands import as_argument
from simcards.compiling.snapshot import Snapshot, digest, take_snapshot
from simcards.core.parameters import Value
from simcards.core.policy import Policy
from simcards.players.command import Command
from simcards.players.venue import Venue


class Code(NamedTuple):
    """What is known of a policy's code, even in a process that doesn't have it."""

    own_fingerprint: str  # of the user's part alone
    file: str  # that it could be loaded from
    is_captured: bool = False  # the fingerprint covers all that it reads
    is_ours: bool = False
    calls_master: bool = False


@dataclass(frozen=True)
class Entrant:
    """Entrants that are sure to play alike are equal, whatever their labels."""

    fingerprint: str
    spelled_values: str  # since 1, 1.0 and True are equal, and don't play alike
    label: str = field(compare=False)
    policy: Policy = field(compare=False, repr=False)
    code: Code = field(compare=False, repr=False)
    venue: Venue = field(compare=False, repr=False)
    frozen: Snapshot | None = field(compare=False, repr=False, default=None)
    pickled: bytes = field(compare=False, repr=False, default=b"")  # its policy, on the way to another process

    @classmethod
    def of(cls, policy: Policy, venue: Venue | None = None) -> "Entrant":
        freeze = _built_in_snapshot if policy.is_built_in else take_snapshot
        snapshot = freeze(policy.function) if policy.compiled else None
        if snapshot:
            fingerprint, is_captured = snapshot.fingerprint, not snapshot.opaque
            code = Code(snapshot.own_fingerprint, _file_of(policy), is_captured, snapshot.is_ours, snapshot.has_links)
        else:
            known_by = policy.function if isinstance(policy.function, Command) else policy.home or id(policy.function)
            fingerprint, code = digest(known_by, policy.source), Code(digest(_source_of(policy)), _file_of(policy))
        return cls(fingerprint, _spelled(policy), str(policy), policy, code, venue or Venue(), snapshot)

    def using(self, /, **settings: object) -> "Entrant":
        policy = self.policy.using(**settings)
        return replace(self, spelled_values=_spelled(policy), label=str(policy), policy=policy)

    @property
    def snapshot(self) -> Snapshot:
        """Of a compiled policy, in a process where it plays."""
        assert self.frozen
        return self.frozen

    @property
    def values(self) -> tuple[Value, ...]:
        return self.policy.defaults

    @property
    def is_built_in(self) -> bool:
        return self.code.is_ours

    @property
    def is_program(self) -> bool:
        return isinstance(self.policy.function, Command)

    @property
    def is_confined(self) -> bool:
        """Whether it plays only in worker processes."""
        if self.policy.compiled:
            return self.venue.confines_all and not self.is_built_in
        return self.venue.confines_uncompiled

    @functools.cached_property
    def identity(self) -> str:
        """What a saved run knows it by. A change inside simcards leaves it alone, and shows in the replayed sample."""
        uncaptured = () if self.code.is_captured else (self.label, self.policy.source)
        return digest(self.code.own_fingerprint, self.spelled_values, uncaptured)

    @property
    def cost(self) -> float:
        """The seconds that it declares for one seat in one deal."""
        return self.policy.cost(self.policy.values) if self.policy.cost else 0

    @property
    def spec(self) -> str:
        """How to name it on the command line, as far as that can be done."""
        if self.policy.source or self.is_built_in:
            return as_argument(str(self.policy))
        return f"{self.code.file or 'FILE.py'}:{self.policy}"


_built_in_snapshot = functools.cache(take_snapshot)  # nothing that they read ever changes


def _spelled(policy: Policy) -> str:
    return repr(policy.defaults) + ("" if policy.weights is None else hashlib.sha256(policy.weights.data).hexdigest())


def _file_of(policy: Policy) -> str:
    with contextlib.suppress(OSError, TypeError):
        file = inspect.getfile(policy.function)
        return file if Path(file).is_file() and "<locals>" not in policy.function.__qualname__ else ""
    return ""


def _source_of(policy: Policy) -> str:
    """Of one that is not from a policy file or a program."""
    with contextlib.suppress(OSError, TypeError, SyntaxError):
        return "" if policy.source else inspect.getsource(policy.function)
    return ""


Seating = tuple[Entrant, ...]


def with_distinct_labels(entrants: Iterable[Entrant]) -> list[Entrant]:
    """Numbers different policies of one name, as two notebook cells may define."""
    namesakes: dict[str, list[Entrant]] = {}
    labelled = []
    for entrant in entrants:
        others = namesakes.setdefault(entrant.label, [])
        if entrant not in others:
            others.append(entrant)
        number = others.index(entrant) + 1
        labelled.append(entrant if number == 1 else replace(entrant, label=f"{entrant.label} #{number}"))
    return labelled
