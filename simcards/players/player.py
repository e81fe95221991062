"""What a table needs of a player, however its policy runs."""

from typing import Protocol

from simcards.core.game import BaseState, SomeGame
from simcards.core.streams import Rng
from simcards.players.entrant import Entrant


class Player(Protocol):
    entrant: Entrant

    def choose(self, state: BaseState, rng: Rng) -> int:
        """The move of the seat whose turn it is, legal or not; FAILED if it raises or returns None.

        The policy is shown that seat's view alone. `rng` is used up, and `state` stays as it is.
        """


def player_for(game: SomeGame, entrant: Entrant) -> Player:
    """Gets it ready to play, which may mean compiling it."""
    from simcards.players.compiled import CompiledPlayer  # numba is slow to import

    return CompiledPlayer(game, entrant)
