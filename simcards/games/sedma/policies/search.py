"""The Sedma player that thinks ahead."""

from simcards.ai.lookahead import FREE
from simcards.ai.search import Playouts, make_choose, search_cost
from simcards.core.policy import costing
from simcards.core.streams import Rng
from simcards.games.sedma import engine, lookahead
from simcards.games.sedma.moves import policy
from simcards.games.sedma.view import View

_choose = make_choose(engine, lookahead)


@costing(search_cost)
@policy
def search(view: View, rng: Rng, playouts: Playouts = 1000) -> int:
    """Tries its cards on deals that fit what it has seen, and plays two-player endgames perfectly."""
    return _choose(view, rng, playouts, int(FREE))  # not a literal, for which numba would compile its parts twice
