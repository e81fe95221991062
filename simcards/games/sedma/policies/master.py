"""The Sedma player that has learned by self-play."""

from typing import Annotated

from simcards.ai.network import ROW_BYTES, link_actors, make_rate, make_rated_moves, pick, ranked
from simcards.ai.perception import Choices, actor_size, vectors_for
from simcards.core.policy import StaysCompiled, costing
from simcards.core.streams import Rng, derive, key_of, restart
from simcards.games.sedma import beliefs, perception
from simcards.games.sedma.habits import UNRESTRICTED, Habits, alike
from simcards.games.sedma.moves import policy
from simcards.games.sedma.view import View
from simcards.jit.bits import apart_for_users
from simcards.jit.structs import scratch

_TABLES = ("2", "3", "4", "pairs")
NETWORKS = tuple(f"{family}{table}" for family in ("", "house-", "match-") for table in _TABLES)
_FAMILY_SIZE = len(_TABLES)

_rate, _actors = make_rate(perception), link_actors("sedma", perception, beliefs, NETWORKS)
_ACTOR_BYTES = actor_size(perception) * ROW_BYTES
_PLAYER_BYTES = _ACTOR_BYTES + vectors_for(beliefs) * ROW_BYTES


@costing(lambda values: 4e-6)
@policy
def master(
    view: View,
    rng: Rng,
    save_sevens: Annotated[bool, "false: with a seven in hand, takes any trick with points from the others"] = True,
    feed_partner: Annotated[bool, "false: gives its partner's trick no ace or ten if it has a blank"] = True,
    count_cards: Annotated[bool, "false: remembers the score, but no card of an earlier trick"] = True,
    use_partner_hand: Annotated[bool, "false: doesn't look at its partner's hand under open_partners"] = True,
    signals: Annotated[bool, "true: partners use a code that they have learned, in the colours of blanks"] = False,
) -> int:
    """A neural network that has learned by playing itself."""
    return trained(view, rng, save_sevens, feed_partner, count_cards, use_partner_hand, signals, actor_for(view))


@apart_for_users
def trained(
    view: View,
    rng: Rng,
    save_sevens: bool,
    feed_partner: bool,
    count_cards: bool,
    use_partner_hand: bool,
    signals: bool,
    address: int,
) -> int:
    choices, habits = scratch(Choices), Habits(save_sevens, feed_partner, count_cards, use_partner_hand, signals)
    _rate(view, habits, address, choices)
    return in_any_suit(view, habits, pick(choices, rng), rng)


def habits_of(
    view: View, save_sevens: bool, feed_partner: bool, count_cards: bool, use_partner_hand: bool, signals: bool
) -> Habits:
    return Habits(save_sevens, feed_partner, count_cards, use_partner_hand, signals)


def in_any_suit(view: View, habits: Habits, move: int, rng: Rng) -> int:
    """Returns a random card that is like the move, since a fixed order of suits would show which the hand lacks."""
    # A stream of its own, so that the choice of suits has no bearing on the luck that chooses ranks.
    suits = scratch(Rng)
    restart(suits, derive(key_of(rng), 1))
    return suits.card(view.legal & alike(view, habits, move))


def network_for(view: View) -> int:
    family = 2 if perception.rewards_margins(view.rules) else int(perception.has_house_rules(view.rules))
    return family * _FAMILY_SIZE + view.players - 2 + view.rules.pairs


def actor_for(view: View) -> int:
    return _actors() + network_for(view) * _PLAYER_BYTES


def beliefs_for(view: View) -> int:
    """Returns the address of what is believed of the hidden cards at this table."""
    return actor_for(view) + _ACTOR_BYTES


def rate_freely(view: View, choices: Choices) -> int:
    """Fills in the candidates and their scores under no restriction, and returns how many there are."""
    return _rate_by(view, choices, actor_for(view))


def _rate_by(view: View, choices: Choices, address: int) -> int:
    _rate(view, UNRESTRICTED, address, choices)
    return choices.count


def rated_by(view: View, address: int) -> list[tuple[int, float]]:
    StaysCompiled(_rate_by)(view, choices := Choices(), address)
    return ranked(choices)


rated_moves = make_rated_moves(rate_freely)
