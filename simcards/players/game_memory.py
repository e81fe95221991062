"""The memory that one thread plays in. If that is in a worker, the run reads from it whose move it is."""

from typing import TypeVar

from simcards.core.game import BaseState, Setup
from simcards.core.relay import NOBODY, Relay
from simcards.jit.structs import Struct
from simcards.players.worker import Memory

Job = TypeVar("Job", bound=Struct)

_JOB_WORDS = 32
_BUSY = Relay.fields["busy"].offset


class GameMemory:
    """Words that hold the struct that tells a kernel what to play, then the game's state, and then the relay."""

    def __init__(self, setup: Setup, words: Memory) -> None:
        self._setup, self._state_class = setup, setup.game.state_class
        self.job = words[:_JOB_WORDS]
        self.memory = words[_JOB_WORDS : _JOB_WORDS + self._state_class.size + Relay.size]

    def clear(self) -> None:
        """Empties the state and the relay, so that no game seems to be in progress."""
        self.memory[:] = [*self._setup.new_state().pack(), *Relay(busy=NOBODY).pack()]

    def show(self, state: BaseState) -> None:
        """Writes a state where the run can read it."""
        self.memory[: state.size] = state.pack()

    def assign(self, job: Struct) -> None:
        """Writes the struct that tells the kernel what to play."""
        self.job[: job.size] = job.pack()

    def progress(self, kind: type[Job]) -> Job:
        """Returns the job as far as the kernel has got with it."""
        return kind.unpack(self.job.tolist())

    def running_seat(self) -> tuple[BaseState, int]:
        """Returns the state, and the seat whose code runs or has failed. It may be hearing of another's move."""
        state, busy = self._state_class.unpack(self.memory.tolist()), int(self.memory[self._state_class.size + _BUSY])
        return state, state.seat if busy == NOBODY else busy
