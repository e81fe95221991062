"""What happens to one seat's side in a deal of Sedma, for the figures that explain an answer or a move."""

from simcards import cards
from simcards.core.game import FINISHED, UNUSUAL
from simcards.core.watching import IN_THE_END, Fact, Figure, as_bits
from simcards.games.sedma.engine import is_trick_over
from simcards.games.sedma.rules import CARD_POINTS, POINT_CARDS, SEVENS
from simcards.games.sedma.state import State
from simcards.jit.structs import Struct


class Story(Struct):
    sevens: int
    points_by_sevens: int  # in the tricks that it played a seven to, and won
    point_cards: int
    point_cards_kept: int
    last_tricks: int
    last_tricks_won: int


FIGURES = {
    "seven-points": Figure("points won for each seven that you play", "points_by_sevens", "sevens", False),
    "points-kept": Figure("your side wins back its own aces and tens", "point_cards_kept", "point_cards"),
    "last-trick": Figure("your side wins the last trick", "last_tricks_won", "last_tricks"),
}


def note_move(before: State, move: int, after: State, seat: int, story: Story) -> None:
    if not is_trick_over(after):
        return
    trick, partner = before.trick | move, seat ^ 2 if after.rules.pairs else seat
    own = trick & (after.played[seat] | after.played[partner])
    is_won = (after.holder ^ seat) & after.side_mask == 0
    story.sevens += cards.count(own & SEVENS)
    story.point_cards += cards.count(own & POINT_CARDS)
    story.last_tricks += after.end == FINISHED
    if is_won:
        story.points_by_sevens += CARD_POINTS * cards.count(trick & POINT_CARDS) * (own & SEVENS != 0)
        story.point_cards_kept += cards.count(own & POINT_CARDS)
        story.last_tricks_won += after.end == FINISHED


FACTS = (
    Fact("your side wins this trick", is_good=True),
    Fact("your side takes points with this trick", is_good=True),
    Fact("an opponent takes points with this trick", is_good=False),
    Fact("your side takes 20 points or more with this trick", is_good=True),
    Fact("an opponent takes 20 points or more with this trick", is_good=False),
    Fact("you have a seven after this trick", is_good=True),
    Fact("you have a pair after this trick", is_good=True),
    Fact("your side wins the last trick", is_good=True, stage=IN_THE_END),
    Fact("an opponent burns the deal", is_good=False, stage=IN_THE_END),
)


def is_answered(start: State, state: State) -> bool:
    return is_trick_over(state)


def facts(start: State, move: int, soon: State, end: State) -> int:
    side, hand = start.seat & start.side_mask, soon.hands[start.seat]
    winner = soon.holder & start.side_mask
    is_ours, points = winner == side, soon.points[winner] - start.points[winner]
    is_last_ours = end.holder & start.side_mask == side
    return as_bits(
        (
            is_ours,
            is_ours and points > 0,
            not is_ours and points > 0,
            is_ours and points >= 2 * CARD_POINTS,
            not is_ours and points >= 2 * CARD_POINTS,
            hand & SEVENS != 0,
            cards.repeated(hand & ~SEVENS) != 0,
            is_last_ours and end.end == FINISHED,
            not is_last_ours and end.end == UNUSUAL,
        )
    )
