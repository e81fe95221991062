"""`play`."""

import contextlib
import io
import json
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import simcards
from simcards import cards
from simcards.games import dialogue_of, find_game

CARD = re.compile(r"\b(?:10|[2-9JQKA])[CDHS]\b")


@pytest.fixture
def play(cli, monkeypatch):
    def typing(words, typed, encoding="utf-8"):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(typed.encode(encoding))))
        monkeypatch.setenv("COLUMNS", "80")
        monkeypatch.setenv("LINES", "24")
        return cli(f"play {words} --ascii")

    return typing


def saved(name="game.jsonl"):
    return [json.loads(line) for line in Path(name).read_text().splitlines()]


def without_names(records):
    return [{**record, "policies": None} for record in records]


@pytest.mark.parametrize(
    ("game", "players", "rule"),
    [
        ("maija", 2, "hand=6"),
        ("maija", 3, "stock=false"),
        ("maija", 6, "trump=marriage"),
        ("sedma", 4, "match=deals:2"),
        ("sedma", 4, "open_partners=true"),
    ],
)
def test_auto_plays_masters_game_on_a_small_screen_that_hides_what_it_should(play, game, players, rule):
    code, out, _ = play(f"{game} --players {players} --rule {rule} --seed 7 --save game.jsonl", "auto\n" * 300)
    rules = dict([rule.split("=")])
    assert code == 0
    assert without_names(saved()) == without_names(
        simcards.replay(game, "master", players=players, rules=rules, seed=7)
    )
    assert max(map(len, out.splitlines())) < 80
    screens = iter(out.split("> auto\n"))
    table, public = simcards.Table(game, players, rules, seed=7), set()
    for record in saved():
        for move in record["moves"]:
            if table.seat == 0:
                screen, view = next(screens), table.view()
                assert len(screen.splitlines()) <= 24
                hand = CARD.findall(screen.partition("Your hand:")[2])
                assert hand == sorted(cards.names(view.hand), key=lambda name: name[-1])
                hidden = cards.names(getattr(simcards, game).unseen(view))
                assert not set(CARD.findall(screen)) & set(hidden) - public
                public = set()
            table.play(move["cards"])
        public = set(cards.names(cards.ALL))  # of the last deal, whose end is on the next screen
    assert "The seed was 7" in next(screens)


def test_mistakes_are_explained_and_asked_again_and_undo_takes_a_move_back(play):
    table = simcards.Table("sedma", 2, seed=3)
    first, second, *_ = cards.names(table.view().hand)
    foreign = cards.show(cards.lowest(table.view(1).hand))
    typed = [
        "undo",
        "banana",
        "hnit",
        "",
        "stop",
        foreign,
        "x" * 5000,
        "hint",
        first.lower(),
        "UNDO",
        second[:-1],
        "quit",
        "auto",
    ]
    code, out, _ = play("sedma --players 2 --against greedy --seed 3 --save game.jsonl", "\r\n".join(typed), "utf-16")
    for told in (
        "no move to take back",
        "'banana' is not a card",
        "mean `hint`",
        "must be played",
        f"{foreign} is not in your hand",
        "): lead a",
        "is taken back",
        "You left",
    ):
        assert told in out
    [record] = saved()
    assert code == 0
    assert record["moves"][0]["cards"] == [second]
    assert "result" not in record
    assert len(simcards.review("game.jsonl", seat=0, playouts=10).tables["moves"]) == 1


def test_at_the_end_it_names_the_players_costliest_moves(play):
    [record] = simcards.replay("sedma", ["random", "greedy"], seed=2)
    typed = "\n".join(" ".join(move["cards"]) or "stop" for move in record["moves"] if move["seat"] == 0)
    out = play("sedma --players 2 --against greedy --seed 2", typed).out
    found = play("sedma --players 2 --against greedy --seed 2 --format json", typed).json
    assert [row["wins"] for row in found["tables"]["outcome"]] == record["result"]["wins"]
    assert {row["seat"] for row in found["tables"]["moves"]} == {0}
    assert 0 < len(found["tables"]["costliest"]) <= 3
    for row in found["tables"]["costliest"]:
        assert f"Move {row['move']}. Hand" in out


def test_each_game_has_a_fresh_seed_and_saving_loses_nothing(play):
    outs = [play("sedma --against greedy --against random --save game.jsonl", "").out for _ in range(3)]
    for record, out in zip(saved(), outs, strict=True):
        assert f"Seed {record['seed']}." in out
    assert len({record["seed"] for record in saved()}) > 1
    assert saved()[0]["policies"] == ["you", "greedy", "random"]
    assert play("sedma --against greedy --against greedy --players 4", "").code == 2


def test_a_record_is_added_only_to_a_file_of_records(play):
    [record], file = simcards.replay("sedma", "greedy"), Path("game.jsonl")
    for content, reason in (
        (b"mine", "other than game records"),
        (b'{"format": 2, "game": "sedma", "study": "review"}', "other than game records"),
        (json.dumps([record]).encode(), "JSON array"),
        (json.dumps(record).encode("utf-16"), "not UTF-8"),
    ):
        file.write_bytes(content)
        code, _, err = play("sedma --against greedy --save game.jsonl", "")
        assert code == 2
        assert reason in err
        assert file.read_bytes() == content
    file.write_text(json.dumps({"players": 4, **record}, indent=1), encoding="utf-8-sig")
    assert play("sedma --against greedy --save game.jsonl", "auto\n" * 40).code == 0
    assert len(simcards.review(file, seat=0, playouts=10).tables["moves"].groupby("record")) == 2


def test_the_result_is_told_before_the_review_and_a_wrong_table_before_the_game(play, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr("simcards.commands.play.InteractiveGame._review", interrupt)
    code, out, _ = play("sedma --against greedy --seed 5", "auto\n" * 40)
    assert code == 130
    assert "The seed was 5" in out
    code, _, err = play("sedma --against greedy --format csv --table nonsense", "")
    assert code == 2
    assert "Your hand" not in err


@pytest.mark.parametrize("game", ["maija", "sedma"])
def test_every_move_reads_back_from_its_name(game):
    dialogue, table = dialogue_of(find_game(game)), simcards.Table(game, 3)
    while not table.over:
        for move in table.legal_moves():
            name = dialogue.name_move(table.view(), move)
            for typed in (name, cards.with_symbols(name)):
                assert dialogue.likeness(dialogue.read_move(table.view(), typed)) == dialogue.likeness(move)
        table.play(table.ask("random"))


def test_beaters_alone_will_do_where_it_is_clear_what_they_beat():
    read, view = (
        dialogue_of(find_game("maija")).read_move,
        simcards.maija.position("QS 3S 6H 4C KD", "5H 8H", trump="C"),
    )
    assert [cards.show(read(view, each)) for each in ("6h", "4c 6h, take none")] == ["5H 6H", "4C 5H 6H 8H"]
    assert {read(view, each) for each in ("take", "Take both!", "pick up the cards", "take 5♥ and 8h")} == {cards.NONE}
    for typed in ("pick up 8h and beat 5h with 4c", "4c, take 8H", "beat 5h with 4c and take the rest"):
        assert cards.show(read(view, typed)) == "4C 5H"
    for typed, reason in (
        ("4c", "say what you beat"),
        ("KD", "can't beat"),
        ("take 5h with 6h", "6H is not on the table"),
        ("take nothing", "names no card"),
        ("take 5h", "would be 5H 8H"),
        ("beat 5h with 6h and pick up 5h", "would be 8H"),
    ):
        with pytest.raises(simcards.InputError, match=reason):
            read(view, typed)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
@pytest.mark.parametrize("ending", ["SIGINT", "SIGHUP", "SIGTERM"])
def test_ctrl_c_or_another_signal_at_a_terminal_keeps_the_record(ending):
    terminal, its_end = os.openpty()
    arguments = "-m simcards play sedma --against greedy --seed 1 --save game.jsonl"
    game = subprocess.Popen([sys.executable, *arguments.split()], stdin=its_end, stdout=its_end, stderr=its_end)
    os.close(its_end)

    def wait_for_a_prompt(shown=b""):
        while not shown.endswith(b"> "):
            shown += os.read(terminal, 4096)

    wait_for_a_prompt()
    os.write(terminal, cards.show(cards.lowest(simcards.Table("sedma").view().hand)).encode() + b"\n")
    wait_for_a_prompt()
    for _ in range(20):  # readline misses a signal that comes just before it starts to wait
        time.sleep(0.3)
        game.send_signal(getattr(signal, ending))
        with contextlib.suppress(subprocess.TimeoutExpired):
            game.wait(10)
            break
    game.kill()
    os.close(terminal)
    assert game.returncode == 130
    assert len(saved()[0]["moves"]) >= 4


def test_a_game_that_does_not_fit_in_the_file_is_printed_and_the_file_is_as_before(play):
    resource = pytest.importorskip("resource")
    words, file = "sedma --against greedy --seed 1 --save game.jsonl", Path("game.jsonl")
    play(words, "auto\n" * 40)
    before = file.read_bytes()
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) + 100, limits[1]))
    try:
        code, _, err = play(words, "auto\n" * 40)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert code == 1
    assert file.read_bytes() == before
    assert json.loads(err.splitlines()[-1]) == json.loads(before)


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows has console events")
@pytest.mark.parametrize("event", [1, 2], ids=["ctrl-break", "close"])
def test_a_closed_windows_console_keeps_the_record(event):
    script = f"""if True:
        import ctypes, os, threading, time, simcards
        from simcards.table.console import Console

        def ask(self, prompt):  # Windows delivers an event by calling this routine in a new thread
            threading.Thread(target=ctypes.windll.kernelbase.CtrlRoutine, args=[{event}]).start()
            time.sleep(20)
            os._exit(1)  # so that only the console's handler can have saved it

        Console.ask = ask
        simcards.play("sedma", "greedy", seed=5, save="game.jsonl")
    """
    subprocess.run([sys.executable, "-c", script], capture_output=True, input=b"")
    assert [record["seed"] for record in saved()] == [5]


def test_a_finished_game_leaves_a_page_and_says_how_to_try_a_mistake_again(play):
    [record] = simcards.replay("sedma", ["random", "greedy"], seed=2)
    typed = "\n".join(" ".join(move["cards"]) or "stop" for move in record["moves"] if move["seat"] == 0)
    out = " ".join(play("sedma --players 2 --against greedy --seed 2", typed).out.split())
    folder = Path("results/runs/play-sedma")
    assert 'id="viewer"' in (folder / "report.html").read_text(encoding="utf-8")
    assert "Your error rate is" in out
    again, number = re.search(r"again: simcards play (.* --move (\d+))", out).groups()
    assert play(again, "auto\n" * 40).code == 0
    [retried] = saved("results/runs/play-sedma-2/played.jsonl")
    assert retried["moves"][: int(number) - 1] == record["moves"][: int(number) - 1]
    assert saved(folder / "played.jsonl")[0]["moves"] == record["moves"]
    assert simcards.load(folder).tables["outcome"].wins.tolist() == record["result"]["wins"]
    assert play(f"sedma --out {folder}", "").code == 2


def test_a_record_is_played_on_from_the_movers_seat_and_why_explains(play):
    [record] = simcards.replay("maija", "greedy", players=3)
    Path("game.jsonl").write_text(json.dumps(record))
    table = simcards.Table.from_record(record, 1)
    out = play("--file game.jsonl --move 2", "why\nquit").out
    assert "You are seat 1" in out
    assert sorted(CARD.findall(out.partition("Your hand:")[2].partition("\n")[0])) == sorted(
        cards.names(table.view().hand)
    )
    assert "chance of" in out or "Too close" in out
    for words, cause in (
        ("--move 999", "--move"),
        ("--line 2", "no record starts on line 2"),
        ("sedma", "is of Musta"),
    ):
        assert cause in play(f"--file game.jsonl {words}", "").err
