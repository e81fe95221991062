"""The rules of both games stated a second time, with card names and sets, to test the engines against.

Nothing here imports simcards, and nothing here is meant to be fast.
"""

RANKS = ["2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K", "A"]
SUITS = ["C", "D", "H", "S"]
DECK = [rank + suit for rank in RANKS for suit in SUITS]
_ORDER = {card: place for place, card in enumerate(DECK)}


def rank(card):
    return card[:-1]


def suit(card):
    return card[-1]


def ascending(cards):
    """Lowest rank first, and clubs, diamonds, hearts, spades within a rank."""
    return sorted(cards, key=_ORDER.get)


def clockwise(first, players):
    """Every seat once, starting with `first`."""
    return [(first + step) % players for step in range(players)]
