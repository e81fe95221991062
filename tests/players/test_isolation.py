"""A user's code learns no other seat's cards, remembers no other game, and upsets nothing."""

import json
import os
import sys
import threading
from pathlib import Path

import pytest

import simcards
from simcards import PolicyError, cards, sedma

SHARING = {
    "attribute": """
        @sedma.policy(compiled=False)
        class bot:
            seen = set()
            def __init__(self): self.seen.clear()
            def __call__(self, view, rng):
                self.seen.update(cards.each(view.hand))
                assert not sum(self.seen) & sedma.unseen(view)
                return sedma.greedy(view, rng)
    """,
    "global": """
        import helpers
        @sedma.policy(compiled=False)
        def bot(view, rng):
            helpers.seen = helpers.seen | view.hand if view.played[view.seat] else view.hand
            assert not helpers.seen & sedma.unseen(view)
            return sedma.greedy(view, rng)
    """,
}


@pytest.mark.parametrize("as_object", [False, True])
@pytest.mark.parametrize("place", SHARING)
def test_each_seat_has_its_own_copy_of_a_policy(policy_file, place, as_object):
    policy_file("seen = 0", "helpers.py")
    file = policy_file(SHARING[place])
    bot = simcards.load_policy("sedma", file) if as_object else file
    result = simcards.compare("sedma", bot, "greedy", games=40, jobs=1)
    assert result.tables["effects"].never_differed.all()
    assert simcards.replay("sedma", bot)[0]["moves"] == simcards.replay("sedma", "greedy")[0]["moves"]


def test_a_seat_has_its_own_copy_of_a_users_library_too(policy_file, monkeypatch):
    policy_file("seen = 0", "lib/helpers.py")
    monkeypatch.syspath_prepend("lib")
    assert simcards.simulate("sedma", policy_file(SHARING["global"], "club/bots.py"), games=10, jobs=1).games == 10


def test_an_error_in_an_object_shows_its_line():
    bot = sedma.policy(compiled=False)(lambda view, rng: 1 // 0)
    with pytest.raises(PolicyError, match=r'test_isolation.py", line .*\n.*1 // 0'):
        simcards.simulate("sedma", bot, games=1, jobs=1)


def test_editing_a_lucky_bot_does_not_stop_its_study(policy_file):
    source = bot_with("", ANY.format("random.randrange(12)"))
    options = {"games": 50, "jobs": 1, "progress": lambda *_: policy_file(f"{source}# edited")}
    assert simcards.simulate("sedma", [policy_file(source), "greedy"], **options).games == 50


def test_two_loads_of_a_file_are_two_policies(policy_file):
    policy_file("""
        IS_GOOD = open("model").read() == "good"
        @sedma.policy(compiled=False)
        def bot(view, rng):
            import helpers
            return helpers.PLAYERS[IS_GOOD](view, rng)
    """)
    policy_file("PLAYERS = sedma.random, sedma.greedy", "helpers.py")
    loads = []
    for model in ("bad", "good"):
        Path("model").write_text(model)
        loads.append(simcards.load_policy("sedma", "bots.py"))
    played, expected = (simcards.simulate("sedma", each, games=200, jobs=2) for each in (loads, ["random", "greedy"]))
    assert played.tables["seats"].win_rate.equals(expected.tables["seats"].win_rate)


def test_an_object_plays_with_the_callers_modules_as_they_are_now(policy_file, monkeypatch):
    policy_file("PICK = cards.lowest", "club_config.py")
    monkeypatch.syspath_prepend(".")
    config = __import__("club_config")
    monkeypatch.setattr(config, "PICK", cards.highest)
    bot = sedma.policy(compiled=False)(lambda view, rng: config.PICK(view.legal))
    [record] = simcards.replay("sedma", bot)
    del sys.modules["club_config"]
    assert record["moves"][0]["cards"] == record["hands"][0][-1:]


def test_an_object_that_cannot_be_sent_is_refused_with_the_way_out():
    lock = threading.Lock()
    bot = sedma.policy(compiled=False)(lambda view, rng: lock and sedma.greedy(view, rng))
    with pytest.raises(PolicyError, match="Put it in a policy file"):
        simcards.simulate("sedma", bot, games=1)


def bot_with(start, choice, first=""):
    return f"""
        import random, os, numpy, functools
        {start}
        @sedma.policy(compiled=False)
        def bot(view, rng):
            global moves
            {first}
            return {choice}
    """


ANY = "sedma.legal_moves(view)[{} % cards.count(view.legal)]"


@pytest.mark.parametrize(
    ("start", "choice"),
    [
        ("moves = 0", "sedma.greedy(view, rng) if moves > 3000 else sedma.random(view, rng)"),
        ("moves = 0", "sedma.greedy(view, rng) if moves > 100 else sedma.random(view, rng)"),
        ("moves = 0", ANY.format("moves // 3")),
        ("moves = 0", "sedma.greedy(view, rng) if random.random() < moves / 3000 else cards.lowest(view.legal)"),
    ],
    ids=["late", "early", "cycling", "with-luck"],
)
def test_a_memory_of_other_games_stops_the_study_at_its_line(cli, policy_file, start, choice):
    policy_file(bot_with(start, choice, "moves += 1"))
    code, out, err = cli("compare sedma bots.py greedy --players 2 --games 600 --jobs 1 --out run")
    assert code == 1
    assert out == ""
    assert "bots.py:bot remembers earlier games" in err
    assert f"line 10\n    return {choice}" in err
    assert not Path("run/tallies.npz").exists()


@pytest.mark.parametrize(
    ("start", "luck"),
    [
        ("", "random.randrange(12)"),
        ("own = random.Random(1)", "own.randrange(12)"),
        ("own = numpy.random.default_rng(1)", "own.integers(12)"),
        ("own = functools.cache(lambda: random.Random(1))", "own().randrange(12)"),
        ("", "os.urandom(1)[0]"),
    ],
)
def test_luck_of_its_own_is_valid(cli, policy_file, start, luck):
    policy_file(bot_with(start, ANY.format(luck)))
    found = cli("compare sedma bots.py greedy --players 2 --games 100 --jobs 1 --no-plots --format json").json
    assert found["warnings"] == []
    assert "bots.py:bot has luck of its own" in found["answer"]


def test_a_cache_or_a_count_that_changes_no_move_is_no_memory(cli, policy_file):
    policy_file(bot_with("moves, low = 0, functools.cache(cards.lowest)", "low(view.legal)", "moves += 1"))
    assert "luck" not in cli("check sedma bots.py --players 2 --games 50 --jobs 1 --format json").json["answer"]


@pytest.mark.parametrize(
    ("index", "code"), [("-1 if turn > 500 else 0", 1), ("luck.randrange(len(legal))", 0)], ids=["memory", "seeded"]
)
def test_a_programs_memory_is_told_from_its_luck(cli, index, code):
    Path("bot.py").write_text(
        "import json, random, sys\nluck = random.Random(1)\nfor turn, line in enumerate(sys.stdin):\n"
        "    legal = json.loads(line)['view']['legal']\n"
        f"    print(json.dumps({{'cards': [legal[{index}]]}}), flush=True)"
    )
    outcome = cli("simulate sedma --games 60 --jobs 1 --no-plots greedy", f'cmd:"{sys.executable}" -S bot.py')
    assert outcome.code == code, outcome.err
    assert ("remembers earlier games" in outcome.err) == bool(code)


def test_a_policy_has_a_working_folder_of_its_own(policy_file):
    policy_file(bot_with("home = os.path.abspath('club')", "cards.lowest(view.legal)", "os.chdir(home)"), "club/a.py")
    policy_file(bot_with("", "cards.lowest(view.legal)", "open('b.py').close()"), "b.py")
    here = Path.cwd()
    simcards.simulate("sedma", ["club/a.py", "b.py"], games=4, jobs=1, out="run", plots=False)
    assert Path.cwd() == here
    assert Path("run/result.json").exists()


def test_an_untidy_file_spoils_neither_the_output_nor_the_exit_nor_its_own_log(process, policy_file):
    start = "import threading; os.system('echo loaded'); threading.Thread(target=threading.Event().wait).start()"
    policy_file(bot_with(f"{start}; log = open('log', 'a')", "cards.lowest(view.legal)", "log.write('x'); print('hm')"))
    code, out, err = process("simulate sedma bots.py greedy --games 2 --jobs 1 --no-plots --format json")
    assert code == 0
    assert json.loads(out)["games"] == 2
    assert "loaded" in err
    assert "hm" in err
    assert Path("log").read_text()


@pytest.mark.parametrize(
    "command", ["simulate sedma bots.py --games 2", "advise sedma --hand 7C,AH,9S,KD --field bots.py"]
)
def test_a_hang_that_holds_the_interpreter_is_stopped_and_named(cli, policy_file, command):
    policy_file(bot_with("", "cards.nth(view.legal, 3 ** view.hand % 2)"))
    code, _, err = cli(f"{command} --jobs 1 --move-timeout 0.5")
    assert code == 1
    assert "the policy bots.py:bot made no move for 0.5 s" in err


def test_a_crash_in_training_is_named(policy_file):
    policy_file(bot_with("", "os._exit(3)"))
    with pytest.raises(PolicyError, match="exited with code 3 in deal 0"):
        simcards.train("sedma", players=2, against="bots.py", games=64, jobs=1)


def test_no_file_is_run_in_the_callers_process(policy_file):
    policy_file(bot_with("open('pid', 'w').write(str(os.getpid()))", "cards.lowest(view.legal)"))
    simcards.Table("sedma").ask("bots.py")
    assert int(Path("pid").read_text()) != os.getpid()
