"""The Sedma player that looks ahead with `master`."""

from simcards.ai.foresight import Playouts, foresight_cost, make_foresee
from simcards.core.policy import costing
from simcards.core.streams import Rng
from simcards.games.sedma import beliefs, engine, lookahead
from simcards.games.sedma.habits import UNRESTRICTED
from simcards.games.sedma.moves import policy
from simcards.games.sedma.policies.master import beliefs_for, in_any_suit, master, rate_freely
from simcards.games.sedma.state import State
from simcards.games.sedma.view import View, view_of


def _masters_move(state: State, rng: Rng) -> int:
    return master(view_of(state), rng)


_foresee = make_foresee(engine, lookahead, beliefs, rate_freely, _masters_move)


@costing(foresight_cost)
@policy
def grandmaster(view: View, rng: Rng, playouts: Playouts = 200) -> int:
    """Plays master's likeliest moves out on the deals that it believes in, and small endgames perfectly."""
    return in_any_suit(view, UNRESTRICTED, _foresee(view, rng, playouts, beliefs_for(view)), rng)
