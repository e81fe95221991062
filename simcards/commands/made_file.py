"""The file that a search writes its winner to."""

import os
from pathlib import Path

from simcards.errors import InputError
from simcards.files import can_create, replace_file
from simcards.text import notices, one_line, read_source


class MadeFile:
    """The file of `--save`. Making one finds out, before the search, whether it can be written."""

    def __init__(self, path: Path, kind: str, suffix: str, command: str) -> None:
        self.path, self._heading = path, f"# Made by: {one_line(command)}\n"
        if path.suffix.lower() != suffix:
            raise InputError(f"a {kind}'s name ends in {suffix}, and {path} doesn't. Try --save best{suffix}.")
        if os.path.lexists(path) and not read_source(path, "file").startswith(self._heading):
            raise self._refusal("it exists already, and won't be overwritten")
        if not can_create(path):
            raise self._refusal("its folder is read-only, or is a file")

    def write(self, body: str, finding: str) -> None:
        """Writes the file. An error ends with `finding`, so that the search isn't lost."""
        content = self._heading + body
        try:
            if os.path.lexists(self.path) and read_source(self.path, "file") != content:
                raise FileExistsError
            replace_file(self.path, content)
        except OSError as error:
            reason = "it has other content" if isinstance(error, FileExistsError) else error.strerror
            raise InputError(f"{self._refusal(str(reason))} {finding}") from None
        notices.info("Wrote %s.", self.path)

    def _refusal(self, reason: str) -> InputError:
        return InputError(f"{self.path} can't be written: {reason}. Choose another name.")


def path_from(file: Path, folder: Path) -> str:
    """Returns the file's path as seen from the folder."""
    try:
        return Path(os.path.relpath(file.expanduser().resolve(), folder.resolve())).as_posix()
    except ValueError:  # on another drive
        return file.resolve().as_posix()
