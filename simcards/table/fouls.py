"""What went wrong when a policy gave no legal move."""

from simcards import cards
from simcards.compiling.addresses import FAILED
from simcards.core.game import BaseState, SomeGame
from simcards.core.streams import Rng
from simcards.errors import brief
from simcards.players.entrant import Entrant
from simcards.players.tracebacks import users_traceback


def describe_foul(game: SomeGame, state: BaseState, entrant: Entrant, move: int, rng: Rng) -> tuple[str, str]:
    """What the policy did, and the details. `rng` is as the policy found it."""
    if move == FAILED:  # compiled code keeps no traceback, so the plain function is asked the same question
        try:
            returned = entrant.policy(game.view(state, state.seat), rng)
        except (Exception, SystemExit) as error:
            return "raised an exception", users_traceback(error)
        if returned is None:
            return "returned no move", "It returned None. Every path through it must return a set of cards."
        if returned != FAILED:
            overflow = "Compiled integers have 64 bits: does one overflow?"
            return "failed", f"As plain Python it returns {brief(returned)}. {overflow}"
    if move & ~cards.ALL:
        return "made an illegal move", f"It returned {move}, which is not a set of cards."
    played = cards.show(move) or "no cards"
    return "made an illegal move", f"It played {played}, but {game.notation.explain(state, move)}."
