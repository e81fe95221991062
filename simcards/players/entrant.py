"""A policy as it enters a run: frozen, with a value for every parameter and a name to report it under."""

import contextlib
import functools
import hashlib
import inspect
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from simcards.ai.network import actors_link
from simcards.core.parameters import Value
from simcards.core.policy import Policy, in_a_worker
from simcards.core.shell import as_argument
from simcards.games import find_game
from simcards.jit.snapshot import Snapshot, digest, take_snapshot
from simcards.players.command import ProgramCommand
from simcards.players.pool import Pool


class Code(NamedTuple):
    """What is known of a policy's code, even in a process that doesn't have it."""

    identity: str  # a digest that is the same from run to run
    is_exact: bool = False  # that digest covers all that the policy reads
    is_built_in: bool = False
    file: str = ""  # that it could be loaded from
    calls_master: bool = False
    cost_of_calls: float = 0  # that of the slow built-in policies that it calls


@dataclass(frozen=True)
class Entrant:
    """A policy in a run. Entrants that are sure to play alike are equal, whatever their labels."""

    fingerprint: str
    spelled_values: str  # since 1, 1.0 and True are equal, and don't play alike
    label: str = field(compare=False)
    policy: Policy = field(compare=False, repr=False)
    code: Code = field(compare=False, repr=False)
    frozen: Snapshot | None = field(compare=False, repr=False, default=None)  # a user's, where it plays
    pool: Pool | None = field(compare=False, repr=False, default=None)  # whose workers play it; None: this process

    @classmethod
    def of(cls, policy: Policy) -> "Entrant":
        """Returns an entrant that plays in this process."""
        if not policy.compiled:
            known_by = policy.function if isinstance(policy.function, ProgramCommand) else id(policy.function)
            code = Code(digest(policy.source or _source_of(policy)), file=_file_of(policy))
            return cls(digest(known_by), _spelled(policy), str(policy), policy, code)
        snapshot = built_in_snapshot(policy.function) if policy.is_built_in else take_snapshot(policy.function)
        identity = digest(policy.source or _source_of(policy)) if snapshot.opaque else snapshot.fingerprint
        cost = _cost_of_calls(policy.game, snapshot)
        calls_master = any(link.name == actors_link(policy.game) for link in snapshot.links)
        code = Code(identity, not snapshot.opaque, policy.is_built_in, _file_of(policy), calls_master, cost)
        frozen = None if policy.is_built_in else snapshot
        return cls(snapshot.fingerprint, _spelled(policy), str(policy), policy, code, frozen)

    def using(self, /, **settings: object) -> "Entrant":
        """Returns the same entrant with other values of its parameters."""
        return self.playing(self.policy.using(**settings))

    def playing(self, policy: Policy) -> "Entrant":
        """Returns the entrant for a policy that has the same function."""
        return replace(self, spelled_values=_spelled(policy), label=str(policy), policy=policy)

    @functools.cached_property
    def bare(self) -> "Entrant":
        """The same entrant without any sentences."""
        return replace(self.playing(replace(self.policy, strategy=None)), label=self.label)

    @property
    def values(self) -> tuple[Value, ...]:
        return self.policy.defaults

    @property
    def is_built_in(self) -> bool:
        return self.code.is_built_in

    @property
    def is_program(self) -> bool:
        return isinstance(self.policy.function, ProgramCommand)

    @property
    def is_callers_own(self) -> bool:
        """Whether it is a user's own object, with its function at hand."""
        return self.policy.function is not in_a_worker and not (self.is_built_in or self.is_program)

    @functools.cached_property
    def identity(self) -> str:
        """The digest that a saved run knows it by."""
        return digest(self.code.identity, self.spelled_values, "" if self.code.is_exact else self.label)

    @property
    def cost(self) -> float:
        """The seconds that it declares for one seat in one deal."""
        return self.policy.cost(self.policy.values) if self.policy.cost else 0

    @property
    def spec(self) -> str:
        """Its name on the command line, as far as it has one."""
        if self.policy.source or self.policy.strategy or self.is_built_in:
            return as_argument(str(self.policy))
        return f"{self.code.file or 'FILE.py'}:{self.policy}"


built_in_snapshot = functools.cache(take_snapshot)  # nothing that they read ever changes


def _spelled(policy: Policy) -> str:
    weights = "" if policy.weights is None else hashlib.sha256(policy.weights.data).hexdigest()
    return ";".join([f"{policy.defaults!r}{weights}", *map(str, policy.sentences)])


def _file_of(policy: Policy) -> str:
    with contextlib.suppress(OSError, TypeError):
        file = inspect.getfile(policy.function)
        return file if Path(file).is_file() and "<locals>" not in policy.function.__qualname__ else ""
    return ""


def _source_of(policy: Policy) -> str:
    with contextlib.suppress(OSError, TypeError, SyntaxError):
        return inspect.getsource(policy.function)
    return ""


def _cost_of_calls(game: str, snapshot: Snapshot) -> float:
    called = {each.code for each in snapshot.reachable()}
    policies = find_game(game).policies
    return sum(each.cost(each.values) for each in policies if each.cost and each.function.__code__ in called)


Seating = tuple[Entrant, ...]


def with_copy_numbers(seating: Iterable[Entrant]) -> list[tuple[Entrant, int]]:
    """Numbers the seats that run the same code. Each gets its own copy of it, so that they can share no cards."""
    taken: Counter[str] = Counter()
    numbered = []
    for entrant in seating:
        numbered.append((entrant, taken[entrant.fingerprint]))
        taken[entrant.fingerprint] += 1
    return numbered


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
