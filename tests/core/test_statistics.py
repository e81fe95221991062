"""Intervals cover, verdicts hold their error rates, and rankings follow from the table."""

import numpy as np
import pytest
from scipy import stats

import simcards
from simcards import maija, sedma
from simcards.commands.tournament import ranking
from simcards.core.estimate import Estimate
from simcards.core.verdicts import Judge
from simcards.games import find_game
from simcards.players.entrant import Entrant
from simcards.run.plan import Plan, among
from simcards.run.runner import PlanRunner
from simcards.run.scheduler import looks
from simcards.run.tally import Tally

GROUPS = 256


def sizes_for(deals):
    return (deals + GROUPS - 1 - np.arange(GROUPS)) // GROUPS


def drawn_rate(rng, rate, deals):
    sizes = sizes_for(deals)
    return Estimate.of_ratio(rng.binomial(sizes, rate), sizes, sizes)


def drawn_differences(rng, sizes, differing):
    """By group, the sum of differences that are as often +1 as -1."""
    changed = rng.binomial(sizes, differing)
    return 2 * rng.binomial(changed, 0.5) - changed


def random_twin(view, rng):
    """As strong as `random`, but with other luck."""
    rng.random()
    return sedma.random(view, rng)


# It passes for built in, since a user's policy would need a worker process in each of many runs.
random_twin.__module__ = "simcards.twin"
TWIN = sedma.policy(random_twin)


def test_with_a_deal_in_each_group_the_interval_is_students():
    scores = np.zeros(GROUPS)
    scores[:40] = np.random.default_rng(1).uniform(-0.5, 1, 40)
    estimate = Estimate.of_ratio(scores, sizes_for(40), sizes_for(40))
    assert estimate.effect_interval() == pytest.approx(stats.ttest_1samp(scores[:40], 0).confidence_interval())


@pytest.mark.parametrize(("rate", "deals"), [(0.75, 30), (0.5, 300), (0.75, 10**7), (0.005, 2000), (0.00006, 10**5)])
def test_rates_are_covered_at_every_size_and_rarity(rate, deals):
    rng = np.random.default_rng(deals)
    intervals = [drawn_rate(rng, rate, deals).rate_interval() for _ in range(4000)]
    assert 0.935 <= np.mean([low <= rate <= high for low, high in intervals]) <= 0.975


def effects_of_runs(setup, policy, baseline, deals, runs):
    """Yields the paired effects of consecutive stretches of one long run, which are independent of each other."""
    field = Entrant.of(baseline)
    trying, usual = among(setup, Entrant.of(policy), field), among(setup, field, field)
    plan = Plan(setup, 1, deals * runs, (trying, usual))
    runner = PlanRunner(plan)
    for run in range(runs):
        tally = Tally.empty(plan)
        tally.add(runner.play(run * deals, deals).counts, deals)
        yield tally.win_rate(trying) - tally.win_rate(usual)


def test_compare_reports_the_interval_and_the_verdict_that_are_tested_here():
    [row] = simcards.compare("maija", "hider", "greedy", players=2, games=6000, seed=1).tables["effects"].itertuples()
    [effect] = effects_of_runs(find_game("maija").setup(2), maija.hider, maija.greedy, row.deals, runs=1)
    assert (row.ci_low, row.ci_high) == pytest.approx(effect.effect_interval())
    assert (row.verdict_low, row.verdict_high) == pytest.approx(Judge().interval(effect))


@pytest.mark.parametrize(("deals", "runs"), [(34, 500), (2000, 300)])
def test_the_effect_of_real_games_is_covered(deals, runs):
    effects = effects_of_runs(find_game("maija").setup(2), maija.hider, maija.greedy, deals, runs)
    intervals = [effect.effect_interval() for effect in effects]
    assert 0.92 <= np.mean([low <= 0.0467 <= high for low, high in intervals]) <= 0.98


def test_equal_policies_are_seldom_called_different():
    judge, effects = Judge(), effects_of_runs(find_game("sedma").setup(), TWIN, sedma.random, deals=2000, runs=600)
    assert np.mean([judge.verdict(*judge.interval(effect)) in ("helps", "hurts") for effect in effects]) <= 0.08


def test_equal_policies_are_seldom_called_different_by_a_run_that_stops_at_a_verdict():
    def verdict(seed):
        result = simcards.compare("sedma", TWIN, "random", games=6000, seed=seed, jobs=1, until_decided=True)
        return result.tables["effects"].verdict[0]

    assert np.mean([verdict(seed) in ("helps", "hurts") for seed in range(150)]) <= 0.08


@pytest.mark.parametrize("differing", [0.4, 0.002])
def test_looking_again_and_again_fools_a_fixed_interval_but_not_the_sequential_one(differing):
    rng, schedule = np.random.default_rng(3), [look for look, _ in zip(looks(), range(70), strict=False)]
    fooled = {Judge(0): 0, Judge(0, sequential=True): 0}
    for _ in range(300):
        totals = np.cumsum([drawn_differences(rng, sizes_for(more), differing) for more in np.diff([0, *schedule])], 0)
        effects = [
            Estimate.of_ratio(total, sizes_for(n), sizes_for(n)) for total, n in zip(totals, schedule, strict=True)
        ]
        for judge in fooled:
            fooled[judge] += any(judge.verdict(*judge.interval(each)) != "undecided" for each in effects)
    fixed, sequential = (count / 300 for count in fooled.values())
    assert sequential <= 0.05 < 0.25 < fixed


def test_fifteen_cells_together_are_wrong_one_time_in_twenty():
    rng, judge, sizes = np.random.default_rng(4), Judge(0, cells=15), sizes_for(10_000)

    def is_wrong():
        return (
            judge.verdict(*judge.interval(Estimate.of_ratio(drawn_differences(rng, sizes, 0.3), sizes, sizes)))
            != "undecided"
        )

    assert 0.03 <= np.mean([any(is_wrong() for _ in range(15)) for _ in range(1000)]) <= 0.07


@pytest.mark.parametrize(
    ("interval", "verdict"),
    [
        ((0.001, 0.002), "no-difference"),
        ((0.001, 0.003), "helps"),
        ((-0.1, -1e-9), "hurts"),
        ((-0.001, 0.003), "undecided"),
    ],
)
def test_verdicts(interval, verdict):
    assert Judge().verdict(*interval) == verdict


def two_sided(rng, edges, deals=200_000):
    upper = [[drawn_rate(rng, 0.5 + edge, deals) for edge in row] for row in edges]
    count = range(len(edges))
    return [
        [upper[i][j] if i <= j else upper[j][i].transformed(1 - upper[j][i].value, -1) for j in count] for i in count
    ]


def test_ratings_recover_elo_differences_and_cover_them():
    true = np.array([100, 0, -100])
    edges = 1 / (1 + 10 ** ((true[None, :] - true[:, None]) / 400)) - 0.5
    rng = np.random.default_rng(5)
    intervals = [ranking.ratings(two_sided(rng, edges, 2000))[0][1:] for _ in range(1000)]
    assert 0.93 <= np.mean([low <= 100 <= high for low, high in intervals]) <= 0.97


@pytest.mark.parametrize("weak_copies", [0, 1, 5])
def test_copies_of_a_weak_entrant_leave_the_equilibrium_alone(weak_copies):
    edges = np.zeros((3 + weak_copies, 3 + weak_copies))
    edges[0, 1], edges[1, 2], edges[0, 2], edges[0, 3:], edges[1:3, 3:] = 0.1, 0.2, -0.1, 0.4, 0.05
    mix, low, high = ranking.equilibrium_with_intervals(two_sided(np.random.default_rng(6), edges - edges.T))
    assert mix == pytest.approx([0.5, 0.25, 0.25] + [0] * weak_copies, abs=0.01)
    assert low[0] < mix[0] < high[0] < low[0] + 0.03


def test_cycles_of_any_length_are_found():
    ring = np.roll(np.eye(4, dtype=bool), 1, axis=1)
    assert ranking.shortest_cycle(ring) == [0, 1, 2, 3]
    ring[3, 1] = True
    assert ranking.shortest_cycle(ring) == [1, 2, 3]
    assert ranking.shortest_cycle(np.triu(np.ones((4, 4), bool), 1)) == []


@pytest.mark.parametrize("gains", [1, 0.8, 0.5])
@pytest.mark.parametrize("expected", [2, 4, 5, 6, 7, 8, 10, 12, 20, 40])
def test_an_effect_that_shows_in_few_deals_is_covered(expected, gains):
    rng, sizes = np.random.default_rng(expected), sizes_for(20_000)
    truth, covered = (2 * gains - 1) * expected / 20_000 / 2, 0
    for _ in range(1000):
        changed = rng.binomial(sizes, expected / 20_000)
        low, high = Estimate.of_ratio(2 * rng.binomial(changed, gains) - changed, 2 * sizes, sizes).effect_interval()
        covered += low <= truth <= high
    assert covered >= 930


def test_a_winless_entrant_has_an_open_ended_rating_and_leaves_the_others_alone(cli, policy_file):
    policy_file("@maija.policy\ndef winless(view, rng): return cards.NONE if view.table else cards.lowest(view.hand)")
    command = "tournament maija {} greedy saver random --players 2 --games 4k --jobs 1 --no-plots --format json"
    *others, last = cli(command.format("bots.py")).json["tables"]["standings"]
    assert last["win_rate"] == 0
    assert last["rating"] is None
    assert last["rating_low"] is None
    assert last["rating_high"] < min(row["rating_low"] for row in others)
    alone = {row["policy"]: row["rating"] for row in cli(command.format("")).json["tables"]["standings"]}
    assert {row["policy"]: row["rating"] for row in others} == pytest.approx(alone)
    pair = cli("tournament maija bots.py greedy --players 2 --games 100 --jobs 1 --no-plots --format json").json[
        "tables"
    ]["standings"]
    assert [row["rating"] for row in pair] == [None, None]


def test_the_equilibrium_of_near_copies_is_found():
    rng = np.random.default_rng(7)
    for _ in range(150):
        kinds = rng.integers(0, 4, 12)
        edges = rng.normal(0, 0.1, (4, 4))[np.ix_(kinds, kinds)] + rng.normal(0, 10.0 ** -rng.integers(5, 11), (12, 12))
        mix = ranking.equilibrium(edges - edges.T)
        assert mix.sum() == pytest.approx(1)
        assert ((edges - edges.T) @ mix).max() < 1e-6


def test_an_entrant_whom_nobody_surely_beats_may_have_the_whole_mix():
    rates = [[Estimate.of_ratio(np.full(10, 2), np.full(10, 4), np.full(10, 2))] * 2 for _ in range(2)]
    rates[0][1] = Estimate.of_ratio(np.array([3] + [2] * 9), np.full(10, 4), np.full(10, 2))
    mix, low, high = ranking.equilibrium_with_intervals(rates)
    assert mix.tolist() == [1, 0]
    assert low.tolist() == [0, 0]
    assert high.tolist() == [1, 1]


def test_a_sure_winner_surely_has_the_whole_mix():
    edges = np.array([[0, 0.1, 0.1], [-0.1, 0, 0], [-0.1, 0, 0]])
    _, low, high = ranking.equilibrium_with_intervals(two_sided(np.random.default_rng(8), edges))
    assert low.tolist() == high.tolist() == [1, 0, 0]


def test_twins_in_a_cycle_may_split_their_share_in_any_way():
    ring, kinds = 0.1 * np.array([[0, 1, -1], [-1, 0, 1], [1, -1, 0]]), [0, 0, 1, 2]
    rates = two_sided(np.random.default_rng(9), ring)
    _, low, high = ranking.equilibrium_with_intervals([[rates[one][other] for other in kinds] for one in kinds])
    assert low == pytest.approx([0, 0, 1 / 3, 1 / 3], abs=0.03)
    assert high == pytest.approx([1 / 3] * 4, abs=0.03)
