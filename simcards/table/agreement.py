"""Whether a user's policy does the same compiled as in plain Python, on a small fixed sample of positions."""

import contextlib
import functools
import itertools
from collections.abc import Iterator
from numbers import Integral

from simcards import cards, jit
from simcards.core.game import LEGAL, Setup
from simcards.core.streams import stream
from simcards.errors import brief
from simcards.jit import cache
from simcards.jit.addresses import FAILED
from simcards.jit.snapshot import digest
from simcards.players.built_ins import ask_plainly
from simcards.players.compiled import CompiledPlayer
from simcards.players.entrant import Entrant
from simcards.players.failures import MoveFailure, Status, Turn
from simcards.players.game_memory import GameMemory
from simcards.players.remote import Remote
from simcards.players.sources import with_function
from simcards.players.tracebacks import LineTracer, OutOfSteps, users_traceback
from simcards.players.worker import Memory, excused, game_words
from simcards.table.playthrough import Playthrough
from simcards.text import notices

POSITIONS = 200
_SEED = 20_260_101
_STEPS = 1_500_000  # lines and calls of plain Python: about a second
# A policy that has used those up is still asked about a few positions, spread over a deal.
_LAST_POSITIONS, _LAST_STRIDE, _LAST_STEPS = 3, 5, 2_500_000
_LEAK_REPEATS = 50


def compare_forms(entrant: Entrant, setup: Setup) -> list[str]:
    """Raises EntrantError if the two forms move differently, and returns any warnings. A pass is remembered on disk."""
    if entrant.is_built_in or not entrant.policy.compiled:
        return []
    entrant = entrant.bare

    def turn(memories: Memory) -> Turn:
        state, seat = GameMemory(setup, memories[0]).running_seat()
        view = setup.game.view(state, seat) if state.players else None
        return Turn(entrant.label, "a position that it was tried on", view)

    name = f"agreed_{digest(entrant.fingerprint, entrant.values, setup.players, setup.choices, jit.toolchain_digest())}"
    if remembered := cache.load(name):
        compared, warnings = int(remembered), list[str]()
    else:
        trial = Remote(functools.partial(_Trial, setup, entrant), setup, [(entrant, 0)])
        compared, warnings = trial.call(_Trial.run, turn=turn)
        if entrant.code.is_exact and not warnings:
            cache.store(name, b"%d" % compared)
    too_slow = f"policy {entrant.label} is so slow as plain Python that"
    if not compared:
        return [*warnings, f"the {too_slow} it could not be compared with its compiled form."]
    if compared < POSITIONS:
        sample = f"{compared} of {POSITIONS} positions"
        notices.info("The %s it was compared with its compiled form on %s.", too_slow, sample)
    return warnings


class _Trial:
    """A comparison of one policy's two forms, which runs where the policy plays."""

    def __init__(self, setup: Setup, entrant: Entrant) -> None:
        self._setup, self._entrant, self._compared = setup, entrant, 0
        self._warnings: list[str] = []
        self._tracer = LineTracer(_STEPS + _LAST_STEPS)

    def run(self) -> tuple[int, list[str]]:
        """Returns how many positions were compared, and any warnings. Raises a MoveFailure at a difference."""
        self._memory = GameMemory(self._setup, game_words(is_watched=True))
        self._memory.clear()
        # Another load of a file may have other constants, so both forms are taken from the same one.
        self._entrant = with_function(self._entrant)
        with excused():
            self._player = CompiledPlayer(self._setup.game, self._entrant)
        with contextlib.suppress(OutOfSteps):
            for table in self._chosen_positions():
                self._compare(table)
        return self._compared, self._warnings

    def _chosen_positions(self) -> Iterator[Playthrough]:
        positions = _positions(self._setup)
        while self._compared < POSITIONS and self._tracer.steps > _LAST_STEPS:
            yield next(positions)
        for _ in range(min(_LAST_POSITIONS, POSITIONS - self._compared)):
            for table in itertools.islice(positions, _LAST_STRIDE - 1):
                table.play(next(table.legal_moves()))
            self._tracer.steps = _LAST_STEPS
            yield next(positions)

    def _compare(self, table: Playthrough) -> None:
        """Moves the table on, unless the forms differ. A failure in both is for the games themselves to report."""
        self._memory.show(table.state)
        move, leaked = self._ask_compiled(table)
        if move == FAILED and (trap := self._player.trap()):  # plain Python might take for ever over such a number
            raise trap
        plain = ask_plainly(self._entrant.policy, table.view(), table.stream_key, self._tracer)
        compiled = "fails" if move == FAILED else f"plays {_shown(move)}"
        if isinstance(plain, BaseException):
            if move != FAILED:
                detail = f"Compiled it {compiled}.\n{users_traceback(plain)}"
                raise MoveFailure(Status.DIFFERS, "raised an exception as plain Python", detail)
        elif move != (FAILED if plain is None else plain):
            detail = f"Compiled it {compiled}, and as plain Python {_shown(plain)}{self._tracer.last_line}"
            raise MoveFailure(Status.DIFFERS, "moves differently as plain Python", detail)
        is_legal = table.setup.game.engine.fault(table.state, move) == LEGAL
        if is_legal and leaked > 0 and not self._warnings:
            self._look_for_leak(table)
        table.play(move if is_legal else next(table.legal_moves()))
        self._compared += 1

    def _ask_compiled(self, table: Playthrough, times: int = 1) -> tuple[int, int]:
        """Returns its move, and the blocks of memory that it left behind."""
        moves, leaked = jit.with_leaks(
            lambda: [self._player.choose(table.state, stream(table.stream_key)) for _ in range(times)]
        )
        return moves[0], leaked

    def _look_for_leak(self, table: Playthrough) -> None:
        if self._ask_compiled(table, _LEAK_REPEATS)[1] >= _LEAK_REPEATS:
            self._warnings.append(
                f"the policy {self._entrant.policy.name} leaks memory when compiled, so a long run may use it all up. "
                "The usual causes are `yield`, and an exception that is caught."
            )


def _positions(setup: Setup) -> Iterator[Playthrough]:
    """Yields games in which every other seat is the caller's to play, and `random` or `greedy` has the rest."""
    for number in itertools.count():
        table = Playthrough(setup, _SEED, number)
        other = setup.game.built_in("random" if number % 4 < 2 else "greedy")
        while not table.over:
            if (table.seat + number) % 2 == 0:
                yield table
            else:
                table.play(other(table.view(), stream(table.stream_key)))


def _shown(move: object) -> str:
    if isinstance(move, Integral) and not int(move) & ~cards.ALL:
        return cards.show(int(move)) or "no cards"
    return brief(move)
