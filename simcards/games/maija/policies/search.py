"""The Musta Maija player that thinks ahead."""

from typing import Annotated

from simcards.ai.lookahead import FREE
from simcards.ai.search import Playouts, make_choose, search_cost
from simcards.core.parameters import Range
from simcards.core.policy import costing
from simcards.core.streams import Rng
from simcards.games.maija import engine, lookahead
from simcards.games.maija.moves import policy
from simcards.games.maija.view import View

BoundToHide = Annotated[int, Range(-2, 52), "binds it to play Maija when greedy would; -2: it is free"]

_choose = make_choose(engine, lookahead)


@costing(search_cost)
@policy
def search(
    view: View,
    rng: Rng,
    playouts: Playouts = 1000,
    hide_until: BoundToHide = FREE,
) -> int:
    """Tries its moves on deals that fit what it has seen, and plays small endgames perfectly."""
    return _choose(view, rng, playouts, hide_until)
