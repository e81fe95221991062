"""The sentences that `simcards tips` found for each table size. docs/players.md says how they were searched for."""

from simcards.ai.obeying import LIST_BYTES, Obedience, link_lists
from simcards.core.streams import Rng
from simcards.games.maija import measures
from simcards.games.maija.moves import policy
from simcards.games.maija.policies.baselines import greedy
from simcards.games.maija.view import View
from simcards.games.maija.vocabulary import VOCABULARY

LISTS = (
    ("never beat only a part",),
    ("never beat only a part",),
    ("never beat only a part",),
    ("never beat only a part",),
    ("never beat only a part",),
)

_obeying, _lists = Obedience(measures).by_asking_again(greedy), link_lists("maija", VOCABULARY, LISTS)


@policy
def handbook(view: View, rng: Rng) -> int:
    """Plays like greedy, but follows up to ten sentences for its table size. `ask maija-tips` shows them."""
    return _obeying(view, rng, _lists() + list_for(view) * LIST_BYTES)


def list_for(view: View) -> int:
    """Returns the index of the list for this table."""
    return view.players - 2
