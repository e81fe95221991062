"""What a game needs of a player, for each way in which a policy can run."""

from typing import Protocol, runtime_checkable

from simcards.core.game import BaseState, BaseView, Setup
from simcards.core.streams import Rng
from simcards.players.command import Command
from simcards.players.entrant import Entrant


class Native(Protocol):
    """A player in machine code."""

    entrant: Entrant
    address: int  # of its `play_turns`
    parameters_address: int

    def choose(self, state: BaseState, rng: Rng) -> int:
        """The move of the seat whose turn it is, legal or not; FAILED if it raises or returns None.

        The policy is shown that seat's view alone. `rng` is used up, and `state` stays as it is.
        """


class Bot(Protocol):
    """One seat of one game. Its methods raise Foul."""

    @property
    def is_listening(self) -> bool:
        """Whether `observe` does anything."""

    @property
    def evidence(self) -> str:
        """What to show of its last move, if not its view."""

    def observe(self, seat: int, move: int) -> None: ...

    def end_deal(self) -> None: ...

    def choose(self, view: BaseView, rng: Rng) -> int:
        """A set of cards, legal or not."""


@runtime_checkable
class Guest(Protocol):
    """A player that Python plays: uncompiled, or a program."""

    entrant: Entrant
    remembers_turns: bool  # its bots may keep something of the views that they are asked about

    def new_bot(self) -> Bot: ...


Player = Native | Guest


def player_for(setup: Setup, entrant: Entrant) -> Player:
    """Gets it ready to play in this process, which may mean compiling it."""
    # numba is slow to import.
    from simcards.players.compiled import CompiledPlayer
    from simcards.players.programs import ProgramPlayer
    from simcards.players.uncompiled import PythonPlayer

    if isinstance(entrant.policy.function, Command):
        return ProgramPlayer(setup, entrant, entrant.policy.function)
    return CompiledPlayer(setup.game, entrant) if entrant.policy.compiled else PythonPlayer(entrant)
