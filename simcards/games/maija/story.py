"""What happens to one seat in a game of Musta Maija, for the figures that explain an answer or a move."""

from simcards import cards
from simcards.core.game import FINISHED, UNUSUAL
from simcards.core.watching import AT_ONCE, IN_THE_END, Fact, Figure, as_bits
from simcards.games.maija.engine import State, attack_limit, next_active
from simcards.games.maija.moves import cheapest_defence
from simcards.games.maija.rules import MAIJA
from simcards.jit.bits import count_bits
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


FACTS = (
    Fact("you go out at once", is_good=True, stage=AT_ONCE),
    Fact("the next player is out before your next turn", is_good=False),
    Fact("the defender has to pick something up", is_good=True),
    Fact("you have Maija at your next turn", is_good=False),
    Fact("your next move is an attack", is_good=True),
    Fact("you face an attack next that you can't wholly beat", is_good=False),
    Fact("you still have a trump at your next turn", is_good=True),
    Fact("you can go out at your next turn", is_good=True),
    Fact("you are the first of those left to go out", is_good=True, stage=IN_THE_END),
    Fact("the next player ends up with Maija", is_good=True, stage=IN_THE_END),
    Fact("you are left in a stalemate", is_good=False, stage=IN_THE_END),
)


def is_answered(start: State, state: State) -> bool:
    return state.seat == start.seat or state.active >> start.seat & 1 == 0


def facts(start: State, move: int, soon: State, end: State) -> int:
    seat, held = start.seat, soon.table
    if soon.active >> seat & 1 == 0:
        return 1  # the first fact, after which nothing concerns the mover
    following, hand = next_active(start.active, seat + 1), soon.hands[seat]
    for each in range(soon.players):
        held |= soon.hands[each]
    defence = cheapest_defence(soon.table, hand, soon.trumps) if soon.table else cards.NONE
    is_one_attack = not soon.table and not hand & ~cards.suit_of(hand) and cards.count(hand) <= attack_limit(soon)
    is_a_race = count_bits(start.active) > 2  # or the last facts would only say who wins
    return as_bits(
        (
            False,
            soon.active >> following & 1 == 0,
            not start.table and move & held != 0,
            (hand | soon.table) & MAIJA != 0,
            not soon.table,
            soon.table & ~defence != 0,
            hand & soon.trumps != 0,
            soon.drawn == soon.drawable and (is_one_attack or defence == hand | soon.table),
            is_a_race and end.active >> seat & 1 == 0 and end.active_before_exit[seat] == start.active,
            is_a_race and end.active == 1 << following,
            end.end == UNUSUAL and end.active >> seat & 1 == 1,
        )
    )
