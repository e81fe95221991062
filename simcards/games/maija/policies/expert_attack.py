"""How `expert` attacks: it scores one attack in each suit, and makes the best."""

from simcards import cards
from simcards.games.maija.moves import cheapest_defence, count_suits, unseen
from simcards.games.maija.rules import MAIJA
from simcards.games.maija.view import View
from simcards.jit.bits import deposit, select

# Scores are in ranks: an attack scores one less for each rank that it is higher.
NEVER = -10_000
LAST_RESORT = -1_000
TRUMP_CARD_DRAWN = 3
# With two players left.
DECISIVE = 200
LEAD_KEPT = 40
SUIT_LEFT_TO_DEFENDER = 18
TRUMPS_GIVEN = -90
# With more.
CARD_SHED = 27
SUIT_CLEARED = 26
DEFENDER_OUT = -45
MAIJA_SENT_ON = 40

WORTH_DRAWING = cards.above(cards.parse("9S"))
# EVERY_NTH[n] picks the middle one of each n cards.
EVERY_NTH = tuple(sum(1 << place for place in range(n // 2, 52, max(n, 1))) for n in range(53))


def building_attack(view: View, time_draws: bool, length_weight: int, escort_weight: int) -> int:
    """Returns the attack while the stock lasts: many low cards, to be replaced by better ones. Maija is kept."""
    plain = view.hand & ~view.trumps & ~MAIJA
    best, best_score = cards.lowest(view.hand & ~MAIJA), NEVER
    for suit in cards.SUITS:
        attack = cards.lowest_n(plain & suit, view.limit)
        length = cards.count(attack)
        score = length * length_weight - cards.rank(attack)
        # Spades that leave with Maija take no attack of their own.
        score -= escort_weight * ((suit == cards.SPADES) & (view.hand & MAIJA != 0))
        score += TRUMP_CARD_DRAWN * (time_draws & draws_trump_card(view, cards.count(view.hand) - length))
        score = select(attack, score, NEVER)
        best, best_score = select(score > best_score, attack, best), max(score, best_score)
    return best


def racing_attack(view: View, theirs: int, size_attacks: bool, near_out: int) -> int:
    """Returns the attack that turns out best, with the stock gone, if the defender holds `theirs`. Maija is kept."""
    duel = is_duel(view)
    best, best_score = cards.NONE, NEVER
    for suit in cards.SUITS:
        attack = cards.lowest_n(view.hand & suit & ~MAIJA, view.limit)
        if attack == view.hand:
            return attack
        reply = cheapest_defence(attack, theirs, view.trumps)
        beaten = reply & attack == attack
        theirs_after = (theirs | attack) & ~reply
        in_duel = duel_score(view, attack, beaten, theirs_after)
        score = select(duel, in_duel, crowd_score(view, attack, beaten, theirs_after))
        score = select(attack, score - cards.rank(attack), NEVER)
        # Each card that is beaten takes one of the defender's with it. In a crowd, only going out is worth preventing.
        helps = beaten & (view.hand_sizes[view.defender] - cards.count(attack) <= select(duel, near_out, 0))
        attack = select(size_attacks & helps, shortened(attack, duel), attack)
        best, best_score = select(score > best_score, attack, best), max(score, best_score)
    return best


def shortened(attack: int, duel: bool) -> int:
    """Returns the lowest card alone in a duel. With others in the race shedding still counts, so only one is kept."""
    return select(duel, cards.NONE, attack ^ cards.highest(attack)) | cards.lowest(attack)


def duel_score(view: View, attack: int, beaten: bool, theirs_after: int) -> int:
    """Returns an attack's worth with two players left.

    Whoever is to attack with one suit in hand goes out, and a defender who picks up doesn't attack.
    """
    their_suits = count_suits(theirs_after)
    if_beaten = -DECISIVE * (their_suits <= 1)
    if_picked_up = LEAD_KEPT + DECISIVE * (count_suits(view.hand ^ attack) == 1)
    score = select(beaten, if_beaten, if_picked_up)
    return score + SUIT_LEFT_TO_DEFENDER * their_suits + TRUMPS_GIVEN * (attack & view.trumps != 0)


def crowd_score(view: View, attack: int, beaten: bool, theirs_after: int) -> int:
    """Returns an attack's worth with three or more players left.

    It is enough not to be last, so it pays to shed fast and to keep trumps to defend with.
    """
    score = CARD_SHED * cards.count(attack) + SUIT_CLEARED * (view.hand & cards.suit_of(attack) == attack)
    # A defender who beats everything attacks next, and so passes Maija to somebody else.
    score += MAIJA_SENT_ON * (beaten & (theirs_after & MAIJA != 0))
    return score + DEFENDER_OUT * (theirs_after == cards.NONE) + LAST_RESORT * (attack & view.trumps != 0)


def likely_hand(view: View, track_maija: bool, count_cards: bool) -> int:
    """Returns the defender's known cards, filled up with an even spread of those that might be there.

    With two players left and no cards set aside, counting makes this exact.
    """
    remembered = select(count_cards, cards.ALL ^ MAIJA, cards.NONE) | select(track_maija, MAIJA, cards.NONE)
    # She never leaves the game, so with two left and no cards set aside she is in one hand or the other.
    deduced = select(is_duel(view) & (view.rules.stock != 0), MAIJA & ~view.hand, cards.NONE)
    known = (view.known[view.defender] | deduced) & remembered
    possible = select(count_cards, unseen(view), cards.ALL ^ view.hand) & ~MAIJA
    hidden = view.hand_sizes[view.defender] - cards.count(known)
    spread = deposit(EVERY_NTH[cards.count(possible) // max(hidden, 1)], possible)
    return known | cards.highest_n(spread, hidden)


def draws_trump_card(view: View, hand_size: int) -> bool:
    """Returns whether drawing up from a hand of this size takes the face-up trump, and it is worth having."""
    reached = (view.stock_size > 0) & (view.rules.hand - hand_size >= view.stock_size)
    return reached & (view.trump_card & WORTH_DRAWING != 0)


def is_duel(view: View) -> bool:
    """Returns whether only the attacker and the defender have cards."""
    a, b, c, d, e, f = view.hand_sizes
    return (a > 0) + (b > 0) + (c > 0) + (d > 0) + (e > 0) + (f > 0) == 2
