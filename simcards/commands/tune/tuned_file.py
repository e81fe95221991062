"""Writing what a tuning found as a policy file."""

import os
from pathlib import Path

from simcards.errors import InputError
from simcards.files import replace_file
from simcards.players.entrant import Entrant
from simcards.text import notices, one_line, read_source

_FROM_A_FILE = """\
from pathlib import Path

import simcards

tuned = simcards.load_policy({game!r}, Path(__file__).parent / {spec!r}).using(
{values})
"""
_BUILT_IN = """\
from simcards import {game}

tuned = {game}.{spec}.using(
{values})
"""


class TunedFile:
    """The file of `tune --save`. Making one finds out, before the search, whether it can be written."""

    def __init__(self, path: Path, start: Entrant, command: str) -> None:
        self._path, self._heading = path, f"# Made by: {one_line(command)}\n"
        policy = start.policy
        if path.suffix.lower() != ".py":
            raise InputError(f"a policy file's name ends in .py, and {path} doesn't. Try --save tuned.py.")
        if os.path.lexists(path) and not read_source(path, "file").startswith(self._heading):
            raise self._refusal("it exists already, and won't be overwritten")
        if not os.access(next(each for each in path.absolute().parents if each.is_dir()), os.W_OK):
            raise self._refusal("its folder is read-only")
        if policy.strategy:
            file, name = policy.name, ""
        elif policy.home or policy.weights is not None:
            file, name = policy.home or (policy.name, "")
        elif start.is_built_in:
            self._template, self._spec = _BUILT_IN, policy.name
            return
        elif start.code.file:
            file, name = start.code.file, policy.name
        else:
            raise InputError(f"{start.label} is in no file that {path} could load it from. Leave out `save`.")
        self._template, self._spec = _FROM_A_FILE, f"{_from_folder(Path(file), path.parent)}:{name}".removesuffix(":")

    def write(self, winner: Entrant, lead: str) -> None:
        """Writes the winner with all its values, so that a later change of the defaults leaves it alone."""
        values = "".join(f"    {name}={value!r},\n" for name, value in winner.policy.values.items())
        content = self._heading + self._template.format(game=winner.policy.game, spec=self._spec, values=values)
        try:
            if os.path.lexists(self._path) and read_source(self._path, "file") != content:
                raise FileExistsError
            replace_file(self._path, content)
        except OSError as error:
            reason = "it has other content" if isinstance(error, FileExistsError) else error.strerror
            raise InputError(f"{self._refusal(str(reason))} {lead}") from None
        notices.info("Wrote %s.", self._path)

    def _refusal(self, reason: str) -> InputError:
        return InputError(f"{self._path} can't be written: {reason}. Choose another name.")


def _from_folder(file: Path, folder: Path) -> str:
    """Returns the file's path as seen from the folder."""
    try:
        return Path(os.path.relpath(file.expanduser().resolve(), folder.resolve())).as_posix()
    except ValueError:  # on another drive
        return file.resolve().as_posix()
