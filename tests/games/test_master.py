"""`master`: its strength, its restrictions, and its weights."""

import functools
import logging
from collections import Counter
from pathlib import Path

import pytest
from scipy.stats import chisquare

import simcards
from simcards import Rng, cards, maija, sedma
from simcards.games.maija.rules import VARIANTS
from simcards.games.sedma.state import ORDER_BITS
from simcards.table.playthrough import Playthrough

ROOT = Path(__file__).parents[2]
TRAINED = [
    *(("maija", "2-6", rules) for rules in ({}, {"attack_limit": "defender"}, *VARIANTS.values())),
    ("sedma", "2-4", {}),
    ("sedma", 4, {"pairs": False}),
    ("sedma", 4, {"open_partners": True}),
    ("sedma", 2, {"match": "deals:2", "open_partners": True}),
]


def turns(game, policy, players, games=60, **rules):
    for record in simcards.replay(game, policy, players=players, games=games, rules=rules):
        yield from ((table.view(), move) for table, move in Playthrough.from_record(record).history())


@functools.cache
def unrestricted_turns(game):
    return list(turns(game, "master", 4))


@pytest.mark.parametrize(("game", "players", "rules"), TRAINED)
def test_it_beats_expert_wherever_it_was_trained(game, players, rules, caplog):
    with caplog.at_level(logging.INFO, "simcards"):
        result = simcards.compare(game, "master", "expert", players=players, rules=rules, games=6_000, seed=5)
    assert (result.tables["effects"].policy_rate_low > result.tables["effects"].par).all()
    assert "wasn't trained" not in caplog.text


def test_three_masters_seldom_stalemate():
    endings = simcards.simulate("maija", "master", players=3, games=4_000).tables["endings"].set_index("end")
    assert endings.rate["stalemate"] < 0.035


def test_it_beats_the_hoarder_that_beats_expert():
    hoarder = f"{ROOT / 'scripts' / 'attackers.py'}:hoarder"
    rates = [
        simcards.compare("maija", policy, hoarder, players=2, games=2_000, jobs=1).tables["effects"].policy_rate[0]
        for policy in ("expert", "master")
    ]
    assert rates[0] < 0.45 < 0.55 < rates[1]


def test_under_other_rules_a_notice_gives_the_command_that_trains_it(cli, caplog):
    for command in (
        "simulate sedma master --games 9 --no-plots",
        "replay sedma master",
        "check sedma master --games 9",
    ):
        code, _, err = cli(f"{command} --players 2 --rule continuation=never --rule burn=off")
        assert code == 0
        assert err.count("simcards train sedma --start master --players 2 --rule ") == 1
    with caplog.at_level(logging.INFO, "simcards"):
        simcards.Table("maija", rules={"hand": 4}).ask("master")
    assert "master wasn't trained for 4 players under hand=4" in caplog.text
    assert (
        "wasn't trained"
        in simcards.compare("sedma", "master", "greedy", rules={"burn": "off", "last_trick": "off"}, games=4).answer
    )


def plays_her_when_due(hide_until):
    def holds(view, move):
        is_due = view.stock_size <= hide_until or view.hand == maija.MAIJA
        return view.table or not view.hand & maija.MAIJA or bool(move & maija.MAIJA) == is_due

    return holds


def never_plays_her_early(view, move):
    return not (view.stock_size and move & maija.MAIJA)


def always_plays_her_early(view, move):
    return not view.stock_size or plays_her_when_due(52)(view, move)


def trumps_what_it_must(view, move):
    spare = view.hand & view.trumps & ~cards.suit_of(view.table)
    unbeaten = view.table & ~maija.MAIJA & ~maija.cheapest_defence(view.table, view.hand, cards.NONE)
    return not view.stock_size or cards.count(move & spare) >= min(cards.count(unbeaten), cards.count(spare))


def attacks_in_full(view, move):
    kept = view.hand & cards.suit_of(move) & ~move & ~maija.MAIJA
    return view.table or view.stock_size or not kept or cards.count(move) == view.limit


def takes_any_points(view, move):
    could = view.trick & sedma.POINT_CARDS and view.hand & sedma.SEVENS and not sedma.is_ours(view, view.holder)
    return not could or move & (view.led | sedma.SEVENS)


def feeds_no_partner(view, move):
    could_hold_back = view.holder == sedma.partner(view) and view.legal & sedma.BLANKS
    return not (could_hold_back and move & sedma.POINT_CARDS)


@pytest.mark.parametrize(
    ("game", "setting", "holds"),
    [
        *(("maija", f"hide_until={stock}", plays_her_when_due(stock)) for stock in (52, 9, 0, -1)),
        ("maija", "never_early=true", never_plays_her_early),
        ("maija", "always_early=true", always_plays_her_early),
        ("maija", "always_early=true,never_early=true", never_plays_her_early),
        ("maija", "save_trumps=false", trumps_what_it_must),
        ("maija", "size_attacks=false", attacks_in_full),
        ("sedma", "save_sevens=false", takes_any_points),
        ("sedma", "feed_partner=false", feeds_no_partner),
    ],
)
def test_a_restriction_is_kept_and_without_it_is_not(game, setting, holds):
    assert [turn for turn in turns(game, f"master:{setting}", 4) if not holds(*turn)] == []
    assert not all(holds(*turn) for turn in unrestricted_turns(game))


def test_always_early_binds_it_only_while_the_stock_lasts(policy_file):
    policy_file("""
        @maija.policy
        def prompt(view, rng):
            return maija.master(view, rng, 52 if view.stock_size > 0 else -2)
    """)
    result = simcards.compare(
        "maija", "master:always_early=true", "bots.py:prompt", field="expert", players="2-6", games=600, jobs=1
    )
    assert result.tables["effects"].never_differed.all()


def test_in_sedma_each_card_of_a_rank_is_as_likely_as_the_next():
    places = {2: Counter(), 3: Counter()}
    for view, move in turns("sedma", "master", 4, games=600):
        equals = list(cards.each(view.legal & cards.rank_of(move)))
        if len(equals) in places:
            places[len(equals)][equals.index(move)] += 1
    assert chisquare([places[2][place] for place in range(2)]).pvalue > 0.001
    assert chisquare([places[3][place] for place in range(3)]).pvalue > 0.001


def test_in_sedma_the_choice_of_suit_takes_nothing_from_the_luck_that_chooses_ranks():
    for seed, (view, _) in enumerate(turns("sedma", "master", 4, games=3)):
        used, expected = Rng(seed), Rng(seed)
        sedma.master(view, used)
        for _ in sedma.rated_moves(view):
            expected.random()
        assert used.random() == expected.random()


def forget_maija(view):
    return view._replace(discards=cards.NONE, known=(0,) * 6, trump_card=view.trump_card if view.stock_size else 0)


def forget_sedma(view):
    played = tuple(each & view.trick for each in view.played)
    order = tuple(
        order & ((1 << ORDER_BITS * cards.count(own)) - 1) for order, own in zip(view.order, played, strict=True)
    )
    return view._replace(played=played, order=order, leads=view.leads & view.trick)


@pytest.mark.parametrize(
    ("policy", "parameter", "rules", "forget"),
    [
        (maija.master, "count_cards", {}, forget_maija),
        (sedma.master, "count_cards", {}, forget_sedma),
        (sedma.master, "use_partner_hand", {"open_partners": True}, lambda view: view._replace(partner_hand=0)),
    ],
)
def test_what_it_may_not_use_makes_no_difference(policy, parameter, rules, forget):
    views = [view for view, _ in turns(policy.game, "master", 4, games=6, **rules)]

    def is_blind(policy):
        return all(policy(view, Rng(1)) == policy(forget(view), Rng(1)) for view in views)

    assert is_blind(policy.using(**{parameter: False}))
    assert not is_blind(policy)


@pytest.mark.parametrize("face", [maija, sedma])
def test_rated_moves_are_legal_and_best_first_and_it_mostly_plays_the_first(face):
    agreed = []
    for view, move in turns(face.master.game, "master", 3, games=4):
        moves, scores = zip(*face.rated_moves(view), strict=True)
        assert [each for each in moves if not face.is_legal(view, each)] == []
        assert scores[0] == 0
        assert list(scores) == sorted(scores, reverse=True)
        # In Sedma the lowest card of a rank stands for them all.
        rated = cards.lowest(view.legal & cards.rank_of(move)) if face is sedma else move
        agreed.append(moves.index(rated) == 0)
    assert sum(agreed) > 0.8 * len(agreed)


def test_a_seat_that_is_not_to_move_has_no_rated_moves():
    assert sedma.rated_moves(simcards.Table("sedma").view(seat=1)) == []


def test_it_plays_the_same_from_the_cache_and_on_a_processor_without_vectors(cli, process):
    command = "simulate sedma master greedy --games 2k --no-plots --format json"
    expected = cli(f"{command} --out here").json["tables"]
    cached = process(f"{command} --out cached")
    assert "Compiling" not in cached.err
    assert cached.json["tables"] == expected
    assert process(f"{command} --out generic", NUMBA_CPU_NAME="generic").json["tables"] == expected


def test_it_ships_in_under_five_megabytes():
    assert 0 < sum(file.stat().st_size for file in Path(simcards.__file__).parent.rglob("*.npz")) < 5_000_000
