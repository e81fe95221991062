"""Getting an entrant ready to play in this process."""

from typing import TYPE_CHECKING

from simcards.core.game import Setup
from simcards.players.entrant import Entrant
from simcards.players.guests import Guest

if TYPE_CHECKING:
    from simcards.players.compiled import CompiledPlayer


def player_for(setup: Setup, entrant: Entrant, copy: int = 0) -> "CompiledPlayer | Guest":
    """Compiles an entrant, or loads the copy of its code that has this number."""
    if not entrant.policy.compiled:
        return Guest(setup, entrant, copy)
    from simcards.players.compiled import CompiledPlayer  # numba is slow to import

    return CompiledPlayer(setup.game, entrant)
