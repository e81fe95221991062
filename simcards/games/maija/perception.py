"""What a Musta Maija network is told. A suit counts only by its role: trumps, spades, or one of the others."""

from collections.abc import Hashable

from simcards import cards
from simcards.ai.lookahead import FREE
from simcards.ai.perception import Features, RowAllocator
from simcards.core.game import WIN, Setup
from simcards.games.maija.engine import State, deal_score
from simcards.games.maija.habits import Habits, propose, random_habits, release_point
from simcards.games.maija.moves import cheapest_defence, count_suits
from simcards.games.maija.rules import MAIJA, Trump, encode
from simcards.games.maija.sight import Rival, Sight, look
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


def describe_view(view: View, sight: Sight, features: Features) -> None:
    habits, after, before, second, crowd, _, out = sight
    trumps = view.trumps
    features.note(PHASE + 5 * (2 * (view.stock_size == 0) + (view.table != 0)) + crowd)
    features.note(STOCK + min(view.stock_size, 39))
    features.note(LAST_DRAWS + 5 * min(view.stock_size, 14) + crowd)
    features.note(SIZE_AFTER + min(after.size, 19))
    features.note(SIZE_BEFORE + min(before.size, 19))
    features.note(SIZE_SECOND + select(second.seat == view.seat, 19, min(second.size, 18)))
    features.note(MAIJAS_PLACE + _maijas_place(view.hand, view.table, sight))
    features.note(IDLE + min(view.idle, _LONG_IDLE))
    features.note(HIDDEN_AFTER + min(_hidden(after), 6))
    features.note(SUITS_AFTER + count_suits(after.known))
    features.note(SUITS_BEFORE + count_suits(before.known))
    features.note(TRUMP_CARD + select((view.stock_size > 0) & (view.trump_card != 0), rank_index(view.trump_card), 13))
    if view.rules.hand == 6:
        features.note(HOUSE_RULE)
    if view.rules.attack_limit:
        features.note(HOUSE_RULE + 1)
    if trumps == cards.NONE:
        features.note(HOUSE_RULE + 2)
    _describe_habits(view, habits, features)
    for suit in cards.SUITS:
        features.note(UNSEEN_OF_SUIT + 8 * role_of(suit, trumps) + min(cards.count(out & suit), 7))
    _note_cards(features, HELD, view.hand, trumps)
    _note_cards(features, KNOWN_AFTER, after.known, trumps)
    _note_ranks(features, UNSEEN_TRUMP, select(habits.count_cards, out & trumps, cards.NONE))
    _note_ranks(features, TRUMP_BEFORE, select(_is_duel(sight), cards.NONE, before.known & trumps))
    if not view.stock_size:
        _describe_rivals(view, sight, features)


def _describe_rivals(view: View, sight: Sight, features: Features) -> None:
    """Notes how near the neighbours are to going out."""
    habits, after, before, second, crowd, _, out = sight
    count, trumps, sizes, hidden = cards.count, view.trumps, 0, 0
    for index, rival in enumerate((after, before, second)):
        suits = 5 * (3 * index + min(crowd, 2)) + count_suits(rival.known)
        features.note(RIVALS + 4 * suits + min(_hidden(rival), 3))
        sizes, hidden = 7 * sizes + min(rival.size, 6), 6 * hidden + min(_hidden(rival), 5)
    if crowd:
        features.note(RIVALS_SIZES + sizes)
        features.note(RIVALS_HIDDEN + hidden)
        _note_cards(features, PLAIN_BEFORE, before.known & ~trumps, trumps)
        _note_cards(features, UNSEEN_PLAIN, select(habits.count_cards & view.rules.stock, out & ~trumps, 0), trumps)
        for suit in cards.SUITS:
            leads, answers = after.known & suit & ~MAIJA, second.known & suit & ~MAIJA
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
    is_late, is_duel = int(view.stock_size == 0), _is_duel(sight)
    if view.table:
        picked_up = view.table & ~move
        _note_cards(features, SPENT + CARDS * is_late, move & view.hand, view.trumps)
        _note_cards(features, PICKED_UP + CARDS * is_late, picked_up, view.trumps)
        features.note(PICKED_UP_COUNT + 7 * is_late + min(cards.count(picked_up), 6))
        features.note(BEATEN_COUNT + min(cards.count(move & view.table), 6))
        features.note(BEATEN_IN_FULL + 4 * is_late + 2 * is_duel + (picked_up == 0))
    else:
        _describe_attack(view, sight, move, features)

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
    features.note(
        STIRRING_AGAINST + 6 * own + min(cards.count((sight.after.known | sight.before.known) & view.trumps), 5)
    )
    features.note(STIRRING_STOCK + 4 * own + min((view.stock_size + 5) // 6, 3))


def _describe_race(view: View, sight: Sight, move: int, left: int, features: Features) -> None:
    """Notes how soon the cards that are left could be shed, and what the neighbours could do about it."""
    count, trumps, out, theirs, attackers = cards.count, view.trumps, sight.out, sight.after.known, sight.before.known
    crowd, size, under = min(sight.crowd, 2), min(count(left), 6), _and_lower(left)
    suits = min(count(under & cards.TWOS), 3)
    race, deed = 4 * crowd + suits, select(view.table, 1 + (view.table & ~move == 0), 0)
    # Cards that it can't beat it must pick up, and those of another suit then cost it a turn more.
    unbeatable, foreign = ~_beatable(left, trumps), ~((under & cards.TWOS) * cards.CLUBS)
    is_all_known = _hidden(sight.before) == 0
    for first, feared in ((UNBEATABLE, unbeatable), (NEW_SUITS, foreign)):
        risk = select(is_all_known, 4, _share(out & feared, out))
        features.note(first + 5 * (3 * race + min(count(attackers & feared), 2)) + risk)
    is_ready = is_all_known & (attackers & ~cards.suit_of(attackers) == 0)
    features.note(SIZES_BEFORE + 2 * (7 * (7 * crowd + size) + min(sight.before.size, 6)) + is_ready)
    features.note(SIZES_AFTER + 7 * (7 * (4 * deed + suits) + size) + min(sight.after.size, 6))
    has_best = left & trumps > (out | theirs | attackers) & trumps
    lengths = 6 * (4 * crowd + min(count(left & trumps), 3)) + min(count(left & ~trumps), 5)
    features.note(TRUMPS_LEFT + 2 * lengths + has_best)
    maijas_place = _maijas_place(left, move, sight)
    features.note(MAIJAS_THREAT + 2 * (6 * race + maijas_place) + (left & cards.SPADES & ~MAIJA != 0))
    features.note(UNANSWERABLE + 4 * (_RACES * deed + race) + min(count(left & ~_beatable(theirs, trumps)), 3))
    if not view.table:
        _describe_late_attack(view, sight, move, race, features)


def _describe_late_attack(view: View, sight: Sight, attack: int, race: int, features: Features) -> None:
    """Notes how likely the defender is to beat it all, and who would then be on the way out."""
    count, suit, hidden = cards.count, cards.suit_of(attack), _hidden(sight.after)
    reply = cheapest_defence(attack, sight.after.known, view.trumps)
    unbeaten, kept = attack & ~reply, sight.after.known & ~reply
    helpers = count(sight.out & ~MAIJA & (suit & -cards.lowest(unbeaten) | view.trumps & ~suit))
    expected, needed = 2 * hidden * helpers, count(sight.out) * count(unbeaten)
    is_impossible = (min(hidden, helpers) < count(unbeaten)) | (attack & MAIJA != 0)
    doubt = 1 + (expected < 3 * needed) + (expected < 2 * needed) + (expected < needed)
    doubt = select(unbeaten, select(is_impossible, 5, doubt), 0)
    rest = sight.after.size - count(attack)
    afterwards = select(rest < 2, rest, 2 + (kept & ~cards.suit_of(kept) != 0))
    features.note(CHANCE_OF_DEFENCE + 6 * race + doubt)
    features.note(DEFENDER_AFTERWARDS + 4 * (6 * min(sight.crowd, 2) + doubt) + afterwards)
    features.note(NEXT_ATTACKER + 2 * (6 * race + min(sight.second.size, 5)) + (doubt > 2))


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
    own, others = (view.hand | view.table) & ~move & plain, sight.after.known & plain
    length, top = cards.count(own), cards.highest(own)
    elsewhere = plain & ~(sight.discards | view.hand | view.table)
    higher = select(own, min(cards.count(elsewhere & -top), 3), 4)
    features.note(SUIT_LEFT + 5 * (8 * (ROLES * is_late + role) + min(length, 7)) + higher)
    lengths = 5 * (5 * role + min(length, 4)) + min(cards.count(others), 4)
    features.note(SUIT_AGAINST_AFTER + 7 * lengths + _standing(own, others))
    if not _is_duel(sight):
        others = sight.before.known & plain
        lengths = 4 * (4 * role + min(length, 3)) + min(cards.count(others), 3)
        features.note(SUIT_AGAINST_BEFORE + 2 * lengths + (top > others))
        if is_late:
            out, lengths = sight.out & plain, role
            for some in (own, sight.after.known & plain, others):
                lengths = 3 * lengths + min(cards.count(some), 2)
            features.note(SUIT_SPREAD + 4 * (4 * lengths + min(cards.count(out), 3)) + 2 * (top > out) + (top > others))


def _describe_attack(view: View, sight: Sight, attack: int, features: Features) -> None:
    """Notes an attack's features, and what the defender's known cards would make of it."""
    count, is_late, suit = cards.count, int(view.stock_size == 0), cards.suit_of(attack)
    theirs, hidden, role = sight.after.known, _hidden(sight.after), role_of(suit, view.trumps)
    reply = cheapest_defence(attack, theirs, view.trumps)
    beyond_suit, unbeaten = count(attack) - count(reply & theirs & suit), count(attack & ~reply)
    kept, higher = (theirs | attack) & ~reply, count(sight.out & suit & ~MAIJA & -cards.highest(attack))
    _note_ranks(features, LED + CARDS * is_late + 13 * role, attack)
    features.note(LED_COUNT + 8 * (7 * is_late + min(count(attack), 6)) + min(sight.after.size, 7))
    features.note(UNANSWERED + 7 * (7 * (hidden == 0) + min(beyond_suit, 6)) + min(unbeaten, 6))
    features.note(HIGHER_UNSEEN + 3 * (8 * role + min(higher, 7)) + min(hidden, 2))
    features.note(DEFENDERS_SUITS + 2 * (5 * (unbeaten == 0) + count_suits(kept)) + (hidden == 0))
    features.note(DEFENDERS_SIZE + 13 * (unbeaten == 0) + min(count(kept) + hidden, 12))
    features.note(SUITS_IF_PICKED_UP + count_suits(theirs | attack))


def describe_hidden(state: State, view: View, sight: Sight, features: Features) -> None:
    after, before, trumps = sight.after.seat, sight.before.seat, view.trumps
    upcoming = state.top[min(state.drawn + 4, state.drawable)] ^ state.top[state.drawn]
    _note_cards(features, SECRET_AFTER, state.hands[after] & ~sight.after.known, trumps)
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


def _note_ranks(features: Features, first_row: int, some: int) -> None:
    for card in cards.each(some):
        features.note(first_row + rank_index(card))


def _is_duel(sight: Sight) -> bool:
    return sight.before.seat == sight.after.seat


def _hidden(rival: Rival) -> int:
    return rival.size - cards.count(rival.known)


def _maijas_place(hand: int, table: int, sight: Sight) -> int:
    """Returns the index of the first place that has her, or 5 if she is known to be elsewhere."""
    place = 5
    for index, some in enumerate((hand, table, sight.after.known, sight.before.known, sight.out)):
        place = min(place, select(some & MAIJA, index, 5))
    return place


def _standing(own: int, others: int) -> int:
    """Returns how one holding compares with another.

    That is from 1, if its top and its bottom are under the other's, to 6, if all of it is over. A void gives 0.
    """
    bottom = cards.lowest(own)
    tops = cards.highest(own) > others
    standing = 1 + tops + 2 * (bottom > cards.lowest(others)) + 2 * (bottom > others)
    return select((own != 0) & (others != 0), standing, 0)
