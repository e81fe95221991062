"""What a Sedma player may know."""

from typing import NamedTuple

from simcards import cards
from simcards.core.audience import describe_view
from simcards.games.sedma.engine import can_stop, playable
from simcards.games.sedma.rules import Rules
from simcards.games.sedma.scoring import match_unit
from simcards.games.sedma.state import State
from simcards.jit.bits import select

BySeat = tuple[int, int, int, int]
CARD_FIELDS = ("hand", "legal", "trick", "led", "leads", "played", "partner_hand")


class View(NamedTuple):
    """All that one seat may know.

    Tuples by seat always have four items, and those of empty seats are 0. Partners show their side's totals.
    """

    hand: int
    legal: int  # the cards that may be played now
    trick: int  # empty when leading
    led: int  # all four cards of the led rank
    leads: int  # every card that has opened a trick
    can_stop: bool  # the leader is to continue or stop
    seat: int
    players: int
    stock_size: int
    leader: int
    holder: int
    played: BySeat  # each seat's cards so far, those in this trick included
    order: BySeat  # the order in which they were played, to be read with `recent`
    points: BySeat
    match_score: tuple[float, float, float, float]  # points, stakes or deals won before this deal
    deals_played: int
    rules: Rules
    partner_hand: int = cards.NONE  # only under open_partners

    def __repr__(self) -> str:
        fields = {name: value for name, value in self._asdict().items() if name != "order"}
        return describe_view(fields, CARD_FIELDS, self.players)


def view_of(state: State) -> View:
    """Returns the view of the player whose move it is."""
    return view_for(state, state.seat)


def view_for(state: State, seat: int) -> View:
    played, order, points, score = state.played, state.order, state.points, state.match_score
    third, fourth, unit = 2 & state.side_mask, 3 & state.side_mask, match_unit(state.rules.match)
    is_to_move = seat == state.seat
    return View(
        hand=state.hands[seat],
        legal=select(is_to_move, playable(state), cards.NONE),
        trick=state.trick,
        led=state.led,
        leads=state.leads,
        can_stop=is_to_move & can_stop(state),
        seat=seat,
        players=state.players,
        stock_size=state.deck_size - state.drawn,
        leader=state.leader,
        holder=state.holder,
        played=(played[0], played[1], played[2], played[3]),
        order=(order[0], order[1], order[2], order[3]),
        points=(points[0], points[1], points[third], points[fourth]),
        match_score=(score[0] / unit, score[1] / unit, score[third] / unit, score[fourth] / unit),
        deals_played=state.deals_played,
        rules=state.rules,
        partner_hand=select(state.rules.open_partners, state.hands[seat ^ 2], cards.NONE),
    )
