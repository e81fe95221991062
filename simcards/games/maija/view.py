"""What a Musta Maija player may know."""

from typing import NamedTuple

from simcards import cards
from simcards.core.audience import describe_view
from simcards.games.maija.engine import DECK_SIZE, State, attack_limit
from simcards.games.maija.rules import Rules

BySeat = tuple[int, int, int, int, int, int]
CARD_FIELDS = ("hand", "table", "trumps", "trump_card", "discards", "known")


class View(NamedTuple):
    """All that one seat may know. Tuples by seat always have six items, and those of empty seats are 0."""

    hand: int
    table: int  # the cards to beat; empty when attacking
    trumps: int  # the whole suit; empty until a marriage names it
    trump_card: int  # the card that was turned, wherever it is now
    discards: int  # every card that has left the game
    seat: int
    players: int
    stock_size: int
    limit: int  # the most cards that this attack may have
    attacker: int
    defender: int
    idle: int  # how many attacks in a row, before this one, were idle
    hand_sizes: BySeat
    known: BySeat  # the cards that everybody knows each seat to hold
    unmarried: BySeat  # 1 for a seat that has had no marriage to show, and has taken no card since
    rules: Rules

    def __repr__(self) -> str:
        fields = self._asdict() | {"trumps": cards.SUIT_NAMES.get(self.trumps, "none")}
        return describe_view(fields, CARD_FIELDS, self.players)


def view_of(state: State) -> View:
    """Returns the view of the player whose move it is."""
    return view_for(state, state.seat)


def view_for(state: State, seat: int) -> View:
    hands, public, count = state.hands, state.public, cards.count
    a, b, c, d, e, f = hands[0], hands[1], hands[2], hands[3], hands[4], hands[5]
    undrawn = state.top[DECK_SIZE] ^ state.top[state.drawn]
    return View(
        hand=hands[seat],
        table=state.table,
        trumps=state.trumps,
        trump_card=state.trump_card,
        discards=cards.ALL ^ (a | b | c | d | e | f | state.table | undrawn),
        seat=seat,
        players=state.players,
        stock_size=state.drawable - state.drawn,
        limit=attack_limit(state),
        attacker=state.attacker,
        defender=state.defender,
        idle=state.idle,
        hand_sizes=(count(a), count(b), count(c), count(d), count(e), count(f)),
        known=(a & public, b & public, c & public, d & public, e & public, f & public),
        unmarried=_unmarried(state),
        rules=state.rules,
    )


def _unmarried(state: State) -> BySeat:
    return (
        _is_unmarried(state, 0), _is_unmarried(state, 1), _is_unmarried(state, 2),
        _is_unmarried(state, 3), _is_unmarried(state, 4), _is_unmarried(state, 5),
    )  # fmt: skip


def _is_unmarried(state: State, seat: int) -> int:
    hand = state.hands[seat]
    return int((state.trumps == 0) & (hand != 0) & (hand & ~state.unmarried[seat] == 0))
