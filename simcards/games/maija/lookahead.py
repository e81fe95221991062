"""What the search needs to know about Musta Maija. A constraint is a value of `hide_until`."""

from simcards import cards
from simcards.ai.lookahead import FREE, HEAD_START, SURE, Candidates, add
from simcards.core.game import WIN
from simcards.core.streams import Rng
from simcards.games.maija.engine import State, deal_score
from simcards.games.maija.moves import cheapest_defence, is_time_for_maija
from simcards.games.maija.policies.baselines import greedy
from simcards.games.maija.policies.expert import expert
from simcards.games.maija.rules import MAIJA
from simcards.games.maija.sampling import sample
from simcards.games.maija.sight import count_holders
from simcards.games.maija.view import View, view_of
from simcards.jit.bits import select

__all__ = [
    "State", "can_tie", "has_won", "is_solvable", "keeps_constraint", "move_pools", "outlook", "playout_move",
    "playouts_worth", "propose", "sample",
]  # fmt: skip

ENDGAME_CARDS = 10  # in both hands and on the table
_SHORT_TABLE = 6  # cards, every part of which fits among the candidates
_USUAL_HIDING = int(expert.values["hide_until"])


def propose(view: View, rng: Rng, constraint: int, candidates: Candidates) -> None:
    add(candidates, expert(view, rng, _hide_until(constraint)), HEAD_START)
    if view.table:
        _propose_defences(view, candidates)
    else:
        _propose_attacks(view, constraint, candidates)


def _propose_defences(view: View, candidates: Candidates) -> None:
    """Adds the cheapest way to beat each part of the table, or of a long one each run of lowest or highest cards."""
    part = targets = view.table & ~MAIJA
    if cards.count(targets) <= _SHORT_TABLE:
        while part:
            add(candidates, cheapest_defence(part, view.hand, view.trumps))
            part = (part - 1) & targets
    else:
        for count in range(cards.count(targets), 0, -1):
            for part in (cards.lowest_n(targets, count), cards.highest_n(targets, count)):
                add(candidates, cheapest_defence(part, view.hand, view.trumps))
    add(candidates, cards.NONE)


def _propose_attacks(view: View, constraint: int, candidates: Candidates) -> None:
    """Adds each number of a suit's lowest cards, with Maija and without."""
    due = is_time_for_maija(view, constraint)
    if constraint == FREE or not due:
        for suit in cards.SUITS:
            held = view.hand & suit & ~MAIJA
            for count in range(min(cards.count(held), view.limit), 0, -1):
                add(candidates, cards.lowest_n(held, count))
    if due or (constraint == FREE and view.hand & MAIJA):
        for count in range(min(cards.count(view.hand & cards.SPADES), view.limit)):
            add(candidates, MAIJA | cards.lowest_n(view.hand & cards.SPADES & ~MAIJA, count))


def playout_move(state: State, rng: Rng, searcher: int, constraint: int, naive: bool) -> int:
    if naive and state.seat != searcher:
        return greedy(view_of(state), rng)
    return expert(view_of(state), rng, _hide_until(select(state.seat == searcher, constraint, FREE)))


def _hide_until(constraint: int) -> int:
    return select(constraint == FREE, _USUAL_HIDING, constraint)


def is_solvable(view: View) -> bool:
    if view.stock_size or not view.rules.stock or cards.count(cards.ALL ^ view.discards) > ENDGAME_CARDS:
        return False
    return count_holders(view) <= 2


def playouts_worth(view: View, most: int) -> int:
    if view.stock_size > (10 if view.players == 2 else 19):
        return 0
    return (most + 2) // 3 if view.stock_size else most


def outlook(state: State, seat: int) -> int:
    return deal_score(state, seat) * (SURE // WIN)


def has_won(state: State, seat: int) -> bool:
    return state.active >> seat & 1 == 0


def can_tie(state: State) -> bool:
    return False


def move_pools(state: State) -> tuple[int, int, int, int]:
    hand = state.hands[state.seat]
    if state.table:
        usable = state.table | hand & (cards.suit_of(state.table) | state.trumps)
        return usable & ~MAIJA, cards.NONE, cards.NONE, cards.NONE
    return hand & cards.SPADES, hand & cards.HEARTS, hand & cards.DIAMONDS, hand & cards.CLUBS


def keeps_constraint(state: State, move: int, constraint: int) -> bool:
    if constraint == FREE or state.table:
        return True
    return (move & MAIJA != 0) == is_time_for_maija(view_of(state), constraint)
