"""The same chunks on dask.distributed."""

import asyncio
import contextlib
import functools
import logging
import multiprocessing
import os
import pickle
import sys
import time
import uuid
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from simcards.errors import InputError, RunError, SimcardsError, brief
from simcards.players import remote
from simcards.players.pool import Pool
from simcards.report.folder import build_digest
from simcards.run.executors import Report
from simcards.run.plan import Plan
from simcards.run.runner import ChunkResult, PlanRunner
from simcards.text import notices
from simcards.version import __version__

CONNECT_SECONDS = 10
PATIENCE_SECONDS = 30  # for a cluster that has no workers


class Cluster:
    chunk_seconds = 0.5

    def __init__(self, target: object, pool: Pool, jobs: int) -> None:
        try:
            import distributed
        except ImportError:
            raise InputError('--cluster needs the extra simcards[dask]. In a clone: pip install ".[dask]"') from None
        self._pool, self._run = pool, uuid.uuid4().hex
        self._has_processes = False
        self._owned = contextlib.ExitStack()
        self._futures: set[Any] = set()
        self._parcels: dict[Plan, bytes] = {}
        self._checked = self._manned = time.monotonic()
        try:
            self._client = self._connect(distributed, target, jobs)
            self._admit_workers()
        except BaseException:
            self._owned.close()
            raise

    def _connect(self, distributed: Any, target: object, jobs: int) -> Any:
        if isinstance(target, distributed.Client):
            return target
        if not isinstance(target, str):
            raise InputError(f'cluster must be an address, "local" or a Dask Client, not {brief(target)}.')
        scheduler = target.strip()
        if scheduler.lower() == "local":
            notices.info("Starting a local cluster.")
            local = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": logging.CRITICAL}
            quiet = {"scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"}}
            try:
                # With a limit, a worker's share of memory can be so small that Dask pauses it for good.
                scheduler = distributed.LocalCluster(
                    n_workers=jobs, threads_per_worker=1, memory_limit=0, **local, **quiet
                )
            except RuntimeError:
                raise InputError(
                    "the local cluster's workers could not start. "
                    'In a script, call simcards under `if __name__ == "__main__":`.'
                ) from None
            self._owned.enter_context(scheduler)
        try:
            return self._owned.enter_context(
                distributed.Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
            )
        except (OSError, ValueError, RuntimeError):
            raise InputError(
                f"no Dask scheduler could be reached at {brief(target)}. Start one with `dask scheduler`, and give its "
                "address as tcp://HOST:8786."
            ) from None

    def _admit_workers(self) -> None:
        try:
            self._client.wait_for_workers(1, timeout=PATIENCE_SECONDS)
        except TimeoutError:
            raise RunError("the cluster has no workers. Start some with `dask worker ADDRESS`.") from None
        for address, objection in self._client.run(_version_check()).items():
            if objection:
                raise InputError(f"the worker {address} is refused: {objection}")
        self.slots = max(sum(self._client.nthreads().values()), 1)

    def submit(self, plan: Plan, first: int, deals: int, report: Report) -> None:
        if plan not in self._parcels:
            sources = {each.fingerprint: self._pool.sources[each.fingerprint] for each in plan.entrants if each.pool}
            self._parcels[plan] = pickle.dumps((plan, sources, self._pool.move_timeout))
            self._has_processes |= bool(sources)
        try:
            future = self._client.submit(_task(), self._parcels[plan], self._run, first, deals, pure=False)
        except Exception as error:
            raise _lost(error) from None
        self._futures.add(future)
        future.add_done_callback(functools.partial(self._collect, report))

    def _collect(self, report: Report, future: Any) -> None:
        try:
            outcome = future.result()
            report(RunError(f"a worker is refused: {outcome}") if isinstance(outcome, str) else outcome)
        except BaseException as error:  # a cancelled future raises no Exception
            report(error if isinstance(error, SimcardsError) else _lost(error))
        self._futures.discard(future)

    def check(self) -> None:
        now = time.monotonic()
        if now - self._checked < 1:
            return
        self._checked = now
        if self._client.status != "running":
            raise _lost(ConnectionError("the scheduler is gone"))
        with contextlib.suppress(OSError, TimeoutError):
            if threads := sum(self._client.nthreads(callback_timeout=0.5).values()):
                self.slots, self._manned = threads, now
        if now - self._manned > PATIENCE_SECONDS:
            raise _lost(ConnectionError(f"no workers for {PATIENCE_SECONDS} s"))

    def test_memories(self) -> set[str]:
        """Raises EntrantError for a policy that remembers other games there, and returns those that have luck."""
        outcomes = self._client.run(_test_memories, self._run).values() if self._has_processes else ()
        for outcome in outcomes:
            if isinstance(outcome, SimcardsError):
                raise outcome
        return set[str]().union(*outcomes)

    def cancel(self) -> None:
        self._futures.clear()  # Dask drops a task once nothing refers to its future
        if self._has_processes and self._client.status == "running":
            with contextlib.suppress(OSError, TimeoutError):
                self._client.run(_end_run, self._run, on_error="ignore", callback_timeout=CONNECT_SECONDS)
        self._run, self._has_processes = uuid.uuid4().hex, False

    def close(self) -> None:
        self.cancel()
        self._owned.close()


def leave_if_starting_as_a_worker() -> None:
    """A new worker imports the main script. If that starts a run unguarded, the first process says so."""
    if getattr(multiprocessing.current_process(), "_inheriting", False):
        os._exit(1)


def _lost(error: BaseException) -> RunError:
    reason = str(error).partition("\n")[0] or type(error).__name__
    return RunError(f"the cluster could not finish the run ({reason}). Run the same command with --resume.")


def _version_check() -> Callable[[], str]:
    """A closure, so that it is sent whole and runs on a worker with any simcards, or none."""
    version, python, build = __version__, sys.version_info[:2], build_digest()

    def objection() -> str:
        import importlib
        import sys

        try:
            theirs = importlib.import_module("simcards").__version__
        except ImportError:
            return f"it has no simcards. Install version {version} on it."
        if theirs != version:
            return f"it has simcards version {theirs}, and this is {version}. Install the same version on both."
        if sys.version_info[:2] != python:
            return f"it runs another Python version. Use {python[0]}.{python[1]} on both."
        if importlib.import_module("simcards.report.folder").build_digest() != build:
            return f"its simcards is another build of version {version}. Install the same one on both."
        return ""

    return objection


@functools.cache
def _task() -> Callable[[bytes, str, int, int], ChunkResult | str]:
    """Checks each chunk's worker again, since workers may join at any time."""
    objection = _version_check()

    def play_chunk(parcel: bytes, run: str, first: int, deals: int) -> ChunkResult | str:
        if reason := objection():
            return reason
        from simcards.run.cluster import unpack

        return unpack(parcel, run).play(first, deals)

    return play_chunk


_pools: dict[str, Pool] = {}  # on a cluster's worker, by run


@functools.lru_cache(maxsize=256)
def unpack(parcel: bytes, run: str) -> PlanRunner:
    """Gets a plan ready on a cluster's worker, which has worker processes of its own for users' code."""
    plan, sources, move_timeout = pickle.loads(parcel)
    pool = _pools.setdefault(run, Pool(move_timeout, may_debug=False))
    pool.sources |= sources
    wanted = [[each if each.is_built_in else replace(each, pool=pool) for each in seating] for seating in plan.wanted]
    return PlanRunner(Plan(plan.setup, plan.seed, plan.deals, tuple(map(tuple, wanted)), plan.rotate, plan.describe))


async def _test_memories(run: str) -> set[str] | SimcardsError:
    """It leaves the worker free to answer its scheduler meanwhile."""
    pool = _pools.get(run) or Pool()
    try:
        await asyncio.to_thread(remote.check_memories, pool)
    except SimcardsError as error:
        return error
    return pool.lucky


def _end_run(run: str) -> None:
    """Ends the processes that a cluster's worker has started for it. A closed pool starts no more."""
    _pools.setdefault(run, Pool()).close()
