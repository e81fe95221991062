"""A policy that is ordinary Python: a function, or a class with an object for each seat of each game."""

import bdb
import functools
import inspect
import numbers
import os
from collections.abc import Callable
from typing import Any

from simcards import cards
from simcards.core.game import BaseView, Setup
from simcards.core.policy import built_in_runner
from simcards.core.streams import Rng
from simcards.players.built_ins import run_compiled
from simcards.players.entrant import Entrant
from simcards.players.failures import MoveFailure, Status, no_move, raised
from simcards.players.sources import fresh_function


class PythonCopy:
    """A policy's function or class, with globals and a working folder of its own."""

    def __init__(self, entrant: Entrant) -> None:
        self._function = fresh_function(entrant)
        self.remembers_turns = inspect.isclass(self._function)
        self._home = self._folder = os.getcwd()  # noqa: PTH109 (it is called for every move, and a Path is slow)

    def new_bot(self, setup: Setup, entrant: Entrant) -> "_PythonBot":
        function = functools.partial(self._function, **entrant.policy.values)
        if not self.remembers_turns:
            return _PythonBot(self, setup, function, None)
        made = self.guarded(function)
        return _PythonBot(self, setup, made, self.guarded(getattr, made, "observe", None))

    def close(self) -> None:
        """Does nothing, since it holds no process."""

    def guarded(self, function: Callable[..., Any], *arguments: object) -> Any:
        """Calls the user's code in its own working folder, and turns its exceptions into a MoveFailure."""
        token = built_in_runner.set(run_compiled)
        try:
            if self._folder != self._home:
                os.chdir(self._folder)
            return function(*arguments)
        except bdb.BdbQuit:
            raise MoveFailure(Status.CRASHED, "was stopped", "Its debugger was quit.") from None
        except (Exception, SystemExit) as error:
            raise raised(error) from None
        finally:
            built_in_runner.reset(token)
            self._folder = os.getcwd()  # noqa: PTH109
            if self._folder != self._home:
                os.chdir(self._home)


class _PythonBot:
    evidence = ""

    def __init__(
        self,
        copy: PythonCopy,
        setup: Setup,
        choose: Callable[[BaseView, Rng], object],
        observe: Callable[[int, int], object] | None,
    ) -> None:
        self._guarded, self._is_public = copy.guarded, setup.game.is_public
        self._choose, self._observe, self.is_listening = choose, observe, observe is not None

    def observe(self, seat: int, move: int, ends_trick: bool) -> None:
        if self._observe is not None and self._is_public(move):
            self._guarded(self._observe, seat, move)

    def end_deal(self) -> None:
        """Does nothing, since the object lasts all through a match."""

    def choose(self, view: BaseView, rng: Rng) -> int:
        move = self._guarded(self._choose, view, rng)
        is_whole = type(move) is int or (isinstance(move, numbers.Integral) and not isinstance(move, bool))
        if not is_whole or int(move) & ~cards.ALL:
            raise self._guarded(no_move, move)  # even its repr is the user's code
        return int(move)
