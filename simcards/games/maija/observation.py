"""Musta Maija as `Batch` shows it. `core.observing.Observer` says what each function is for."""

from simcards import cards
from simcards.ai.perception import MOST_CHOICES, Choices
from simcards.core.game import MAX_SEATS, Setup
from simcards.core.observing import Numbers, write_cards, write_each
from simcards.games.maija import habits
from simcards.games.maija.rules import MAIJA
from simcards.games.maija.view import View
from simcards.jit.bits import lowest_index

_CARDS = cards.names(cards.ALL)
FEATURES = {
    **dict.fromkeys(("hand", "table", "discards", "seen_next", "seen_others"), _CARDS),
    "trumps": list(cards.SUIT_NAMES.values()),
    "size": [str(place) for place in range(MAX_SEATS)],
    "": ["stock", "limit", "idle", "defending", "turned_rank"],
}
MOVE_FEATURES = (
    "cards", "trumps", "ranks", "maija", "beaten", "picked_up", "hand_after", "suits_after", "goes_out",
)  # fmt: skip


def most_moves(setup: Setup) -> int:
    longest = int(setup.rules["hand"]) if setup.rules["attack_limit"] == "hand" else 13
    # Each length in four suits and with Maija, two more for each suit, and Maija alone.
    return min(5 * longest + 9, MOST_CHOICES)


def propose(view: View, choices: Choices) -> None:
    habits.propose(view, habits.UNRESTRICTED, choices)


def observe(view: View, out: Numbers) -> None:
    seen_next, seen_others = cards.NONE, cards.NONE
    for place in range(view.players - 1, 0, -1):
        seat = (view.seat + place) % view.players
        if view.hand_sizes[seat]:
            seen_next, seen_others = view.known[seat], seen_others | seen_next
    at = 0
    for held in (view.hand, view.table, view.discards, seen_next, seen_others):
        at = write_cards(out, at, held)
    if view.trumps:
        out[at + lowest_index(view.trumps)] = 1
    at += len(cards.SUITS)
    for place in range(view.players):
        out[at + place] = view.hand_sizes[(view.seat + place) % view.players]
    turned = cards.rank(view.trump_card) * (view.stock_size > 0)
    write_each(out, at + MAX_SEATS, (view.stock_size, view.limit, view.idle, int(view.table != 0), turned))


def describe(view: View, move: int, out: Numbers) -> None:
    played, picked_up, count = move & view.hand, view.table & ~move, cards.count
    after, ranks, suits = view.hand & ~move | picked_up, 0, 0
    for card in cards.each(played):
        ranks += cards.rank(card)
    for suit in cards.SUITS:
        suits += after & suit != 0
    at = write_each(out, 0, (count(played), count(played & view.trumps), ranks, count(played & MAIJA)))
    goes_out = int(not after and not view.stock_size)
    write_each(out, at, (count(move & view.table), count(picked_up), count(after), suits, goes_out))
