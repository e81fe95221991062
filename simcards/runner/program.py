"""A plan in machine code: its game's kernel, and its lineups as addresses of compiled policies."""

import functools
import time
from collections.abc import Iterable
from types import ModuleType
from typing import Any, NamedTuple, get_type_hints

import numpy as np

from simcards.compiling.compiler import Entry, compile_entry, toolchain_digest
from simcards.compiling.snapshot import Snapshot, digest, references, take_snapshot
from simcards.compiling.structs import Struct, Words
from simcards.core import kernel
from simcards.core.game import Game
from simcards.errors import PolicyError
from simcards.players.entrant import Entrant
from simcards.players.tracebacks import explain_compile_error
from simcards.runner.plan import GROUPS, Plan, Seating
from simcards.runner.tally import Counts


class Played(NamedTuple):
    """What came of a chunk."""

    counts: Counts
    seconds: float
    failure: tuple[int, int] | None  # the game's number and the lineup's index


def words_of(struct: Struct) -> Counts:
    return np.array(struct.pack(), np.int64)


def state_class(game: Game) -> type[Struct]:
    return type(game.setup().new_state())


def kernel_snapshot(game: Game, function: Any, **given: Any) -> Snapshot:
    parts = {"engine": game.engine, "description": game.description, "Counts": game.description.Counts}
    return take_snapshot(function, view_of=game.view, **parts, **given)


@functools.cache
def engine_digest(game: Game) -> str:
    """Changes with any edit that could change how a game is dealt, played, shown to a policy or tallied."""
    snapshots = kernel_snapshot(game, kernel.play_chunk), take_snapshot(game.view)
    return digest([each.fingerprint for each in snapshots], toolchain_digest())


@functools.cache
def compile_kernel(game: Game) -> Entry:
    arguments = (state_class(game), kernel.Chunk, Words, Words)
    return compile_entry(kernel_snapshot(game, kernel.play_chunk), arguments, f"the {game.title} engine")


_policies: dict[tuple[Game, str, tuple[type, ...]], Entry] = {}


def compile_policy(game: Game, entrant: Entrant) -> Entry:
    kinds = tuple(map(type, entrant.values))
    key = (game, entrant.fingerprint, kinds)
    if key not in _policies:
        _refuse_other_randomness(entrant)
        examples = tuple(kind() for kind in kinds)
        snapshot = kernel_snapshot(game, kernel.play_turns, policy=entrant.snapshot, parameter_examples=examples)
        try:
            _policies[key] = compile_entry(
                snapshot, (state_class(game), kernel.Lineup, kernel.Sitting), f"the policy {entrant.label}"
            )
        except Exception as error:  # numba reports some mistakes as its own errors and some as Python's
            raise _compile_error(game, entrant, error) from None
    return _policies[key]


def compile_plans(plans: Iterable[Plan]) -> None:
    for plan in plans:
        for entrant in plan.entrants:
            compile_policy(plan.setup.game, entrant)
        compile_kernel(plan.setup.game)


def _compile_error(game: Game, entrant: Entrant, error: Exception) -> PolicyError:
    functions = [each.code for each in entrant.snapshot.reachable()]
    explanation = explain_compile_error(str(error), functions, get_type_hints(game.view)["return"]._fields)
    return PolicyError(f"the policy {entrant.label} doesn't compile.\n{explanation}")


def _refuse_other_randomness(entrant: Entrant) -> None:
    """numba would compile `random` and `numpy.random`, and no run that used them could be repeated."""
    for function in entrant.snapshot.reachable():
        for name, *attributes in references(function.code):
            value = function.members.get(name)
            for attribute in attributes if isinstance(value, ModuleType) else ():
                value = getattr(value, attribute, None)
            if type(getattr(value, "__self__", None)).__name__ in ("Random", "RandomState"):
                raise PolicyError(
                    f"the policy {entrant.label} uses {'.'.join([name, *attributes])} in {function.code.co_name}, so "
                    "its games would not repeat. Use rng.below(n) or rng.random()."
                )


class Seats:
    """Compiled policies and their parameter values, which live for as long as this does."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self._parameters: dict[Entrant, Counts] = {}

    def lineup(self, seating: Seating, row: int = 0, turned_by: int = 0) -> kernel.Lineup:
        return kernel.Lineup(
            row=row,
            positions=[(seat - turned_by) % len(seating) for seat in range(len(seating))],
            entries=[compile_policy(self._game, entrant).address for entrant in seating],
            parameters=[self._address_of_parameters(entrant) for entrant in seating],
        )

    def _address_of_parameters(self, entrant: Entrant) -> int:
        if entrant not in self._parameters:
            words = [np.float64(each).view(np.int64) if isinstance(each, float) else each for each in entrant.values]
            self._parameters[entrant] = np.array(words, np.int64)
        return self._parameters[entrant].ctypes.data


class Program:
    """Safe to play from several threads at once."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self._seats = Seats(plan.setup.game)
        width = plan.shape[2]
        lineups = [self._seats.lineup(seating, row * width, by) for seating, (row, by) in plan.lineups.items()]
        self._lineups = np.array([lineup.pack() for lineup in lineups], np.int64)
        self._kernel = compile_kernel(plan.setup.game)
        self._state = words_of(plan.setup.new_state())

    def play(self, first: int, deals: int) -> Played:
        _, rows, columns = self.plan.shape
        counts = np.zeros((min(deals, GROUPS), rows, columns), np.int64)
        chunk = words_of(
            kernel.Chunk(
                seed=self.plan.seed,
                first=first,
                count=deals,
                lineups=len(self._lineups),
                groups=len(counts),
                group_size=rows * columns,
                describe=self.plan.describe,
            )
        )
        # The padding keeps two threads' states off one cache line.
        state = np.pad(self._state, 16)[16:]
        started = time.perf_counter()
        failed = self._kernel(state, chunk, self._lineups, counts) == kernel.FAILED
        after = kernel.Chunk.unpack(chunk.tolist())
        return Played(
            counts, time.perf_counter() - started, (after.failed_number, after.failed_lineup) if failed else None
        )
