"""A policy that is ordinary Python: a function, or a class with an object for each seat of each game."""

import bdb
import functools
import inspect
import numbers
from collections.abc import Callable
from typing import Any

from simcards import cards
from simcards.core.game import BaseView
from simcards.core.policy import built_in_runner
from simcards.core.streams import Rng
from simcards.players.built_ins import run_compiled
from simcards.players.entrant import Entrant
from simcards.players.fouls import Foul, Status, no_move, raised


class PythonPlayer:
    def __init__(self, entrant: Entrant) -> None:
        self.entrant = entrant
        self._function = functools.partial(entrant.policy.function, **entrant.policy.values)
        self.remembers_turns = inspect.isclass(entrant.policy.function)

    def new_bot(self) -> "_PythonBot":
        if not self.remembers_turns:
            return _PythonBot(self._function, None)
        made = _guarded(self._function)
        return _PythonBot(made, _guarded(getattr, made, "observe", None))


class _PythonBot:
    evidence = ""

    def __init__(self, choose: Callable[[BaseView, Rng], object], observe: Callable[[int, int], object] | None) -> None:
        self._choose, self._observe, self.is_listening = choose, observe, observe is not None

    def observe(self, seat: int, move: int) -> None:
        if self._observe is not None:
            _guarded(self._observe, seat, move)

    def end_deal(self) -> None:
        """The object lasts all through a match."""

    def choose(self, view: BaseView, rng: Rng) -> int:
        move = _guarded(self._choose, view, rng)
        is_whole = type(move) is int or (isinstance(move, numbers.Integral) and not isinstance(move, bool))
        if not is_whole or int(move) & ~cards.ALL:
            raise _guarded(no_move, move)  # even its repr is the user's code
        return int(move)


def _guarded(function: Callable[..., Any], *arguments: object) -> Any:
    token = built_in_runner.set(run_compiled)
    try:
        return function(*arguments)
    except bdb.BdbQuit:
        raise Foul(Status.CRASHED, "was stopped", "Its debugger was quit.") from None
    except BaseException as error:  # Ctrl-C goes to another thread, so even that is the policy's doing
        raise raised(error) from None
    finally:
        built_in_runner.reset(token)
