"""Sedma positions and moves in a player's words."""

from collections.abc import Mapping, Sequence
from typing import Annotated

from simcards import cards
from simcards.core.arguments import Option, joined
from simcards.core.dialogue import Picture, TypedPosition, name_seat, words_in
from simcards.core.positions import Cards, as_numbers, plausibly
from simcards.core.typed_cards import RANK_NAMES, possibilities, with_any_suits
from simcards.errors import InputError
from simcards.games.sedma.moves import STOP, legal_moves, partner, recent
from simcards.games.sedma.position import random_points, with_gaps
from simcards.games.sedma.rules import POINT_CARDS, Match
from simcards.games.sedma.state import REMEMBERED
from simcards.games.sedma.view import View
from simcards.text import listed, plural

HOW_TO_MOVE = (
    "Type a card, such as 10h, or just its rank. When you have led and could take the trick again, `stop` ends it."
)
QUESTIONS = {
    "trick": "The trick so far, in the order of play [none: you lead]",
    "stock": "Cards left in the stock [a guess]",
    "points": "Each side's points, yours first [a guess]",
    "played": "Cards that you remember from earlier tricks [none]",
}
_FILLERS = ("lead", "play", "continue", "with")
_STOPPING = ("stop", "pass", "none")

shortlist = legal_moves
likeness = cards.rank_of


def read_position(
    hand: Cards,
    players: int | None,
    rules: Mapping[str, object],
    *,
    trick: Annotated[
        Cards, Option("CARDS", "Sedma: in the order of play. Without it, you lead.", gather=joined)
    ] = cards.NONE,
    stock: Annotated[int | str | None, Option("N", "How many cards are left to draw.")] = None,
    played: Annotated[Cards, Option("CARDS", "Sedma: cards of earlier tricks.", gather=joined)] = cards.NONE,
    points: Annotated[Sequence[int] | str | None, Option("N,N", "Sedma: by side, yours first.")] = None,
    partner_hand: Annotated[Cards, Option("CARDS", "Sedma: under open_partners.")] = cards.NONE,
    match_score: Annotated[Sequence[int] | str | None, Option("N,N", "Sedma: by side, before this deal.")] = None,
    deals_played: Annotated[int | str | None, Option("N", "Sedma: of a match of so many deals.")] = None,
) -> TypedPosition:
    hand, trick, played, partner_hand = with_any_suits([hand, trick, played, partner_hand])
    scores, stock_size = as_numbers(points, "--points"), as_numbers(stock, "--stock")
    match = as_numbers(match_score, "--match-score"), as_numbers(deals_played, "--deals-played")
    fill = with_gaps(hand, trick, players, played, scores, stock_size, partner_hand, rules, random_points, *match)
    view = fill(plausibly())
    earlier = sum(view.played) & ~view.trick
    unnamed = earlier & ~cards.read(list(played.values()) if isinstance(played, Mapping) else played, "played")
    # The leader won the last trick, so after a single round the cards settle the score.
    is_guessed = points is None and cards.count(earlier) > view.players and bool(unnamed or earlier & POINT_CARDS)
    # A stake can turn on a trick without points, which the options don't tell of.
    has_blank_side = 0 in view.points[: view.players]
    may_have_a_trick = view.rules.match == Match.STAKES and cards.count(earlier) > view.players and has_blank_side
    assumed = [
        (players is None, f"{view.players} play"),
        (stock is None, f"the stock has {plural(view.stock_size, 'card')}" if earlier else "this is the first trick"),
        (unnamed, f"earlier tricks had {plural(cards.count(unnamed), 'card')} that you didn't name"),
        (is_guessed, "the aces and tens of earlier tricks went to a side at random, afresh for each playout"),
        (may_have_a_trick, "a side without points has won no trick"),
        (view.rules.match != Match.DEAL and match_score is None, "nobody has scored in the match before this deal"),
        (view.rules.match == Match.DEALS and deals_played is None, "this is the match's first deal"),
    ]
    caveat = "That rests on a guess of the score: give --points." if is_guessed else ""
    named = view.hand | view.trick | earlier ^ unnamed | cards.read(partner_hand, "partner_hand")
    table = show_table(view._replace(partner_hand=view.partner_hand & named), (), with_points=not is_guessed)
    clauses = [clause for is_assumed, clause in assumed if is_assumed]
    return TypedPosition(fill, named, clauses, caveat, is_guessed or may_have_a_trick, table)


def name_move(view: View, move: int) -> str:
    if move == STOP:
        return "stop"
    name = RANK_NAMES[cards.rank(move)]
    verb = "continue with" if view.can_stop else "play" if view.trick else "lead"
    return f"{verb} {'an' if name[0] in 'ae' else 'a'} {name}"


def name_cards(held: int) -> str:
    return " ".join(name[:-1] for name in cards.names(held))


def name_position(view: View) -> str:
    task = f"trick {_name_trick(view)}" if view.trick else "to lead"
    return f"{task}, stock {view.stock_size}"


def _name_trick(view: View) -> str:
    return " ".join(map(name_cards, _trick(view)))


def _trick(view: View) -> list[int]:
    """Returns the trick's cards, in the order of play."""
    by_seat = [
        [card for back in reversed(range(REMEMBERED)) if (card := recent(view, seat, back)) & view.trick]
        for seat in range(view.players)
    ]
    turns = (divmod(turn, view.players) for turn in range(cards.count(view.trick)))
    return [by_seat[(view.leader + step) % view.players][lap] for lap, step in turns]


def show_table(view: View, names: Sequence[str], with_points: bool = True) -> list[str]:
    def name(seat: int) -> str:
        return "you" if seat == view.seat else name_seat(seat, names, "your partner" * (seat == partner(view)))

    def by_side(figures: Sequence[float]) -> str:
        seats = [(view.seat + step) % view.players for step in range(view.players)]
        sides = ["your side", "theirs"] if view.rules.pairs else ["you", *(f"seat {seat}" for seat in seats[1:])]
        return listed(f"{round(figures[seat], 2):g} for {side}" for side, seat in zip(sides, seats, strict=False))

    lines = [f"Stock: {plural(view.stock_size, 'card')}." + f" Points: {by_side(view.points)}." * with_points]
    if view.rules.match != Match.DEAL:
        lines.append(f"Match, before this deal: {by_side(view.match_score)}.")
    if view.partner_hand:
        lines.append(f"Your partner's hand: {name_cards(view.partner_hand)}.")
    return [*lines, f"Trick: {_name_trick(view)}, held by {name(view.holder)}."] if view.trick else lines


def picture(view: View) -> Picture:
    piles = [(f"the trick, held by seat {view.holder}", _trick(view))] * bool(view.trick)
    notes = [f"{points} points{' for the side' * view.rules.pairs}" for points in view.points[: view.players]]
    line = f"Stock: {plural(view.stock_size, 'card')}."
    return Picture(line, piles, [cards.NONE] * view.players, notes, lambda held: list(cards.each(held)))


def prompt(view: View) -> str:
    return "Continue, or stop" if view.can_stop else "Play" if view.trick else "Lead"


def read_move(view: View, text: str) -> int:
    words = words_in(text, _FILLERS)
    if len(words) == 1 and words[0] in _STOPPING:
        return STOP
    if not words:
        raise InputError("that names no card.")
    typed = possibilities(" ".join(words[1:] if words[0] in ("a", "an") and words[1:] else words))
    if missing := next((each for each in typed if cards.count(each) > 1 and not view.hand & each), cards.NONE):
        raise InputError(f"you hold no {RANK_NAMES[cards.rank(missing)]}.")
    return cards.read([cards.lowest(view.hand & each) or each for each in typed], "the move")
