"""A run's folder: its plan, its checkpoint and its results, each written whole or not at all."""

import contextlib
import io
import json
import os
import platform
import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock, Timeout

from simcards.errors import InputError, RunError
from simcards.runner.plan import GROUPS, Plan
from simcards.runner.tally import Counts, Tally
from simcards.version import __version__

FORMAT = 2
RUNS = Path("results", "runs")
PLAN_FILE, TALLIES_FILE, RESULT_FILE, TRIALS_FILE = "run.json", "tallies.npz", "result.json", "trials.json"
_LOCK_FILE = ".lock"
_OUR_SUFFIXES = (".csv", ".html", ".png", ".svg")
_OUR_FILES = (PLAN_FILE, TALLIES_FILE, RESULT_FILE, TRIALS_FILE)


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
            raise InputError(f"the folder {self.path} can't be written: {reason}. Choose another with --out.") from None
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
            if self.read_json(PLAN_FILE).get("identity") != identity:
                raise InputError(
                    f"{self.path} holds a different run: its study, policies, rules, seed or engine are not these. "
                    "Choose another --out, or delete that folder."
                )
        elif at_risk := [
            each.name for each in self.path.iterdir() if each.suffix in _OUR_SUFFIXES or each.name in _OUR_FILES
        ]:
            raise InputError(
                f"{self.path} has files that a run could overwrite, such as {at_risk[0]}. Choose another --out."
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
            draft.replace(self.path / name)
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
            content = json.loads((self.path / name).read_bytes())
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
            RESULT_FILE: "Run the same command again to rebuild it",
        }.get(name, "Delete the folder to play the run again, or choose another --out")
        return InputError(f"the saved run's file {self.path / name} is damaged. {remedy}.")

    def write_plan(self, identity: str, study: str, command: str, plans: Sequence[Plan]) -> None:
        versions = {"simcards": __version__, "python": platform.python_version()}
        versions |= {name: metadata.version(name) for name in ("numba", "numpy", "scipy")}
        about = {"identity": identity, "study": study, "command": command, "versions": versions, "groups": GROUPS}
        self.write_json(PLAN_FILE, {**about, "plans": [describe_plan(plan) | {"deals": plan.deals} for plan in plans]})

    def write_tallies(self, identity: str, tallies: Sequence[Tally]) -> None:
        arrays: dict[str, Any] = {f"plan_{index}": tally.counts for index, tally in enumerate(tallies)}
        buffer = io.BytesIO()
        np.savez(buffer, format=FORMAT, identity=identity, deals=[tally.deals for tally in tallies], **arrays)
        self.write(TALLIES_FILE, buffer.getvalue())

    @contextlib.contextmanager
    def _checkpoint(self) -> Iterator[Any]:
        try:
            with (self.path / TALLIES_FILE).open("rb") as file, np.load(file, allow_pickle=False) as saved:
                yield saved
        except (OSError, ValueError, KeyError, EOFError, TypeError, RuntimeError, zipfile.BadZipFile, zlib.error):
            raise self.damaged(TALLIES_FILE) from None

    def saved_deals(self) -> list[int]:
        if not self.has(TALLIES_FILE):
            return []
        with self._checkpoint() as saved:
            return list(saved["deals"].tolist())

    def read_tallies(self, identity: str, plans: Sequence[Plan]) -> list[Tally]:
        if not self.has(TALLIES_FILE):
            return [Tally.empty(plan) for plan in plans]
        with self._checkpoint() as saved:
            arrays: list[Counts] = [saved[f"plan_{index}"] for index in range(len(plans))]
            if str(saved["identity"]) != identity or [each.shape for each in arrays] != [plan.shape for plan in plans]:
                raise ValueError("these are another run's tallies")
            return [Tally(*each) for each in zip(plans, arrays, saved["deals"].tolist(), strict=True)]


def describe_plan(plan: Plan) -> dict[str, object]:
    """All of a plan but its number of deals."""
    return {
        "game": plan.setup.game.name,
        "players": plan.setup.players,
        "rules": plan.setup.rules,
        "seed": plan.seed,
        "rotate": plan.rotate,
        "describe": plan.describe,
        "policies": {each.label: each.identity for each in plan.entrants},
        "seatings": [[each.label for each in seating] for seating in plan.seatings],
    }


def default_folder(name: str, plans: Sequence[Plan]) -> RunFolder:
    """The usual folder, unless that holds more games than are now wanted."""
    folder = RunFolder(RUNS / name)
    if any(held > plan.deals for held, plan in zip(folder.saved_deals(), plans, strict=False)):
        folder = RunFolder(RUNS / f"{name}-{sum(plan.deals * len(plan.lineups) for plan in plans)}")
    with contextlib.suppress(OSError):  # locking the folder reports what is wrong with it
        RUNS.mkdir(parents=True, exist_ok=True)
        (RUNS / ".gitignore").write_text("*\n")
    return folder
