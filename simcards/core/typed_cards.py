"""Cards as people type them at a table: "Q♠3♠", "♠Q3 ♥K", "pata Q", or in Sedma just "7 A 9"."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from simcards import cards
from simcards.errors import InputError, brief

# In English, Finnish, and Czech for both French and German suits. Czech is often typed without its accents.
_SUIT_WORDS = {
    cards.CLUBS: "c ♣ ♧ club clubs risti kříže krize kříž kriz trefy žaludy zaludy",
    cards.DIAMONDS: "d ♦ ♢ diamond diamonds ruutu káry kary kára kara kule",
    cards.HEARTS: "h ♥ ♡ heart hearts hertta srdce červené cervene",
    cards.SPADES: "s ♠ ♤ spade spades pata piky pika zelené zelene listy",
}
_SUITS = {word: suit for suit, words in _SUIT_WORDS.items() for word in words.split()}
_RANK_WORDS = "two three four five six seven eight nine ten jack queen king ace"
RANK_NAMES = dict(enumerate(_RANK_WORDS.split(), 2))
_RANKS = {
    **{str(rank): rank for rank in range(2, 11)},
    **{letter: rank for rank, letter in enumerate("tjqka", 10)},
    **{name: rank for rank, name in RANK_NAMES.items()},
}
_RANK, _SUIT = "(?:10|[2-9tjqka])", "[cdhs♣♦♥♠♧♢♡♤]"
_MOST_CHARACTERS = 2_000


def suit_named(text: object) -> int | None:
    """Returns the suit that a word or a symbol names, if it does."""
    return _SUITS.get(_plain(str(text)).strip())


def _plain(text: str) -> str:
    return text.lower().replace("\ufe0e", "").replace("\ufe0f", "")  # phones put these after a suit's symbol


def possibilities(text: str) -> list[int]:
    """Returns each typed card in order. One whose suit wasn't given is all four cards of its rank."""
    if len(text) > _MOST_CHARACTERS:
        raise InputError(f"{brief(text)} is too long to be cards.")
    found: list[int] = []
    waiting: list[int] = []  # ranks whose suit may yet follow
    leading, is_unused = cards.ALL, False  # a suit that came before its ranks
    for word in re.findall(r"[^\s,;:]+", text):
        if (plain := _plain(word)) in _SUITS:
            if is_unused:
                break
            if waiting:
                found, waiting = [*found, *(rank & _SUITS[plain] for rank in waiting)], []
            else:
                leading, is_unused = _SUITS[plain], True
        elif plain in _RANKS or re.fullmatch(f"{_RANK}+", plain):
            names = [plain] if plain in _RANKS else re.findall(_RANK, plain)
            ranks, is_unused = [cards.of_rank(_RANKS[name]) & leading for name in names], False
            (waiting if leading == cards.ALL else found).extend(ranks)
        elif plain != "of":
            if is_unused:
                break
            found, waiting, leading = [*found, *waiting, *_run_together(word)], [], cards.ALL
    if is_unused:
        raise InputError(f"{brief(text)} has a suit with no rank. Put every suit before its ranks, or every one after.")
    return [*found, *waiting]


def _run_together(word: str) -> Iterator[int]:
    """Yields the cards of a word that has both ranks and suits."""
    plain = _plain(word)
    if re.fullmatch(f"(?:{_RANK}+{_SUIT})+", plain):
        groups = re.findall(f"({_RANK}+)({_SUIT})", plain)
    elif re.fullmatch(f"(?:{_SUIT}{_RANK}+)+", plain):
        groups = [(ranks, suit) for suit, ranks in re.findall(f"({_SUIT})({_RANK}+)", plain)]
    elif re.fullmatch(f"(?:{_RANK}|{_SUIT})+", plain):
        raise InputError(f"in {brief(word)} it is unclear which suit goes with which rank. Put spaces between cards.")
    else:
        raise InputError(f"{brief(word)} is not a card. Write a rank and a suit: 2C, 10H, QS.")
    for ranks, suit in groups:
        yield from (cards.of_rank(_RANKS[rank]) & _SUITS[suit] for rank in re.findall(_RANK, ranks))


def with_suits(given: Any) -> Any:
    """Returns typed text as a list of cards, each of which must have its suit. Anything else stays as it is."""
    if not isinstance(given, str):
        return given
    found = possibilities(given)
    if bare := next((each for each in found if cards.count(each) > 1), cards.NONE):
        name = cards.show(cards.lowest(bare))[:-1]
        raise InputError(f"the {name} in {brief(given)} has no suit. Write it as {name}H or {name}♠.")
    return _as_text(found)


def with_any_suits(places: Sequence[Any]) -> list[Any]:
    """Returns each place's typed text as cards. A rank alone gets a suit that no other card of it has."""
    typed = [possibilities(each) if isinstance(each, str) else [] for each in places]
    taken = sum({each for place in typed for each in place if cards.count(each) == 1})

    def settled(possible: int) -> int:
        nonlocal taken
        card = possible if cards.count(possible) == 1 else cards.lowest(possible & ~taken)
        if not card:
            raise InputError(f"this position can't arise: it has a fifth {RANK_NAMES[cards.rank(possible)]}.")
        taken |= card
        return card

    return [
        _as_text(list(map(settled, found))) if isinstance(given, str) else given
        for given, found in zip(places, typed, strict=True)
    ]


def _as_text(found: Sequence[int]) -> str:
    """Returns single cards as the plain text that `cards.read` takes."""
    return " ".join(map(cards.show, found))
