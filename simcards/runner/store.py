"""A run's folder: its plan, its checkpoint and its results, each written whole or not at all."""

import contextlib
import itertools
import json
import os
import platform
import time
from collections.abc import Iterator, Mapping, Sequence
from importlib import metadata
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from simcards.errors import InputError, RunError
from simcards.nesting import is_json_too_deep
from simcards.runner.plan import GROUPS, Plan
from simcards.version import __version__

FORMAT = 2
RUNS = Path("results", "runs")
PLAN_FILE, TALLIES_FILE, RESULT_FILE, TRIALS_FILE = "run.json", "tallies.npz", "result.json", "trials.json"
TRAINING_FILE, PLAYER_FILE = "training.npz", "player.npz"
IS_ANOTHER = "a different run: its study, policies, rules or seed are not these"
_LOCK_FILE = ".lock"
_OUR_SUFFIXES = (".csv", ".html", ".png", ".svg")
_OUR_FILES = (PLAN_FILE, TALLIES_FILE, RESULT_FILE, TRIALS_FILE, TRAINING_FILE, PLAYER_FILE)
_RETRY_SECONDS = (0.01, 0.03, 0.1, 0.3, 1)


class OtherRun(InputError):
    """A folder holds a run that this one can't continue."""


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path

    @contextlib.contextmanager
    def locked(self) -> Iterator["RunFolder"]:
        """Makes the folder if need be, proves that it can be written, and keeps other processes out."""
        is_new = not os.path.lexists(self.path)
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            lock = FileLock(self.path / _LOCK_FILE, timeout=0)
            lock.acquire()
            self._replace(".probe", b"probe")
            (self.path / ".probe").unlink()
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
                if is_new and {each.name for each in self.path.iterdir()} <= {_LOCK_FILE}:
                    self.remove(_LOCK_FILE)
                    self.path.rmdir()

    def claim(self, identity: str) -> None:
        """Refuses a folder in which this run would overwrite anything but itself."""
        if self.has(PLAN_FILE):
            saved = self.read_plan()
            if saved["identity"] != identity and saved.get("abandoned"):
                self.forget_run()
            elif saved["identity"] != identity:
                raise self.other_run(IS_ANOTHER)
        else:
            self.refuse_if_in_use("--out")

    def refuse_if_in_use(self, choice: str = "folder") -> None:
        for each in self.path.iterdir():
            if each.suffix in _OUR_SUFFIXES or each.name in _OUR_FILES:
                raise InputError(
                    f"{self.path} has files that a run could overwrite, such as {each.name}. Choose another {choice}."
                )

    def has(self, name: str) -> bool:
        return (self.path / name).exists()

    def remove(self, *names: str) -> None:
        for name in names:
            (self.path / name).unlink(missing_ok=True)

    def write(self, name: str, content: bytes | str) -> None:
        try:
            self._replace(name, content.encode(errors="replace") if isinstance(content, str) else content)
        except OSError as error:
            raise RunError(
                f"{self.path / name} could not be written: {error.strerror}. What was saved before is whole: "
                "make room, and run the same command to resume."
            ) from None

    def _replace(self, name: str, content: bytes) -> None:
        draft = self.path / ".draft"
        try:
            with draft.open("wb") as file:
                file.write(content)
                file.flush()
                if name in _OUR_FILES:  # the rest can be made again from these
                    os.fsync(file.fileno())
            _move(draft, self.path / name)
        finally:
            draft.unlink(missing_ok=True)

    def write_json(self, name: str, content: Mapping[str, object]) -> None:
        self.write(name, json.dumps({"format": FORMAT, **content}, allow_nan=False) + "\n")

    def holds_json(self, name: str, content: Mapping[str, object]) -> bool:
        with contextlib.suppress(InputError):
            return self.read_json(name) == {"format": FORMAT, **content}
        return False

    def read_json(self, name: str) -> dict[str, Any]:
        try:
            text = (self.path / name).read_text(encoding="utf-8-sig")
            if is_json_too_deep(text):
                raise ValueError("nested too deeply")
            content = json.loads(text, parse_constant=_refuse_constant)
            is_newer = content["format"] > FORMAT
        except (OSError, ValueError, KeyError, TypeError):
            raise self.damaged(name) from None
        if is_newer:
            raise InputError(
                f"{self.path} was saved in format {content['format']}, and this simcards reads format {FORMAT}. "
                "Upgrade simcards to open it."
            )
        return dict(content)

    def damaged(self, name: str) -> InputError:
        remedy = {
            TALLIES_FILE: "Delete that file to play the run again",
            TRIALS_FILE: "Delete that file to tune again",
            TRAINING_FILE: "Delete that file to train again",
            RESULT_FILE: "Run the same command again to rebuild it",
        }.get(name, "Delete the folder to play the run again, or choose another --out")
        return InputError(f"the saved run's file {self.path / name} is damaged. {remedy}.")

    def other_run(self, what: str) -> OtherRun:
        return OtherRun(f"{self.path} holds {what}. Choose another --out, or delete that folder.")

    def write_plan(self, identity: str, study: str, command: str, plans: Sequence[Plan]) -> None:
        versions = {"simcards": __version__, "python": platform.python_version()}
        versions |= {name: metadata.version(name) for name in ("cma", "numba", "numpy", "scipy")}
        about = {"identity": identity, "study": study, "command": command, "versions": versions, "groups": GROUPS}
        self.write_json(PLAN_FILE, {**about, "plans": [describe_plan(plan) | {"deals": plan.deals} for plan in plans]})

    def read_plan(self) -> dict[str, Any]:
        saved = self.read_json(PLAN_FILE)
        kinds = {"identity": str, "study": str, "command": str, "versions": dict, "groups": int, "plans": list}
        if not all(isinstance(saved.get(key), kind) for key, kind in kinds.items()):
            raise self.damaged(PLAN_FILE)
        return saved

    def abandon_run(self) -> None:
        """The same run can still resume, and any other may take its place."""
        self.write_json(PLAN_FILE, self.read_plan() | {"abandoned": True})

    def forget_run(self) -> None:
        self.remove(TALLIES_FILE, TRIALS_FILE, PLAN_FILE)


def describe_plan(plan: Plan) -> dict[str, object]:
    """All of a plan but its number of deals. Rules that a later release adds have defaults, and don't show here."""
    return {
        "game": plan.setup.game.name,
        "rules_version": plan.setup.game.rules_version,
        "players": plan.setup.players,
        "rules": plan.setup.changed_rules,
        "seed": plan.seed,
        "rotate": plan.rotate,
        "describe": plan.describe,
        "policies": {each.label: each.identity for each in plan.entrants},
        "seatings": [[each.label for each in seating] for seating in plan.seatings],
    }


def default_folders(name: str) -> Iterator[RunFolder]:
    """The usual folder, and those to use if it holds a run that this one can't continue."""
    with contextlib.suppress(OSError):  # locking the folder reports what is wrong with it
        RUNS.mkdir(parents=True, exist_ok=True)
        (RUNS / ".gitignore").write_text("*\n")
    return (RunFolder(RUNS / (name if number == 1 else f"{name}-{number}")) for number in itertools.count(1))


def _move(draft: Path, target: Path) -> None:
    """On Windows, a virus scanner or an indexer may have either file open for a moment."""
    for pause in _RETRY_SECONDS:
        with contextlib.suppress(PermissionError):
            draft.replace(target)
            return
        time.sleep(pause)
    draft.replace(target)


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is never saved")
