"""Lineups that share the start of their games get just the tallies that each would get alone."""

import numpy as np
import pytest

from simcards import maija
from simcards.core import kernel
from simcards.core.kernel import SCORES
from simcards.games import find_game
from simcards.players.entrant import Entrant
from simcards.players.strategy import obeying, read_sentences
from simcards.run.plan import Plan, among
from simcards.run.runner import PlanRunner

DEALS = 150
FAINT_HEARTED = "never trump while the stock has more than ten cards"


@maija.policy
def wasteful(view, rng, draws: int = 0):
    """Plays as greedy, but for a rare random move, which comes from wherever its stream has got to."""
    for _ in range(draws):
        rng.random()
    return maija.random(view, rng) if rng.below(12) == 0 else maija.greedy(view, rng)


def entrant(game, name, *sentences, **values):
    policy = game.built_in(name).using(**values)
    return Entrant.of(obeying(policy, read_sentences(game, sentences), "obeying") if sentences else policy)


def counts_of(plan):
    played = PlanRunner(plan).play(3, DEALS)
    assert played.failure is None
    return played.counts


def one_by_one(plan):
    """Returns the plan's counts, from a plan for each of its lineups."""
    counts, players = np.zeros((DEALS, *plan.shape[1:]), np.int64), plan.setup.players
    for seating, (row, turned_by) in plan.lineups.items():
        alone = counts_of(Plan(plan.setup, plan.seed, DEALS, (seating,), rotate=False, describe=plan.describe))[:, 0]
        alone[:, SCORES : SCORES + players] = np.roll(alone[:, SCORES : SCORES + players], -turned_by, axis=1)
        counts[:, row] += alone
    return counts


def assert_same_as_alone(setup, policies, field, **options):
    plan = Plan(setup, 7, DEALS, tuple(among(setup, each, field) for each in policies), **options)
    counts = counts_of(plan)
    assert (counts == one_by_one(plan)).all()
    assert (counts[:, 0] != counts[:, -1]).any()


@pytest.mark.parametrize("players", [2, 4, 6])
def test_heuristics(players):
    game = find_game("maija")
    policies = [entrant(game, name) for name in ("hider", "random", "saver", "greedy")]
    assert_same_as_alone(game.setup(players), policies, policies[-1], describe=True)


def test_arms_that_choose_alike_keep_their_own_random_streams():
    policies = [Entrant.of(wasteful.using(draws=draws)) for draws in (0, 1, 2)]
    assert_same_as_alone(find_game("maija").setup(3), policies, policies[1])


def test_sentences_over_one_base():
    game = find_game("maija")
    lists = [(), (FAINT_HEARTED,), (FAINT_HEARTED, "never lead Maija"), ("never lead Maija",)]
    policies = [*(entrant(game, "master", *each) for each in lists), entrant(game, "master", never_early=True)]
    assert_same_as_alone(game.setup(4), policies, policies[0])
    assert_same_as_alone(game.setup(3), policies[::-1], entrant(game, "greedy"))


@pytest.mark.parametrize(("players", "match"), [(2, "deals:3"), (3, "points:120"), (4, "stakes:4")])
def test_matches(players, match):
    game = find_game("sedma")
    policies = [entrant(game, "greedy"), entrant(game, "random"), entrant(game, "greedy", "never lead a seven")]
    assert_same_as_alone(game.setup(players, {"match": match}), policies, policies[0], describe=True)


def test_more_lineups_than_a_family_holds_with_python_among_them():
    game = find_game("maija")
    policies = [entrant(game, "greedy", hide_until=stock) for stock in range(kernel.LARGEST_FAMILY // 3 + 4)]
    policies.insert(2, Entrant.of(maija.policy(maija.random.function, compiled=False)))
    assert_same_as_alone(game.setup(3), policies, policies[0])


def test_each_entrant_is_asked_once_for_all_the_lineups_that_share_a_turn(capfd):
    @maija.policy
    def talkative(view, rng, unused: int = 0):
        print("asked")
        return maija.greedy(view, rng)

    setup, field, twin = find_game("maija").setup(4), Entrant.of(talkative), Entrant.of(talkative.using(unused=1))
    played = PlanRunner(Plan(setup, 1, 1, (among(setup, field, field), among(setup, twin, field)))).play(0, 1)
    assert capfd.readouterr().out.count("asked") == 2 * played.counts[0, 0, kernel.MOVES]
