"""Sentences narrow the moves of any policy, and do nothing else."""

import functools
import sys
from pathlib import Path
from random import Random

import pytest
from tables import SAMPLES

import simcards
from simcards import InputError, Rng, Table, cards, jit, maija, sedma
from simcards.games import find_game, lookahead_of, vocabulary_of
from simcards.players.compiled import CompiledPlayer
from simcards.players.entrant import Entrant
from simcards.players.strategy import obeying, read_sentences
from simcards.table.playthrough import Playthrough

GRANDMA = SAMPLES / "strategy-format-1.txt"


def strategy(base, *sentences, name="mine.txt"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text("\n".join([f"play like {base}", *sentences]), encoding="utf-8")
    return name


def compiled(game, base, *sentences):
    found = find_game(game)
    return CompiledPlayer(found, Entrant.of(obeying(found.built_in(base), read_sentences(found, sentences), "mine")))


@functools.cache
def positions(game):
    """Returns tables from games of random moves, at which the legal moves are few enough to list."""
    chance, found = Random(1), []
    for number in range(12):
        table = Playthrough(find_game(game).setup(2 + number % 3), 1, number)
        while not table.over and len(table.moves) < 70 and cards.count(table.view().hand) < 12:
            if getattr(table.view(), "idle", 0) < 6:
                found.append(table.copy())
            table.play(chance.choice(list(table.legal_moves())))
    return found


def longest(hand):
    return max(cards.count(hand & suit) for suit in cards.SUITS)


# Each sentence with what it allows, stated afresh.
MEANINGS = {
    "maija": {
        "never lead a trump": lambda view, move: view.table or not move & view.trumps,
        "always lead a plain card": lambda view, move: view.table or move & ~view.trumps,
        "always lead exactly 2 cards": lambda view, move: view.table or cards.count(move) == 2,
        "always lead my highest card": lambda view, move: view.table or move & cards.rank_of(cards.highest(view.hand)),
        "always lead my longest plain suit": lambda view, move: (
            view.table
            or (
                move & ~view.trumps
                and cards.count(view.hand & cards.suit_of(move)) == longest(view.hand & ~view.trumps)
            )
        ),
        "always save trumps": lambda view, move: not move & view.hand & view.trumps,
        "always play an ace": lambda view, move: move & view.hand & cards.ACES,
        "always keep at least 2 spades in hand": lambda view, move: cards.count(view.hand & cards.SPADES & ~move) > 1,
        "always beat with an ace": lambda view, move: not view.table or move & view.hand & cards.ACES,
        "always trump when stock > 10": lambda view, move: (
            not view.table or view.stock_size <= 10 or move & view.hand & ~cards.suit_of(view.table)
        ),
        "always pick up exactly 1 card": lambda view, move: not view.table or cards.count(view.table & ~move) == 1,
        "never beat only a part unless I hold Maija": lambda view, move: (
            not view.table or view.hand & maija.MAIJA or move & view.table in (0, view.table)
        ),
    },
    "sedma": {
        "never lead an ace unless I hold a seven": lambda view, move: (
            view.trick or view.hand & sedma.SEVENS or not move & cards.ACES
        ),
        "always play a red card": lambda view, move: move & (cards.HEARTS | cards.DIAMONDS),
        "always lead a paired card": lambda view, move: (
            view.trick or (not move & sedma.SEVENS and cards.count(view.hand & cards.rank_of(move)) > 1)
        ),
        "never feed my partner a blank": lambda view, move: (
            not (view.trick and view.players == 4 and view.holder == view.seat ^ 2 and move & sedma.BLANKS)
        ),
        "never take the trick": lambda view, move: not view.trick or not move & (view.led | sedma.SEVENS),
        "always continue when points in the trick < 20": lambda view, move: (
            not view.can_stop or cards.count(view.trick & sedma.POINT_CARDS) > 1 or move != sedma.STOP
        ),
    },
}
SECOND = {"maija": "never lead a spade", "sedma": "never play a blank"}


@pytest.mark.parametrize("base", ["greedy", "master"])
@pytest.mark.parametrize(("game", "sentence"), [(game, each) for game in MEANINGS for each in MEANINGS[game]])
def test_every_move_obeys_the_first_sentence_wherever_a_legal_move_can(game, sentence, base):
    allows, player, bare = MEANINGS[game][sentence], compiled(game, base, sentence, SECOND[game]), compiled(game, base)
    overruled = 0
    for table in positions(game):
        view, move = table.view(), player.choose(table.state, Rng(1))
        assert move in table.legal_moves()
        if any(allows(view, each) for each in table.legal_moves()):
            assert allows(view, move), view
            overruled += not allows(view, bare.choose(table.state, Rng(1)))
    assert overruled or base == "greedy"  # which keeps some of them anyway


@pytest.mark.parametrize(("game", "sentence"), [(game, each) for game in MEANINGS for each in MEANINGS[game]])
def test_the_bases_own_move_stands_if_it_obeys_or_none_does(game, sentence):
    allows, player, bare = MEANINGS[game][sentence], compiled(game, "master", sentence), compiled(game, "master")
    for table in positions(game):
        view, own = table.view(), bare.choose(table.state, Rng(1))
        if allows(view, own) or not any(allows(view, each) for each in table.legal_moves()):
            assert player.choose(table.state, Rng(1)) == own


def test_master_plays_moves_that_are_not_among_its_candidates():
    player = compiled("maija", "master", "always beat with an ace")
    assert any(
        player.choose(table.state, Rng(1)) not in dict(maija.rated_moves(table.view())) for table in positions("maija")
    )


@pytest.mark.parametrize("game", MEANINGS)
def test_no_choice_depends_on_hidden_cards(game):
    found, words, differed = find_game(game), vocabulary_of(find_game(game)), 0
    action = next(iter(MEANINGS[game])).partition(" unless")[0]
    conditions = [each.clause(words.kinds[0]).text for each in words.conditions]
    players = [compiled(game, "master", f"{action} when {each}") for each in conditions]
    for table in positions(game)[::5]:
        other = table.state.copy()
        lookahead_of(found).sample(table.view(), Rng(2), other)
        differed += other.hands != table.state.hands
        assert [each.choose(other, Rng(1)) for each in players] == [
            each.choose(table.state, Rng(1)) for each in players
        ]
    assert differed


def test_hiding_in_a_sentence_is_hider():
    hiding = strategy("greedy", "never lead Maija while the stock lasts")
    effects = simcards.compare("maija", hiding, "hider", field="greedy", players="2-6", games=20_000).tables["effects"]
    assert effects.effect.abs().max() < 0.001


def test_a_new_sentence_compiles_nothing(monkeypatch):
    compiled("maija", "greedy", "never trump")
    monkeypatch.setattr(jit, "compile_entry", None)
    assert compiled("maija", "greedy", "always lead my shortest suit when I hold Maija", "never pick up").address


def test_sentences_give_way_before_a_game_goes_round_in_circles():
    endings = simcards.simulate("maija", strategy("greedy", "always pick up everything"), games=500).tables["seats"]
    assert endings.stalemate_rate.max() < 0.5


@pytest.mark.parametrize("decorator", ["@sedma.policy", "@sedma.policy(compiled=False)"])
def test_a_users_policy_can_be_the_base(policy_file, decorator):
    policy_file(f"{decorator}\ndef bot(view, rng, keep: int = 1): return cards.lowest(view.legal)", "club/bots.py")
    name = strategy("bots.py:bot:keep=2", "never lead a seven", name="club/mine.txt")
    for record in simcards.replay("sedma", [name, name], games=3):
        for row in simcards.positions([record]).itertuples():
            assert row.trick or not row.move & sedma.SEVENS or row.hand & ~sedma.SEVENS == 0
    [row] = (
        simcards.theory("sedma", "never lead a seven", player="club/bots.py", players=2, games=60)
        .tables["effects"]
        .itertuples()
    )
    assert row.changed > 0


def test_a_users_base_is_corrected_alike_compiled_or_not(policy_file):
    def moves(decorator, name):
        policy_file(f"{decorator}\ndef bot(view, rng): return maija.greedy(view, rng)", f"{name}.py")
        player = strategy(f"{name}.py", "never lead Maija while the stock lasts", "never trump", name=f"{name}.txt")
        return [record["moves"] for record in simcards.replay("maija", [player] * 3, games=20)]

    assert moves("@maija.policy", "compiled") == moves("@maija.policy(compiled=False)", "plain")


def test_a_program_can_be_the_base():
    Path("bot.py").write_text(
        "import json, sys\nfor line in sys.stdin:\n"
        "    print(json.dumps({'cards': json.loads(line)['view']['legal'][:1]}), flush=True)"
    )
    name = strategy(f'cmd:"{sys.executable}" bot.py', "always lead an ace")
    rows = simcards.positions(simcards.replay("sedma", [name, name], games=2))
    leads = rows[(rows.trick == 0) & (rows.hand & cards.ACES != 0)]
    assert len(leads)
    assert (leads.move & cards.ACES != 0).all()


@pytest.mark.parametrize("base", ["greedy", "master"])
def test_a_loaded_strategy_moves_as_it_does_in_a_study(base):
    policy = simcards.load_policy("maija", strategy(base, "always lead my highest card", "never trump"))
    player = CompiledPlayer(find_game("maija"), Entrant.of(policy))
    for table in positions("maija")[:40]:
        assert policy(table.view(), Rng(1)) == player.choose(table.state, Rng(1))


def test_a_strategy_may_build_on_another_and_pass_settings_on():
    strategy("greedy:hide_until=3", "never trump", name="club/first.txt")
    policy = simcards.load_policy("maija", strategy("club/first.txt", "never pick up") + ":save_trumps=true")
    assert list(map(str, policy.sentences)) == ["never pick up", "never trump"]
    assert policy.values == {"hide_until": 3, "save_trumps": True}


def test_a_base_may_be_in_the_home_folder(monkeypatch):
    strategy("greedy", "never lead a ten", name="home/first.txt")
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(Path("home").resolve()))
    assert simcards.load_policy("sedma", strategy("~/first.txt", name="club/mine.txt")).sentences


def test_the_sample_of_format_1_plays_as_it_did():
    wins = simcards.simulate("maija", [GRANDMA, "greedy", "greedy"], games=1_000).tables["seats"].win_rate[0]
    assert wins == pytest.approx(0.80333, abs=1e-5)


def test_a_folders_strategies_enter_its_cup_and_its_notes_dont():
    strategy("greedy", "never lead an ace", name="club/ann.txt")
    strategy("greedy", "never lead an acorn", name="club/ben.txt")
    Path("club/notes.txt").write_text("Bring cake.")
    result = simcards.tournament("sedma", ["club", "greedy"], players=2, games=100, on_failure="disqualify")
    assert set(result.tables["standings"].policy) == {str(Path("club/ann.txt")), "greedy"}
    assert "line 2" in result.tables["disqualified"].reason[0]


def test_an_edited_strategy_is_another_run():
    simcards.compare("sedma", strategy("greedy", "never lead an ace"), "greedy", games=100, out="run", plots=False)
    with pytest.raises(InputError, match="another"):
        simcards.compare("sedma", strategy("greedy", "never lead a ten"), "greedy", games=100, out="run", plots=False)


@pytest.mark.parametrize("policy", [GRANDMA, "handbook"])
def test_replay_shows_the_sentence_that_decided_a_move(cli, policy):
    assert "Because: never beat" in cli("replay maija --games 3", policy).out


def test_an_opponents_sentence_is_not_told_to_a_seat():
    table = Playthrough(find_game("maija").setup(2), 1, 0)
    entrant = Entrant.of(simcards.load_policy("maija", GRANDMA))
    while not table.over:
        table.let_play(entrant)
    assert "Because" in table.narrate()
    assert "Because" not in table.narrate(seat=0)


@pytest.mark.parametrize("game", MEANINGS)
def test_the_starter_runs_as_it_is(cli, game):
    assert cli(f"new-policy {game} mine.txt").code == 0
    assert cli(f"check {game} mine.txt --games 50").code == 0
    assert Table(game).ask("mine.txt") in Table(game).legal_moves()


def test_a_switch_of_primer_given_to_handbook_points_to_primer():
    with pytest.raises(InputError, match="Did you mean primer:hoard=false"):
        simcards.load_policy("maija", "handbook:hoard=false")


def test_a_tuned_strategy_keeps_its_sentences():
    simcards.tune("maija", GRANDMA, players=2, generations=1, trial_games=8, games=10, save="tuned.py")
    assert len(simcards.load_policy("maija", "tuned.py").sentences) == 3


def test_a_list_as_people_type_it_reads_like_a_clean_one():
    typed = "\ufeffPlay like Greedy.\r\n\r\n1. Never beat only a part.  # the big one\r\n- never trump when stock>6\r\n"
    Path("typed.TXT").write_bytes(typed.encode())
    assert simcards.load_policy("maija", "typed.TXT").sentences == simcards.load_policy("maija", GRANDMA).sentences[:2]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("never trump", "line 1: a strategy file starts by naming its base"),
        ("play like greedy\n\nnever trunp", "line 3: 'trunp' is not understood"),
        ("play like greedy\nformat 2", "Upgrade simcards"),
        ("play like mine.txt", "plays like itself"),
        ("play like gredy", "unknown maija policy"),
        ("play like greedy" + "\nnever trump" * 31, "the limit is 30"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(cli, text, message):
    Path("mine.txt").write_text(text)
    code, _, err = cli("compare maija mine.txt greedy")
    assert code == 2
    assert message in err
