"""`handbook` follows the sentences that `simcards tips` found for its table size."""

from simcards.ai.obeying import LIST_BYTES, Obedience, link_lists
from simcards.core.streams import Rng
from simcards.games.sedma import measures
from simcards.games.sedma.moves import policy
from simcards.games.sedma.policies.baselines import greedy
from simcards.games.sedma.view import View
from simcards.games.sedma.vocabulary import VOCABULARY

_TWO = (
    "always continue with an ace or ten when my side has at most 20 points",
    "always take with a blank",
    "always lead a single ace or ten when an opponent has at least 21 points",
    "never play a seven when I hold a card of the led rank",
    "never play a seven when I hold a blank and my hand has at least 4 cards",
    "never take the trick when the stock is gone and an opponent has at most 20 points",
    "never throw an ace or ten when my side has at most 20 points",
)
_THREE = (
    "never play a seven when the stock has at least 5 cards and it is the first round",
    "always take with a blank",
    "never play a seven when my side has at least 11 points",
)
_PAIRS = (
    "never play a seven when my side has at least 31 points",
    "never take with a card of the led rank when my side holds the trick and an opponent led",
    "never play a seven when I hold a blank and it is the first round and an opponent has at most 30 points",
    "never throw a paired ace or ten when an opponent holds the trick",
    "always continue with a card of the led rank when the trick has no aces or tens",
)
LISTS = (_TWO, _THREE, _PAIRS)

_follow, _lists = Obedience(measures).following(greedy), link_lists("sedma", VOCABULARY, LISTS)


@policy
def handbook(view: View, rng: Rng) -> int:
    """Plays like greedy, but follows up to ten sentences for its table size. `ask sedma-tips` shows them."""
    return _follow(view, rng, _lists() + list_for(view) * LIST_BYTES)


def list_for(view: View) -> int:
    """Returns the index of the list for this table. Four who play alone follow that for three."""
    return min(view.players, 3) - 2 + view.rules.pairs
