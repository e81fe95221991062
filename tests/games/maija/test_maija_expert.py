"""A worked position for each of the expert's ideas, and for each style."""

import random

import pytest

from simcards import cards
from simcards.core.streams import Rng
from simcards.games.maija.moves import is_legal
from simcards.games.maija.policies.baselines import greedy
from simcards.games.maija.policies.expert import expert
from simcards.games.maija.policies.expert_attack import likely_hand
from simcards.games.maija.policies.styles import aggressive, cautious
from simcards.games.maija.rules import MAIJA, Rules, Trump
from simcards.games.maija.view import View

SWITCHES = ("track_maija", "count_cards", "save_trumps", "pick_up", "size_attacks", "time_draws", "avoid_stalemates")
# The positions are worked for these values, so that tuning the defaults doesn't disturb them.
WORKED = expert.using(
    hide_until=0, save_until=2, good_trump=4, good_card=13, length_weight=4, escort_weight=11, near_out=2, patience=7
)


def position(hand, *others, table="", stock=0, trump_card="AH", idle=0):
    """Seat 0's view, with hearts as trumps.

    Each other seat is the cards that it is known to hold, with a `?` for each card that it isn't. Once the stock is
    gone and no card is hidden, all the rest are discards.
    """
    known = [cards.NONE, *(cards.parse(other.replace("?", "")) for other in others)]
    sizes = [len(each.split()) for each in (hand, *others)]
    empty = [0] * (6 - len(sizes))
    in_play = cards.parse(f"{hand} {table}") | sum(known)
    return View(
        hand=cards.parse(hand),
        table=cards.parse(table),
        trumps=cards.HEARTS,
        trump_card=cards.parse(trump_card),
        discards=cards.NONE if stock or "?" in "".join(others) else cards.ALL ^ in_play,
        seat=0,
        players=len(sizes),
        stock_size=stock,
        limit=min(5, sizes[0 if table else 1]),
        attacker=len(others) if table else 0,
        defender=0 if table else 1,
        idle=idle,
        hand_sizes=(*sizes, *empty),
        known=(*known, *empty),
        unmarried=(0,) * 6,
        rules=Rules(hand=5, stock=1, maija_dealt=0, trump=Trump.TURNED, open_maija=0, attack_limit=0),
    )


def move(policy, view):
    chosen = policy(view, Rng())
    assert is_legal(view, chosen)
    return cards.show(chosen)


FIVE = "? ? ? ? ?"
IDEAS = {
    "lets the holder of Maija win the attack, to pass her on": (
        "track_maija", position("3C 4D 9H", "QS 5D", FIVE), "4D", "3C",
    ),
    "attacks in the suit that the defender can't beat": (
        "count_cards", position("3C 9D", "4C 5D QS"), "9D", "3C",
    ),
    "picks up rather than spend a good trump early": (
        "save_trumps", position("KH 3D 4D 5S 6S", FIVE, table="7C", stock=20), "", "7C KH",
    ),
    "wastes no trump on an attack that it can't beat in full": (
        "save_trumps", position("5H 3D", FIVE, FIVE, table="7C 8C"), "", "5H 7C",
    ),
    "collects a trump that it could beat": (
        "pick_up", position("KH 3D 4D 5S 6S", FIVE, table="7H", stock=20), "", "7H KH",
    ),
    "takes a whole suit when it must take some of it": (
        "pick_up", position("8C 3D 4D 5S 6S", FIVE, table="7C 9C", stock=20), "", "7C 8C",
    ),
    "holds a card back, so that the defender can't go out": (
        "size_attacks", position("3C 4C 9H", "8C 9C", "QS 2D"), "3C", "3C 4C",
    ),
    "feeds a nearly empty hand one card at a time": (
        "size_attacks", position("3C 4C 5C 9H", "8C 9C JC QS KH"), "3C", "3C 4C 5C",
    ),
    "sheds enough cards to draw the face-up trump": (
        "time_draws", position("3C 8D 9D KH QH", FIVE, stock=2), "8D 9D", "3C",
    ),
    "spends low trumps to draw a high one": (
        "time_draws", position("5H 6H 7H 3D 4D", FIVE, table="7C 8C 9C", stock=3), "5H 6H 7C 7H 8C 9C", "",
    ),
    "trumps after all when nothing has moved for long": (
        "avoid_stalemates", position("KH 3D 4D 5S 6S", FIVE, table="7C", stock=20, idle=7), "7C KH", "",
    ),
}  # fmt: skip


@pytest.mark.parametrize(("switch", "view", "with_it", "without_it"), IDEAS.values(), ids=IDEAS)
def test_a_switch_changes_the_move(switch, view, with_it, without_it):
    assert move(WORKED, view) == with_it
    assert move(WORKED.using(**{switch: False}), view) == without_it


def test_varies_its_attack_in_a_long_stalemate():
    view, rng = position("3C 4C 9D QS KH", FIVE, FIVE, stock=9, idle=14), Rng()
    assert {cards.show(WORKED(view, rng)) for _ in range(100)} == {"3C", "4C", "9D", "KH"}
    assert move(WORKED.using(avoid_stalemates=False), view) == "3C 4C"


def test_keeps_spades_to_go_with_maija():
    view = position("3S 4S QS 9D KH", FIVE, stock=10)
    assert move(WORKED, view) == "9D"
    assert move(WORKED.using(escort_weight=0), view) == "3S 4S"
    assert move(WORKED.using(hide_until=10), view) == "3S 4S QS"


def test_deduces_the_last_opponents_hand():
    theirs = cards.parse("4C 5D QS")
    view = position("3C 9D", "? ? ?")._replace(discards=cards.ALL ^ theirs ^ cards.parse("3C 9D"))
    assert likely_hand(view, track_maija=True, count_cards=True) == theirs


def test_cautious_keeps_its_honours_while_the_stock_lasts():
    assert move(cautious, position("3C 4C KC 9D 5H", FIVE, stock=9)) == "3C 4C"
    assert move(cautious, position("KH 3D", FIVE, table="7C", stock=9)) == ""
    assert move(cautious, position("KH 3D", FIVE, table="7C")) == "7C KH"


def test_aggressive_attacks_with_the_top_of_its_longest_suit():
    assert move(aggressive, position("2C 5H 9H KH 4D", "? ?")) == "9H KH"


def random_positions(count):
    """Positions of every kind, with or without trumps, each with random parameters for the expert."""
    chance = random.Random(1000)
    for _ in range(count):
        pack = cards.names(cards.ALL ^ MAIJA)
        chance.shuffle(pack)
        pack.insert(chance.randrange(20), "QS")
        hands = [[pack.pop(0) for _ in range(chance.randint(1, 7))] for _ in range(chance.randint(2, 5))]
        table = [name for name in pack if name[-1] == pack[0][-1]][: chance.randint(0, 1) * chance.randint(1, 5)]
        others = [" ".join(chance.choice([name, "?"]) for name in hand) for hand in hands[1:]]
        view = position(
            " ".join(hands[0]),
            *others,
            table=" ".join(table),
            stock=chance.choice([0, 0, 1, 3, 12]),
            idle=chance.choice([0, 0, 9, 50]),
        )
        numbers = {name: each.range for name, each in expert.parameters.items() if each.range}
        settings = {name: chance.randint(span.low, span.high) for name, span in numbers.items()}
        settings |= {name: chance.random() < 0.7 for name in SWITCHES}
        settings["hide_until"] = chance.choice([-1, 0, 3, 52])
        yield view._replace(trumps=chance.choice([cards.NONE, cards.HEARTS])), expert.using(**settings)


def test_moves_are_legal_and_maija_leaves_when_greedys_does():
    for view, policy in random_positions(3000):
        for style in (cautious, aggressive):
            move(style, view)
        plays_her = "QS" in move(policy, view)
        assert plays_her == ("QS" in move(greedy.using(hide_until=policy.values["hide_until"]), view))


def test_what_is_switched_off_is_not_remembered():
    for view, policy in random_positions(1500):
        untracked = policy.using(track_maija=False)
        secret = view._replace(known=tuple(known & ~MAIJA for known in view.known))
        assert move(untracked, view) == move(untracked, secret)

        uncounted = policy.using(count_cards=False)
        forgotten = view._replace(known=tuple(known & MAIJA for known in view.known), discards=cards.NONE)
        assert move(uncounted, view) == move(uncounted, forgotten)
