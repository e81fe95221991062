"""Policies that are ordinary Python."""

import functools
import io
import os
import pickle
import subprocess
import sys
from pathlib import Path

import pytest

import simcards
from simcards import PolicyError, Rng, cards, maija, sedma

MEMO = """
    import functools
    from dataclasses import dataclass, field

    @functools.cache
    def worth(card):
        return cards.rank(card) % 3

    @sedma.policy(compiled=False)
    @dataclass
    class memo:
        '''Its moves depend on all that it has been told and asked.'''
        patience: Annotated[int, simcards.Range(1, 5)] = 3
        seen: list = field(default_factory=list)
        STEP = 7

        def observe(self, seat, move):
            self.seen.append(seat + cards.rank(move))

        def __call__(self, view, rng):
            import helpers
            self.seen.append(memo.STEP + rng.below(self.patience))
            moves = sorted(sedma.legal_moves(view), key=worth)
            return moves[helpers.mix(self.seen) % len(moves)]
"""


@pytest.fixture
def memo(policy_file):
    policy_file("def mix(numbers): return sum(place * each for place, each in enumerate(numbers))", "helpers.py")
    return policy_file(MEMO)


def plain(face, policy):
    return face.policy(compiled=False)(lambda view, rng: policy(view, rng))


def note(value):
    """Lets a policy tell the test something from its worker process."""
    with Path("notes").open("ab") as file:
        pickle.dump(value, file)


def notes():
    with Path("notes").open("rb") as file:
        return [pickle.load(file) for _ in iter(file.peek, b"")]


def numbers(result):
    return {name: table.select_dtypes("number").to_csv() for name, table in result.tables.items()}


@pytest.mark.parametrize(
    ("face", "name", "rules"),
    [
        (maija, "random", {"trump": "marriage"}),
        (maija, "greedy", {}),
        (sedma, "random", {"match": "wins:3"}),
        (sedma, "master", {"open_partners": True}),
    ],
)
def test_a_plain_twin_plays_the_very_same_games(face, name, rules):
    policy = getattr(face, name)
    twins = [plain(face, policy)] + [face.policy(compiled=False)(policy.function)] * (name != "master")
    seats = ["random", "greedy", "random"]
    compiled, *others = (
        numbers(simcards.simulate(policy.game, [each, *seats], rules=rules, games=60, jobs=1))
        for each in (policy, *twins)
    )
    assert others == [compiled] * len(twins)


def test_it_gets_the_view_that_a_table_shows():
    @sedma.policy(compiled=False)
    def spy(view, rng):
        note(view)
        return sedma.random(view, rng)

    simcards.simulate("sedma", spy, rules={"match": "deals:2"}, games=1, jobs=1)
    table, expected = simcards.Table("sedma", rules={"match": "deals:2"}), []
    for record in simcards.replay("sedma", "random", rules={"match": "deals:2"}):
        for move in record["moves"]:
            expected.append(table.view())
            table.play(move["cards"])
    assert list(map(repr, notes()[: len(expected)])) == list(map(repr, expected))
    assert notes()[: len(expected)] == expected


@pytest.mark.parametrize(("game", "rules"), [("maija", {}), ("sedma", {"match": "deals:3"})])
def test_a_class_is_made_for_each_seat_of_each_game_and_told_of_every_move_but_a_stop(game, rules):
    def heard():
        by_object = {}
        for name, move in notes():
            by_object.setdefault(name, []).append(move)
        Path("notes").unlink()
        return list(by_object.values())

    @getattr(simcards, game).policy(compiled=False)
    class listener:
        def __init__(self):
            name = os.urandom(8)
            self.observe = lambda seat, move: note((name, {"seat": seat, "cards": cards.names(move)}))

        def __call__(self, view, rng):
            return getattr(simcards, game).random(view, rng)

    seats, games = [listener, "random", listener], []
    for number in range(3):
        records = simcards.replay(game, "random", players=3, rules=rules, deal=number)
        games += [[move for record in records for move in record["moves"] if move["cards"] or game == "maija"]] * 2
    simcards.simulate(game, seats, rules=rules, games=3, jobs=1)
    assert {str(each) for each in heard()} == set(map(str, games))
    simcards.replay(game, seats, rules=rules, games=3)
    assert heard() == games


def test_results_are_the_same_for_any_jobs_and_after_an_interruption(cli, memo):
    command = "compare sedma bots.py:memo:patience=2 greedy --players 3 --format json --no-plots --games"
    whole = cli(f"{command} 600 --jobs 1 --out one").json
    assert whole["warnings"] == []
    assert cli(f"{command} 150 --jobs 1 --out two").code == 0
    resumed = cli(f"{command} 600 --jobs 2 --out two --resume")
    assert "Resuming" in resumed.err
    assert resumed.json == whole
    Path("bots.py").write_text(Path("bots.py").read_text().replace("STEP = 7", "STEP = 8"))
    assert "different run" in cli(f"{command} 900 --jobs 1 --out two --resume").err


def test_a_policy_from_a_script_reaches_the_workers_with_its_cached_helpers():
    @functools.cache
    def depth(count):
        return 0 if count == 0 else 1 + depth(count - 1)

    @sedma.policy(compiled=False)
    def local(view, rng):
        return cards.nth(view.legal, depth(view.stock_size) % cards.count(view.legal))

    one, two = (numbers(simcards.simulate("sedma", [local, "greedy"], games=100, jobs=jobs)) for jobs in (1, 2))
    assert one == two
    assert pickle.loads(pickle.dumps(local)).compiled is False


def test_a_table_asks_a_class_as_a_game_would_and_changes_nothing(policy_file):
    policy_file(
        MEMO.replace("rng.below(self.patience)", "1").replace("import helpers", "").replace("helpers.mix", "sum")
    )
    [record] = simcards.replay("sedma", ["bots.py", "greedy"], deal=3)
    table = simcards.Table("sedma", players=2, deal=3)
    for number, move in enumerate(record["moves"]):
        if table.seat == 0:
            fresh = simcards.Table.from_record(record, moves=number)
            asked = [each.ask("bots.py") for each in (table, table, table.copy(), fresh)]
            assert list(map(cards.names, asked)) == [move["cards"]] * 4
        table.play(move["cards"])


def test_every_study_takes_it(cli, memo):
    for command in (
        "sweep sedma bots.py --vary patience=1,2 --field greedy",
        "tune sedma bots.py --generations 1 --trial-games 8",
        "tournament sedma bots.py greedy --mixed",
        "ask feed-partner --field bots.py",
        "check sedma bots.py --players 2",
    ):
        assert cli(f"{command} --games 8 --jobs 1 --no-plots --format json").json["warnings"] == []
    assert cli("replay sedma bots.py greedy --find loss").code == 0


def test_a_network_trains_against_a_twin_as_against_its_original():
    @sedma.policy(compiled=False)
    class twin:
        def __init__(self):
            self.heard = []
            self.observe = lambda seat, move: self.heard.append(move)

        def __call__(self, view, rng):
            assert sum(self.heard) == sum(view.played)
            return sedma.random(view, rng)

    for name, against in (("plain", twin), ("compiled", "random")):
        simcards.train("sedma", players=2, against=against, games=64, jobs=1, out=name, plots=False)
    plain, compiled = (simcards.load_policy("sedma", f"{name}/player.npz") for name in ("plain", "compiled"))
    assert (plain.weights == compiled.weights).all()


def test_what_it_calls_of_ours_stays_compiled(monkeypatch):
    view = sedma.position("7C AH 9S KD", players=2)
    expected = sedma.rated_moves(view), sedma.expert(view, Rng(1), count_cards=False)
    found = []

    @sedma.policy(compiled=False)
    def caller(_, rng):
        calls = []
        sedma.rated_moves(view)  # compiling it evaluates lazy annotations, which are code of those files
        sedma.expert(view, Rng(1), count_cards=False)
        sys.setprofile(lambda frame, event, argument: calls.append(frame.f_code.co_filename))
        found.append((sedma.rated_moves(view), sedma.expert(view, Rng(1), count_cards=False)))
        sys.setprofile(None)
        found.append([file for file in calls if file.endswith(("perception.py", "expert.py"))])
        return sedma.greedy(_, rng)

    simcards.Table("sedma").ask(caller)
    assert found == [expected, []]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("return {}['x']", ["raised an exception", "line 7", "KeyError"]),
        ("raise SystemExit(0)", ["raised an exception", "SystemExit"]),
        ("pass", ["returned no move"]),
        ("return '7H'", ["It returned '7H', which is not a set of cards"]),
        ("return 1 << 70", ["not a set of cards"]),
        ("return view.hand", ["a move is one card"]),
        ("while True: pass", ["made no move for 0.3 s"]),
    ],
)
def test_a_failure_is_named_and_its_command_shows_it_again(cli, policy_file, body, expected):
    policy_file(
        f"""
        @sedma.policy(compiled=False)
        def bot(view, rng):
            if view.stock_size: return sedma.random(view, rng)
            {body}
    """
    )
    timeout = "--move-timeout 0.3" if "while" in body else ""
    code, out, err = cli(f"simulate sedma greedy bots.py --games 10 --jobs 1 {timeout}")
    again = cli(f"{err.partition('To see it again: simcards ')[2]} {timeout}")
    assert code == 1
    assert out == ""
    assert again.code == 1
    for each in (*expected, "the policy bots.py:bot", "deal 0, seat 1", "Its view"):
        assert each in err
        assert each in again.err


def test_a_failure_on_hearing_of_a_move_names_the_listener(cli, policy_file):
    policy_file("""
        @sedma.policy(compiled=False)
        class deaf:
            def observe(self, seat, move): assert seat != 0
            def __call__(self, view, rng): return sedma.greedy(view, rng)
    """)
    for command in ("simulate --games 5 --jobs 1", "replay"):
        assert "bots.py:deaf raised an exception in deal 0, seat 2" in cli(f"{command} sedma greedy greedy bots.py").err


def test_a_debugger_works_with_one_job_and_is_not_timed(cli, policy_file, monkeypatch):
    policy_file("""
        stops = [True]
        @sedma.policy(compiled=False)
        def bot(view, rng):
            if stops and stops.pop():
                breakpoint()
            return cards.lowest(view.legal)
    """)
    typed = "import time; time.sleep(1.5)\np 'cards:', cards.count(view.hand)\nc\n"
    monkeypatch.setattr("sys.stdin", io.StringIO(typed))
    code, _, err = cli("simulate sedma bots.py greedy --games 2 --jobs 1 --move-timeout 1 --no-plots")
    assert code == 0, err
    assert "('cards:', 4)" in err


def test_what_can_be_a_policy():
    class silent:
        pass

    class bot:
        def __init__(self, depth: int = 2, path: str = "model.pkl", model=None):
            self.depth = depth

        def __call__(self, view, rng):
            return self.depth

    with pytest.raises(PolicyError, match=r"compiled=False"):
        sedma.policy(bot)
    with pytest.raises(PolicyError, match="__call__"):
        sedma.policy(compiled=False)(silent)
    made = sedma.policy(compiled=False)(bot)

    @sedma.policy(compiled=False)
    class heir(made):
        pass

    assert made.values == {"depth": 2}
    assert heir.using(depth=5)(None, None) == 5
    assert made(None, None, 4) == 4


def test_it_finds_its_own_module_as_it_plays_and_still_travels_whole(policy_file):
    policy_file("class Note: pass", "helpers.py")
    policy_file("""
        import dataclasses, pickle, helpers
        @sedma.policy(compiled=False)
        def bot(view, rng):
            @dataclasses.dataclass
            class Choice:
                card: "int"
            return Choice(pickle.loads(pickle.dumps((helpers.Note(), cards.lowest(view.legal))))[1]).card
    """)
    table = simcards.Table("sedma")
    assert table.ask("bots.py") == cards.lowest(table.view().hand)
    pickled = pickle.dumps(simcards.load_policy("sedma", "bots.py"))
    subprocess.run(
        [sys.executable, "-P", "-c", "import pickle, sys; pickle.load(sys.stdin.buffer)"], input=pickled, check=True
    )
