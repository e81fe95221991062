"""The sentences that `simcards tips` found for each table size. docs/players.md says how they were searched for."""

from simcards.ai.obeying import LIST_BYTES, Obedience, link_lists
from simcards.core.streams import Rng
from simcards.games.sedma import measures
from simcards.games.sedma.moves import policy
from simcards.games.sedma.policies.baselines import greedy
from simcards.games.sedma.view import View
from simcards.games.sedma.vocabulary import VOCABULARY

LISTS = (
    ("never play a seven",),
    ("never play a seven",),
    ("never play a seven",),
)

_obeying, _lists = Obedience(measures).by_asking_again(greedy), link_lists("sedma", VOCABULARY, LISTS)


@policy
def handbook(view: View, rng: Rng) -> int:
    """Plays like greedy, but follows up to ten sentences for its table size. `ask sedma-tips` shows them."""
    return _obeying(view, rng, _lists() + list_for(view) * LIST_BYTES)


def list_for(view: View) -> int:
    """Returns the index of the list for this table. Four who play alone follow that for three."""
    return min(view.players, 3) - 2 + view.rules.pairs
