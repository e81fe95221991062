"""Writes files so that a full disk, an interruption or a file that is open elsewhere loses nothing."""

import contextlib
import errno
import os
import shutil
import tempfile
import time
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

Content = bytes | str | Iterator[bytes]  # an iterator is written as it goes

_RETRY_SECONDS = (0.01, 0.03, 0.1, 0.3, 1)


def replace_file(path: Path, content: Content) -> None:
    """Writes one file whole, or else leaves it as it was."""
    path.parent.mkdir(parents=True, exist_ok=True)
    replace_files(path.parent, {path.name: content})


def replace_files(folder: Path, files: Mapping[str, Content], outdated: Iterable[str] = ()) -> None:
    """Writes all these files and removes the outdated ones, or else changes nothing. An OSError names the file.

    The last file is replaced in one step, and never goes missing even if the process is killed.
    """
    *others, last = files
    with _blaming(folder / last):
        scratch = Path(tempfile.mkdtemp(prefix=".draft-", dir=folder))
    try:
        for name, content in files.items():
            with _blaming(folder / name):
                _write(scratch / name, content.encode(errors="replace") if isinstance(content, str) else content)
        with contextlib.ExitStack() as undo:
            for name in {*others, *outdated} - {last}:
                if (folder / name).is_file():
                    _move(folder / name, scratch / f"old-{name}", blamed=folder / name)
                    undo.callback((scratch / f"old-{name}").replace, folder / name)
            for name in others:
                _move(scratch / name, folder / name, blamed=folder / name)
                undo.callback((folder / name).unlink)
            _move(scratch / last, folder / last, blamed=folder / last)
            undo.pop_all()
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _write(path: Path, content: bytes | Iterator[bytes]) -> None:
    with path.open("wb") as file:
        file.writelines([content] if isinstance(content, bytes) else content)
        file.flush()
        os.fsync(file.fileno())


def _move(source: Path, target: Path, blamed: Path) -> None:
    """Moves a file, and tries again for a while: on Windows, a virus scanner may have either file open."""
    for pause in _RETRY_SECONDS:
        with _blaming(blamed), contextlib.suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(pause)
    raise PermissionError(errno.EACCES, "it is read-only, or open in another program", str(blamed))


@contextlib.contextmanager
def _blaming(path: Path) -> Iterator[None]:
    """Makes an OSError name this file, and not the draft that the user has never seen."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None


def can_create(path: Path) -> bool:
    """Returns whether the nearest thing that exists above a path is a folder that may be written to."""
    nearest = next(each for each in path.absolute().parents if each.exists())
    return nearest.is_dir() and os.access(nearest, os.W_OK)
