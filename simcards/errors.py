"""The errors that simcards raises, and words for their messages."""

import difflib
from collections.abc import Iterable


class SimcardsError(Exception):
    """The base of every error that simcards raises on purpose."""

    exit_code = 1


class InputError(SimcardsError, ValueError):
    """An argument or a file is wrong. The message names the cause and the fix."""

    exit_code = 2


class PolicyError(SimcardsError):
    """A policy did not compile, raised an exception or moved illegally."""


class RunError(SimcardsError):
    """A run could not finish: a full disk or a lost cluster, for instance."""


def unknown(kind: str, name: object, choices: Iterable[str], where: str = "") -> InputError:
    """Returns the error for a name that isn't among `choices`, which suggests the nearest ones."""
    valid = list(choices)
    message = f"{where}unknown {kind} {brief(name)}."
    if nearest := difflib.get_close_matches(str(name)[:100].lower(), valid, n=2):
        message += f" Did you mean {' or '.join(nearest)}?"
    return InputError(f"{message} Choose from: {', '.join(valid)}." if valid else f"{message} There are none.")


def brief(value: object) -> str:
    """Returns a user's value, quoted and short enough for a one-line message."""
    text = repr(value)
    return text if len(text) <= 60 else text[:57] + "..."
