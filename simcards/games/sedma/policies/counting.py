"""What the expert works out from the cards that it hasn't seen."""

from simcards import cards
from simcards.games.sedma.moves import unseen
from simcards.games.sedma.rules import Continuation, pack_for
from simcards.games.sedma.view import BySeat, View
from simcards.jit.bits import select


def outstanding(view: View, count_cards: bool) -> int:
    """Returns the cards that others may hold, for all that the player remembers. It ignores an open partner's hand."""
    return (
        unseen(view) | view.partner_hand
        if count_cards
        else pack_for(view.players, view.rules) & ~(view.hand | view.trick)
    )


def expected_in_a_hand(view: View, out: int, wanted: int) -> float:
    """Returns how many of the wanted cards another player holds, on average."""
    held = cards.count(view.hand)
    return cards.count(out & wanted) * held / max(cards.count(out), held, 1)


def has_the_last_word(view: View) -> bool:
    """Returns whether the rules end the trick with this card."""
    return view.rules.continuation == Continuation.NEVER and cards.count(view.trick) == view.players - 1


def at_seat(values: BySeat, seat: int) -> int:
    """Returns `values[seat]` without indexing, which would compile to a jump that the processor can't predict."""
    return select(seat & 2, select(seat & 1, values[3], values[2]), select(seat & 1, values[1], values[0]))


def ranks_in(some: int) -> int:
    """Returns all four cards of every rank that is in the set."""
    some |= some >> 1
    return ((some | some >> 2) & cards.CLUBS) * cards.TWOS


def prefer(among: int, wanted: int) -> int:
    """Narrows a choice to the wanted cards, unless that leaves none."""
    return cards.either(among & wanted, among)


def hardest_to_match(among: int, out: int) -> int:
    """Narrows a choice to pairs, then to ranks with no card outstanding, or else only one."""
    among = prefer(among, cards.repeated(among))
    return prefer(prefer(among, ~ranks_in(cards.repeated(out))), ~ranks_in(out))
