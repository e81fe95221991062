"""How the expert makes burns and keeps out of them, under each reading of the rule."""

from simcards import cards
from simcards.games.sedma.moves import STOP, cheapest, is_ours
from simcards.games.sedma.policies.counting import at_seat, has_the_last_word
from simcards.games.sedma.rules import POINT_CARDS, SEVENS, Burn, Continuation
from simcards.games.sedma.state import recall
from simcards.games.sedma.view import View


def mind_burns(view: View, out: int, move: int) -> int:
    """Returns the intended move, unless another makes a burn or denies the opponents one."""
    if view.rules.burn == Burn.OFF:
        return move
    if view.rules.burn == Burn.IN_A_ROW:
        return _mind_the_row(view, out, move)
    ours = _credited(view, view.seat)
    missing = _whole_ranks(ours | view.hand) & view.legal
    # Only a leader who may always continue can count on more than one turn.
    sets_the_pace = (view.seat == view.leader) & (view.rules.continuation == Continuation.ALWAYS)
    if missing and (sets_the_pace or cards.count(missing) == 1):
        return cards.lowest(missing)
    # Another round would be an opponent's chance to finish, and a trick that is already held can do without it.
    if cards.count(ours) >= 3 and view.can_stop and is_ours(view, view.holder) and _one_card_short(view, out):
        return STOP
    return move


def _credited(view: View, seat: int) -> int:
    """Returns the cards of this trick that count towards a burn by that seat."""
    helper = seat ^ 2 * view.rules.pairs * (view.rules.burn == Burn.SIDE)
    return view.trick & (at_seat(view.played, seat) | at_seat(view.played, helper))


def _whole_ranks(some: int) -> int:
    some &= some >> 1
    return (some & some >> 2 & cards.CLUBS) * cards.TWOS


def _one_card_short(view: View, out: int) -> bool:
    """Returns whether an opponent has three of a rank in the trick, and may hold the fourth."""
    for seat in range(view.players):
        theirs = _credited(view, seat)
        fourth = cards.rank_of(cards.repeated(theirs)) & ~theirs
        if not is_ours(view, seat) and cards.count(fourth) == 1 and fourth & out:
            return True
    return False


def _mind_the_row(view: View, out: int, move: int) -> int:
    if not cards.repeated(view.trick):
        return move
    rank = cards.rank_of(_played_before(view, 1))
    if not _played_before(view, 2) & rank:
        return move
    if _played_before(view, 3) & rank:
        return cards.either(view.legal & rank, move)
    if not (move & rank and out & rank) or has_the_last_word(view):
        return move
    # A third in a row would offer the fourth to the next player, who is always an opponent.
    others = view.legal & ~rank
    if others & SEVENS and view.trick & POINT_CARDS and not is_ours(view, view.holder):
        return cards.lowest(others & SEVENS)
    return STOP if view.can_stop else cards.either(cheapest(others), move)


def _played_before(view: View, turns: int) -> int:
    """Returns the card played to this trick that many turns ago, or NONE if the trick is younger."""
    seat = (view.seat - turns) % view.players
    return view.trick & recall(at_seat(view.order, seat), (turns - 1) // view.players)
