"""High Card's positions in a player's words, as far as `advise` needs them."""

from typing import Annotated

from simcards.games.high.game import GAME, View

from simcards import cards
from simcards.core.arguments import Option
from simcards.core.dialogue import TypedPosition
from simcards.core.positions import Cards, as_numbers, read_number


def read_position(
    hand,
    players,
    rules,
    *,
    led: Annotated[Cards, Option("CARD", "High Card: the card to beat.")] = cards.NONE,
    tricks_won: Annotated[int | str, Option("N", "High Card: yours so far.")] = 0,
):
    held = cards.read(hand, "the hand")
    won = read_number(as_numbers(tricks_won, "--tricks-won"), "--tricks-won", 3 - cards.count(held))
    view = View(held, cards.read(led, "led"), won, 0, 2, GAME.setup(players, rules).new_state().rules)
    return TypedPosition(lambda draw: view, view.hand | view.led, assumed=[])


def likeness(move):
    return move


def name_move(view, move):
    return f"play {cards.show(move)}"


def name_position(view):
    return f"{cards.show(view.led)} led" if view.led else "to lead"


name_cards = cards.show
