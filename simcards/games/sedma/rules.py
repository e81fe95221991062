"""Sedma's options."""

from enum import IntEnum
from typing import NamedTuple

from simcards import cards
from simcards.core.game import Setup
from simcards.core.options import Option

HAND_SIZE = 4
PACK = cards.above(cards.parse("6S"))
SEVENS = cards.of_rank(7)
POINT_CARDS = cards.of_rank(10) | cards.ACES
BLANKS = PACK & ~SEVENS & ~POINT_CARDS
_THREE_PLAYER_PACK = PACK & ~cards.parse("8C 8D")


class Continuation(IntEnum):
    """Values of `view.rules.continuation`."""

    ALWAYS = 0
    BEHIND = 1
    NEVER = 2


class Burn(IntEnum):
    """Values of `view.rules.burn`."""

    PLAYER = 0
    SIDE = 1
    IN_A_ROW = 2
    OFF = 3


class Match(IntEnum):
    """Values of `view.rules.match`. The number after the colon is `view.rules.target`."""

    DEAL = 0
    DEALS = 1
    POINTS = 2
    WINS = 3
    STAKES = 4


class Rules(NamedTuple):
    """The options as compiled code reads them. `pairs` is 1 only if there really are partners."""

    pairs: int
    continuation: int
    burn: int
    match: int
    target: int


OPTIONS = (
    Option("pairs", True, (True, False), "with four players; false: each plays alone"),
    Option("continuation", "always", ("always", "behind", "never"), "when the leader may go on with a trick"),
    Option("burn", "player", ("player", "side", "in-a-row", "off"), "whose four cards of a rank end the deal"),
    Option("match", "deal", ("deal", "deals:N", "points:N", "wins:N", "stakes:N"), "what one game is"),
)


def pack_for(players: int) -> int:
    return _THREE_PLAYER_PACK if players == 3 else PACK


def count_sides(setup: Setup) -> int:
    return 2 if setup.players == 4 and setup.rules["pairs"] else setup.players


def encode(setup: Setup) -> Rules:
    match, _, target = str(setup.rules["match"]).partition(":")
    return Rules(
        pairs=int(count_sides(setup) < setup.players),
        continuation=int(Continuation[str(setup.rules["continuation"]).upper()]),
        burn=int(Burn[str(setup.rules["burn"]).upper().replace("-", "_")]),
        match=int(Match[match.upper()]),
        target=int(target or 1),
    )


def in_words(setup: Setup) -> list[str]:
    rules = encode(setup)
    continuation = (
        "When the turn is back with the leader, the leader may play another taking card, and everybody plays again.",
        "While another side holds the trick, the leader may play another taking card, and everybody plays again.",
        "Every trick is one round.",
    )
    burns = " ends the deal at once and wins it with every point: a burn."
    burn = (
        "A player who plays all four cards of one rank to one trick" + burns,
        "A side that plays all four cards of one rank to one trick" + burns,
        "Whoever plays the fourth card of one rank in succession in a trick" + burns,
        "There are no burns.",
    )
    until = f"A game is as many deals as it takes for one side to be alone on top with at least {rules.target}"
    match = (
        "A game is one deal.",
        f"A game is {rules.target} deals, and the most points win.",
        f"{until} points.",
        f"{until} deals won.",
        f"{until} stakes. A deal's stake is 4 for a pair's burn and 1 for a lone player's, 3 for all the tricks, 2 "
        "for all 90 points, and otherwise 1.",
    )
    return [
        f"{setup.players} players{', in pairs with partners opposite' if rules.pairs else ''}. Sevens to aces"
        f"{', without 8C and 8D' if setup.players == 3 else ''}; suits mean nothing. Each is dealt four cards.",
        "The leader plays any card, then each other player plays any one card. A card of the led rank, or a seven, "
        "takes; the trick is held by whoever took last.",
        continuation[rules.continuation],
        "The holder wins the trick and leads the next. Players draw back to four, one card at a time, winner first.",
        "Each ace and ten is 10 points, and so is the last trick. The side with the most wins the deal; ties share it.",
        burn[rules.burn],
        match[rules.match],
    ]
