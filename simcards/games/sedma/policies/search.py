"""The Sedma player that thinks ahead, and its opinion of other players' moves."""

from simcards.core.policy import costing
from simcards.core.streams import Rng
from simcards.games.sedma import engine, lookahead
from simcards.games.sedma.moves import policy
from simcards.games.sedma.view import View
from simcards.search.appraisal import make_appraise
from simcards.search.choice import Playouts, make_choose, search_cost
from simcards.search.contract import FREE

_choose = make_choose(engine, lookahead)
appraise = make_appraise(engine, lookahead)


@costing(search_cost)
@policy
def search(view: View, rng: Rng, playouts: Playouts = 1000) -> int:
    """Tries its cards on deals that fit what it has seen, and plays two-player endgames perfectly."""
    return _choose(view, rng, playouts, int(FREE))  # not a literal, so that `appraise` shares its compiled parts
