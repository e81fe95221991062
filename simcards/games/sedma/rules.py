"""Sedma's house rules."""

from enum import IntEnum
from typing import Annotated, NamedTuple

from simcards import cards
from simcards.core.game import Setup
from simcards.core.house_rules import house_rule

HAND_SIZE = 4
PACK = cards.above(cards.parse("6S"))
SEVENS = cards.of_rank(7)
POINT_CARDS = cards.of_rank(10) | cards.ACES
BLANKS = PACK & ~SEVENS & ~POINT_CARDS
RED = cards.DIAMONDS | cards.HEARTS
EIGHTS = cards.of_rank(8)
USUALLY_LEFT_OUT = cards.parse("8C 8D")
CARD_POINTS = LAST_TRICK_POINTS = 10
PAIRS_BONUS = 4  # for a burn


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


class NextOpener(IntEnum):
    """Values of `view.rules.next_opener`."""

    WINNER = 0
    ROTATE = 1


class LastTrick(IntEnum):
    """Values of `view.rules.last_trick`."""

    TEN = 0
    OFF = 1


class Rules(NamedTuple):
    """The house rules as compiled code reads them. `pairs` and `open_partners` are 1 only if there are partners."""

    pairs: Annotated[int, house_rule(True, "with four players; false: each plays alone")]
    continuation: Annotated[int, house_rule(Continuation.ALWAYS, "when the leader may go on with a trick")]
    burn: Annotated[int, house_rule(Burn.PLAYER, "whose four cards of a rank end the deal")]
    match: Annotated[int, house_rule(Match.DEAL, "what one game is", target_field="target")]
    target: int
    next_opener: Annotated[
        int, house_rule(NextOpener.WINNER, "who opens a match's next deal", shows_under={"match": "deals:2"})
    ]
    last_trick: Annotated[
        int, house_rule(LastTrick.TEN, "off: the last trick is worth nothing, and a deal has 80 points")
    ]
    open_partners: Annotated[int, house_rule(False, "true: partners see each other's hands")]
    left_out: int  # the two eights that three players do without; a record may have other ones than usual

    def __repr__(self) -> str:
        fields = self._asdict() | {"left_out": f"[{cards.show(self.left_out)}]"}
        return f"Rules({', '.join(f'{name}={value}' for name, value in fields.items())})"


def encode(setup: Setup) -> Rules:
    rules = Rules(**setup.rule_codes, left_out=USUALLY_LEFT_OUT if setup.players == 3 else cards.NONE)
    has_partners = count_sides(setup) < setup.players
    return rules if has_partners else rules._replace(pairs=0, open_partners=0)


def pack_for(players: int, rules: Rules) -> int:
    return PACK & ~rules.left_out if players == 3 else PACK


def leaving_out(rules: Rules, in_play: int) -> Rules:
    """Returns the rules with as many eights left out, which as far as can be are not among the cards in play."""
    absent = cards.lowest_n(EIGHTS & ~in_play, cards.count(rules.left_out))
    surplus = cards.lowest_n(EIGHTS & in_play, cards.count(rules.left_out) - cards.count(absent))
    return rules._replace(left_out=absent | surplus)


def last_trick_points(rules: Rules) -> int:
    return LAST_TRICK_POINTS if rules.last_trick == LastTrick.TEN else 0


def all_points(rules: Rules) -> int:
    return CARD_POINTS * cards.count(POINT_CARDS) + last_trick_points(rules)


def most_points(rules: Rules) -> int:
    """Returns what a burn scores, which is the most that a deal can."""
    return all_points(rules) + PAIRS_BONUS * rules.pairs


def open_partner(setup: Setup, seat: int) -> int | None:
    return seat ^ 2 if encode(setup).open_partners else None


def count_sides(setup: Setup) -> int:
    return 2 if setup.players == 4 and setup.rules["pairs"] else setup.players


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
        f"for all {all_points(rules)} points, and otherwise 1.",
    )
    opener = (" The next winner clockwise opens the next deal.", " The seats take turns to open a deal.")
    last_trick = "and so is the last trick" if last_trick_points(rules) else "and the last trick is nothing"
    return [
        f"{setup.players} players{', in pairs with partners opposite' if rules.pairs else ''}. Sevens to aces"
        f"{', without 8C and 8D' if setup.players == 3 else ''}; suits mean nothing. Each is dealt four cards."
        + (" Partners see each other's hands." if rules.open_partners else ""),
        "The leader plays any card, then each other player plays any one card. A card of the led rank, or a seven, "
        "takes; the trick is held by whoever took last.",
        continuation[rules.continuation],
        "The holder wins the trick and leads the next. Players draw back to four, one card at a time, winner first.",
        f"Each ace and ten is 10 points, {last_trick}. The side with the most wins the deal; ties share it.",
        burn[rules.burn],
        match[rules.match] + ("" if rules.match == Match.DEAL else opener[rules.next_opener]),
    ]
