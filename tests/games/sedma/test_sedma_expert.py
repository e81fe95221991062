"""A worked position for each of the expert's ideas, and for each style."""

import random
from itertools import product

import pytest
from tables import NamedTable, every

from simcards import cards
from simcards.games.sedma.moves import STOP, is_legal, unseen
from simcards.games.sedma.policies import signals
from simcards.games.sedma.policies.baselines import greedy
from simcards.games.sedma.policies.expert import expert
from simcards.games.sedma.policies.styles import aggressive, cautious

SWITCHES = [name for name, parameter in expert.parameters.items() if parameter.kind is bool]
# The positions are worked for these values, so that tuning the defaults doesn't disturb them.
WORKED = expert.using(
    lead_bar=0.6,
    lead_backup=0.9,
    lead_clutter=0.3,
    lead_late=0.5,
    partner_help=0.2,
    seven_price=2.0,
    seven_backup=1.6,
    seven_risk=1.4,
    seven_fight=1.8,
    seven_decider=2.5,
    signal_trust=0.5,
)


def position(hand, trick="", players=2, earlier="", **rules):
    """The view of the player to move, after seat 0 has led and these cards have been played in this order.

    The `earlier` cards went in tricks that are over.
    """
    table = NamedTable("sedma", players, rules)
    pack = table.notation.pack(table.setup, 0)
    plays, state = trick.split(), table.deal(table.shuffled(0)).state
    mover = len(plays) % players
    for seat in table.seats:
        # Every hand gets a seven, so that the engine never ends the trick for want of a taking card.
        state.hands[seat] = cards.parse(" ".join(plays[seat::players])) | cards.parse("7C 7D 7H 7S")
    table.play(*plays)
    state.hands[mover] = cards.parse(hand)
    state.played[0] |= cards.parse(earlier)
    state.drawn = min(cards.count(pack), 4 * players + len(earlier.split()))
    return table.view


def all_but(names):
    return cards.show(cards.above(cards.parse("6S")) & ~cards.parse(names))


def move(policy, view):
    card = policy(view, None)
    assert is_legal(view, card)
    return "stop" if card == STOP else cards.show(card)


def with_and_without(switch, view):
    return move(WORKED, view), move(WORKED.using(**{switch: False}), view)


def test_it_remembers_that_nothing_can_take_its_ace():
    view = position("AS 8C 9C JC", earlier="AC AD AH 7C 7D 7H 7S KC")
    assert with_and_without("count_cards", view) == ("AS", "8C")


def test_it_keeps_a_lone_seven_from_a_single_ten():
    assert with_and_without("save_sevens", position("7C 8C 9C KC", "10H")) == ("KC", "7C")


def test_it_spends_a_seven_that_has_others_behind_it():
    assert move(WORKED, position("7C 7D 7H KC", "10H")) == "7C"


def test_it_spends_a_lone_seven_on_a_trick_that_decides_the_deal():
    assert move(WORKED, position("7C 8C 9C KC", "10H")._replace(points=(40, 20, 0, 0))) == "7C"


def test_it_leads_the_blank_that_nobody_can_match():
    view = position("8C 9C KS 10C", earlier="KC KD KH QC")
    assert with_and_without("safe_leads", view) == ("KS", "8C")


def test_it_leads_an_ace_that_it_can_defend():
    assert with_and_without("safe_leads", position("AS 7C 7D 8C")) == ("AS", "8C")


def test_it_does_not_count_on_a_second_round_that_the_rules_forbid():
    assert move(WORKED, position("AS 7C 7D 8C", continuation="never")) == "8C"
    assert move(WORKED, position("7C 8C 9C KC", "10H", continuation="never")) == "7C"
    assert move(WORKED, position("AS 8C 9C JC", "KC KD QD", players=4, continuation="never")) == "AS"


def test_it_feeds_its_partners_trick():
    view = position("AS 8C 9C JC", "KC QD", players=4)
    assert with_and_without("feed_partner", view) == ("AS", "JC")


def test_it_does_not_feed_a_trick_that_the_leader_may_take_back():
    assert move(WORKED, position("AS 8C 9C JC", "KC KD QD", players=4)) == "JC"


def test_it_continues_to_keep_the_lead():
    assert with_and_without("judge_continuing", position("KS 8C 9C", "KC KD")) == ("KS", "stop")


def test_it_continues_to_bank_a_second_ace():
    assert with_and_without("judge_continuing", position("AS 8C 9C", "AC QD")) == ("AS", "stop")


def test_it_keeps_its_last_seven_for_the_last_trick():
    view = position("7C AS", "KC", earlier=all_but("7C AS KC 9D"))
    assert with_and_without("last_trick", view) == ("AS", "7C")


def test_it_cashes_a_point_card_before_the_last_trick():
    view = position("7C AS 8C", earlier=all_but("7C AS 8C AD 8D 9D"))
    assert with_and_without("last_trick", view) == ("AS", "8C")


@pytest.mark.parametrize(
    ("view", "burning", "otherwise"),
    [
        (position("KS", "KC 8C KD 9C KH JC", burn="player"), "KS", "stop"),
        (position("7D 7H 7S", "7C 8C", burn="player"), "7D", "stop"),
        (position("KS 8S 9S", "KC 8C KD 9C KH JC QC JD", players=4, burn="side"), "KS", "stop"),
        (position("7S 8S 9S KS", "7C 7D 7H", players=4, burn="in-a-row"), "7S", "KS"),
    ],
)
def test_it_makes_a_burn(view, burning, otherwise):
    assert with_and_without("burns", view) == (burning, otherwise)


@pytest.mark.parametrize(
    ("view", "careful", "otherwise"),
    [
        (position("AS", "AC KC AD KD 7C KH", burn="player"), "stop", "AS"),
        (position("AS 8S", "AC KC 8C KD AD KH 9C JD", players=4, burn="side"), "stop", "AS"),
        (position("KH 8C 9C", "KC KD", burn="in-a-row"), "stop", "KH"),
        (position("AH 7C 9C", "AC AD", burn="in-a-row"), "7C", "AH"),
    ],
)
def test_it_denies_a_burn(view, careful, otherwise):
    assert with_and_without("burns", view) == (careful, otherwise)


def test_it_ignores_burns_that_the_rules_do_not_have():
    assert move(WORKED, position("KS", "KC 8C KD 9C KH JC", burn="off")) == "stop"


def test_it_signals_a_seven_in_red_and_none_in_black():
    assert with_and_without("signals", position("9C 9H 7C JC", players=4)) == ("9H", "9C")
    assert with_and_without("signals", position("9D 9S QC JC", players=4)) == ("9S", "9D")


def test_it_does_not_signal_without_a_partner():
    assert move(WORKED, position("9C 9H 7C JC", players=4, pairs=False)) == "9C"


def test_it_fights_on_only_if_its_partner_shows_a_seven():
    promised, denied = (position("7C 8C 9C", f"AC QC {card} AD", players=4) for card in ("JH", "JS"))
    wavering = WORKED.using(seven_price=3.0)
    assert move(wavering, promised) == "7C"
    assert move(wavering, denied) == "stop"
    deaf = wavering.using(signals=False)
    assert move(deaf, promised) == move(deaf, denied)


def test_a_card_that_cannot_have_been_a_choice_is_no_signal():
    view = position("7C JC JS", "AC QC JH AD", players=4)
    assert signals.read(view, unseen(view)) == 0


def test_cautious_lets_a_trick_without_points_go():
    view = position("KS 8C 9C 7C", "KC")
    assert move(cautious, view) == "8C"
    assert move(greedy, view) == "KS"


def test_cautious_feeds_only_as_the_last_to_play():
    assert move(cautious, position("AS 8C 9C JC", "KC QD", players=4)) == "8C"
    assert move(cautious, position("AS 8C 9C JC", "KC KD QD", players=4)) == "AS"


def test_aggressive_leads_points_and_spends_sevens_on_nothing():
    lead, follow = position("AS 8C 8D JC"), position("7C 8C 9C JC", "KC")
    assert move(aggressive, lead) == "AS"
    assert move(greedy, lead) == "8C"
    assert move(aggressive, follow) == "7C"
    assert move(greedy, follow) == "8C"


RULES = every(
    pairs=[True, False], continuation=["always", "behind", "never"], burn=["player", "side", "in-a-row", "off"]
)


@pytest.mark.parametrize("players", [2, 3, 4])
def test_every_move_is_legal_under_any_rules_and_switches(players):
    chance = random.Random(players)
    for rules, number in product(RULES, range(6)):
        table = NamedTable("sedma", players, rules)
        table.deal(table.shuffled(chance.getrandbits(32), number))
        policies = [expert, expert.using(**{name: chance.random() < 0.5 for name in SWITCHES}), cautious, aggressive]
        while table.end is None:
            moves = [policy(table.view, None) for policy in policies]
            assert [each for each in moves if not is_legal(table.view, each)] == []
            table.play(cards.show(chance.choice(moves)))
