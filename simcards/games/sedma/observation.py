"""Sedma as `Batch` shows it. `core.observing.Observer` says what each function is for."""

from simcards import cards
from simcards.ai.perception import Choices
from simcards.core.game import Setup
from simcards.core.observing import Numbers, write_each
from simcards.games.sedma import habits
from simcards.games.sedma.moves import STOP, is_ours, unseen
from simcards.games.sedma.perception import RANKS, place_of
from simcards.games.sedma.rules import HAND_SIZE, POINT_CARDS, SEVENS
from simcards.games.sedma.state import SEATS
from simcards.games.sedma.view import View

_RANK_NAMES, _PLACES = ["7", "8", "9", "10", "J", "Q", "K", "A"], [str(place) for place in range(SEATS)]
FEATURES = {
    **dict.fromkeys(("hand", "trick", "led", "unseen", "partner_hand"), _RANK_NAMES),
    **dict.fromkeys(("points", "match_score", "leader", "holder"), _PLACES),
    "": ["stock", "can_stop", "deals_played"],
}
MOVE_FEATURES = (
    "stop", "lead", "takes", "seven", "point_card", "same_rank", "unseen_rank", "points_taken", "feeds", "gives",
    "takes_from_own",
)  # fmt: skip


def most_moves(setup: Setup) -> int:
    return HAND_SIZE  # whoever may stop has played a card to the trick


def propose(view: View, choices: Choices) -> None:
    habits.propose(view, habits.UNRESTRICTED, choices)


def observe(view: View, out: Numbers) -> None:
    at = 0
    for held in (view.hand, view.trick, cards.lowest(view.led), unseen(view), view.partner_hand):
        for rank in RANKS:
            out[at], at = cards.count(held & rank), at + 1
    for place in range(view.players):
        out[at + place] = view.points[(view.seat + place) % view.players]
        out[at + SEATS + place] = view.match_score[(view.seat + place) % view.players]
    out[at + 2 * SEATS + place_of(view, view.leader)] = out[at + 3 * SEATS + place_of(view, view.holder)] = 1
    write_each(out, at + 4 * SEATS, (view.stock_size, int(view.can_stop), view.deals_played))


def describe(view: View, move: int, out: Numbers) -> None:
    count, rank, follows = cards.count, cards.rank_of(move), int(view.trick != 0)
    takes, is_own, points = (
        follows * count(move & (view.led | SEVENS)),
        int(is_ours(view, view.holder)),
        move & POINT_CARDS,
    )
    at = write_each(out, 0, (int(move == STOP), 1 - follows, takes, count(move & SEVENS), count(points)))
    at = write_each(out, at, (count(view.hand & rank & ~move), count(unseen(view) & rank)))
    thrown, at_stake = (follows - takes) * count(points), count((view.trick | move) & POINT_CARDS)
    write_each(out, at, (takes * (1 - is_own) * at_stake, thrown * is_own, thrown * (1 - is_own), takes * is_own))
