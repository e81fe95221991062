"""What happens to one seat's side in a deal of Sedma, for the figures that explain an answer."""

from simcards import cards
from simcards.core.game import FINISHED
from simcards.core.watching import Figure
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
