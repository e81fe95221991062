"""Whether a user's policy does the same compiled as in plain Python, on a small fixed sample of positions."""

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
from simcards.players.entrant import Entrant
from simcards.players.plain import Answer, Interpreter, OutOfSteps
from simcards.players.player import Player, player_for
from simcards.players.tracebacks import users_traceback
from simcards.players.watching import Halted, Turn, watch
from simcards.table.table import Table
from simcards.text import notices

POSITIONS = 200
_SEED = 20_260_101
_STEPS = 1_500_000  # lines and calls of plain Python: about a second
_LEAK_REPEATS = 50


class Doubts(NamedTuple):
    """Each is empty, or a warning."""

    difference: str = ""
    leak: str = ""


def compare_forms(setup: Setup, entrant: Entrant) -> Doubts:
    """A pass is remembered on disk."""
    table_rules = setup.game.name, setup.players, setup.choices
    name = f"agreed_{digest(entrant.fingerprint, entrant.values, table_rules, toolchain_digest())}"
    if cache.load(name) is not None:
        return Doubts()
    player, interpreter, leak, compared = player_for(setup.game, entrant), Interpreter(_STEPS), "", 0
    try:
        for table in _positions(setup):
            # Plain Python goes first: if that never ends, neither would the compiled code.
            plain = interpreter.ask(entrant.policy, table.view(), stream(table.stream_key))
            move, leaked = _ask_compiled(table, player)
            if _differs(plain, move):
                return Doubts(_describe(entrant, table, plain, move), leak)
            # A failure in both forms is for the games themselves to report.
            is_legal = setup.game.engine.fault(table.state, move) == LEGAL
            if is_legal and leaked > 0 and not leak and _ask_compiled(table, player, _LEAK_REPEATS)[1] >= _LEAK_REPEATS:
                leak = (
                    f"the policy {entrant.label} leaks memory when compiled, so a long run may use it all up. "
                    f"The usual causes are `yield`, and an exception that is caught.\nIts view: {table.view()}"
                )
            table.play(move if is_legal else next(table.legal_moves()))
            if (compared := compared + 1) == POSITIONS:
                break
    except OutOfSteps:
        if not compared:
            notices.info(
                "The policy %s takes too long as plain Python to be compared with its compiled form.", entrant.label
            )
    except Halted:
        if plain.error is None:
            raise
        return Doubts(_describe(entrant, table, plain, FAILED), leak)
    if compared and not (leak or entrant.snapshot.opaque):
        cache.store(name)
    return Doubts("", leak)


def _positions(setup: Setup) -> Iterator[Table]:
    """Games in which every other seat is the caller's to play, and `random` or `greedy` has the rest."""
    built_in = {policy.name: policy for policy in setup.game.policies}
    for number in range(POSITIONS):
        table, other = Table.numbered(setup, _SEED, number), built_in["random" if number % 4 < 2 else "greedy"]
        while not table.over:
            if (table.seat + number) % 2 == 0:
                yield table
            else:
                table.play(other(table.view(), stream(table.stream_key)))


def _ask_compiled(table: Table, player: Player, times: int = 1) -> tuple[int, int]:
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
