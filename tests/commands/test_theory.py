"""`theory` measures the sentence, and nothing else."""

from pathlib import Path

import pytest

import simcards
from simcards.games import NAMES, find_game
from simcards.players.strategy import read_sentences


@pytest.mark.parametrize(
    ("game", "sentence"), [("maija", "never trump when stock > 60"), ("sedma", "never continue when stock > 60")]
)
def test_a_sentence_that_never_applies_gains_exactly_nothing_and_says_so(cli, game, sentence):
    result = simcards.theory(game, sentence, player=["random", "greedy", "master"], games=2_000)
    effects = result.tables["effects"]
    assert list(effects.effect) == [0, 0, 0]
    assert list(effects.changed) == [0, 0, 0]
    assert "never changed a move" in result.lead
    assert "no difference" not in str(result).partition("Seed")[0]


def test_its_effect_is_that_of_comparing_the_same_two_players():
    theory = simcards.theory(
        "maija", "never lead Maija while the stock lasts", player="greedy", players=2, games=20_000
    )
    compared = simcards.compare("maija", "hider", "greedy", players=2, games=20_000)
    assert theory.tables["effects"].effect[0] == pytest.approx(compared.tables["effects"].effect[0], abs=0.001)
    assert theory.lead.startswith("With 2 players, it helps a beginner (4.")


@pytest.mark.parametrize("field", ["greedy", "random"])
def test_changed_is_the_share_of_games_whose_moves_differ(field):
    Path("mine.txt").write_text("play like greedy\nnever lead a nine")

    def games(policy):
        seatings = [[policy, field], [field, policy]]
        return [record["moves"] for each in seatings for record in simcards.replay("sedma", each, games=30)]

    differing = sum(one != other for one, other in zip(games("mine.txt"), games("greedy"), strict=True))
    result = simcards.theory("sedma", "never lead a nine", player="greedy", field=field, players=2, games=60)
    assert differing
    assert result.tables["effects"].changed[0] == pytest.approx(differing / 60)


def test_swapping_the_theory_and_its_alternative_turns_the_sign():
    def gain(one, other):
        return simcards.theory("sedma", one, instead_of=other, player="greedy", games=2_000).tables["effects"].effect[0]

    assert gain("always lead a seven", "never lead a seven") == -gain("never lead a seven", "always lead a seven") != 0


def test_it_is_said_back_before_playing_and_saved_with_one_chart(cli):
    code, _, err = cli("theory sedma --player greedy --games 100 --out run", "Never lead aces if stock<5.")
    assert code == 0
    assert err.startswith("The theory: never lead an ace when the stock has at most 4 cards.")
    assert list(simcards.load("run").charts) == ["effects"]


def test_a_sentence_that_is_not_understood_exits_with_2(cli):
    code, out, err = cli("theory sedma", "never lead an acee")
    assert (code, out) == (2, "")
    assert "Did you mean ace" in err


@pytest.mark.parametrize("game", NAMES)
def test_every_example_of_the_vocabulary_is_a_sentence(game):
    for example in simcards.theory(game).tables["vocabulary"].example:
        assert str(read_sentences(find_game(game), [example])[0]) == example


def test_a_summary_of_players_among_their_equals_does_not_blame_the_opponents():
    players = ["greedy", "random", "primer"]
    theory = ["never lead an ace unless I hold a seven", "never play a seven when the trick is worth at most 10 points"]
    assert "depends on the player" in simcards.theory("sedma", theory, player=players, players="2-4", games=5_000).lead


def test_ask_points_to_it(cli):
    assert "simcards theory" in cli("ask", "never lead an ace").err
