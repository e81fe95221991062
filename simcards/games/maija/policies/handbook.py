"""`handbook` follows the sentences that `simcards tips` found for its table size."""

from simcards.ai.obeying import LIST_BYTES, Obedience, link_lists
from simcards.core.streams import Rng
from simcards.games.maija import measures
from simcards.games.maija.moves import policy
from simcards.games.maija.policies.baselines import greedy
from simcards.games.maija.view import View
from simcards.games.maija.vocabulary import VOCABULARY

_TWO = (
    "always pick up everything when the stock has at least 3 cards",
    "never beat only a part",
    "never lead so as to keep a trump when the stock is gone and I don't hold Maija and I hold at most 2 suits",
    "always lead my longest plain suit unless I hold Maija",
)
# Found with four players. With three and five it does better than the lists that were found for them.
_THREE_TO_FIVE = (
    "never lead a trump when I hold at least 3 suits",
    "never trump with at least 2 cards when the stock has at least 7 cards",
    "never beat only a part when the stock has at least 7 cards",
    "never beat with a trump when the stock has at least 3 cards and my hand has at least 3 trumps",
    "always lead my longest plain suit when at least 3 players are left and the next player holds at least 4 cards",
    "always lead a jack or higher when my hand has at most 2 cards",
    "never lead exactly 1 card when I don't hold Maija and at most 2 players are left",
    "always lead all my cards of a suit when the stock is gone and my hand has at most 2 spades",
    "never beat with a trump when I can't beat everything",
)
_SIX = (
    "never lead a trump when at least 4 players are left",
    "never trump with at least 2 cards when the stock has at least 7 cards",
    "never beat only a part when the stock has at least 7 cards",
    "always lead my longest plain suit when at least 3 players are left and the next player holds at least 4 cards",
    "always lead a jack or higher when my hand has at most 2 cards",
    "never lead exactly 1 card when I don't hold Maija and at most 2 players are left",
    "always lead all my cards of a suit when my hand has at most 2 spades",
    "never beat with a trump when I can't beat everything",
)
LISTS = (_TWO, _THREE_TO_FIVE, _THREE_TO_FIVE, _THREE_TO_FIVE, _SIX)

_follow, _lists = Obedience(measures).following(greedy), link_lists("maija", VOCABULARY, LISTS)


@policy
def handbook(view: View, rng: Rng) -> int:
    """Plays like greedy, but follows up to ten sentences for its table size. `ask maija-tips` shows them."""
    return _follow(view, rng, _lists() + list_for(view) * LIST_BYTES)


def list_for(view: View) -> int:
    """Returns the index of the list for this table."""
    return view.players - 2
