"""An executor that plays chunks on dask.distributed."""

import asyncio
import contextlib
import functools
import importlib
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
    """An executor on a Dask cluster, given as an address, a Client or "local"."""

    chunk_seconds = 0.5

    def __init__(self, target: object, pool: Pool, jobs: int) -> None:
        try:
            import distributed
        except ImportError:
            raise InputError('--cluster needs the extra simcards[dask]. In a clone: pip install ".[dask]"') from None
        self._pool, self._run_id = pool, uuid.uuid4().hex
        self._has_processes = False
        self._owned = contextlib.ExitStack()
        self._futures: set[Any] = set()
        self._pickled_plans: dict[Plan, bytes] = {}
        self._checked_at = self._had_workers_at = time.monotonic()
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
        if plan not in self._pickled_plans:
            sources = {each.fingerprint: self._pool.sources[each.fingerprint] for each in plan.entrants if each.pool}
            self._pickled_plans[plan] = pickle.dumps((plan, sources, self._pool.move_timeout))
            self._has_processes |= bool(sources)
        try:
            future = self._client.submit(_task(), self._pickled_plans[plan], self._run_id, first, deals, pure=False)
        except Exception as error:
            raise _lost(error) from None
        self._futures.add(future)
        future.add_done_callback(functools.partial(self._collect, report))

    def _collect(self, report: Report, future: Any) -> None:
        try:
            reply = future.result()
            report(RunError(f"a worker is refused: {reply}") if isinstance(reply, str) else reply)
        except BaseException as error:  # a cancelled future raises no Exception
            report(error if isinstance(error, SimcardsError) else _lost(error))
        self._futures.discard(future)

    def check(self) -> None:
        now = time.monotonic()
        if now - self._checked_at < 1:
            return
        self._checked_at = now
        if self._client.status != "running":
            raise _lost(ConnectionError("the scheduler is gone"))
        with contextlib.suppress(OSError, TimeoutError):
            if threads := sum(self._client.nthreads(callback_timeout=0.5).values()):
                self.slots, self._had_workers_at = threads, now
        if now - self._had_workers_at > PATIENCE_SECONDS:
            raise _lost(ConnectionError(f"no workers for {PATIENCE_SECONDS} s"))

    def check_memories(self) -> set[str]:
        """Raises EntrantError for a policy that remembers other games there, and returns those that have luck."""
        replies = self._client.run(_test_memories, self._run_id).values() if self._has_processes else ()
        for reply in replies:
            if isinstance(reply, SimcardsError):
                raise reply
        return set[str]().union(*replies)

    def cancel(self) -> None:
        self._futures.clear()  # Dask drops a task once nothing refers to its future
        if self._has_processes and self._client.status == "running":
            with contextlib.suppress(OSError, TimeoutError):
                self._client.run(_end_run, self._run_id, on_error="ignore", callback_timeout=CONNECT_SECONDS)
        self._run_id, self._has_processes = uuid.uuid4().hex, False

    def close(self) -> None:
        self.cancel()
        self._owned.close()


def leave_if_starting_as_a_worker() -> None:
    """Ends a new worker whose import of an unguarded main script has started a run. The parent reports it."""
    if getattr(multiprocessing.current_process(), "_inheriting", False):
        os._exit(1)


def _lost(error: BaseException) -> RunError:
    reason = str(error).partition("\n")[0] or type(error).__name__
    return RunError(f"the cluster could not finish the run ({reason}). Run the same command with --resume.")


def _version_check() -> Callable[[], str]:
    """Returns a function that says why a worker is refused, or nothing if it is not.

    It is a closure so that Dask sends it whole, and it runs on a worker with any simcards, or none.
    """
    version, python, build = __version__, sys.version_info[:2], build_digest()

    def objection() -> str:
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
    """Returns the function that plays a chunk. It checks its worker each time, since workers may join at any time."""
    objection = _version_check()

    def play_chunk(pickled_plan: bytes, run_id: str, first: int, deals: int) -> ChunkResult | str:
        if reason := objection():
            return reason
        # Looked up only now, or a worker with another simcards would fail to unpickle this function.
        runner: PlanRunner = importlib.import_module("simcards.run.cluster").unpack(pickled_plan, run_id)
        return runner.play(first, deals)

    return play_chunk


_pools: dict[str, Pool] = {}  # on a cluster's worker, by run


@functools.lru_cache(maxsize=256)
def unpack(pickled_plan: bytes, run_id: str) -> PlanRunner:
    """Returns the plan's runner on a cluster's worker, which has processes of its own for users' code."""
    plan, sources, move_timeout = pickle.loads(pickled_plan)
    pool = _pools.setdefault(run_id, Pool(move_timeout, may_debug=False))
    pool.sources |= sources
    wanted = [[each if each.is_built_in else replace(each, pool=pool) for each in seating] for seating in plan.wanted]
    return PlanRunner(replace(plan, wanted=tuple(map(tuple, wanted))))


async def _test_memories(run_id: str) -> set[str] | SimcardsError:
    """Returns the labels that have luck, or the error. The worker goes on answering its scheduler meanwhile."""
    pool = _pools.get(run_id) or Pool()
    try:
        await asyncio.to_thread(remote.check_memories, pool)
    except SimcardsError as error:
        return error
    return pool.lucky


def _end_run(run_id: str) -> None:
    """Ends the processes that a cluster's worker has started for it. A closed pool starts no more."""
    _pools.setdefault(run_id, Pool()).close()
