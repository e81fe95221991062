"""What a Sedma network is told. Suits are only for signals, and ranks count as sevens, point cards or blanks."""

from collections.abc import Hashable
from typing import NamedTuple

from simcards import cards
from simcards.ai.perception import Features, RowAllocator
from simcards.core.game import Setup
from simcards.games.sedma.habits import Habits, is_signalling, propose, random_habits
from simcards.games.sedma.moves import STOP, is_ours, recent, sides_with_tricks
from simcards.games.sedma.outlook import reward
from simcards.games.sedma.rules import (
    BLANKS,
    POINT_CARDS,
    RED,
    SEVENS,
    Burn,
    Continuation,
    LastTrick,
    Match,
    NextOpener,
    Rules,
    encode,
    pack_for,
)
from simcards.games.sedma.state import State, side_mask_for
from simcards.games.sedma.view import View
from simcards.jit.bits import select

__all__ = [
    "ACTOR_ROWS", "CRITIC_ROWS", "EARLIER_LAYOUTS", "PHASES", "SIGNATURE",
    "describe_hidden", "describe_move", "describe_play", "describe_suit", "describe_view",
    "essence", "is_stuck", "look", "phase_of", "propose", "random_habits", "reward",
]  # fmt: skip

SIGNATURE = "2f3d9fec39f64166fc20"
PHASES = 1
RANKS = tuple(cards.of_rank(rank) for rank in range(7, 15))
CLASSES = 3
RECALLED = 8  # the last cards played, of all seats together
LEADING, MATCHING, TRUMPING, THROWING = range(4)

_rows = RowAllocator()
# The view. Other seats are counted clockwise from the player's.
LEADER_AND_HOLDER = _rows.take(4 * 4)
STOCK = _rows.take(25)
SCORES = _rows.take(10 * 10)
SCORE_OF = _rows.take(4 * 10)
AT_STAKE = _rows.take(9)
DECISIVE = _rows.take(4)
HAND_SIZE = _rows.take(5)
LED_AND_ROUND = _rows.take((CLASSES + 1) * 5)
TAKERS_OUT = _rows.take(5 * 5)
TAKERS_HELD = _rows.take(5 * 5)
POINTS_OUT = _rows.take(9)
RANK = _rows.take(CLASSES * 5 * 5 * 2)
RESTRICTION = _rows.take(3)
RECENT_CARD = _rows.take(RECALLED * CLASSES * 8 * 3)
SEVENS_PLAYED = _rows.take(3 * 5)
LED_RANK_PLAYED = _rows.take(3 * 5 * 2)
PARTNERS_TAKERS = _rows.take(5 * 5)
PARTNERS_RANK = _rows.take(CLASSES * 5 * 5 * 5)
# A move.
STOPPING = _rows.take(1)
PLAY = _rows.take(4 * CLASSES)
PLAY_AND_RANK = _rows.take(4 * CLASSES * 5 * 5)
PLAY_AND_STAKE = _rows.take(4 * 9)
TAKERS_LEFT = _rows.take(4 * 9)
RANK_LED = _rows.take(2 * CLASSES * 3 * 3)
RANK_PLAYED = _rows.take(3 * 2 * CLASSES * 3 * 2)
PLAY_AND_PARTNER = _rows.take(4 * CLASSES * 5)
EARLIER_LAYOUTS = {"895fac4d9ec96e9d6586": _rows.count}
# Other rules than the usual ones. The rival is the side that is doing best of the others.
CONTINUATION, BURN, NO_LAST_TRICK = _rows.take(2), _rows.take(3), _rows.take(1)
MATCH_LEAD = _rows.take(3 * 19)
POINTS_TO_GO, RIVALS_POINTS_TO_GO = _rows.take(11), _rows.take(11)
STAKES_TO_GO = _rows.take(5 * 5)
SWEEPS = _rows.take(3 * 3)
# The colours of blanks, from which a pair that signals makes a code of its own.
COLOUR_AND_SEVENS, COLOUR_AND_POINTS = _rows.take(2 * 3), _rows.take(2 * 3)
PARTNERS_COLOUR = _rows.take(2 * 2 * 2)
ACTOR_ROWS = _rows.count
# Hidden cards.
OTHERS_TAKERS = _rows.take(3 * 5 * 5)
OTHERS_RANK = _rows.take(3 * CLASSES * 5 * 5)
NEXT_DRAWS = _rows.take(4 * CLASSES)
CRITIC_ROWS = _rows.count


class Sight(NamedTuple):
    habits: Habits
    remembered: int  # of the cards that have been played
    lately: int  # those that are some seat's last
    partner_hand: int
    out: int  # the cards that it can't place


def look(view: View, habits: Habits) -> Sight:
    a, b, c, d = view.played
    remembered = select(habits.count_cards, a | b | c | d, view.trick)
    lately = recent(view, 0) | recent(view, 1) | recent(view, 2) | recent(view, 3)
    partner_hand = select(habits.use_partner_hand, view.partner_hand, cards.NONE)
    out = pack_for(view.players, view.rules) & ~(view.hand | partner_hand | remembered)
    return Sight(habits, remembered, lately & remembered, partner_hand, out)


def phase_of(view: View, sight: Sight) -> int:
    return 0


def essence(setup: Setup) -> Hashable:
    """Returns the table size and the rules, but of a match only what it rewards."""
    rules = encode(setup)
    match = rules.match if rewards_margins(rules) else Match.DEAL
    return setup.players, rules._replace(match=match, target=1, next_opener=NextOpener.WINNER)


def is_stuck(state: State) -> bool:
    return False


def rewards_margins(rules: Rules) -> bool:
    """Returns whether it matters by how much a deal is won."""
    return rules.match != Match.DEAL and rules.match != Match.WINS


def has_house_rules(rules: Rules) -> bool:
    """Returns whether a deal is played or scored in another way than usual."""
    return rules.continuation != Continuation.ALWAYS or rules.burn != Burn.PLAYER or rules.last_trick != LastTrick.TEN


def describe_view(view: View, sight: Sight, features: Features) -> None:
    out, count, hand, led = sight.out, cards.count, view.hand, view.led
    ours, theirs = view.points[view.seat] // 10, view.points[_seat(view, 1)] // 10
    at_stake = count(view.trick & POINT_CARDS)
    features.note(LEADER_AND_HOLDER + 4 * place_of(view, view.leader) + place_of(view, view.holder))
    features.note(STOCK + view.stock_size)
    features.note(SCORES + 10 * ours + theirs)
    features.note(SCORE_OF + ours)
    features.note(AT_STAKE + at_stake)
    features.note(DECISIVE + 2 * (ours + at_stake >= 5) + (theirs + at_stake >= 5))
    features.note(HAND_SIZE + count(hand))
    features.note(LED_AND_ROUND + 5 * select(led, class_of(led), CLASSES) + _rounds(view))
    features.note(TAKERS_OUT + _takers(out, led))
    features.note(TAKERS_HELD + _takers(hand, led))
    features.note(POINTS_OUT + count(out & POINT_CARDS))
    if not sight.habits.save_sevens:
        features.note(RESTRICTION)
    if view.rules.pairs and not sight.habits.feed_partner:
        features.note(RESTRICTION + 1)
    if not sight.habits.count_cards:
        features.note(RESTRICTION + 2)
    for rank in RANKS:
        features.note(RANK + 2 * (5 * (5 * class_of(rank) + count(hand & rank)) + count(out & rank)) + (rank == led))
    for place in range(1, view.players):
        _describe_player(view, sight, place, features)
    _describe_last_cards(view, sight, features)
    if sight.partner_hand:
        features.note(PARTNERS_TAKERS + _takers(sight.partner_hand, led))
        for rank in RANKS:
            both = 5 * (5 * class_of(rank) + count(hand & rank)) + count(sight.partner_hand & rank)
            features.note(PARTNERS_RANK + 5 * both + count(out & rank))
    if is_signalling(view, sight.habits):
        _describe_partners_colours(view, features)
    if has_house_rules(view.rules):
        _describe_house_rules(view.rules, features)
    if view.rules.match == Match.STAKES:
        _describe_stakes(view, features)
    elif rewards_margins(view.rules):
        _describe_match_points(view, features)


def _describe_partners_colours(view: View, features: Features) -> None:
    for back in range(2):
        card = recent(view, _seat(view, 2), back)
        if card & BLANKS:
            features.note(PARTNERS_COLOUR + 4 * back + 2 * (card & view.trick != 0) + (card & RED != 0))


def _describe_house_rules(rules: Rules, features: Features) -> None:
    if rules.continuation != Continuation.ALWAYS:
        features.note(CONTINUATION + rules.continuation - 1)
    if rules.burn != Burn.PLAYER:
        features.note(BURN + rules.burn - 1)
    if rules.last_trick == LastTrick.OFF:
        features.note(NO_LAST_TRICK)


def _describe_match_points(view: View, features: Features) -> None:
    """Notes the totals with this deal's points so far, and how near the end is."""
    own, rivals, target = int(view.match_score[view.seat]) + view.points[view.seat], 0, view.rules.target
    for seat in range(view.players):
        if not is_ours(view, seat):
            rivals = max(rivals, int(view.match_score[seat]) + view.points[seat])
    deals_left = target - view.deals_played - 1
    if view.rules.match == Match.POINTS:
        deals_left = max(target - max(own, rivals), 0) // 60
        features.note(POINTS_TO_GO + min(max(target - own + 9, 0) // 10, 10))
        features.note(RIVALS_POINTS_TO_GO + min(max(target - rivals + 9, 0) // 10, 10))
    features.note(MATCH_LEAD + 19 * min(max(deals_left, 0), 2) + 9 + min(max((own - rivals) // 10, -9), 9))


def _describe_stakes(view: View, features: Features) -> None:
    """Notes the stakes that are needed, and how far each side is from being left without a point or a trick."""
    takers, mask, rivals, others = sides_with_tricks(view), side_mask_for(view.rules), 0.0, 0
    for seat in range(view.players):
        if not is_ours(view, seat):
            rivals = max(rivals, view.match_score[seat])
            others = max(others, (takers >> (seat & mask) & 1) + (view.points[seat] > 0))
    own = (takers >> (view.seat & mask) & 1) + (view.points[view.seat] > 0)
    features.note(SWEEPS + 3 * own + others)
    features.note(STAKES_TO_GO + 5 * _to_go(view, view.match_score[view.seat]) + _to_go(view, rivals))


def _to_go(view: View, stakes: float) -> int:
    return min(max(view.rules.target - int(stakes) - 1, 0), 4)


def _describe_player(view: View, sight: Sight, place: int, features: Features) -> None:
    seat, other = _seat(view, place), place - 1
    played = view.played[seat] & sight.remembered
    features.note(SCORE_OF + 10 * place + view.points[seat] // 10)
    features.note(SEVENS_PLAYED + 5 * other + cards.count(played & SEVENS))
    has_led_it = played & view.led & view.leads != 0
    features.note(LED_RANK_PLAYED + 2 * (5 * other + cards.count(played & view.led)) + has_led_it)


def _describe_last_cards(view: View, sight: Sight, features: Features) -> None:
    """Notes the latest cards and what they were played to, which gives away what a player lacks."""
    place = back = 0
    for slot in range(RECALLED):
        card = recent(view, _seat(view, view.players - 1 - place), back) & sight.remembered
        rank = cards.rank_of(card)
        how = 4 * (card & view.leads != 0) + 2 * (card & view.trick != 0) + (rank & view.hand != 0)
        which = 8 * (CLASSES * slot + class_of(card)) + how
        if card:
            features.note(RECENT_CARD + 3 * which + min(cards.count(sight.out & rank), 2))
        is_last = place + 1 == view.players
        place, back = select(is_last, 0, place + 1), back + is_last


def describe_move(view: View, sight: Sight, move: int, features: Features) -> None:
    if move == STOP:
        features.note(STOPPING)
        return
    out, count, rank = sight.out, cards.count, cards.rank_of(move)
    deed = select(view.trick, select(move & view.led, MATCHING, select(move & SEVENS, TRUMPING, THROWING)), LEADING)
    play, takers = CLASSES * deed + class_of(move), cards.either(view.led, rank) | SEVENS
    features.note(PLAY + play)
    features.note(PLAY_AND_RANK + 5 * (5 * play + count(view.hand & rank)) + count(out & rank))
    features.note(PLAY_AND_STAKE + 9 * deed + count((view.trick | move) & POINT_CARDS))
    features.note(TAKERS_LEFT + 9 * count(view.hand & takers & ~move) + count(out & takers))
    if sight.partner_hand:
        features.note(PLAY_AND_PARTNER + 5 * play + count(sight.partner_hand & rank))
    if is_signalling(view, sight.habits) and move & BLANKS:
        colour = 3 * (move & RED != 0)
        features.note(COLOUR_AND_SEVENS + colour + min(count(view.hand & SEVENS), 2))
        features.note(COLOUR_AND_POINTS + colour + min(count(view.hand & POINT_CARDS), 2))

    # Those who didn't take a lead of this rank, or who threw one away, are less likely to have one.
    gone, kind = rank & sight.remembered, CLASSES * (deed == LEADING) + class_of(move)
    own_part = (gone & view.played[view.seat] != 0) + (gone & view.played[view.seat] & view.leads != 0)
    features.note(RANK_LED + 3 * (3 * kind + _recency(gone & view.leads, sight)) + own_part)
    for other in range(view.players - 1):
        played = gone & view.played[_seat(view, other + 1)]
        how = 2 * _recency(played, sight) + (played & view.leads != 0)
        features.note(RANK_PLAYED + 6 * (2 * CLASSES * other + kind) + how)


describe_play, describe_suit = describe_move, None  # suits mean nothing in Sedma


def describe_hidden(state: State, view: View, sight: Sight, features: Features) -> None:
    for other in range(view.players - 1):
        theirs = state.hands[_seat(view, other + 1)]
        features.note(OTHERS_TAKERS + 25 * other + _takers(theirs, view.led))
        for rank in RANKS:
            if theirs & rank:
                held = 5 * (CLASSES * other + class_of(rank)) + cards.count(theirs & rank)
                features.note(OTHERS_RANK + 5 * held + cards.count(view.hand & rank))
    for depth in range(min(view.stock_size, 4)):
        features.note(NEXT_DRAWS + CLASSES * depth + class_of(state.deck[state.drawn + depth]))


def class_of(some: int) -> int:
    return select(some & SEVENS, 0, select(some & POINT_CARDS, 1, 2))


def _recency(played: int, sight: Sight) -> int:
    return (played != 0) + (played & sight.lately != 0)


def _rounds(view: View) -> int:
    return cards.count(view.trick & view.played[view.seat])


def _takers(some: int, led: int) -> int:
    return 5 * cards.count(some & SEVENS) + cards.count(some & led)


def _seat(view: View, place: int) -> int:
    return view.seat + place - select(view.seat + place >= view.players, view.players, 0)


def place_of(view: View, seat: int) -> int:
    return seat - view.seat + select(seat < view.seat, view.players, 0)
