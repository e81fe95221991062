"""A run's folder: its plan, its checkpoint and its results. Nothing in it goes before its successor is complete."""

import contextlib
import errno
import functools
import hashlib
import json
import os
import platform
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib import metadata
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from filelock import FileLock, Timeout
from numpy.typing import NDArray

from simcards.errors import InputError, RunError
from simcards.files import replace_files
from simcards.version import __version__

FORMAT = 3
RUNS = Path("results", "runs")
PLAN_FILE = "run.json"
TALLIES_FILE = "tallies.npz"
RESULT_FILE = "result.json"
TRIALS_FILE = "trials.json"
TRAINING_FILE = "training.npz"
PLAYER_FILE = "player.npz"
_LOCK_FILE = ".lock"
_OUR_SUFFIXES = (".csv", ".html", ".png", ".svg")
_WORK_FILES = (TALLIES_FILE, RESULT_FILE, TRIALS_FILE, TRAINING_FILE, PLAYER_FILE)


class OtherRun(InputError):
    """A folder holds a run that this one can't continue."""


class SavedPlan(msgspec.Struct, forbid_unknown_fields=True):
    """The content of run.json."""

    format: int
    identity: str
    study: str
    command: str
    versions: dict[str, str]
    plans: list[dict[str, Any]]
    build: str = ""  # formats 1 and 2 have none
    groups: int = 0  # unused, but formats 1 and 2 may have it


class RunFolder:
    """The folder of one run, which need not exist yet."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @contextlib.contextmanager
    def locked(self) -> Iterator["RunFolder"]:
        """Makes the folder if need be, proves that it can be written, and keeps other processes out."""
        is_new = not os.path.lexists(self.path)
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            lock = FileLock(self.path / _LOCK_FILE, timeout=0)
            # A file system without locks is no reason to refuse the run.
            try:
                with warnings.catch_warnings(action="ignore"):
                    lock.acquire()
            except OSError as error:
                if error.errno not in (errno.ENOLCK, errno.EOPNOTSUPP):
                    raise
            (self.path / ".probe").write_text("probe")
            self.remove(".probe")
        except Timeout:
            raise InputError(
                f"another process is writing to {self.path}. Wait for it, or choose another --out."
            ) from None
        except OSError as error:
            reason = "it is a file" if isinstance(error, FileExistsError) else error.strerror
            raise InputError(f"the folder {self.path} can't be written: {reason}. Choose another.") from None
        try:
            yield self
        finally:
            lock.release()
            with contextlib.suppress(OSError):
                if is_new and {each.name for each in self.path.iterdir()} <= {_LOCK_FILE, PLAN_FILE}:
                    self.remove(_LOCK_FILE, PLAN_FILE)
                    self.path.rmdir()

    @property
    def has_work(self) -> bool:
        """Whether a run has saved any games or results here."""
        return any(map(self.has, _WORK_FILES))

    def claim(self, identity: str) -> None:
        """Refuses a folder in which this run would overwrite anything but itself."""
        saved = self.read_plan() if self.has(PLAN_FILE) else None
        if not (saved and self.has_work):
            self.refuse_if_in_use("--out")
        elif saved.build != build_digest():
            raise self.other_run("a run of another version of simcards, which opens and plots, but can't be continued")
        elif saved.identity != identity:
            raise self.other_run("a different run: its study, policies, rules or seed are not these")

    def refuse_if_in_use(self, choice: str = "folder") -> None:
        """Refuses a folder that has any file of a kind that runs write."""
        for each in self.path.iterdir():
            if each.suffix in _OUR_SUFFIXES or each.name in _WORK_FILES:
                raise OtherRun(
                    f"{self.path} has files that a run could overwrite, such as {each.name}. Choose another {choice}."
                )

    def has(self, name: str) -> bool:
        return (self.path / name).exists()

    def remove(self, *names: str) -> None:
        for name in names:
            (self.path / name).unlink(missing_ok=True)

    def write(self, name: str, content: bytes | str) -> None:
        self.write_together({name: content})

    def write_together(self, files: Mapping[str, bytes | str], outdated: Iterable[str] = ()) -> None:
        """Writes these files and removes the outdated ones, or else changes nothing."""
        try:
            replace_files(self.path, files, outdated)
        except OSError as error:
            remedy = "close it wherever it is open" if isinstance(error, PermissionError) else "make room"
            raise RunError(
                f"{error.filename} could not be written: {error.strerror}. What was saved before is whole: "
                f"{remedy}, and run the same command with --resume."
            ) from None

    def write_json(self, name: str, content: Mapping[str, object]) -> None:
        self.write(name, as_saved_json(content))

    def holds_json(self, name: str, content: Mapping[str, object]) -> bool:
        with contextlib.suppress(InputError):
            return self.read_json(name) == {"format": FORMAT, **content}
        return False

    def read_json(self, name: str) -> dict[str, Any]:
        """Returns a JSON file's object, or refuses one that is damaged or of a newer format."""
        try:
            content = json.loads((self.path / name).read_bytes(), parse_constant=_refuse_constant)
            is_newer = content["format"] > FORMAT
        except (OSError, ValueError, KeyError, TypeError, RecursionError):
            raise self.damaged(name) from None
        if is_newer:
            raise InputError(
                f"{self.path} was saved in format {content['format']}, and this simcards reads format {FORMAT}. "
                "Upgrade simcards to open it."
            )
        return dict(content)

    @contextlib.contextmanager
    def arrays(self, name: str) -> Iterator[Mapping[str, NDArray[Any]]]:
        """Opens a NumPy archive. Any error in reading it is reported as damage."""
        try:
            with (self.path / name).open("rb") as file, np.load(file, allow_pickle=False) as saved:
                # An array meets its checksum only once all of it is read, which a damaged header can prevent.
                if saved.zip.testzip() or int(saved["format"]) != FORMAT:
                    raise ValueError("a checksum or the format is wrong")
                yield saved
        except Exception:  # NumPy and zipfile raise errors of a dozen kinds
            raise self.damaged(name) from None

    def damaged(self, name: str) -> InputError:
        """Returns the error for a file that can't be read, with the remedy for that file."""
        remedy = {
            TALLIES_FILE: "Delete that file to play the run again",
            TRIALS_FILE: "Delete that file to search again",
            TRAINING_FILE: "Delete that file to train again",
            RESULT_FILE: "Run the same command again to rebuild it",
        }.get(name, "Delete the folder to play the run again, or choose another --out")
        return InputError(f"the saved run's file {self.path / name} is damaged. {remedy}.")

    def other_run(self, what: str) -> OtherRun:
        return OtherRun(f"{self.path} holds {what}. Choose another --out, or delete that folder.")

    def write_plan(self, identity: str, study: str, command: str, plans: Sequence[Mapping[str, object]]) -> None:
        about = {"identity": identity, "build": build_digest(), "study": study, "command": command}
        self.write_json(PLAN_FILE, {**about, "versions": _versions(), "plans": plans})

    def read_plan(self) -> SavedPlan:
        try:
            return msgspec.convert(self.read_json(PLAN_FILE), SavedPlan)
        except msgspec.ValidationError:
            raise self.damaged(PLAN_FILE) from None

    def policy_labels(self) -> list[str]:
        """Returns the labels of the policies in the saved plan."""
        try:
            return [str(label) for plan in self.read_plan().plans for label in plan["policies"]]
        except (KeyError, TypeError):
            raise self.damaged(PLAN_FILE) from None


def default_folders(name: str) -> list[RunFolder]:
    """Returns the folders under results/runs that this run has had, the latest first, and then a new one."""
    with contextlib.suppress(OSError):  # locking the folder reports what is wrong with it
        RUNS.mkdir(parents=True, exist_ok=True)
        (RUNS / ".gitignore").write_text("*\n")
    found = (re.fullmatch(rf"{name}(?:-(\d+))?", each.name) for each in RUNS.glob(f"{name}*"))
    numbers = sorted((int(match[1] or 1) for match in found if match), reverse=True)
    numbers.append(max(numbers, default=0) + 1)
    return [RunFolder(RUNS / (name if number == 1 else f"{name}-{number}")) for number in numbers]


def as_saved_json(content: Mapping[str, object]) -> str:
    """Returns the text of a JSON file of a run, which begins with its format."""
    return json.dumps({"format": FORMAT, **content}, allow_nan=False) + "\n"


@functools.cache
def build_digest() -> str:
    """Returns a digest of simcards' own code and networks, which is the same only where every game goes the same."""
    package, hashed = Path(__file__).parent.parent, hashlib.sha256()
    for file in sorted(package.rglob("*.py"), key=Path.as_posix):
        hashed.update(file.read_text(encoding="utf-8").encode())  # as text, so that line endings don't count
    for file in sorted(package.rglob("*.npz"), key=Path.as_posix):
        hashed.update(file.read_bytes())
    return hashed.hexdigest()[:20]


@functools.cache
def _versions() -> dict[str, str]:
    libraries = {name: metadata.version(name) for name in ("cma", "numba", "numpy", "scipy")}
    return {"simcards": __version__, "python": platform.python_version(), **libraries}


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is never saved")
