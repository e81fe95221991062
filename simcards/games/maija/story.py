"""What happens to one seat in a game of Musta Maija, for the figures that explain an answer."""

from simcards import cards
from simcards.core.game import FINISHED
from simcards.core.watching import Figure
from simcards.games.maija.engine import State
from simcards.games.maija.rules import MAIJA
from simcards.jit.structs import Struct


class Story(Struct):
    held_her: int
    passed_her: int
    got_her_back: int
    was_caught: int
    next_was_caught: int  # in a game in which this seat held her
    saw_the_stock_go: int
    trumps_then: int
    cards_then: int
    late_attacks: int
    late_cards: int
    late_pick_ups: int


FIGURES = {
    "comes-back": Figure("passed on, she comes back", "got_her_back", "passed_her"),
    "caught": Figure("having held her, you lose", "was_caught", "held_her"),
    "next-caught": Figure("the next player loses", "next_was_caught", "held_her"),
    "trumps-left": Figure("trumps in your hand as the stock runs out", "trumps_then", "saw_the_stock_go", False),
    "cards-left": Figure("cards in your hand as the stock runs out", "cards_then", "saw_the_stock_go", False),
    "attack-size": Figure("cards in each of your last attacks", "late_cards", "late_attacks", False),
    "picked-up": Figure("the defender picks up, and loses a turn", "late_pick_ups", "late_attacks"),
}


def note_move(before: State, move: int, after: State, seat: int, story: Story) -> None:
    had_her, has_her = before.hands[seat] & MAIJA != 0, after.hands[seat] & MAIJA != 0
    story.held_her |= had_her | has_her
    story.got_her_back |= story.passed_her & has_her
    story.passed_her |= had_her & (not has_her)
    if before.drawn < before.drawable <= after.drawn:
        story.saw_the_stock_go = 1
        story.trumps_then = cards.count(after.hands[seat] & after.trumps)
        story.cards_then = cards.count(after.hands[seat])
    if before.table and before.attacker == seat and before.drawn == before.drawable:
        story.late_attacks += 1
        story.late_cards += cards.count(before.table)
        story.late_pick_ups += before.table & ~move != 0
    if after.end == FINISHED:
        story.was_caught = after.active >> seat & 1
        story.next_was_caught = story.held_her & after.active >> (seat + 1) % after.players
