"""Cuts plans into chunks, hands them to workers, and adds up what comes back, in order.

Adding in order means that a tally always covers deals 0 to n - 1. A checkpoint is then just the tallies, and the first
failing deal and every early stop are the same however the work was shared out.
"""

import functools
import math
import queue
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import wait
from dataclasses import dataclass, field

from simcards.run.executors import Executor, finish, in_background
from simcards.run.plan import GROUPS, Plan
from simcards.run.replaying import explain_failure
from simcards.run.runner import ChunkFailure, ChunkResult, PlanRunner
from simcards.run.tally import Tally

CHECKPOINT_SECONDS = 2.0
_CHUNKS_A_SLOT = 3  # out at once, finished or not, so that a stuck chunk can't make the others pile up
_GROWTH = 16  # a chunk is at most this many times as long as the one before

Progress = Callable[[int, int], None]  # games played, games planned


def looks() -> Iterator[int]:
    """Yields the numbers of deals at which a run may stop early: multiples of GROUPS, about a tenth apart."""
    multiple = 1
    while True:
        yield multiple * GROUPS
        multiple += math.ceil(multiple / 10)


@dataclass(eq=False)
class PlanSet:
    """The tallies of plans that advance together, until the plans end or `is_enough` says so at a look."""

    tallies: Sequence[Tally]
    is_enough: Callable[[Sequence[Tally]], bool] | None = None

    def next_goal(self) -> int:
        """Returns the deals to reach before the next look. A set that is done has reached them already."""
        cap, least = self.tallies[0].plan.deals, min(tally.deals for tally in self.tallies)
        if self.is_enough is None:
            return cap
        upcoming = (look for look in looks() if look >= least)
        look = next(upcoming)
        if look == least and not (all(tally.deals == look for tally in self.tallies) and self.is_enough(self.tallies)):
            look = next(upcoming)
        return min(look, cap)


@dataclass(eq=False)
class _Track:
    """The state of one plan's chunks."""

    plan_set: PlanSet
    tally: Tally
    goal: int  # the deals to play before the next look
    sent: int  # the deals that have been handed out
    is_ready: bool = False  # its policies are compiled
    chunk: int = 1  # the deals in the next chunk
    waiting: dict[int, tuple[int, ChunkResult]] = field(default_factory=dict)  # by first deal


_Return = tuple[_Track, int, int, ChunkResult | Exception]  # with the chunk's first deal and its length


class Scheduler:
    _workers: Executor

    def __init__(self, plan_sets: Sequence[PlanSet], checkpoint: Callable[[], None], progress: Progress) -> None:
        self._checkpoint, self._progress = checkpoint, progress
        self._tracks: list[_Track] = []
        for plan_set in plan_sets:
            goal = plan_set.next_goal()
            self._tracks += [_Track(plan_set, tally, goal, sent=tally.deals) for tally in plan_set.tallies]
        self._returns: queue.SimpleQueue[_Return | None] = queue.SimpleQueue()  # None: another plan is ready
        self._chunks_out = 0
        self._stop = threading.Event()

    @property
    def unfinished(self) -> list[Plan]:
        return [track.tally.plan for track in self._tracks if track.tally.deals < track.goal]

    def run(self, workers: Executor) -> None:
        """Plays the plans to their ends. Ctrl-C stops it at once, and leaves the tallies whole."""
        self._workers = workers
        # Signals reach the main thread only, so with the work in another they can't split an addition.
        future = in_background(self._coordinate)
        try:
            failure = finish(future)
        finally:
            self._stop.set()
            wait([future])
        if failure:
            track, failed_game = failure
            raise explain_failure(track.tally.plan, failed_game)

    def compile(self) -> None:
        """Compiles the plans that aren't ready. `run` does so in the background, while it plays those that are."""
        waiting = {track.plan_set for track in self._tracks if track.tally.deals < track.goal}
        for track in self._tracks:
            if track.plan_set in waiting and not (track.is_ready or self._stop.is_set()):
                PlanRunner(track.tally.plan)
                track.is_ready = True
                self._returns.put(None)

    def _coordinate(self) -> tuple[_Track, ChunkFailure] | None:
        saved, compiling = time.monotonic(), in_background(self.compile)
        self._report_progress()
        while not self._stop.is_set() and self.unfinished:
            self._send()
            try:
                returned = self._returns.get(timeout=0.05)
            except queue.Empty:
                returned = None
                self._workers.check()
            if compiling.done():
                compiling.result()
            if returned and (failure := self._receive(*returned)):
                return returned[0], failure
            if time.monotonic() - saved > CHECKPOINT_SECONDS:
                self._checkpoint()
                saved = time.monotonic()
        return None

    def _send(self) -> None:
        """Hands out chunks of the plans that are furthest behind."""
        while self._chunks_out < _CHUNKS_A_SLOT * self._workers.slots:
            unsent = [track for track in self._tracks if track.is_ready and track.sent < track.goal]
            if not unsent:
                break
            track = min(unsent, key=lambda each: each.sent / each.tally.plan.deals)
            share = math.ceil((track.goal - track.tally.deals) / self._workers.slots)
            deals = min(track.chunk, share, track.goal - track.sent)
            report = functools.partial(self._on_return, track, track.sent, deals)
            self._workers.submit(track.tally.plan, track.sent, deals, report)
            track.sent += deals
            self._chunks_out += 1

    def _on_return(self, track: _Track, first: int, deals: int, played: ChunkResult | Exception) -> None:
        self._returns.put((track, first, deals, played))

    def _receive(self, track: _Track, first: int, deals: int, played: ChunkResult | Exception) -> ChunkFailure | None:
        """Adds up the chunks that are now in order, and returns the first failure among them."""
        if isinstance(played, Exception):
            raise played
        fitting = int(deals * self._workers.chunk_seconds / max(played.seconds, 1e-9))
        track.chunk = max(1, min(fitting, max(track.chunk, deals * _GROWTH)))
        track.waiting[first] = deals, played
        while track.tally.deals in track.waiting:
            deals, played = track.waiting.pop(track.tally.deals)
            if played.failure:
                return played.failure
            track.tally.add(played.counts, deals)
            self._chunks_out -= 1
        if all(tally.deals == track.goal for tally in track.plan_set.tallies):
            goal = track.plan_set.next_goal()
            for each in self._tracks:
                if each.plan_set is track.plan_set:
                    each.goal = goal
        self._report_progress()
        return None

    def _report_progress(self) -> None:
        played = planned = 0
        for track in self._tracks:
            tally = track.tally
            stopped = all(each.deals == track.goal for each in track.plan_set.tallies)
            played += tally.games
            planned += tally.games if stopped else tally.plan.deals * len(tally.plan.lineups)
        self._progress(played, planned)
