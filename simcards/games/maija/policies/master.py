"""The Musta Maija player that has learned by self-play."""

from typing import Annotated

from simcards.ai.lookahead import FREE
from simcards.ai.network import ROW_BYTES, link_actors, make_rate, make_rated_moves, pick, ranked
from simcards.ai.perception import Choices, actor_size, vectors_for
from simcards.core.policy import StaysCompiled, costing
from simcards.core.streams import Rng
from simcards.games.maija import beliefs, perception
from simcards.games.maija.habits import UNRESTRICTED, Habits
from simcards.games.maija.moves import policy
from simcards.games.maija.policies.search import BoundToHide
from simcards.games.maija.rules import Trump
from simcards.games.maija.view import View
from simcards.jit.bits import apart_for_users, select
from simcards.jit.structs import scratch

NETWORKS = ("2", "3", "4", "5-6", "house-2", "house-3", "house-4-6", "no-stock")
_HOUSE, _NO_STOCK = NETWORKS.index("house-2"), NETWORKS.index("no-stock")
_AT_ONCE = 52  # as hide_until

_rate, _actors = make_rate(perception), link_actors("maija", perception, beliefs, NETWORKS)
_ACTOR_BYTES = actor_size(perception) * ROW_BYTES
_PLAYER_BYTES = _ACTOR_BYTES + vectors_for(beliefs) * ROW_BYTES


@costing(lambda values: 2e-5)
@policy
def master(
    view: View,
    rng: Rng,
    hide_until: BoundToHide = FREE,
    never_early: Annotated[bool, "true: never plays Maija while the stock lasts, whatever hide_until says"] = False,
    save_trumps: Annotated[bool, "false: while the stock lasts, trumps whatever it can't beat in suit"] = True,
    size_attacks: Annotated[bool, "false: with no stock, leads as much of a suit as it may, Maija aside"] = True,
    count_cards: Annotated[bool, "false: knows neither the discards nor any card of another hand"] = True,
    always_early: Annotated[bool, "true: plays Maija at the first chance while the stock lasts"] = False,
) -> int:
    """A neural network that has learned by playing itself."""
    address = actor_for(view)
    return trained(view, rng, hide_until, never_early, save_trumps, size_attacks, count_cards, always_early, address)


@apart_for_users
def trained(
    view: View,
    rng: Rng,
    hide_until: int,
    never_early: bool,
    save_trumps: bool,
    size_attacks: bool,
    count_cards: bool,
    always_early: bool,
    address: int,
) -> int:
    choices = scratch(Choices)
    habits = habits_of(view, hide_until, never_early, save_trumps, size_attacks, count_cards, always_early)
    _rate(view, habits, address, choices)
    return pick(choices, rng)


def habits_of(
    view: View,
    hide_until: int,
    never_early: bool,
    save_trumps: bool,
    size_attacks: bool,
    count_cards: bool,
    always_early: bool,
) -> Habits:
    # To the network this is a habit that it was trained under, lifted once the stock is gone.
    hide_until = select(always_early & (view.stock_size > 0), _AT_ONCE, hide_until)
    return Habits(hide_until, never_early, save_trumps, size_attacks, count_cards)


def network_for(view: View) -> int:
    rules = view.rules
    is_usual = (rules.hand <= 5) & (rules.trump == Trump.TURNED) & (rules.attack_limit == 0)
    with_stock = select(is_usual, min(view.players, 5) - 2, _HOUSE + min(view.players, 4) - 2)
    return select(rules.stock, with_stock, _NO_STOCK)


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
