"""A policy as it enters a run: frozen, with a value for every parameter and a name to report it under."""

import functools
import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from simcards.commands import as_argument
from simcards.compiling.snapshot import Snapshot, digest, take_snapshot
from simcards.core.inputs import DEFAULT_MOVE_TIMEOUT
from simcards.core.policy import Policy, Value


@dataclass(frozen=True)
class Entrant:
    """Entrants that are sure to play alike are equal, whatever their labels."""

    fingerprint: str
    spelled_values: str  # since 1, 1.0 and True are equal, and don't play alike
    label: str = field(compare=False)
    snapshot: Snapshot = field(compare=False, repr=False)
    policy: Policy = field(compare=False, repr=False)
    move_timeout: float = field(compare=False)

    @classmethod
    def of(cls, policy: Policy, move_timeout: float = DEFAULT_MOVE_TIMEOUT) -> "Entrant":
        snapshot = take_snapshot(policy.function)
        return cls(snapshot.fingerprint, _spelled(policy), str(policy), snapshot, policy, move_timeout)

    def using(self, /, **settings: object) -> "Entrant":
        policy = self.policy.using(**settings)
        return replace(self, spelled_values=_spelled(policy), label=str(policy), policy=policy)

    @property
    def values(self) -> tuple[Value, ...]:
        return self.policy.defaults

    @property
    def is_built_in(self) -> bool:
        return self.snapshot.is_ours

    @functools.cached_property
    def identity(self) -> str:
        """What a saved run knows it by. A change inside simcards leaves it alone, and shows in the replayed sample."""
        uncaptured = (self.label, self.policy.source) if self.snapshot.opaque else ()
        return digest(self.snapshot.own_fingerprint, self.spelled_values, uncaptured)

    @property
    def cost(self) -> float:
        """The seconds that it declares for one seat in one deal."""
        return self.policy.cost(self.policy.values) if self.policy.cost else 0

    @property
    def spec(self) -> str:
        """How to name it on the command line, as far as that can be done."""
        file = self.snapshot.code.co_filename
        if self.policy.source or self.is_built_in:
            return as_argument(str(self.policy))
        can_be_loaded = Path(file).is_file() and "<locals>" not in self.snapshot.code.co_qualname
        return f"{file if can_be_loaded else 'FILE.py'}:{self.policy}"

    def __getstate__(self) -> dict[str, object]:
        """A cluster's workers get the snapshot alone: the function's own module may not exist there."""
        return {**vars(self), "policy": replace(self.policy, function=_elsewhere, cost=None)}


def _spelled(policy: Policy) -> str:
    return repr(policy.defaults) + ("" if policy.weights is None else hashlib.sha256(policy.weights.data).hexdigest())


def _elsewhere(*arguments: object) -> int:
    raise TypeError("this policy's plain function was left on the machine that sent it")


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
