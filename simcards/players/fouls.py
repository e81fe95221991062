"""How a policy can fail, and the errors that name it."""

import enum
import re
import textwrap
from typing import NamedTuple

from simcards import cards
from simcards.compiling.addresses import FAILED
from simcards.core.game import BaseState, BaseView, SomeGame
from simcards.core.policy import Policy
from simcards.core.streams import Rng
from simcards.errors import PolicyError, brief
from simcards.players.entrant import Entrant
from simcards.players.tracebacks import users_traceback

_REASON_LINES, _REASON_WIDTH = 3, 500


class Status(enum.StrEnum):
    FINE = "fine"
    DOESNT_LOAD = "doesn't load"
    DOESNT_COMPILE = "doesn't compile"
    ILLEGAL = "illegal"
    STUCK = "stuck"
    CRASHED = "crashed"


class Blame(NamedTuple):
    """Who failed and how, in short, for a row of a table."""

    label: str
    status: Status
    reason: str
    deal: int | None = None
    replay: str = ""

    @classmethod
    def of(cls, label: str, status: Status, detail: str, deed: str = "") -> "Blame":
        """Of a traceback it keeps the end."""
        lines = [line for line in detail.splitlines() if not re.fullmatch(r"[\s~^]*", line)][-_REASON_LINES:]
        told = " ".join([deed, *map(_inline, lines)]).strip()
        return cls(label, status, told if told.startswith(status) else f"{status}: {told}")


def _inline(line: str) -> str:
    """A traceback sets a line of source apart by its indentation alone."""
    short = textwrap.shorten(line, _REASON_WIDTH, placeholder=" ...")
    return f"(`{short}`)." if line.startswith("    ") else short


class EntrantError(PolicyError):
    """A failure for which one policy is to blame."""

    def __init__(self, message: str, blame: Blame) -> None:
        super().__init__(message)
        self.blame = blame

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (str(self), self.blame)


class Halted(EntrantError):
    """A policy was stuck, or took its thread or process down, so its game can't simply be played again."""


class Foul(Exception):
    """What a policy did instead of making a legal move. Whoever catches it knows where that was."""

    def __init__(self, status: Status, deed: str, detail: str, halts: bool = False, evidence: str = "") -> None:
        super().__init__(deed)
        self.status, self.deed, self.detail, self.evidence = status, deed, detail, evidence
        self.halts = halts or status is Status.STUCK


class Turn(NamedTuple):
    """Whose move it is."""

    entrant: Entrant
    place: str
    view: BaseView

    def error(self, foul: Foul) -> EntrantError:
        label, deed = self.entrant.label, f"{foul.deed} in {self.place}."
        message = f"the policy {label} {deed}\n{foul.detail}\n{foul.evidence or f'Its view: {self.view}'}"
        return (Halted if foul.halts else EntrantError)(message, Blame.of(label, foul.status, foul.detail, deed))


def not_loaded(label: str, detail: str) -> EntrantError:
    return EntrantError(f"{label} could not be loaded.\n{detail}", Blame.of(label, Status.DOESNT_LOAD, detail))


def not_compiled(entrant: Entrant, detail: str) -> EntrantError:
    way_out = f"To run it as ordinary Python instead, write @{entrant.policy.game}.policy(compiled=False)."
    message = f"the policy {entrant.label} doesn't compile.\n{detail}\n{way_out}"
    blame = Blame.of(entrant.label, Status.DOESNT_COMPILE, detail)
    return EntrantError(message, blame._replace(reason=f"{blame.reason} {way_out}"))


def raised(error: BaseException) -> Foul:
    return Foul(Status.CRASHED, "raised an exception", users_traceback(error))


def too_slow(seconds: float, detail: str = "", evidence: str = "") -> Foul:
    advice = f"{detail} If it is only slow, raise --move-timeout.".lstrip()
    return Foul(Status.STUCK, f"made no move for {seconds:g} s", advice, evidence=evidence)


def no_move(returned: object) -> Foul:
    if returned is None:
        return Foul(
            Status.ILLEGAL, "returned no move", "It returned None. Every path through it must return a set of cards."
        )
    hint = " cards.parse makes one of text." if isinstance(returned, str | list) else ""
    return Foul(
        Status.ILLEGAL, "made an illegal move", f"It returned {brief(returned)}, which is not a set of cards.{hint}"
    )


def illegal(game: SomeGame, state: BaseState, move: int, evidence: str = "") -> Foul:
    if move & ~cards.ALL:
        return no_move(move)
    detail = f"It played {cards.show(move) or 'no cards'}, but {game.notation.explain(state, move)}."
    return Foul(Status.ILLEGAL, "made an illegal move", detail, evidence=evidence)


def compiled_foul(game: SomeGame, state: BaseState, policy: Policy, move: int, rng: Rng) -> Foul:
    """Compiled code keeps no traceback, so the plain function is asked again. `rng` is as the policy found it."""
    if move == FAILED:
        try:
            returned = policy(game.view(state, state.seat), rng)
        except (Exception, SystemExit) as error:
            return raised(error)
        if returned is None:
            return no_move(returned)
        if returned != FAILED:
            overflow = "Compiled integers have 64 bits: does one overflow?"
            return Foul(Status.CRASHED, "failed", f"As plain Python it returns {brief(returned)}. {overflow}")
    return illegal(game, state, move)
