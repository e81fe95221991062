"""A program as a policy: `cmd:node bot.js`."""

import contextlib
import hashlib
import os
import shlex
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from simcards.core.policy import Policy
from simcards.errors import InputError, brief
from simcards.jit.snapshot import digest

PREFIX = "cmd:"
# Arguments whose content is part of what a program is. Any other may be a log that it writes.
_SOURCE_SUFFIXES = {
    f".{each}" for each in ("cjs", "jar", "java", "jl", "js", "lua", "mjs", "php", "pl", "py", "r", "rb", "sh", "ts")
}


class MissingProgram(InputError):
    """The command is well formed, but names nothing that can be run."""


@dataclass(frozen=True)
class ProgramCommand:
    """A program's command line, which stands in for a policy's function."""

    words: tuple[str, ...]
    folder: str  # where it runs

    def __call__(self, view: object, rng: object) -> int:
        raise InputError("a program needs the moves so far as well as a view. Ask it at a Table.")


def is_command(given: object) -> bool:
    """Returns whether a policy is written as a command."""
    return isinstance(given, str) and given.strip().lower().startswith(PREFIX)


def program_policy(game: str, given: str, folder: Path) -> Policy:
    """Returns the policy that a command names. Words are split as by a shell, but only a leading ~ is expanded."""
    line = given.strip()[len(PREFIX) :].strip()
    try:
        words = _split(line)
    except ValueError as error:
        raise InputError(f"the command {brief(line)} can't be read: {str(error).lower()}.") from None
    if not words or "\0" in line:
        raise InputError(f'{brief(given)} names no program. Write it as in "cmd:node bot.js", with the quotes.')
    program, *arguments = (os.path.expanduser(word) for word in words)  # noqa: PTH111 (leaves all else as it is)
    is_path = "/" in program or os.sep in program
    # Windows finds `bot.cmd` by the name `bot` only when it searches a folder.
    place = folder.absolute() / program
    found = shutil.which(place.name, path=place.parent) if is_path else shutil.which(program)
    if found is None:
        is_file = os.path.isfile(folder / program)  # noqa: PTH113 (never raises)
        advice = (
            "Name its interpreter first, or make it executable and give its path." if is_file else "Check its name."
        )
        raise MissingProgram(f"there is no program {brief(program)} to run. {advice}")
    command = ProgramCommand((found if is_path else program, *arguments), str(folder.absolute()))
    sources = [word for word in arguments if Path(word).suffix.lower() in _SOURCE_SUFFIXES]
    sources += [found] if is_path and not Path(program).is_absolute() else []
    source = digest([_digest_of(folder / each) for each in sources])
    return Policy(game, PREFIX + line, "A program.", command, {}, compiled=False, source=source)


def _split(line: str) -> list[str]:
    """Returns a command's words. On Windows, backslashes and apostrophes belong to paths, and only " groups words."""
    lexer = shlex.shlex(line, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    if sys.platform == "win32":
        lexer.escape, lexer.quotes = "", '"'
    return list(lexer)


def _digest_of(file: Path) -> str:
    with contextlib.suppress(OSError):
        if file.is_file():
            with file.open("rb") as opened:
                return hashlib.file_digest(opened, "sha256").hexdigest()
    return ""
