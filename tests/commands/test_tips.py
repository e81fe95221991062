"""`tips` finds sentences that gain, and `handbook` ships the best."""

import json
from pathlib import Path

import pytest
from tables import SAMPLES

import simcards
from simcards.commands.tips.search import Round
from simcards.games import NAMES, find_game, handbook_of

QUICK = {"field": "greedy", "players": 2, "effort": 0.003, "games": 20_000, "plots": False}


def sentences(result):
    return list(result.tables["tips"].sentence)


def test_it_finds_a_list_that_gains_on_fresh_deals_and_saves_it():
    result = simcards.tips("sedma", sentences=3, save="club/best.txt", out="run", **QUICK)
    assert 1 <= len(sentences(result)) <= 3
    assert result.tables["effects"].effect[0] > 0.05
    again = simcards.compare("sedma", "club/best.txt", "greedy", players=2, games=20_000)
    assert again.tables["effects"].effect[0] == result.tables["effects"].effect[0]
    assert simcards.load("run").lead == result.lead


def test_a_tips_gain_is_what_the_list_loses_without_it():
    result = simcards.tips("sedma", sentences=2, **QUICK)
    first, second = sentences(result)
    theory = simcards.theory(
        "sedma", [first, second], instead_of=second, player="greedy", players=2, games=20_000
    ).tables["effects"]
    assert result.tables["tips"].effect[0] == pytest.approx(theory.effect[0])


def test_it_keeps_to_a_subject():
    found = sentences(simcards.tips("sedma", about="sevens", **QUICK))
    assert found
    assert all("seven" in each.partition(" when ")[0].partition(" unless ")[0] for each in found)


def test_it_drops_a_sentence_that_it_started_with_if_that_hurts():
    Path("start.txt").write_text("play like greedy\nnever take the trick")
    assert "never take the trick" not in sentences(simcards.tips("sedma", start="start.txt", sentences=2, **QUICK))


def test_a_base_in_the_home_folder_is_saved_as_it_was_written(monkeypatch):
    Path("base.txt").write_text("play like greedy\nnever lead a seven")
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(Path.cwd()))
    simcards.tips("sedma", player="~/base.txt", sentences=1, save="club/best.txt", **{**QUICK, "games": 100})
    assert str(simcards.load_policy("sedma", "club/best.txt").sentences[-1]) == "never lead a seven"


def test_a_base_is_found_from_a_folder_that_is_a_link():
    Path("base.txt").write_text("play like greedy\nnever lead a seven")
    Path("far/away").mkdir(parents=True)
    Path("club").symlink_to("far/away")
    simcards.tips("sedma", player="base.txt", sentences=1, save="club/best.txt", **{**QUICK, "games": 100})
    assert str(simcards.load_policy("sedma", "club/best.txt").sentences[-1]) == "never lead a seven"


def test_it_improves_a_users_policy(policy_file):
    policy_file("@sedma.policy\ndef bot(view, rng): return cards.lowest(view.legal)")
    result = simcards.tips("sedma", player="bots.py", sentences=2, save="club/best.txt", **QUICK)
    assert result.tables["effects"].verdict[0] == "helps"
    assert list(map(str, simcards.load_policy("sedma", "club/best.txt").sentences)) == sentences(result)


def test_an_interrupted_search_resumes_to_the_same_list(monkeypatch):
    whole, improved, numbers = simcards.tips("sedma", jobs=1, **QUICK), Round.improved, []

    def stopping_once(self, *arguments):
        numbers.append(self._number)
        if numbers == [0, 1]:
            raise KeyboardInterrupt
        return improved(self, *arguments)

    monkeypatch.setattr(Round, "improved", stopping_once)
    with pytest.raises(simcards.Interrupted):
        simcards.tips("sedma", out="run", **QUICK)
    assert simcards.tips("sedma", out="run", **QUICK).tables["tips"].equals(whole.tables["tips"])
    assert numbers[:3] == [0, 1, 1]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--about sevns", "Did you mean sevens"),
        ("--effort much", "--effort is a number"),
        ("--sentences 21", "limited to 20"),
        ("--save best.py", "ends in .txt"),
        ("--save taken.txt", "exists already"),
    ],
)
def test_a_bad_option_is_refused_before_the_search(cli, words, message):
    Path("taken.txt").write_text("mine")
    code, _, err = cli(f"tips sedma {words}")
    assert code == 2
    assert message in err


@pytest.mark.parametrize("game", NAMES)
def test_handbook_is_greedy_with_the_sentences_that_the_question_gives(game):
    assert max(map(len, handbook_of(find_game(game)).LISTS)) <= 10
    tips = simcards.ask(f"{game}-tips", thorough=True, field="greedy", games=20).tables["tips"]
    for players, own in tips.groupby("players"):
        Path("book.txt").write_text("\n".join(["play like greedy", *own.tip]))
        compared = simcards.compare(game, "book.txt", "handbook", field="greedy", players=players, games=2_000)
        assert compared.tables["effects"].never_differed[0]


@pytest.mark.parametrize(("game", "players"), [("maija", "2-6"), ("sedma", "2-4")])
def test_handbook_beats_primer_but_for_a_tie_against_expert_in_two_player_maija(game, players):
    result = simcards.compare(game, "handbook", "primer", field=["expert", "master"], players=players, games=12_000)
    for row in result.tables["effects"].itertuples():
        is_the_tie = (game, row.players, row.field) == ("maija", 2, "expert")
        assert row.ci_low < 0 < row.ci_high if is_the_tie else row.effect > 0


def test_a_study_file_of_format_1_still_means_primer_by_handbook():
    Path("old.toml").write_text(
        'format = 1\nopponents = { handbook = "readers" }\n[[section]]\ngame = "sedma"\npolicies = ["Handbook"]\n'
        'baseline = "handbook:save_sevens=false"\nfields = "handbook"\ngames = 100\n'
        '[[section]]\nkind = "tips"\ngame = "maija"\npolicies = "handbook"\nfields = "greedy"\ngames = 100\n'
    )
    result = simcards.ask("old.toml")
    assert set(result.tables["effects"].policy) == {"primer"}
    assert {"primer:save_sevens=false", "primer:hoard=false"} < set(result.tables["effects"].baseline)


def test_the_sample_of_format_2_ranks_a_strategys_sentences():
    tables = simcards.ask(SAMPLES / "study-format-2.toml").tables
    assert tables["tips"].tip[0] == "Never beat only a part."
    assert "handbook" in set(tables["effects"].policy)


def test_a_stored_search_opens_whole():
    stored = simcards.load(SAMPLES / "tips-format-3")
    searched = json.loads((SAMPLES / "tips-format-3" / "trials.json").read_text())
    assert sentences(stored) == searched["sentences"]
    assert stored.tables["effects"].verdict[0] == "helps"


def test_one_list_is_found_for_several_table_sizes_and_keeps_to_all_its_subjects():
    found = simcards.tips("maija", field="greedy", about="trump, stock lasts", players="3,6", effort=0.02, games=200)
    assert set(found.tables["effects"].players) == {3, 6}
    assert len(found.tables["tips"])
    assert all("trump" in each and "the stock lasts" in each for each in found.tables["tips"].sentence)
