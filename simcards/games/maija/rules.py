"""Musta Maija's house rules and named variants."""

from enum import IntEnum
from typing import Annotated, NamedTuple

from simcards import cards
from simcards.core.game import Setup
from simcards.core.house_rules import house_rule

MAIJA = cards.parse("QS")
STALEMATE_AFTER = 100


class Trump(IntEnum):
    """Values of `view.rules.trump`."""

    CLUBS = 0
    DIAMONDS = 1
    HEARTS = 2
    TURNED = 3
    MARRIAGE = 4


class AttackLimit(IntEnum):
    """Values of `view.rules.attack_limit`."""

    HAND = 0
    DEFENDER = 1


class Rules(NamedTuple):
    """The house rules as compiled code reads them: false is 0 and true is 1."""

    hand: Annotated[int, house_rule(5, "cards in a hand", numbers=range(3, 7))]
    stock: Annotated[int, house_rule(True, "false: the undealt cards are set aside and nobody draws")]
    maija_dealt: Annotated[int, house_rule(False, "true: only deals in which a player holds Maija")]
    trump: Annotated[int, house_rule(Trump.TURNED, "how trumps are chosen")]
    open_maija: Annotated[int, house_rule(False, "true: everybody always knows who holds her")]
    attack_limit: Annotated[int, house_rule(AttackLimit.HAND, "defender: only the defender's cards limit an attack")]


VARIANTS: dict[str, dict[str, object]] = {
    "three-card": {"hand": 3, "stock": False},
    "three-card-maija": {"hand": 3, "stock": False, "maija_dealt": True},
    "six-card": {"hand": 6},
    "agreed-trump": {"trump": "hearts"},
    "marriage": {"trump": "marriage"},
}


def encode(setup: Setup) -> Rules:
    return Rules(**setup.rule_codes)


def limit_for(rules: Rules, defenders_cards: int) -> int:
    """Returns the most cards that an attack may have."""
    return defenders_cards if rules.attack_limit == AttackLimit.DEFENDER else min(rules.hand, defenders_cards)


def in_words(setup: Setup) -> list[str]:
    rules = setup.rules
    hand, trump = rules["hand"], str(rules["trump"])
    draws = f", then draws up to {hand}" if rules["stock"] else ""
    attack = f"1 to {hand}" if rules["attack_limit"] == "hand" else "1 or more"
    place = "lies face up as the stock's last card" if rules["stock"] else "stays aside"
    trumps = {
        "turned": f"A non-spade is turned from the undealt cards to name trumps, and {place}.",
        "marriage": "Nothing is trumps until a player who is about to attack or defend holds the king and queen of a "
        "suit other than spades. The two are shown, and that suit is trumps from then on.",
    }
    return [
        f"{setup.players} players, 52 cards, ace high. The queen of spades is Maija: she beats nothing and nothing "
        "beats her." + (" Everybody always knows who holds her." if rules["open_maija"] else ""),
        f"Each player is dealt {hand} cards"
        + (", Maija always among those dealt. " if rules["maija_dealt"] else ". ")
        + ("The rest are the stock. " if rules["stock"] else "The rest are set aside, and nobody draws. ")
        + trumps.get(trump, f"{trump.capitalize()} are trumps."),
        f"The attacker lays down {attack} cards of one suit, never more than the defender holds{draws}. The "
        "defender is the next player who has cards.",
        "The defender beats any number of them, one card for one, with a higher card of the suit or with a trump. "
        f"Beaten cards and their beaters leave the game. The defender picks up the rest{draws}.",
        "A defender who beat everything attacks next. Otherwise the next player after the defender does.",
        "A player with no cards and nothing to draw is out, and has won. The last one holding cards has lost.",
        f"After {STALEMATE_AFTER} attacks in a row in which no card left the game, nobody drew and nobody went out, "
        "the game is a stalemate: those who still hold cards share the loss.",
    ]
