"""Loading, compiling and playing in worker processes, and naming the policy that takes one down."""

import contextlib
import itertools
from collections.abc import Callable, Iterator
from typing import TypeVar

from simcards.core.game import Setup
from simcards.errors import RunError
from simcards.players.entrant import Entrant
from simcards.players.fouls import EntrantError, Foul, Halted, Status, not_compiled, not_loaded
from simcards.players.player import player_for
from simcards.players.venue import Venue
from simcards.players.watching import RECURSION, Vigil
from simcards.runner import worker as inside
from simcards.runner.board import Board
from simcards.runner.compiled import CompiledProgram
from simcards.runner.plan import Plan
from simcards.runner.pool import Lost, Overdue, Pool, Worker, deadline
from simcards.runner.program import Failure, Played
from simcards.runner.replaying import find_error

Value = TypeVar("Value")

# The least seconds that these may take. A longer --move-timeout holds for them too.
LOADING_SECONDS, _COMPILING_SECONDS, _ERRAND_SECONDS = 15, 300, 60

_tokens = itertools.count()
_programs: dict[int, CompiledProgram] = {}  # in a worker


class ConfinedProgram:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self._venue = next(each.venue for each in plan.entrants if each.is_confined)
        with self._prepared():  # so that the other workers find everything compiled
            pass

    def play(self, first: int, deals: int) -> Played:
        with self._prepared() as worker:
            board = Board(self.plan, worker.shared[1:])
            board.set_up(first, deals)
            vigil = Vigil(board.progress, board.turn, lambda: worker.shared[0] > 0)
            try:
                played = worker.call(self._venue, (_play, (worker.plans[self.plan], deals)), vigil.look)
            except Halted as halted:
                return board.halted(halted)
            except Lost as lost:
                detail = RECURSION if "SIGSEGV" in str(lost) else "That ended its worker process."
                return board.halted(board.turn().error(Foul(Status.CRASHED, str(lost), detail, halts=True)))
            except inside.Unforeseen as error:
                return board.halted(board.turn().error(Foul(Status.CRASHED, "failed", str(error), halts=True)))
            if played.failure and not played.failure.error:
                return played._replace(failure=board.failure(self._explain(worker, board, played.failure)))
            return played

    def _explain(self, worker: Worker, board: Board, failure: Failure) -> EntrantError:
        turn, look = board.turn(), deadline(max(self._venue.move_timeout, LOADING_SECONDS))
        with contextlib.suppress(Lost, inside.Unforeseen):
            if error := worker.call(self._venue, (_find_error, (worker.plans[self.plan], failure)), look):
                return error
        return turn.error(Foul(Status.ILLEGAL, "gave no legal move", "Played again, that game showed no more."))

    @contextlib.contextmanager
    def _prepared(self) -> Iterator[Worker]:
        with Pool.of(self._venue).borrowed(self._venue) as worker:
            if self.plan not in worker.plans:
                for entrant in self.plan.entrants:
                    get_ready(worker, self._venue, self.plan.setup, entrant)
                token = next(_tokens)
                try:
                    worker.call(self._venue, (_prepare, (token, self.plan, list(worker.plans.values()))), lambda: None)
                except Lost as lost:
                    raise RunError(f"a worker process {lost} between games. Run the same command to resume.") from None
                worker.plans[self.plan] = token
            yield worker


@contextlib.contextmanager
def loading(label: str) -> Iterator[None]:
    """Blames whatever happens to a worker meanwhile on this file or policy."""
    try:
        yield
    except Overdue as overdue:
        raise not_loaded(label, f"Loading it {overdue}. If it is only slow, raise --move-timeout.") from None
    except Lost as lost:
        raise not_loaded(label, f"As it was loaded, its process {lost}.") from None
    except inside.Unforeseen as error:
        raise not_loaded(label, str(error)) from None


def get_ready(worker: Worker, venue: Venue, setup: Setup, entrant: Entrant) -> None:
    """Loads and compiles one entrant on its own, so that it is known whose fault a failure is."""
    if entrant.is_built_in or entrant.fingerprint in worker.players:
        return
    try:
        with loading(entrant.label):
            worker.call(venue, (_accept, (entrant,)), deadline(max(venue.move_timeout, LOADING_SECONDS)))
    except EntrantError as error:  # it may name the file alone
        raise EntrantError(str(error), error.blame._replace(label=entrant.label)) from None
    try:
        worker.call(venue, (_compile, (entrant, setup)), deadline(max(venue.move_timeout, _COMPILING_SECONDS)))
    except (Lost, inside.Unforeseen) as error:
        raise not_compiled(entrant, f"The compiler {error}." if isinstance(error, Lost) else str(error)) from None
    worker.players.add(entrant.fingerprint)


def where_it_plays(task: Callable[..., Value], entrant: Entrant, setup: Setup, otherwise: Value) -> Value:
    """Runs a task that needs an entrant's own code. It gives `otherwise` if that takes a worker process down."""
    if not entrant.is_confined:
        return task(entrant, setup)
    venue = entrant.venue
    with Pool.of(venue).borrowed(venue) as worker:
        get_ready(worker, venue, setup, entrant)
        try:
            return worker.call(venue, (task, (entrant, setup)), deadline(venue.move_timeout + _ERRAND_SECONDS))
        except (Lost, Halted, inside.Unforeseen):  # its games will show that, with a deal to replay
            worker.end(hurried=True)
            return otherwise


def _accept(entrant: Entrant) -> None:
    """Its arrival is what loads it."""


def _compile(entrant: Entrant, setup: Setup) -> None:
    player_for(setup, entrant)


def _prepare(token: int, plan: Plan, still_wanted: list[int]) -> None:
    for unwanted in set(_programs) - set(still_wanted):
        del _programs[unwanted]
    _programs[token] = CompiledProgram(plan)


def _play(token: int, deals: int) -> Played:
    program = _programs[token]
    return program.play_on(Board(program.plan, inside.shared[1:]), deals)


def _find_error(token: int, failure: Failure) -> EntrantError | None:
    return find_error(_programs[token].plan, failure)
