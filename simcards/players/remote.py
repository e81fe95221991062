"""Objects that live wherever their entrants may play, and the naming of a policy that takes a worker down."""

import contextlib
import functools
import itertools
import math
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Generic, TypeVar

from simcards.core.game import Setup
from simcards.errors import RunError
from simcards.players import sources
from simcards.players.entrant import Entrant
from simcards.players.failures import EntrantError, MoveFailure, Status, Turn, WorkerLost, not_compiled, not_loaded
from simcards.players.hosting import player_for
from simcards.players.pool import NOTICE_SECONDS, Pool, Worker
from simcards.players.python_player import check_memory
from simcards.players.worker import Memory, game_words
from simcards.text import listed, notices

Built = TypeVar("Built")
Value = TypeVar("Value")

# The least seconds that these may take. A longer --move-timeout holds for them too.
LOADING_SECONDS, _COMPILING_SECONDS = 15, 300
_PROGRAMS_GRACE = 3  # seconds, in which a program's own connection tells more of what went wrong

_NO_GAMES = game_words(is_watched=False)[None]
_tokens = itertools.count()
_noticed: dict[str, float] = {}  # when each policy was last called slow, since every worker may be stuck in it
_objects: dict[int, Any] = {}  # in a worker


class Remote(Generic[Built]):
    """An object that is built in this process if all its entrants may play here, and otherwise in each worker."""

    def __init__(self, build: Callable[[], Built], setup: Setup, copies: Iterable[tuple[Entrant, int]]) -> None:
        """Builds it, and loads or compiles `copies`, which are the entrants that it seats, with their numbers."""
        self._build, self._setup, self._token = build, setup, next(_tokens)
        self._copies = [(entrant, number) for entrant, number in dict.fromkeys(copies) if entrant.pool]
        self._pool = next((entrant.pool for entrant, _ in self._copies), None)
        if self._pool is None:
            self._here = build()
        else:
            with self._prepared(self._pool):
                pass

    def call(
        self, method: Callable[..., Value], *arguments: object, turn: Callable[[Memory], Turn], is_study: bool = True
    ) -> Value:
        """Calls a method of the object. If a worker is lost, `turn` says from its memory whose move it was."""
        if (pool := self._pool) is None:
            try:
                return method(self._here, *arguments)
            except MoveFailure as failure:
                raise turn(_NO_GAMES).error(failure) from None
        with self._prepared(pool) as worker:
            has_program = any(entrant.is_program for entrant, _ in self._copies)
            seconds = pool.move_timeout + (_PROGRAMS_GRACE if has_program else 0)
            task = functools.partial(_call, self._token, method, arguments)
            try:
                value = worker.call(task, seconds, lambda: _mention_delay(turn(worker.game_memories)))
            except MoveFailure as failure:
                raise turn(worker.game_memories).error(failure, WorkerLost) from None
            if is_study:
                self._note_use(pool, worker)
            return value

    @contextlib.contextmanager
    def _prepared(self, pool: Pool) -> Iterator[Worker]:
        with pool.borrowed() as worker:
            if self not in worker.objects:
                for entrant, number in self._copies:
                    prepare(pool, worker, self._setup, entrant, number)
                try:
                    worker.call(functools.partial(_make, self._token, self._build, list(worker.objects.values())))
                except MoveFailure as failure:
                    raise RunError(f"a worker process {failure.action} between games. {failure.detail}") from None
                worker.objects[self] = self._token
            yield worker

    def _note_use(self, pool: Pool, worker: Worker) -> None:
        """Checks memories at ever longer intervals, so that a long run stops early and a short one pays little."""
        played = {each.fingerprint: each.label for each, _ in self._copies if not each.policy.compiled}
        worker.unchecked |= played
        worker.uses.update(list(played))
        for fingerprint in played:
            if worker.uses[fingerprint].bit_count() == 1:
                _check_memory(pool, worker, fingerprint)


def prepare(pool: Pool, worker: Worker, setup: Setup, entrant: Entrant, number: int = 0) -> None:
    """Loads or compiles one entrant on its own, so that it is known whose fault a failure is."""
    fingerprint, is_compiled = entrant.fingerprint, entrant.policy.compiled
    copy = fingerprint, 0 if is_compiled else number  # machine code keeps nothing, so all seats share it
    if copy in worker.copies:
        return
    try:
        with reporting_load_failure(entrant.label):
            if not any(known == fingerprint for known, _ in worker.copies):
                worker.call(functools.partial(sources.receive, fingerprint, pool.sources.get(fingerprint)))
            if not is_compiled:
                worker.call(functools.partial(_seat, setup, entrant, number), loading_limit(pool))
    except EntrantError as error:  # it may name the file alone
        raise EntrantError(str(error), error.summary._replace(label=entrant.label)) from None
    if is_compiled:
        try:
            worker.call(functools.partial(_seat, setup, entrant, 0), max(pool.move_timeout, _COMPILING_SECONDS))
        except MoveFailure as failure:
            detail = (
                "The compiler never finished."
                if failure.status is Status.STUCK
                else f"The compiler {failure.description}"
            )
            raise not_compiled(entrant.label, entrant.policy.game, detail) from None
    worker.copies.add(copy)


def loading_limit(pool: Pool) -> float:
    """Returns the seconds that loading a policy may take."""
    return max(pool.move_timeout, LOADING_SECONDS)


@contextlib.contextmanager
def reporting_load_failure(label: str) -> Iterator[None]:
    """Reports a worker's hang or crash meanwhile as this file's or policy's failure to load."""
    try:
        yield
    except MoveFailure as failure:
        if failure.status is Status.STUCK:
            raise not_loaded(label, "Loading it took too long. If it is only slow, raise --move-timeout.") from None
        raise not_loaded(label, f"As it was loaded, its process {failure.description}") from None


def check_memories(pool: Pool, only: str | None = None) -> None:
    """Raises EntrantError for a policy that now plays its first games otherwise, having remembered later ones."""
    for each in [worker for worker in pool.idle if worker.unchecked]:
        with pool.borrowed(each) as worker:
            for fingerprint in [each for each in worker.unchecked if only in (None, each)]:
                _check_memory(pool, worker, fingerprint)


def _check_memory(pool: Pool, worker: Worker, fingerprint: str) -> None:
    label = worker.unchecked.pop(fingerprint)
    try:
        if worker.call(functools.partial(check_memory, fingerprint), loading_limit(pool) + _PROGRAMS_GRACE):
            pool.lucky.add(label)
    except MoveFailure as failure:
        raise Turn(label, "an earlier game that it was asked about again", None).error(failure) from None


def luck_in_words(pool: Pool) -> list[str]:
    """Returns a sentence on the entrants that have shown luck of their own, if any have."""
    who = sorted(pool.lucky)
    if not who:
        return []
    has_luck = "has luck of its own" if len(who) == 1 else "have luck of their own"
    return [f"{listed(who)} {has_luck}, not from the seed, so these games can't be played again alike."]


def _mention_delay(turn: Turn) -> None:
    if time.monotonic() - _noticed.get(turn.label, -math.inf) > NOTICE_SECONDS:
        _noticed[turn.label] = time.monotonic()
        notices.warning("The policy %s has made no move for %s s in %s.", turn.label, NOTICE_SECONDS, turn.place)


# These run in a worker.


def _seat(setup: Setup, entrant: Entrant, number: int) -> None:
    player_for(setup, entrant, number)


def _make(token: int, build: Callable[[], object], still_wanted: list[int]) -> None:
    for unwanted in set(_objects) - set(still_wanted):
        del _objects[unwanted]
    _objects[token] = build()


def _call(token: int, method: Callable[..., Value], arguments: tuple[object, ...]) -> Value:
    return method(_objects[token], *arguments)
