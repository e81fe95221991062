"""Playing one numbered game again with its moves written down, for `replay` and to explain a failure."""

import contextlib
import functools
import shlex
import sys
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from simcards import cards
from simcards.compiling.compiler import Entry, compile_entry
from simcards.compiling.structs import Words
from simcards.core import kernel
from simcards.core.game import PLAYING, Game, Setup
from simcards.core.streams import Rng, game_key
from simcards.errors import PolicyError, brief
from simcards.players.entrant import Entrant
from simcards.players.tracebacks import users_traceback
from simcards.runner.plan import Plan, Seating
from simcards.runner.program import Seats, kernel_snapshot, state_class, words_of
from simcards.runner.workers import interruptibly
from simcards.table.records import Deal
from simcards.text import spell

# A Maija deal has at most 64 attacks that draw, discard or put somebody out, and under 100 idle ones before each.
_MOST_TURNS = 2 * 65 * 100


class FailedMove(PolicyError):
    """Carries the deal as far as it got."""

    def __init__(self, message: str, deal: Deal) -> None:
        super().__init__(message)
        self.deal = deal


@functools.cache
def _compile_recorder(game: Game) -> Entry:
    arguments = (state_class(game), kernel.Lineup, kernel.Sitting, int, int, Words)
    return compile_entry(kernel_snapshot(game, kernel.record_deal), arguments, f"the {game.title} recorder")


class Recorder:
    def __init__(self, setup: Setup, seating: Seating, seed: int) -> None:
        self._setup, self._seating, self._seed = setup, seating, seed
        self._seats = Seats(setup.game)
        self._lineup = words_of(self._seats.lineup(seating))
        self._record_deal = _compile_recorder(setup.game)
        self._turns = np.zeros((_MOST_TURNS, kernel.Turn.size), np.int64)

    def play(self, number: int) -> list[tuple[Deal, Any]]:
        """The game's deals, each with its final state."""
        return list(self._deals(number))

    def _deals(self, number: int) -> Iterator[tuple[Deal, Any]]:
        setup, game, state = self._setup, self._setup.game, self._setup.new_state()
        sitting, key = words_of(kernel.Sitting()), game_key(self._seed, number)
        notes = {"seed": self._seed, "number": number, "policies": [each.label for each in self._seating]}
        for index in range(sys.maxsize):
            words = words_of(state)
            turns = self._turns[: self._record_deal(words, self._lineup, sitting, key, index, self._turns)].tolist()
            state = type(state).unpack(words.tolist())
            moves = [(seat, move) for seat, move, _ in turns]
            standing = game.notation.standing(setup, state)
            deal = Deal(setup, game.notation.read_deck(state), state.opener, moves, notes | standing)
            if state.end == PLAYING:
                place = f"match {number}, deal {index + 1}" if standing else f"deal {number}"
                place += f", seat {state.seat}, move {len(turns)}"
                message = self._describe_failure(state, kernel.Turn.unpack(turns[-1]), number, place)
                raise FailedMove(message, replace(deal, moves=moves[:-1]))
            yield deal, type(state).unpack(words.tolist())
            if game.engine.settle(state):
                return

    def _describe_failure(self, state: Any, turn: kernel.Turn, number: int, place: str) -> str:
        game, entrant = self._setup.game, self._seating[turn.seat]
        view = game.view(state)
        if turn.move == kernel.FAILED:
            deed, detail = _ask_in_python(entrant, view, Rng(_counter=turn.stream))
        elif turn.move & ~cards.ALL:
            deed, detail = "made an illegal move", f"It returned {turn.move}, which is not a set of cards."
        else:
            played = cards.show(turn.move) or "no cards"
            deed, detail = "made an illegal move", f"It played {played}, but {game.notation.explain(state, turn.move)}."
        return (
            f"the policy {entrant.label} {deed} in {place}.\n{detail}\n"
            f"Its view: {describe_view(game, view)}\n"
            f"To see it again: {replay_command(self._setup, self._seating, self._seed, number)}"
        )


def _ask_in_python(entrant: Entrant, view: Any, rng: Rng) -> tuple[str, str]:
    """Compiled code keeps no traceback, so the plain function is asked the same question."""
    try:
        with contextlib.redirect_stdout(sys.stderr):
            returned = entrant.policy(view, rng)
    except (Exception, SystemExit) as error:
        return "raised an exception", users_traceback(error)
    if returned is None:
        return "returned no move", "It returned None. Every path through it must return a set of cards."
    if returned == kernel.FAILED:
        return "made an illegal move", f"It returned {returned}, which is not a set of cards."
    return "failed", f"As plain Python it returns {brief(returned)}. Compiled integers have 64 bits: does one overflow?"


def describe_view(game: Game, view: Any) -> str:
    def describe(name: str, value: Any) -> str:
        if type(value) is tuple:
            return f"({', '.join(describe(name, each) for each in value[: view.players])})"
        return f"[{cards.show(value)}]" if name in game.card_fields else str(value)

    fields = {name: value for name, value in view._asdict().items() if name not in ("rules", "order", "unmarried")}
    return ", ".join(f"{name}={describe(name, value)}" for name, value in fields.items())


def rule_arguments(setup: Setup) -> list[str]:
    return [word for name, value in setup.changed_rules.items() for word in ("--rule", f"{name}={spell(value)}")]


def replay_command(setup: Setup, seating: Seating, seed: int, number: int) -> str:
    options = ["--players", setup.players, *rule_arguments(setup), "--seed", seed, "--deal", number]
    return shlex.join(map(str, ["simcards", "replay", setup.game.name, *(each.spec for each in seating), *options]))


def explain_failure(plan: Plan, number: int, lineup: int) -> PolicyError:
    """Takes a chunk's `failure`, and plays that game again to say what went wrong."""
    seating = list(plan.lineups)[lineup]
    try:
        interruptibly(lambda: Recorder(plan.setup, seating, plan.seed).play(number))
    except FailedMove as error:
        return PolicyError(str(error))
    labels = ", ".join(dict.fromkeys(each.label for each in seating))
    return PolicyError(f"one of {labels} failed in deal {number}, but not a second time: it doesn't repeat its moves.")
