"""What a Musta Maija network is told. A suit counts only by its role: trumps, spades, or one of the others.

`after` is the next player who has cards, and `before` the previous one. With two left they are the same.
"""

from collections.abc import Hashable
from typing import NamedTuple

from simcards import cards
from simcards.ai.lookahead import FREE
from simcards.ai.perception import Features, RowAllocator
from simcards.core.game import WIN, Setup
from simcards.games.maija.engine import State, deal_score
from simcards.games.maija.habits import Habits, propose, random_habits, release_point
from simcards.games.maija.moves import cheapest_defence, count_suits, unseen
from simcards.games.maija.rules import MAIJA, Trump, encode
from simcards.games.maija.view import View
from simcards.jit.bits import lowest_index, select

__all__ = [
    "ACTOR_ROWS", "CRITIC_ROWS", "EARLIER_LAYOUTS", "PHASES", "SIGNATURE",
    "describe_hidden", "describe_move", "describe_play", "describe_suit", "describe_view",
    "essence", "is_stuck", "look", "phase_of", "propose", "random_habits", "reward",
]  # fmt: skip

SIGNATURE = "ababdc0c9ccd44a0803a"
PHASES = 3
ROLES = 3
CARDS = ROLES * 13  # a row for each rank in each role
_LONG_IDLE = 7  # the most idle attacks that it tells apart

_rows = RowAllocator()
# The view.
PHASE = _rows.take(2 * 2 * 5)
STOCK = _rows.take(40)
LAST_DRAWS = _rows.take(15 * 5)
SIZE_AFTER, SIZE_BEFORE, SIZE_SECOND = _rows.take(20), _rows.take(20), _rows.take(20)
MAIJAS_PLACE = _rows.take(6)
IDLE = _rows.take(8)
HIDDEN_AFTER = _rows.take(7)
SUITS_AFTER, SUITS_BEFORE = _rows.take(5), _rows.take(5)
TRUMP_CARD = _rows.take(14)
HOUSE_RULE = _rows.take(3)
RESTRICTION = _rows.take(4 * 2)
DRAWS_UNTIL_DUE = _rows.take(12 * 2)
UNSEEN_OF_SUIT = _rows.take(ROLES * 8)
HELD, KNOWN_AFTER, UNSEEN_TRUMP, TRUMP_BEFORE = _rows.take(CARDS), _rows.take(CARDS), _rows.take(13), _rows.take(13)
# A move. Many of these have one part for while the stock lasts, and one for afterwards.
SPENT, PICKED_UP, LED = _rows.take(2 * CARDS), _rows.take(2 * CARDS), _rows.take(2 * CARDS)
PICKED_UP_COUNT = _rows.take(2 * 7)
BEATEN_COUNT = _rows.take(7)
BEATEN_IN_FULL = _rows.take(2 * 2 * 2)
LED_COUNT = _rows.take(2 * 7 * 8)
UNANSWERED = _rows.take(2 * 7 * 7)
HIGHER_UNSEEN = _rows.take(ROLES * 8 * 3)
DEFENDERS_SUITS = _rows.take(2 * 5 * 2)
DEFENDERS_SIZE = _rows.take(2 * 13)
SUITS_IF_PICKED_UP = _rows.take(5)
SIZE_LEFT = _rows.take(2 * 20)
SUITS_LEFT = _rows.take(2 * 2 * 5)
DRAWS = _rows.take(2 * 7)
STOCK_LEFT = _rows.take(16)
TRUMP_CARD_DRAWN = _rows.take(13)
SUIT_LEFT = _rows.take(2 * ROLES * 8 * 5)
SUIT_AGAINST_AFTER = _rows.take(ROLES * 5 * 5 * 7)
SUIT_AGAINST_BEFORE = _rows.take(ROLES * 4 * 4 * 2)
EARLIER_LAYOUTS = {"875ce316401277046a8c": _rows.count}
# The race to go out, once the stock is gone. Most are told apart by how many play on, and by the suits left in hand.
_RACES = 3 * 4
RIVALS = _rows.take(3 * 3 * 5 * 4)
CHANCE_OF_DEFENCE = _rows.take(_RACES * 6)
DEFENDER_AFTERWARDS = _rows.take(3 * 6 * 4)
NEXT_ATTACKER = _rows.take(_RACES * 6 * 2)
UNBEATABLE = _rows.take(_RACES * 3 * 5)
NEW_SUITS = _rows.take(_RACES * 3 * 5)
SIZES_BEFORE = _rows.take(3 * 7 * 7 * 2)
SIZES_AFTER = _rows.take(3 * 4 * 7 * 7)
TRUMPS_LEFT = _rows.take(3 * 4 * 6 * 2)
MAIJAS_THREAT = _rows.take(_RACES * 6 * 2)
UNANSWERABLE = _rows.take(3 * _RACES * 4)
EARLIER_LAYOUTS["eca7c396386953c8def0"] = _rows.count
# A move that ends a run of idle attacks, by the trumps in hand.
STIRRING, STIRRING_AGAINST, STIRRING_STOCK = _rows.take(6 * 2 * 2), _rows.take(6 * 6), _rows.take(6 * 4)
EARLIER_LAYOUTS["6d94792025d1d157bf8c"] = _rows.count
# A race among three or more, in which it also matters what the others can do to each other.
PLAIN_BEFORE, UNSEEN_PLAIN = _rows.take(CARDS), _rows.take(CARDS)
AFTER_AGAINST_SECOND = _rows.take(ROLES * 4 * 4 * 7)
RIVALS_SIZES, RIVALS_HIDDEN = _rows.take(7 * 7 * 7), _rows.take(6 * 6 * 6)
SUIT_SPREAD = _rows.take(ROLES * 3 * 3 * 3 * 4 * 2 * 2)
ACTOR_ROWS = _rows.count
# Hidden cards, and what the actor sees only through its moves.
SECRET_AFTER, HAND_BEFORE, TABLE, NEXT_DRAW = (_rows.take(CARDS) for _ in range(4))
TRUE_SUITS_AFTER, OWN_SUITS, OWN_SIZE = _rows.take(5), _rows.take(5), _rows.take(20)
OTHERS_SIZE = _rows.take(2 * 13)
CRITIC_ROWS = _rows.count


class Sight(NamedTuple):
    habits: Habits
    after: int
    before: int
    second: int  # the player after `after`
    crowd: int  # how many more than two have cards
    discards: int  # as far as it remembers, and so are the rest
    out: int  # the unseen cards
    theirs: int  # known to be with the player after
    attackers: int  # known to be with the player before


def look(view: View, habits: Habits) -> Sight:
    after, before = _neighbour(view, view.seat, 1), _neighbour(view, view.seat, -1)
    second, crowd = _neighbour(view, after, 1), max(count_holders(view) - 2, 0)
    if habits.count_cards:
        out = unseen(view)
        theirs, attackers = _known(view, after, out), _known(view, before, out)
        return Sight(habits, after, before, second, crowd, view.discards, out, theirs, attackers)
    in_sight = view.hand | view.table | select(view.stock_size, view.trump_card, cards.NONE)
    return Sight(habits, after, before, second, crowd, cards.NONE, cards.ALL ^ in_sight, cards.NONE, cards.NONE)


def phase_of(view: View, sight: Sight) -> int:
    """Returns 1 for a race among three once the stock is gone, 2 for one among more, and otherwise 0."""
    return select(view.stock_size, 0, min(sight.crowd, 2))


def essence(setup: Setup) -> Hashable:
    rules = encode(setup)
    return setup.players, rules._replace(trump=max(rules.trump, Trump.HEARTS))


def reward(state: State, side: int) -> float:
    return deal_score(state, side) / WIN


def is_stuck(state: State) -> bool:
    return state.idle > _LONG_IDLE + state.players  # everybody has had a turn since


def count_holders(view: View) -> int:
    holders = 0
    for size in view.hand_sizes:
        holders += size > 0
    return holders


def describe_view(view: View, sight: Sight, features: Features) -> None:
    _, after, before, second, crowd, _, out, theirs, attackers = sight
    sizes, trumps = view.hand_sizes, view.trumps
    features.note(PHASE + 5 * (2 * (view.stock_size == 0) + (view.table != 0)) + crowd)
    features.note(STOCK + min(view.stock_size, 39))
    features.note(LAST_DRAWS + 5 * min(view.stock_size, 14) + crowd)
    features.note(SIZE_AFTER + min(sizes[after], 19))
    features.note(SIZE_BEFORE + min(sizes[before], 19))
    features.note(SIZE_SECOND + select(second == view.seat, 19, min(sizes[second], 18)))
    features.note(MAIJAS_PLACE + _maijas_place(view.hand, view.table, theirs, attackers, out))
    features.note(IDLE + min(view.idle, _LONG_IDLE))
    features.note(HIDDEN_AFTER + min(sizes[after] - cards.count(theirs), 6))
    features.note(SUITS_AFTER + count_suits(theirs))
    features.note(SUITS_BEFORE + count_suits(attackers))
    features.note(TRUMP_CARD + select((view.stock_size > 0) & (view.trump_card != 0), rank_index(view.trump_card), 13))
    if view.rules.hand == 6:
        features.note(HOUSE_RULE)
    if view.rules.attack_limit:
        features.note(HOUSE_RULE + 1)
    if trumps == cards.NONE:
        features.note(HOUSE_RULE + 2)
    _describe_habits(view, sight.habits, features)
    for suit in cards.SUITS:
        features.note(UNSEEN_OF_SUIT + 8 * role_of(suit, trumps) + min(cards.count(out & suit), 7))
    _note_cards(features, HELD, view.hand, trumps)
    _note_cards(features, KNOWN_AFTER, theirs, trumps)
    _note_cards(features, UNSEEN_TRUMP, select(sight.habits.count_cards, out & trumps, cards.NONE), trumps)
    if before != after:
        _note_cards(features, TRUMP_BEFORE, attackers & trumps, trumps)
    if not view.stock_size:
        _describe_rivals(view, sight, features)


def _describe_rivals(view: View, sight: Sight, features: Features) -> None:
    """Notes how near the neighbours are to going out."""
    habits, after, before, second, crowd, _, out, theirs, attackers = sight
    count, sizes, trumps = cards.count, view.hand_sizes, view.trumps
    seconds = select(habits.count_cards & (second != view.seat), view.known[second], cards.NONE)
    all_sizes = all_hidden = 0
    for index, (seat, known) in enumerate(((after, theirs), (before, attackers), (second, seconds))):
        rival, hidden = 5 * (3 * index + min(crowd, 2)) + count_suits(known), sizes[seat] - count(known)
        features.note(RIVALS + 4 * rival + min(hidden, 3))
        all_sizes, all_hidden = 7 * all_sizes + min(sizes[seat], 6), 6 * all_hidden + min(hidden, 5)
    if crowd:
        features.note(RIVALS_SIZES + all_sizes)
        features.note(RIVALS_HIDDEN + all_hidden)
        _note_cards(features, PLAIN_BEFORE, attackers & ~trumps, trumps)
        _note_cards(features, UNSEEN_PLAIN, select(habits.count_cards & view.rules.stock, out & ~trumps, 0), trumps)
        for suit in cards.SUITS:
            leads, answers = theirs & suit & ~MAIJA, seconds & suit & ~MAIJA
            lengths = 4 * (4 * role_of(suit, trumps) + min(count(leads), 3)) + min(count(answers), 3)
            features.note(AFTER_AGAINST_SECOND + 7 * lengths + _standing(leads, answers))


def _describe_habits(view: View, habits: Habits, features: Features) -> None:
    """Notes only the restrictions that still bind, so that what the network learns without them carries over."""
    is_late, has_her, hide_until = view.stock_size == 0, view.hand & MAIJA != 0, release_point(habits)
    if habits.never_early and not is_late:
        features.note(RESTRICTION + has_her)
    if not (habits.save_trumps or is_late):
        features.note(RESTRICTION + 2)
    if not habits.size_attacks:
        features.note(RESTRICTION + 4 + is_late)
    if not habits.count_cards:
        features.note(RESTRICTION + 6 + is_late)
    if hide_until != FREE:
        wait = 11 if hide_until < 0 else min((max(view.stock_size - hide_until, 0) + 1) // 2, 10)
        features.note(DRAWS_UNTIL_DUE + 2 * wait + has_her)


def describe_move(view: View, sight: Sight, move: int, features: Features) -> None:
    describe_play(view, sight, move, features)
    for suit in cards.SUITS:
        describe_suit(view, sight, move, suit, features)


def describe_play(view: View, sight: Sight, move: int, features: Features) -> None:
    is_late, is_duel = int(view.stock_size == 0), sight.before == sight.after
    if view.table:
        picked_up = view.table & ~move
        _note_cards(features, SPENT + CARDS * is_late, move & view.hand, view.trumps)
        _note_cards(features, PICKED_UP + CARDS * is_late, picked_up, view.trumps)
        features.note(PICKED_UP_COUNT + 7 * is_late + min(cards.count(picked_up), 6))
        features.note(BEATEN_COUNT + min(cards.count(move & view.table), 6))
        features.note(BEATEN_IN_FULL + 4 * is_late + 2 * is_duel + (picked_up == 0))
    else:
        _describe_attack(view, move, sight.theirs, view.hand_sizes[sight.after], sight.out, features)

    left = (view.hand | view.table) & ~move
    draws = min(max(view.rules.hand - cards.count(left), 0), view.stock_size)
    stock = view.stock_size - draws
    features.note(SIZE_LEFT + 20 * is_late + min(cards.count(left), 19))
    features.note(SUITS_LEFT + 5 * (2 * is_late + (left & MAIJA != 0)) + count_suits(left))
    features.note(DRAWS + 7 * (stock == 0) + draws)
    features.note(STOCK_LEFT + min(stock, 15))
    if draws and not stock and view.trump_card:
        features.note(TRUMP_CARD_DRAWN + rank_index(view.trump_card))
    if is_late:
        _describe_race(view, sight, move, left, features)
    if view.idle >= _LONG_IDLE and select(view.table, move, draws):
        _describe_stirring(view, sight, features)


def _describe_stirring(view: View, sight: Sight, features: Features) -> None:
    """Notes what tells whether playing on is better than a stalemate."""
    own = min(cards.count(view.hand & view.trumps), 5)
    features.note(STIRRING + 4 * own + 2 * (view.hand & MAIJA != 0) + (view.table != 0))
    features.note(STIRRING_AGAINST + 6 * own + min(cards.count((sight.theirs | sight.attackers) & view.trumps), 5))
    features.note(STIRRING_STOCK + 4 * own + min((view.stock_size + 5) // 6, 3))


def _describe_race(view: View, sight: Sight, move: int, left: int, features: Features) -> None:
    """Notes how soon the cards that are left could be shed, and what the neighbours could do about it."""
    count, sizes, trumps, out, attackers = cards.count, view.hand_sizes, view.trumps, sight.out, sight.attackers
    crowd, size, under = min(sight.crowd, 2), min(count(left), 6), _and_lower(left)
    suits = min(count(under & cards.TWOS), 3)
    race, deed = 4 * crowd + suits, select(view.table, 1 + (view.table & ~move == 0), 0)
    # Cards that it can't beat it must pick up, and those of another suit then cost it a turn more.
    unbeatable, foreign = ~_beatable(left, trumps), ~((under & cards.TWOS) * cards.CLUBS)
    is_all_known = sizes[sight.before] == count(attackers)
    for first, feared in ((UNBEATABLE, unbeatable), (NEW_SUITS, foreign)):
        risk = select(is_all_known, 4, _share(out & feared, out))
        features.note(first + 5 * (3 * race + min(count(attackers & feared), 2)) + risk)
    is_ready = is_all_known & (attackers & ~cards.suit_of(attackers) == 0)
    features.note(SIZES_BEFORE + 2 * (7 * (7 * crowd + size) + min(sizes[sight.before], 6)) + is_ready)
    features.note(SIZES_AFTER + 7 * (7 * (4 * deed + suits) + size) + min(sizes[sight.after], 6))
    has_best = left & trumps > (out | sight.theirs | attackers) & trumps
    lengths = 6 * (4 * crowd + min(count(left & trumps), 3)) + min(count(left & ~trumps), 5)
    features.note(TRUMPS_LEFT + 2 * lengths + has_best)
    maijas_place = _maijas_place(left, move, sight.theirs, attackers, out)
    features.note(MAIJAS_THREAT + 2 * (6 * race + maijas_place) + (left & cards.SPADES & ~MAIJA != 0))
    features.note(UNANSWERABLE + 4 * (_RACES * deed + race) + min(count(left & ~_beatable(sight.theirs, trumps)), 3))
    if not view.table:
        _describe_late_attack(view, sight, move, race, features)


def _describe_late_attack(view: View, sight: Sight, attack: int, race: int, features: Features) -> None:
    """Notes how likely the defender is to beat it all, and who would then be on the way out."""
    count, suit, their_size = cards.count, cards.suit_of(attack), view.hand_sizes[sight.after]
    reply, hidden = cheapest_defence(attack, sight.theirs, view.trumps), their_size - count(sight.theirs)
    unbeaten, kept = attack & ~reply, sight.theirs & ~reply
    helpers = count(sight.out & ~MAIJA & (suit & -cards.lowest(unbeaten) | view.trumps & ~suit))
    expected, needed = 2 * hidden * helpers, count(sight.out) * count(unbeaten)
    is_impossible = (min(hidden, helpers) < count(unbeaten)) | (attack & MAIJA != 0)
    doubt = 1 + (expected < 3 * needed) + (expected < 2 * needed) + (expected < needed)
    doubt = select(unbeaten, select(is_impossible, 5, doubt), 0)
    rest = their_size - count(attack)
    afterwards = select(rest < 2, rest, 2 + (kept & ~cards.suit_of(kept) != 0))
    features.note(CHANCE_OF_DEFENCE + 6 * race + doubt)
    features.note(DEFENDER_AFTERWARDS + 4 * (6 * min(sight.crowd, 2) + doubt) + afterwards)
    features.note(NEXT_ATTACKER + 2 * (6 * race + min(view.hand_sizes[sight.second], 5)) + (doubt > 2))


def _and_lower(some: int) -> int:
    """Returns these cards, and every lower one of their suits."""
    some |= some >> 4
    some |= some >> 8
    some |= some >> 16
    return some | some >> 32


def _beatable(hand: int, trumps: int) -> int:
    """Returns every card that the hand could beat, if it came alone."""
    return (_and_lower(hand & ~MAIJA) >> 4 | select(hand & trumps, ~trumps, cards.NONE)) & ~MAIJA


def _share(part: int, whole: int) -> int:
    """Returns 0 for none of the cards, and otherwise from 1 to 3 for which third of them it is."""
    thirds = 3 * cards.count(part)
    return (thirds > 0) + (thirds > cards.count(whole)) + (thirds > 2 * cards.count(whole))


def describe_suit(view: View, sight: Sight, move: int, suit: int, features: Features) -> None:
    """Notes what the move leaves of a suit, and how that stands against the neighbours' known cards."""
    role, is_late, plain = role_of(suit, view.trumps), int(view.stock_size == 0), suit & ~MAIJA
    own, others = (view.hand | view.table) & ~move & plain, sight.theirs & plain
    length, top = cards.count(own), cards.highest(own)
    elsewhere = plain & ~(sight.discards | view.hand | view.table)
    higher = select(own, min(cards.count(elsewhere & -top), 3), 4)
    features.note(SUIT_LEFT + 5 * (8 * (ROLES * is_late + role) + min(length, 7)) + higher)
    lengths = 5 * (5 * role + min(length, 4)) + min(cards.count(others), 4)
    features.note(SUIT_AGAINST_AFTER + 7 * lengths + _standing(own, others))
    if sight.before != sight.after:
        others = sight.attackers & plain
        lengths = 4 * (4 * role + min(length, 3)) + min(cards.count(others), 3)
        features.note(SUIT_AGAINST_BEFORE + 2 * lengths + (top > others))
        if is_late:
            out, lengths = sight.out & plain, role
            for some in (own, sight.theirs & plain, others):
                lengths = 3 * lengths + min(cards.count(some), 2)
            features.note(SUIT_SPREAD + 4 * (4 * lengths + min(cards.count(out), 3)) + 2 * (top > out) + (top > others))


def _describe_attack(view: View, attack: int, theirs: int, their_size: int, out: int, features: Features) -> None:
    """Notes an attack's features, and what the defender's known cards would make of it."""
    count, is_late, suit = cards.count, int(view.stock_size == 0), cards.suit_of(attack)
    hidden, reply = their_size - count(theirs), cheapest_defence(attack, theirs, view.trumps)
    beyond_suit, unbeaten = count(attack) - count(reply & theirs & suit), count(attack & ~reply)
    kept, higher = (theirs | attack) & ~reply, count(out & suit & ~MAIJA & -cards.highest(attack))
    _note_cards(features, LED + CARDS * is_late, attack, view.trumps)
    features.note(LED_COUNT + 8 * (7 * is_late + min(count(attack), 6)) + min(their_size, 7))
    features.note(UNANSWERED + 7 * (7 * (hidden == 0) + min(beyond_suit, 6)) + min(unbeaten, 6))
    features.note(HIGHER_UNSEEN + 3 * (8 * role_of(suit, view.trumps) + min(higher, 7)) + min(hidden, 2))
    features.note(DEFENDERS_SUITS + 2 * (5 * (unbeaten == 0) + count_suits(kept)) + (hidden == 0))
    features.note(DEFENDERS_SIZE + 13 * (unbeaten == 0) + min(count(kept) + hidden, 12))
    features.note(SUITS_IF_PICKED_UP + count_suits(theirs | attack))


def describe_hidden(state: State, view: View, sight: Sight, features: Features) -> None:
    after, before, trumps = sight.after, sight.before, view.trumps
    upcoming = state.top[min(state.drawn + 4, state.drawable)] ^ state.top[state.drawn]
    _note_cards(features, SECRET_AFTER, state.hands[after] & ~sight.theirs, trumps)
    _note_cards(features, TABLE, view.table, trumps)
    _note_cards(features, NEXT_DRAW, upcoming & (trumps | MAIJA), trumps)
    if before != after:
        _note_cards(features, HAND_BEFORE, state.hands[before], trumps)
    features.note(TRUE_SUITS_AFTER + count_suits(state.hands[after]))
    features.note(OWN_SUITS + count_suits(view.hand))
    features.note(OWN_SIZE + min(cards.count(view.hand), 19))
    for seat in range(view.players):
        if seat != view.seat:
            features.note(OTHERS_SIZE + 13 * (state.hands[seat] & MAIJA != 0) + min(view.hand_sizes[seat], 12))


def role_of(some: int, trumps: int) -> int:
    return select(some & trumps, 0, select(some & cards.SPADES, 1, 2))


def rank_index(card: int) -> int:
    return lowest_index(card) >> 2


def _note_cards(features: Features, first_row: int, some: int, trumps: int) -> None:
    for card in cards.each(some):
        features.note(first_row + 13 * role_of(card, trumps) + rank_index(card))


def _neighbour(view: View, seat: int, direction: int) -> int:
    """Returns the nearest seat that has cards, or the player's own if the way leads there first."""
    while True:
        seat += direction
        seat = select(seat == view.players, 0, select(seat < 0, view.players - 1, seat))
        if view.hand_sizes[seat] or seat == view.seat:
            return seat


def _known(view: View, seat: int, out: int) -> int:
    """Returns the cards known to be in a hand, with the unseen ones too if that hand is the only place for them."""
    known = view.known[seat]
    is_deduced = (view.stock_size == 0) & (cards.count(known | out) == view.hand_sizes[seat])
    return select(is_deduced, known | out, known)


def _maijas_place(hand: int, table: int, after: int, before: int, out: int) -> int:
    place = 0
    for some in (hand, table, after, before, out):
        if some & MAIJA:
            break
        place += 1
    return place


def _standing(own: int, others: int) -> int:
    """Returns how one holding compares with another.

    That is from 1, if its top and its bottom are under the other's, to 6, if all of it is over. A void gives 0.
    """
    bottom = cards.lowest(own)
    tops = cards.highest(own) > others
    standing = 1 + tops + 2 * (bottom > cards.lowest(others)) + 2 * (bottom > others)
    return select((own != 0) & (others != 0), standing, 0)
