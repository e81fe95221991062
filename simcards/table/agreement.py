"""Whether a user's policy does the same compiled as in plain Python, on a small fixed sample of positions."""

import contextlib
import itertools
import linecache
from collections.abc import Iterator
from numbers import Integral
from typing import NamedTuple

from simcards import cards
from simcards.compiling import cache
from simcards.compiling.addresses import FAILED
from simcards.compiling.compiler import toolchain_digest
from simcards.compiling.leaks import with_leaks
from simcards.compiling.snapshot import digest
from simcards.core.game import LEGAL, Setup
from simcards.core.streams import stream
from simcards.errors import brief
from simcards.players.compiled import CompiledPlayer
from simcards.players.entrant import Entrant
from simcards.players.fouls import Halted, Turn
from simcards.players.plain import Answer, Interpreter, OutOfSteps
from simcards.players.tracebacks import users_traceback
from simcards.players.watching import watch
from simcards.table.table import Table
from simcards.text import notices

POSITIONS = 200
_SEED = 20_260_101
_STEPS = 1_500_000  # lines and calls of plain Python: about a second
# A policy that has used those up is still asked about a few positions, spread over a deal.
_LAST_POSITIONS, _LAST_STRIDE, _LAST_STEPS = 3, 5, 2_500_000
_LEAK_REPEATS = 50


class Doubts(NamedTuple):
    """Each is empty, or a warning."""

    difference: str = ""
    leak: str = ""
    untried: str = ""


def compare_forms(entrant: Entrant, setup: Setup) -> Doubts:
    """A trial that finds no fault is remembered on disk."""
    table_rules = setup.game.name, setup.players, setup.choices
    name = f"agreed_{digest(entrant.fingerprint, entrant.values, table_rules, toolchain_digest())}"
    if remembered := cache.load(name):
        compared, doubts = int(remembered), Doubts()
    else:
        trial = _Trial(setup, entrant)
        doubts, compared = trial.run(), trial.compared
        if not (any(doubts) or entrant.snapshot.opaque):
            cache.store(name, b"%d" % compared)
    if doubts.difference or compared == POSITIONS:
        return doubts
    slow = f"policy {entrant.label} is so slow as plain Python that"
    if not compared:
        return doubts._replace(untried=f"the {slow} it could not be compared with its compiled form.")
    notices.info("The %s it was compared with its compiled form on %d of %d positions.", slow, compared, POSITIONS)
    return doubts


class _Trial:
    def __init__(self, setup: Setup, entrant: Entrant) -> None:
        self.compared, self._leak = 0, ""
        self._entrant, self._player = entrant, CompiledPlayer(setup.game, entrant)
        self._positions, self._interpreter = _positions(setup), Interpreter(_STEPS)

    def run(self) -> Doubts:
        with contextlib.suppress(OutOfSteps):
            for table in self._chosen_positions():
                if difference := self._compare(table):
                    return Doubts(difference, self._leak)
        return Doubts("", self._leak)

    def _chosen_positions(self) -> Iterator[Table]:
        self._interpreter.steps = _STEPS + _LAST_STEPS
        while self.compared < POSITIONS and self._interpreter.steps > _LAST_STEPS:
            yield next(self._positions)
        for _ in range(min(_LAST_POSITIONS, POSITIONS - self.compared)):
            for table in itertools.islice(self._positions, _LAST_STRIDE - 1):
                table.play(next(table.legal_moves()))
            self._interpreter.steps = _LAST_STEPS
            yield next(self._positions)

    def _compare(self, table: Table) -> str:
        """The difference, if there is one. Otherwise the table moves on."""
        # Plain Python goes first: if that never ends, neither would the compiled code.
        plain = self._interpreter.ask(self._entrant.policy, table.view(), table.stream_key)
        try:
            move, leaked = _ask_compiled(table, self._player)
        except Halted:
            if plain.error is None:
                raise
            return _describe(self._entrant, table, plain, FAILED)
        if _differs(plain, move):
            return _describe(self._entrant, table, plain, move)
        # A failure in both forms is for the games themselves to report.
        is_legal = table.setup.game.engine.fault(table.state, move) == LEGAL
        if is_legal and leaked > 0 and not self._leak:
            self._look_for_leak(table)
        table.play(move if is_legal else next(table.legal_moves()))
        self.compared += 1
        return ""

    def _look_for_leak(self, table: Table) -> None:
        if _ask_compiled(table, self._player, _LEAK_REPEATS)[1] >= _LEAK_REPEATS:
            self._leak = (
                f"the policy {self._entrant.label} leaks memory when compiled, so a long run may use it all up. "
                f"The usual causes are `yield`, and an exception that is caught.\nIts view: {table.view()}"
            )


def _positions(setup: Setup) -> Iterator[Table]:
    """Games in which every other seat is the caller's to play, and `random` or `greedy` has the rest."""
    for number in itertools.count():
        table, other = (
            Table.numbered(setup, _SEED, number),
            setup.game.built_in("random" if number % 4 < 2 else "greedy"),
        )
        while not table.over:
            if (table.seat + number) % 2 == 0:
                yield table
            else:
                table.play(other(table.view(), stream(table.stream_key)))


def _ask_compiled(table: Table, player: CompiledPlayer, times: int = 1) -> tuple[int, int]:
    """Its move, and the blocks of memory that it left behind."""

    def ask() -> int:
        turn = Turn(player.entrant, "a position that it was tried on", table.view())
        return watch(
            lambda: player.choose(table.state, stream(table.stream_key)), lambda: 0, lambda: turn, [player.entrant]
        )

    moves, leaked = with_leaks(lambda: [ask() for _ in range(times)])
    return moves[0], leaked


def _differs(plain: Answer, move: int) -> bool:
    if plain.error or plain.returned is None:
        return move != FAILED
    return bool(plain.returned != move)


def _describe(entrant: Entrant, table: Table, plain: Answer, move: int) -> str:
    compiled = "fails" if move == FAILED else f"plays {_shown(move)}"
    if plain.error:
        trouble = f"raises as plain Python, where compiled it {compiled}.\n{users_traceback(plain.error)}"
    else:
        file, line = plain.line
        trouble = (
            f"moves differently as plain Python: compiled it {compiled}, and as plain Python {_shown(plain.returned)}, "
            f'from this line.\n  File "{file}", line {line}\n    {linecache.getline(file, line).strip()}'
        )
    return f"the policy {entrant.label} {trouble}\nIts view: {table.view()}"


def _shown(move: object) -> str:
    if isinstance(move, Integral) and not int(move) & ~cards.ALL:
        return cards.show(int(move)) or "no cards"
    return brief(move)
