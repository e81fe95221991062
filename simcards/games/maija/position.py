"""A Musta Maija view from a few words about it."""

import functools
from collections.abc import Callable, Mapping, Sequence

from simcards import cards
from simcards.core.game import MAX_SEATS, Variant
from simcards.core.positions import Cards, Draw, by_seat, plausibly, read_number, read_size, refuse_doubles, require
from simcards.core.typed_cards import suit_named, with_suits
from simcards.errors import InputError, brief
from simcards.games.maija.engine import DECK_SIZE, ROYALS, marriages
from simcards.games.maija.game import GAME
from simcards.games.maija.rules import MAIJA, STALEMATE_AFTER, Rules, Trump, encode, limit_for
from simcards.games.maija.view import View
from simcards.text import plural


def position(
    hand: Cards,
    table: Cards = cards.NONE,
    *,
    trump: Cards | None = None,
    stock: int | None = None,
    players: int | None = None,
    sizes: Sequence[int] | None = None,
    known: Sequence[Cards] | Mapping[int, Cards] = (),
    discards: Cards = cards.NONE,
    idle: int = 0,
    rules: Mapping[str, object] | None = None,
    variant: Variant | None = None,
) -> View:
    """Returns seat 0's view, to defend against `table` or else to attack. What is left out gets a plausible value.

    `trump` is a suit or the turned card. `sizes` and `known` are by seat, the player first.
    """
    return with_gaps(hand, table, trump, stock, players, sizes, known, discards, idle, rules, variant)(plausibly())


def with_gaps(
    hand: Cards,
    table: Cards,
    trump: Cards | None,
    stock: int | None,
    players: int | None,
    sizes: Sequence[int] | None,
    known: Sequence[Cards] | Mapping[int, Cards],
    discards: Cards,
    idle: int,
    rules: Mapping[str, object] | None,
    variant: Variant | None,
) -> Callable[[Draw], View]:
    """Checks a position, and returns what fills in the cards that it leaves out."""
    players = read_size(players)
    if sizes is not None:
        sizes = [read_number(size, "a hand's size", DECK_SIZE) for size in by_seat(sizes, "sizes", players)]
    setup = GAME.setup(len(sizes) if players is None and sizes else players, rules, variant)
    rules_in_force, seats = encode(setup), range(setup.players)
    own, attack, gone = cards.read(hand, "the hand"), cards.read(table, "the table"), cards.read(discards, "discards")
    shown = [cards.read(each, "known") for each in by_seat(known if len(known) else {}, "known", setup.players)]
    require(own, "the player has no cards")
    require(not shown[0] & ~own, f"the player is known to hold {cards.show(shown[0] & ~own)}, which is not in the hand")
    require(not attack & ~cards.suit_of(attack), "an attack is of one suit")
    require(not gone & MAIJA, "Maija never leaves the game")
    placed = refuse_doubles(own, attack, gone, *shown[1:])

    aside = 0 if rules_in_force.stock else DECK_SIZE - setup.players * rules_in_force.hand
    room = DECK_SIZE - aside - cards.count(attack | gone)  # for the hands, the stock and further discards
    trumps, trump_card = _read_trump(trump, rules_in_force, own, attack, placed)
    under_stock = (trump_card or trumps) & ~placed
    if stock is None and rules_in_force.trump == Trump.TURNED and not under_stock:
        stock = 0
    sizes, stock = _count_out(rules_in_force, [own, *shown[1:]], sizes, stock, room, gone)
    holders = [seat for seat in seats[1:] if sizes[seat]]
    require(holders or attack, "nobody else has cards, so the game is over")
    attacker, defender = (max(holders, default=seats[-1]), 0) if attack else (0, holders[0])
    limit = limit_for(rules_in_force, sizes[defender])
    require(cards.count(attack) <= limit, f"this attack may have at most {plural(limit, 'card')}")

    if rules_in_force.trump == Trump.MARRIAGE and trump is None:
        shown[0] |= own & trumps & ROYALS
    is_face_up = rules_in_force.trump == Trump.TURNED and (stock > 0 or aside > 0)
    require(not is_face_up or under_stock, "the turned trump card must still lie under the stock")

    vacant = [seat for seat in seats[1:] if sizes[seat] > cards.count(shown[seat])]
    to_discard = room - stock - sum(sizes)
    can_be_undrawn = stock + aside > is_face_up and not rules_in_force.maija_dealt
    must_be_held = cards.NONE if can_be_undrawn else MAIJA & ~placed
    require(vacant or not must_be_held, "Maija must be somewhere, and no hand has room for her")
    empty = [0] * (MAX_SEATS - setup.players)
    given = View(
        hand=own,
        table=attack,
        trumps=trumps,
        trump_card=trump_card,
        discards=gone,
        seat=0,
        players=setup.players,
        stock_size=stock,
        limit=limit,
        attacker=attacker,
        defender=defender,
        idle=read_number(idle, "idle", STALEMATE_AFTER - 1),
        hand_sizes=(*sizes, *empty),  # type: ignore[arg-type]
        known=(shown[0] | own & MAIJA * rules_in_force.open_maija, *shown[1:], *empty),  # type: ignore[arg-type]
        unmarried=(int(not trumps), 0, 0, 0, 0, 0),
        rules=rules_in_force,
    )
    open_maija = must_be_held * rules_in_force.open_maija
    return functools.partial(_filled, given, cards.ALL & ~(placed | MAIJA), to_discard, is_face_up, open_maija)


def _filled(view: View, loose: int, to_discard: int, is_face_up: bool, open_maija: int, draw: Draw) -> View:
    """Returns the view with more discards from the loose cards, a turned card, and a holder for an open Maija."""
    turned = view.trump_card or draw(view.trumps & loose, is_face_up)
    discards = view.discards | draw(loose & ~turned if is_face_up else loose, to_discard)
    if view.rules.trump == Trump.TURNED and not turned:  # drawn long ago: best one that tells nobody anything
        trumps = view.trumps
        turned = draw(trumps & (discards | view.table | sum(view.known)) or trumps & view.hand or trumps, 1)
    known = [view.known[0] | view.hand & turned, *view.known[1:]]
    seen_drawn = open_maija | (cards.NONE if is_face_up else turned & loose & ~discards)
    for card in cards.each(seen_drawn):
        roomy = sum(1 << seat for seat in range(1, view.players) if view.hand_sizes[seat] > cards.count(known[seat]))
        known[draw(roomy, 1).bit_length() - 1] |= card
    return view._replace(trump_card=turned, discards=discards, known=tuple(known))  # type: ignore[arg-type]


def _count_out(
    rules: Rules, seen: list[int], sizes: Sequence[int] | None, stock: int | None, room: int, discards: int
) -> tuple[list[int], int]:
    """Returns the sizes of the hands and of the stock. `seen` is what the player can name of each hand."""
    least = [cards.count(each) for each in seen]
    most_stock = DECK_SIZE - len(seen) * rules.hand if rules.stock else 0
    usual = [least[0], *(max(size, rules.hand) for size in least[1:])]
    if stock is None:
        is_drawing = min(sizes or usual) >= rules.hand
        stock = min(max(room - sum(sizes or usual) - cards.count(discards) % 2, 0), most_stock) if is_drawing else 0
    stock = read_number(stock, "stock", most_stock)
    if sizes is None:
        sizes = _likely_sizes(usual, least, room - stock, discards)
    sizes = list(sizes)
    require(sizes[0] == least[0], f"sizes starts with the player's own {least[0]}, not {sizes[0]}")
    require(all(map(int.__le__, least, sizes)), "a hand is known to hold more cards than its size")
    require(sum(sizes) + stock <= room, "the hands, the stock and the other cards come to more than the pack has")
    require(not stock or min(sizes) >= rules.hand, f"while the stock lasts, every hand is drawn up to {rules.hand}")
    is_whole_pile = sum(sizes) + stock == room
    require(
        not (is_whole_pile and cards.count(discards) % 2), "cards leave the game in pairs, and the discards are odd"
    )
    return sizes, stock


def _likely_sizes(usual: list[int], least: list[int], room: int, discards: int) -> list[int]:
    """Returns plausible sizes of hands. Discards are the whole pile, unless that would more than double the others."""
    sizes, others = list(usual), range(1, len(usual))
    spare = room - sum(sizes)
    is_whole_pile = discards and cards.count(discards) % 2 == 0 and spare <= sum(sizes[1:])
    odd_card = (spare + cards.count(discards)) % 2 if spare > 0 else 0  # can't be discarded, as cards leave in pairs
    for _ in range(spare if is_whole_pile else odd_card):
        sizes[min(others, key=sizes.__getitem__)] += 1
    while sum(sizes) > room and (shrinkable := [seat for seat in others if sizes[seat] > least[seat]]):
        sizes[max(shrinkable, key=sizes.__getitem__)] -= 1
    return sizes


def _read_trump(given: Cards | None, rules: Rules, hand: int, table: int, placed: int) -> tuple[int, int]:
    """Returns the trump suit, and the turned card if it was named."""
    agreed = cards.CLUBS << rules.trump if rules.trump <= Trump.HEARTS else cards.NONE
    if given is None:
        if rules.trump == Trump.MARRIAGE:
            return cards.suit_of(marriages(table) or marriages(hand)), cards.NONE
        return agreed or next((suit for suit in cards.SUITS[:3] if suit & ~placed), cards.CLUBS), cards.NONE
    trumps, card = next((suit for suit in cards.SUITS if str(suit) == str(given)), suit_named(given)), cards.NONE
    if trumps is None:
        try:
            [card] = cards.read_in_order(with_suits(given), "trump")
        except ValueError:
            raise InputError(f'trump must be a suit such as "clubs", or the turned card, not {brief(given)}.') from None
        require(rules.trump == Trump.TURNED, "no card is turned under these rules")
        trumps = cards.suit_of(card)
    require(trumps != cards.SPADES, "spades are never trumps")
    require(agreed in (cards.NONE, trumps), "the rules name another suit as trumps")
    return trumps, card
