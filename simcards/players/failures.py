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
    """How a policy has fared, as `check` and a cup show it."""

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
    def of(cls, label: str, status: Status, detail: str, action: str = "") -> "FailureSummary":
        """Returns a summary whose reason is one line, with only the end of any traceback."""
        lines = [line for line in detail.splitlines() if not re.fullmatch(r"[\s~^]*", line)]
        starts_with_cause = status == Status.DOESNT_LOAD and 'File "' not in detail
        lines = lines[:_REASON_LINES] if starts_with_cause else lines[-_REASON_LINES:]
        reason = " ".join([action, *map(_inline, lines)]).strip()
        would_stutter = reason.startswith(status)  # as in "crashed: crashed (SIGSEGV)"
        return cls(label, status, reason if would_stutter else f"{status}: {reason}")


def _inline(line: str) -> str:
    """Returns a line shortened, and in quotes if it is source, which a traceback marks by indentation alone."""
    short = textwrap.shorten(line, _REASON_WIDTH, placeholder=" ...")
    return f"(`{short}`)." if line.startswith("    ") else short


class EntrantError(PolicyError):
    """A failure that one policy has caused."""

    def __init__(self, message: str, summary: FailureSummary) -> None:
        super().__init__(message)
        self.summary = summary

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (str(self), self.summary)


class WorkerLost(EntrantError):
    """A policy failed in a way that cost its worker process: it hung, or it crashed."""


class MoveFailure(Exception):
    """What a policy did instead of making a legal move. Whoever catches it knows where that was."""

    def __init__(self, status: Status, action: str, detail: str, evidence: str = "") -> None:
        super().__init__(status, action, detail, evidence)
        self.status, self.action, self.detail, self.evidence = status, action, detail, evidence

    @property
    def description(self) -> str:
        """The rest of a sentence that begins with who did it."""
        return f"{self.action}.\n{self.detail}"


class Turn(NamedTuple):
    """Whose move it is, and where."""

    label: str
    place: str
    view: BaseView | None

    def error(self, failure: MoveFailure, kind: type[EntrantError] = EntrantError) -> EntrantError:
        """Returns the error that names this policy, what it did, and where."""
        action, evidence = f"{failure.action} in {self.place}.", failure.evidence
        if self.view and not evidence:
            evidence = f"Its view: {self.view}"
        message = "\n".join(filter(None, [f"the policy {self.label} {action}", failure.detail, evidence]))
        return kind(message, FailureSummary.of(self.label, failure.status, failure.detail, action))


def not_loaded(label: str, detail: str) -> EntrantError:
    """Returns the error for a file or policy that can't be loaded."""
    return EntrantError(f"{label} could not be loaded.\n{detail}", FailureSummary.of(label, Status.DOESNT_LOAD, detail))


def not_compiled(label: str, game: str, detail: str) -> EntrantError:
    """Returns the error for a policy that doesn't compile, with the way out."""
    way_out = f"To run it as ordinary Python instead, write @{game}.policy(compiled=False)."
    message = f"the policy {label} doesn't compile.\n{detail}\n{way_out}"
    summary = FailureSummary.of(label, Status.DOESNT_COMPILE, detail)
    return EntrantError(message, summary._replace(reason=f"{summary.reason} {way_out}"))


def raised(error: BaseException) -> MoveFailure:
    """Returns the failure of a policy that raised this exception."""
    return MoveFailure(Status.CRASHED, "raised an exception", users_traceback(error))


def too_slow(seconds: float, detail: str = "") -> MoveFailure:
    """Returns the failure of a policy that made no move in time."""
    advice = f"{detail} If it is only slow, raise --move-timeout.".lstrip()
    return MoveFailure(Status.STUCK, f"made no move for {seconds:g} s", advice)


def no_move(returned: object) -> MoveFailure:
    """Returns the failure of a policy that returned something other than a set of cards."""
    if returned is None:
        return MoveFailure(
            Status.ILLEGAL, "returned no move", "It returned None. Every path through it must return a set of cards."
        )
    hint = " cards.parse makes one of text." if isinstance(returned, str | list) else ""
    return MoveFailure(
        Status.ILLEGAL, "made an illegal move", f"It returned {brief(returned)}, which is not a set of cards.{hint}"
    )


def illegal(game: SomeGame, state: BaseState, move: int, evidence: str = "") -> MoveFailure:
    """Returns the failure of a policy whose move breaks a rule, with that rule."""
    if move & ~cards.ALL:
        return no_move(move)
    detail = f"It played {cards.show(move) or 'no cards'}, but {game.notation.explain(state, move)}."
    return MoveFailure(Status.ILLEGAL, "made an illegal move", detail, evidence=evidence)
