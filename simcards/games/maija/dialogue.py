"""Musta Maija positions and moves in a player's words."""

import functools
import operator
import re
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Annotated, Any

from simcards import cards
from simcards.ai.perception import Choices
from simcards.core.arguments import Option, joined
from simcards.core.dialogue import Picture, TypedPosition, by_suit, name_seat, words_in
from simcards.core.positions import Cards, as_numbers, plausibly, require
from simcards.core.typed_cards import suit_named, with_suits
from simcards.errors import InputError
from simcards.games.maija import perception
from simcards.games.maija.habits import UNRESTRICTED
from simcards.games.maija.moves import is_legal
from simcards.games.maija.notation import pairs
from simcards.games.maija.position import with_gaps
from simcards.games.maija.rules import MAIJA, Trump
from simcards.games.maija.view import View
from simcards.report.wording import capitalised
from simcards.text import listed, plural

HOW_TO_MOVE = (
    "To attack, type cards of one suit: 5h 8h. To defend, type the cards that you beat and their beaters: 5h 9h. "
    "You pick up the rest, and `take` picks up everything."
)
QUESTIONS = {
    "attack": "The cards that you must beat [none: you attack]",
    "trump": "Trumps [a guess]",
    "stock": "Cards left in the stock [a guess]",
    "sizes": "The size of each hand, clockwise from yours [a guess]",
    "known": "Cards that you saw the next player pick up [none]",
    "discards": "Cards that you know have left the game [none]",
}
_FILLERS = ("attack", "beat", "with", "and", "on", "play")
_PICKING_UP = re.compile(r"\b(?:take|pick[ -]?up|pass|none)\b(.*?)(?=\bbeat\b|$)", re.IGNORECASE)
_TAKING_NOTHING = re.compile(r"\b(?:take|pick[ -]?up) +(?:none|nothing)\b", re.IGNORECASE)
_LIKE_A_CARD = re.compile(r"[0-9]|^[tjqka][cdhs]$|[♣♦♥♠]")  # unlike "both" or "the rest"


def _each_with_a_seat(given: list[str]) -> str:
    return " ".join(each if "=" in each else f"1={each}" for each in given)


def read_position(
    hand: Cards,
    players: int | None,
    rules: Mapping[str, object],
    *,
    attack: Annotated[
        Cards, Option("CARDS", "Maija: the cards to beat. Without it, you attack.", gather=joined)
    ] = cards.NONE,
    trump: Annotated[Cards | None, Option("SUIT", "Maija: the suit, or the turned card.")] = None,
    stock: Annotated[int | str | None, Option("N", "How many cards are left to draw.")] = None,
    sizes: Annotated[Sequence[int] | str | None, Option("N,N", "Maija: of the hands, clockwise from yours.")] = None,
    known: Annotated[
        Any, Option("SEAT=CARDS", "Maija: cards that you saw picked up; seat 1 is next.", gather=_each_with_a_seat)
    ] = (),
    discards: Annotated[Cards, Option("CARDS", "Maija: cards that have left the game.", gather=joined)] = cards.NONE,
) -> TypedPosition:
    stock_size, hand_sizes = as_numbers(stock, "--stock"), as_numbers(sizes, "--sizes")
    hand, attack, discards, seen = with_suits(hand), with_suits(attack), with_suits(discards), _by_seat(known)
    fill = with_gaps(hand, attack, trump, stock_size, players, hand_sizes, seen, discards, 0, rules, None)
    view = fill(plausibly())
    gone = cards.count(view.discards)
    require(
        gone % 2 == 0,
        f"cards leave the game in pairs, but the hands, the table and the stock leave {gone} gone. "
        "Check --sizes and --stock",
    )
    named_gone = cards.read(discards, "discards")
    others, unnamed = view.hand_sizes[1 : view.players], cards.count(view.discards & ~named_gone)
    seen_held = [cards.read(each, "known") for each in (seen.values() if isinstance(seen, Mapping) else seen)]
    named = functools.reduce(operator.or_, seen_held, view.hand | view.table | named_gone)
    is_trump_guessed = trump is None and view.rules.trump > Trump.HEARTS
    assumed = [
        (players is None and sizes is None, f"{view.players} play"),
        (is_trump_guessed, _trumps(view)),
        (stock is None and view.rules.stock, f"the stock has {plural(view.stock_size, 'card')}"),
        (sizes is None, f"the {'others hold' if others[1:] else 'other player holds'} {listed(others)} cards"),
        (unnamed, f"{plural(unnamed, 'card')} that you didn't name left the game"),
        (not named & MAIJA, "Maija may be wherever the rules allow"),
    ]
    is_guessed = is_trump_guessed or (sizes is None and not _are_sizes_forced(view, named, stock is not None))
    is_turned_named = trump is not None and suit_named(trump) is None and trump not in cards.SUITS
    seen_by_seat: Any = tuple(each & named for each in view.known)
    told = view._replace(trump_card=view.trump_card * is_turned_named, known=seen_by_seat)
    clauses = [clause for is_assumed, clause in assumed if is_assumed]
    return TypedPosition(fill, named, clauses, is_guessed=is_guessed, table=show_table(told, ()))


def _are_sizes_forced(view: View, named: int, is_stock_given: bool) -> bool:
    """Returns whether the hands can have only these sizes.

    Maija never leaves the game and the other cards leave in pairs, so a lone opponent may have to hold what is left.
    """
    unnamed = cards.ALL & ~named
    is_stock_sure = is_stock_given or cards.count(view.hand) < view.rules.hand
    return not unnamed or (view.players == 2 and is_stock_sure and cards.count(unnamed & ~MAIJA) <= 1)


def _by_seat(known: Any) -> Any:
    """Returns the known cards by seat, from SEAT=CARDS, once or several times, or from just the next player's cards."""
    if not isinstance(known, str):
        return known
    seats: dict[int, str] = {}
    first, *rest = re.split(r"\b([0-9]{1,3}) *=", known)
    for seat, held in [("1", first), *zip(rest[::2], rest[1::2], strict=True)]:
        seats[int(seat)] = f"{seats.get(int(seat), '')} {held}"
    return {seat: with_suits(held) for seat, held in seats.items()}


def shortlist(view: View) -> list[int]:
    perception.propose(view, UNRESTRICTED, choices := Choices())
    return choices.moves[: choices.count]


def likeness(move: int) -> int:
    return move


def name_move(view: View, move: int) -> str:
    if not view.table:
        return f"attack with {cards.show(move)}"
    beats = ", ".join(f"{cards.show(low)} with {cards.show(high)}" for low, high in pairs(view.table, move))
    deeds = [f"beat {beats}"] if beats else []
    return listed([*deeds, f"pick up {cards.show(view.table & ~move)}"] if view.table & ~move else deeds)


name_cards = cards.show


def name_position(view: View) -> str:
    task = f"table {cards.show(view.table)}" if view.table else "to attack"
    return f"{task}, {_trumps(view)}, stock {view.stock_size}"


def _trumps(view: View) -> str:
    return f"{cards.SUIT_NAMES[view.trumps]} are trumps" if view.trumps else "nothing is trumps yet"


def show_table(view: View, names: Sequence[str]) -> list[str]:
    last = f", the last of them {cards.show(view.trump_card)}" if view.trump_card and view.stock_size else ""
    lines = [f"{_trumps(view).capitalize()}. Stock: {plural(view.stock_size, 'card')}{last}."]
    for seat in (seat for seat in range(view.players) if seat != view.seat):
        size, known = view.hand_sizes[seat], view.known[seat]
        held = f". Seen: {by_suit(known)}" if known else ""
        lines.append(f"{capitalised(name_seat(seat, names))}: {plural(size, 'card') if size else 'out'}{held}.")
    return [*lines, f"Table: {cards.show(view.table)}."] if view.table else lines


def picture(view: View) -> Picture:
    piles = [("the attack", list(cards.each(view.table)))] * bool(view.table)
    piles += [("under the stock", [view.trump_card])] * bool(view.trump_card and view.stock_size)
    notes = [plural(size, "card") if size else "out" for size in view.hand_sizes[: view.players]]
    line = f"{capitalised(_trumps(view))}. Stock: {plural(view.stock_size, 'card')}."
    return Picture(line, piles, list(view.known[: view.players]), notes, _in_suits)


def _in_suits(held: int) -> list[int]:
    return [card for suit in cards.SUITS for card in cards.each(held & suit)]


def prompt(view: View) -> str:
    return "Defend, or take" if view.table else f"Attack seat {view.defender} with up to {view.limit}"


def read_move(view: View, text: str) -> int:
    """Returns the move that a person typed. Cards named as picked up must be just those that the defence leaves."""
    text = _TAKING_NOTHING.sub(" ", text)
    pickups = _PICKING_UP.findall(text)
    if pickups and not view.table:
        raise InputError("there is nothing to pick up: you have to attack.")
    move = cards.read(with_suits(" ".join(words_in(_PICKING_UP.sub(" ", text), _FILLERS))), "the move")
    named = [word for word in words_in(" ".join(pickups), ()) if _LIKE_A_CARD.search(word)]
    picked = cards.read(with_suits(" ".join(named)), "what you pick up")
    if not (move or pickups):
        raise InputError("that names no card.")
    if picked & ~view.table:
        raise InputError(f"{cards.show(picked & ~view.table)} is not on the table. To beat a card, leave `take` out.")
    if move and view.table and not move & ~view.hand:
        move = _with_what_they_beat(view, move, view.table & ~picked)
    if picked and picked != view.table & ~move:
        left = cards.show(view.table & ~move) or "nothing"
        raise InputError(f"you pick up all that you don't beat, which would be {left}.")
    return move


def _with_what_they_beat(view: View, beaters: int, among: int) -> int:
    """Returns the whole defence that these beaters make. Raises InputError unless it is clear what they beat."""
    parts = map(sum, combinations(cards.each(among), cards.count(beaters)))
    fitting = [beaters | part for part in parts if is_legal(view, beaters | part)]
    if fitting[1:]:
        raise InputError(f"say what you beat too, as in {cards.show(fitting[0])}.")
    if not fitting:
        amount = "any card" if cards.count(beaters) == 1 else plural(cards.count(beaters), "card")
        raise InputError(
            f"{cards.show(beaters)} can't beat {amount} of the table. It takes a higher one of the suit, or a trump."
        )
    return fitting[0]
