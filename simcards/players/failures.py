"""How a policy can fail, and the errors that name it."""

import enum
import re
import textwrap
from typing import NamedTuple

from simcards import cards
from simcards.core.game import BaseState, BaseView, SomeGame
from simcards.errors import PolicyError, brief
from simcards.players.tracebacks import users_traceback

_REASON_LINES, _REASON_WIDTH = 3, 500


class Status(enum.StrEnum):
    FINE = "fine"
    DOESNT_LOAD = "doesn't load"
    DOESNT_COMPILE = "doesn't compile"
    ILLEGAL = "illegal"
    STUCK = "stuck"
    CRASHED = "crashed"
    REMEMBERS = "remembers"
    DIFFERS = "differs when compiled"


class FailureSummary(NamedTuple):
    """Who failed and how, in short, for a row of a table."""

    label: str
    status: Status
    reason: str
    deal: int | None = None
    replay: str = ""

    @classmethod
    def of(cls, label: str, status: Status, detail: str, deed: str = "") -> "FailureSummary":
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

    def __init__(self, message: str, blame: FailureSummary) -> None:
        super().__init__(message)
        self.blame = blame

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (str(self), self.blame)


class WorkerLost(EntrantError):
    """A policy failed in a way that cost its worker process: it hung, or it crashed."""


class MoveFailure(Exception):
    """What a policy did instead of making a legal move. Whoever catches it knows where that was."""

    def __init__(self, status: Status, deed: str, detail: str, evidence: str = "") -> None:
        super().__init__(status, deed, detail, evidence)
        self.status, self.deed, self.detail, self.evidence = status, deed, detail, evidence

    @property
    def told(self) -> str:
        """The rest of a sentence that begins with who did it."""
        return f"{self.deed}.\n{self.detail}"


class Turn(NamedTuple):
    """Whose move it is, and where."""

    label: str
    place: str
    view: BaseView | None

    def error(self, foul: MoveFailure, kind: type[EntrantError] = EntrantError) -> EntrantError:
        deed, evidence = f"{foul.deed} in {self.place}.", foul.evidence
        if self.view and not evidence:
            evidence = f"Its view: {self.view}"
        message = "\n".join(filter(None, [f"the policy {self.label} {deed}", foul.detail, evidence]))
        return kind(message, FailureSummary.of(self.label, foul.status, foul.detail, deed))


def not_loaded(label: str, detail: str) -> EntrantError:
    return EntrantError(f"{label} could not be loaded.\n{detail}", FailureSummary.of(label, Status.DOESNT_LOAD, detail))


def not_compiled(label: str, game: str, detail: str) -> EntrantError:
    way_out = f"To run it as ordinary Python instead, write @{game}.policy(compiled=False)."
    message = f"the policy {label} doesn't compile.\n{detail}\n{way_out}"
    blame = FailureSummary.of(label, Status.DOESNT_COMPILE, detail)
    return EntrantError(message, blame._replace(reason=f"{blame.reason} {way_out}"))


def raised(error: BaseException) -> MoveFailure:
    return MoveFailure(Status.CRASHED, "raised an exception", users_traceback(error))


def too_slow(seconds: float, detail: str = "") -> MoveFailure:
    advice = f"{detail} If it is only slow, raise --move-timeout.".lstrip()
    return MoveFailure(Status.STUCK, f"made no move for {seconds:g} s", advice)


def no_move(returned: object) -> MoveFailure:
    if returned is None:
        return MoveFailure(
            Status.ILLEGAL, "returned no move", "It returned None. Every path through it must return a set of cards."
        )
    hint = " cards.parse makes one of text." if isinstance(returned, str | list) else ""
    return MoveFailure(
        Status.ILLEGAL, "made an illegal move", f"It returned {brief(returned)}, which is not a set of cards.{hint}"
    )


def illegal(game: SomeGame, state: BaseState, move: int, evidence: str = "") -> MoveFailure:
    if move & ~cards.ALL:
        return no_move(move)
    detail = f"It played {cards.show(move) or 'no cards'}, but {game.notation.explain(state, move)}."
    return MoveFailure(Status.ILLEGAL, "made an illegal move", detail, evidence=evidence)
