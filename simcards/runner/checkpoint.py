"""A run's tallies on disk, kept by lineup, and the proof that they can be added to."""

import contextlib
import io
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from simcards.compiling.snapshot import digest
from simcards.runner.plan import GROUPS, Plan
from simcards.runner.program import program_for
from simcards.runner.replaying import explain_failure
from simcards.runner.store import FORMAT, TALLIES_FILE, OtherRun, RunFolder
from simcards.runner.tally import Counts, Sample, Tally
from simcards.runner.workers import interruptibly

PLAYS_DIFFERENTLY = "a different run: its first deals now go otherwise, so a policy or the engine has changed"


def write_tallies(folder: RunFolder, identity: str, tallies: Sequence[Tally], **more: object) -> None:
    arrays = {name: np.array(value) for name, value in {"format": FORMAT, "identity": identity, **more}.items()}
    arrays["deals"] = np.array([tally.deals for tally in tallies], np.int64)
    arrays["sample_deals"] = np.array([tally.sample.deals for tally in tallies], np.int64)
    for index, tally in enumerate(tallies):
        arrays[f"lineups_{index}"] = np.array(lineup_keys(tally.plan))
        arrays[f"counts_{index}"] = tally.counts
        arrays[f"checksums_{index}"] = np.array(tally.sample.checksums, np.int64)
    buffer = io.BytesIO()
    np.savez(buffer, **arrays)  # type: ignore[arg-type]
    folder.write(TALLIES_FILE, buffer.getvalue())


def read_tallies(folder: RunFolder, identity: str, plans: Sequence[Plan]) -> list[Tally]:
    """A plan with a lineup that isn't there starts afresh. Raises OtherRun if they can't be added to."""
    tallies = [Tally.empty(plan) for plan in plans]
    if not folder.has(TALLIES_FILE):
        return tallies
    with saved_arrays(folder) as saved:
        if str(saved["identity"]) != identity:
            raise ValueError("these are another run's tallies")
        for index, plan in enumerate(plans):
            places = {key: row for row, key in enumerate(saved[f"lineups_{index}"].tolist())}
            rows = [places.get(key, -1) for key in lineup_keys(plan)]
            if -1 not in rows:
                sample = Sample(int(saved["sample_deals"][index]), saved[f"checksums_{index}"][rows].tolist())
                tallies[index] = Tally(plan, saved[f"counts_{index}"][:, rows], int(saved["deals"][index]), sample)
    refuse_if_longer(folder, plans)
    if not all(tally.counts.shape == tally.plan.shape and plays_alike(tally.plan, tally.sample) for tally in tallies):
        raise folder.other_run(PLAYS_DIFFERENTLY)
    return tallies


def refuse_if_longer(folder: RunFolder, plans: Sequence[Plan]) -> None:
    if folder.has(TALLIES_FILE):
        with saved_arrays(folder) as saved:
            is_longer = any(held > plan.deals for held, plan in zip(saved["deals"].tolist(), plans, strict=True))
        if is_longer:
            raise longer_run(folder)


def longer_run(folder: RunFolder) -> OtherRun:
    return OtherRun(
        f"{folder.path} holds more games of this run than --games asks for. Raise --games, or choose another --out."
    )


def plays_alike(plan: Plan, sample: Sample) -> bool:
    return not sample.deals or Sample.of(play_first(plan, sample.deals), sample.deals) == sample


def play_first(plan: Plan, deals: int) -> Counts:
    played = interruptibly(lambda: program_for(plan).play(0, deals))
    if played.failure:
        raise explain_failure(plan, played.failure)
    return played.counts


@contextlib.contextmanager
def saved_arrays(folder: RunFolder, name: str = TALLIES_FILE) -> Iterator[Mapping[str, Counts]]:
    try:
        with (folder.path / name).open("rb") as file, np.load(file, allow_pickle=False) as saved:
            # An array is checked against its checksum only once all of it is read, which a damaged header can prevent.
            if saved.zip.testzip():
                raise ValueError("a checksum is wrong")
            yield saved
    except Exception:  # NumPy and zipfile raise errors of a dozen kinds
        raise folder.damaged(name) from None


def lineup_keys(plan: Plan) -> list[str]:
    setup = plan.setup
    table = setup.game.name, setup.players, setup.rules_text, plan.seed, plan.rotate, plan.describe, GROUPS
    return [digest(table, [entrant.identity for entrant in seating]) for seating in plan.seatings]
