"""The studies, through the Python functions and the commands."""

import io
import json
import shlex
from pathlib import Path

import pandas as pd
import pytest

import simcards
from simcards import maija
from simcards.run.scheduler import looks

QUICK = "--games 600 --no-plots --format json"
RATE = {"win_rate", "ci_low", "ci_high"}
EFFECT = {"field", "policy", "baseline", "effect", "ci_low", "ci_high", "verdict", "games"}
COMMANDS = {
    "simulate sedma greedy --players 2-3": {"seats": {"seat", "policy", *RATE}, "endings": {"end", "rate"}},
    "compare maija hider greedy --field saver --field random --variant six-card --margin 1%": {"effects": EFFECT},
    "tournament sedma random greedy cautious --mixed --rule match=deals:2": {
        "standings": {"policy", *RATE},
        "matchups": {"policy", "field", "games", *RATE},
    },
    "sweep maija greedy --vary hide_until=0..9:3 --players 2,5": {"curve": {"value", *RATE}},
    "tune maija greedy --generations 2 --trial-games 200 --only hide_until": {"tuned": {"policy"}, "effects": EFFECT},
    "ask hide-maija --field hider --players 2 --rule hand=4": {"effects": {"verdict_low", "verdict_high", *EFFECT}},
}


def rows(result, table):
    return result.tables[table].to_dict("records")


@pytest.mark.parametrize("command", COMMANDS)
def test_json_has_its_keys_and_its_command_repeats_it_on_any_number_of_threads(cli, command):
    printed = cli(f"{command} {QUICK} --jobs 1 --out one").json
    assert printed["format"] == 1
    assert printed["study"] == command.split()[0]
    assert printed["seed"] == 1
    assert printed["games"] >= 600
    for name, columns in COMMANDS[command].items():
        assert columns <= set(printed["tables"][name][0])
    for table in printed["tables"].values():
        for row in table:
            assert {"game", "players", "rules"} <= set(row)
    again = shlex.split(printed["command"])[1:]
    assert cli("", *again, "--no-plots", "--format", "json", "--jobs", 5, "--out", "five").json == printed


def test_python_gives_what_the_command_prints_and_writes_nothing(cli):
    result = simcards.compare("maija", "hider", "greedy", players=3, games=600, seed=7)
    assert not list(Path().iterdir())
    printed = cli("compare maija hider greedy --players 3 --games 600 --seed 7 --no-plots --format csv").out
    table = pd.read_csv(io.StringIO(printed), keep_default_na=False)
    pd.testing.assert_frame_equal(table, result.tables["effects"])


def test_a_rotated_rate_is_the_mean_of_its_fixed_seats():
    [row] = rows(simcards.compare("maija", "saver", "greedy", players=3, games=2999), "effects")
    tables = [["saver" if seat == own else "greedy" for seat in range(3)] for own in range(3)]
    seats = [
        simcards.simulate("maija", each, games=1000).tables["seats"].win_rate[own] for own, each in enumerate(tables)
    ]
    assert row["policy_rate"] == pytest.approx(sum(seats) / 3)
    assert row["games"] == 3000
    assert row["baseline_rate"] == pytest.approx(2 / 3)
    assert row["par"] == pytest.approx(2 / 3)


def test_identical_lineups_are_played_once_and_never_differ():
    result = simcards.compare("maija", "hider", "greedy:hide_until=0", games=4000)
    [row] = rows(result, "effects")
    assert result.games == 1000
    assert row["effect"] == 0
    assert row["ci_high"] == pytest.approx(3 / 1000)
    assert row["verdict"] == "undecided"
    assert "never differed in 1,000 deals" in result.answer


def test_par_is_measured_where_everybody_can_win():
    assert rows(simcards.simulate("maija", "greedy", variant="three-card", games=5000), "seats")[0]["par"] > 0.755


def test_frequent_stalemates_are_flagged_beside_the_number(cli):
    assert "%*" in cli("simulate maija greedy --players 3 --variant marriage --games 2k --no-plots").out
    assert "*" not in cli("simulate maija greedy --players 3 --games 2k --no-plots").out


def test_compare_points_to_the_first_deal_that_differed(cli):
    [row] = rows(
        simcards.compare("maija", "greedy:hide_until=15", "greedy", players=6, games=60_000), "first_difference"
    )
    ends = [
        cli("", *shlex.split(row[key])[1:], "--format", "json").json for key in ("policy_replay", "baseline_replay")
    ]
    assert ends[0]["hands"] == ends[1]["hands"]
    assert ends[0]["result"]["wins"][row["seat"]] != ends[1]["result"]["wins"][row["seat"]]
    before = simcards.compare("maija", "greedy:hide_until=15", "greedy", players=6, games=6 * row["deal"])
    assert rows(before, "effects")[0]["never_differed"]


def test_standings_are_means_of_matchups_and_ranks_show_ties():
    result = simcards.tournament("maija", ["random", "greedy", "greedy:hide_until=51", "saver"], games=20_000)
    standings = result.tables["standings"].set_index("policy")
    means = result.tables["matchups"].groupby("policy").win_rate.mean()
    assert standings.win_rate.to_dict() == pytest.approx(means.to_dict())
    assert list(zip(standings["rank"], standings.rank_worst, strict=True)) == [(1, 1), (2, 3), (2, 3), (4, 4)]
    assert standings.rating.sum() == pytest.approx(0, abs=1e-6)
    assert "equilibrium" not in result.tables


def test_a_tournament_states_the_games_behind_a_matchup():
    result = simcards.tournament("sedma", ["random", "greedy", "cautious"], games=500, details=True)
    assert " 500 games for each rate, 1,500 games played" in " ".join(str(result).split())


def test_the_default_tournament_leaves_the_slow_policies_out():
    entered = set(simcards.tournament("sedma", games=200).tables["standings"].policy)
    assert entered == {"random", "greedy", "cautious", "aggressive", "expert", "primer", "handbook", "master"}


def test_mixed_tables_are_balanced():
    tables = simcards.tournament("sedma", ["random", "greedy", "cautious", "expert"], mixed=True, games=4000).tables
    assert tables["mixed_standings"].win_rate.mean() == pytest.approx(0.5)
    partners = tables["partners"].set_index(["policy", "partner"])
    assert partners.win_rate["greedy", "expert"] == pytest.approx(partners.win_rate["expert", "greedy"])
    assert sum(partners.win_rate[name, name] for name in tables["standings"].policy) == pytest.approx(4 / 2)
    assert partners.games.min() >= 4000
    assert len(tables["neighbours"]) == 12


def test_a_neighbour_is_the_player_just_before():
    neighbours = simcards.tournament("maija", ["random", "greedy", "saver"], mixed=True, players=3, games=900).tables[
        "neighbours"
    ]
    order = ["random", "greedy", "saver"]
    tables = [(order[by:] + order[:by]) for by in range(3)]
    rates = [
        simcards.simulate("maija", each, games=300).tables["seats"].set_index("policy").win_rate.greedy
        for each in tables
    ]
    assert neighbours.set_index(["policy", "previous"]).win_rate["greedy", "random"] == pytest.approx(sum(rates) / 3)


def test_thirty_policies_fit_and_too_many_are_refused_before_playing():
    entrants = [
        maija.greedy.using(hide_until=point, save_trumps=saves) for saves in (False, True) for point in range(53)
    ]
    assert len(simcards.tournament("maija", entrants[:30], games=8).tables["matchups"]) == 30 * 29
    for too_many in ({"policies": entrants}, {"policies": entrants[:30], "mixed": True}):
        with pytest.raises(simcards.InputError, match="too large to hold"):
            simcards.tournament("maija", games="1B", **too_many)


def test_a_sweep_is_many_comparisons_on_common_deals():
    swept = simcards.sweep("maija", "greedy", {"hide_until": range(3)}, players=2, games=2000).tables["effects"]
    compared = simcards.compare("maija", "greedy:hide_until=2", "greedy", players=2, games=2000).tables["effects"]
    assert swept.value.tolist() == [0, 1, 2]
    assert swept.iloc[2][compared.columns].tolist() == compared.iloc[0].tolist()


def test_early_stops_come_at_the_first_look_that_will_do_on_any_number_of_threads():
    def effect(**options):
        return rows(simcards.compare("maija", "hider", "greedy", players=3, **options), "effects")[0]

    precise = effect(precision="0.4%", jobs=1)
    assert precise == effect(precision=0.004, jobs=7)
    earlier = max(look for look, _ in zip(looks(), range(200), strict=False) if look < precise["deals"])
    before = effect(games=3 * earlier)
    assert precise["ci_high"] - precise["effect"] <= 0.004 < before["ci_high"] - before["effect"]
    decided = effect(until_decided=True, jobs=1)
    assert decided == effect(until_decided=True, jobs=7, games="1B")
    assert decided["verdict"] == "helps"
    assert decided["deals"] % 256 == 0
    assert 0 < decided["verdict_low"] < decided["ci_low"]


def test_games_caps_an_early_stop_and_says_so(cli):
    printed = cli("simulate sedma greedy --precision 0.01% --games 1000 --no-plots").out
    assert "1,000 games played" in printed
    assert "came before" in " ".join(printed.split())


def test_slow_games_lower_the_default_and_say_so(cli, monkeypatch):
    monkeypatch.setattr("simcards.run.pace._SECONDS_A_DEAL", 0.1)
    printed = cli("simulate sedma greedy --no-plots --format json")
    assert printed.json["games"] == 1000
    assert "1,000 games for each rate, not 1,000,000" in printed.err


def test_tune_finds_the_peak_of_a_users_policy_and_confirms_it(policy_file):
    policy_file("""
        @sedma.policy
        def bot(view, rng, care: Annotated[float, simcards.Range(-1, 3)] = -0.5, fixed: int = 3):
            return sedma.random(view, rng) if rng.random() < abs(care - 2) else sedma.greedy(view, rng)
    """)
    result = simcards.tune("sedma", "bots.py:bot", generations=10, trial_games=2000, games=5000, jobs=1)
    [tuned] = rows(result, "tuned")
    assert tuned["value"] == pytest.approx(2, abs=0.05)
    assert result.answer.startswith(f"Use: bots.py:bot:care={tuned['value']}")
    confirmed = simcards.compare("sedma", tuned["policy"], "bots.py:bot", field="greedy", games=5000, jobs=1)
    assert rows(result, "effects") == rows(confirmed, "effects")
    assert len(result.tables["progress"]) == 10


def test_rules_prints_the_rules_in_force(cli):
    assert "dealt 3 cards" in cli("rules maija --variant three-card").out
    assert "at least 7 stakes" in " ".join(cli("rules sedma --rule match=stakes:7").out.split())
    assert "hide_until=0" in cli("policies maija").out


def test_a_small_spread_searches_near_the_start(cli):
    def tried(spread):
        cli(
            f"tune maija greedy:hide_until=20 --only hide_until --generations 1 --trial-games 8 --games 8 "
            f"--no-plots --spread {spread} --out {spread}"
        )
        trial = json.loads(Path(spread, "trials.json").read_text())["trials"][0]
        return max(abs(each["hide_until"] - 20) for each in trial["settings"])

    assert 0 < tried("3%") < 6 < tried("30%")


@pytest.mark.parametrize("start", ["greedy:save_trumps=true", "my-bots/bots.py:bot"])
def test_a_tuning_writes_a_policy_file_and_overwrites_none(cli, policy_file, start):
    policy_file(
        "@maija.policy(compiled=False)\n"
        "def bot(view, rng, late: bool = False): return maija.greedy(view, rng, 52 - 52 * late)",
        "my-bots/bots.py",
    )
    command = f"tune maija {start} --generations 1 --trial-games 40 --games 8 --jobs 1 --no-plots --format json --save"
    found = cli(f"{command} new/tuned.py").json
    tuned, spec = simcards.load_policy("maija", "new/tuned.py"), found["tables"]["tuned"][0]["policy"]
    assert tuned.values == simcards.load_policy("maija", spec).values
    assert simcards.compare("maija", tuned, spec, games=50, jobs=1).tables["effects"].never_differed.all()
    assert cli(f"{command} new/tuned.py").json == found
    for taken in ("my-bots/bots.py", "new/tuned.py --seed 2", "tuned.txt"):
        code, _, err = cli(f"{command} {taken}")
        assert code == 2, err
        assert "Generation" not in err
