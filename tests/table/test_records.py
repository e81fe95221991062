"""Replaying and refereeing."""

import contextlib
import copy
import io
import json
import tracemalloc
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tables import SAMPLES

import simcards

STORED = [json.loads(line) for line in (SAMPLES / "records-format-1.jsonl").read_text().splitlines()]
MAIJA, SEDMA = STORED[0], STORED[-1]
LINES = [json.dumps(record) for record in (MAIJA, SEDMA)]
TOO_DEEP = '{"a":' * 300_000  # for the parser of any Python


def refereed(content):
    Path("games.jsonl").write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(simcards.referee("games.jsonl"))


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + "\r\n\r\n".join(LINES) + "\r\n \r\n",
        "\r".join(LINES),
        "\n".join(LINES).encode("utf-16"),
        ("\ufeff" + "\n".join(LINES)).encode("utf-16-be"),
        "\n".join(LINES).replace('"format"', '"by": "Väinö", "format"').encode("cp1252"),
        "\n".join(json.dumps(record, indent=2) for record in (MAIJA, SEDMA)),
        json.dumps([MAIJA, SEDMA], indent=1),
        "\n".join(LINES).replace('"QS"', '"q♠"').replace('"10H"', '"TH"').replace('"10C"', '" 10c"'),
        "\n".join(LINES).replace('"format"', '"remark": {"by": "me"}, "format"'),
        "\n".join(LINES).replace('"format": 1', '"format": 1.0').replace('"seat": 1', '"seat": 1.0'),
    ],
    ids=[
        "windows",
        "old-mac",
        "utf-16",
        "big-endian",
        "legacy",
        "pretty",
        "array",
        "typed-cards",
        "unknown-keys",
        "points",
    ],
)
def test_files_as_people_save_them(content):
    assert refereed(content) == [MAIJA, SEDMA]


def test_optional_parts_are_filled_in():
    bare = {key: value for key, value in MAIJA.items() if key not in ("opener", "result")}
    bare["moves"] = [{"cards": move["cards"][::-1]} for move in MAIJA["moves"]]
    assert refereed(json.dumps(bare)) == [MAIJA]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda r: r.update(format=2), "Upgrade simcards"),
        (lambda r: r.pop("moves"), "missing required field `moves`"),
        (lambda r: r.update(hands=["QS", "2C"]), "Expected `array`, got `str` - at `$.hands[0]`"),
        (lambda r: r["moves"][1].update(seat="me"), "move 2 must look like"),
        (lambda r: r.update(result="won"), '"result" has the wrong form'),
        (lambda r: r.update(rules={"hnad": 5}), "unknown maija rule"),
        (lambda r: r.update(opener=9), "from 0 to"),
        (lambda r: r["stock"].pop(0), f"{MAIJA['stock'][0]} missing"),
        (lambda r: r["stock"].insert(0, r["hands"][0][0]), f"{MAIJA['hands'][0][0]} doubled"),
        (lambda r: r["stock"].insert(0, r["hands"][1].pop()), "seat 1 is dealt 4 cards"),
        (lambda r: r["stock"].sort(key=lambda card: card[-1]), "can't be a spade"),
        (lambda r: r["moves"][0].update(cards=["1X"]), "move 1: '1X' is not a card"),
        (lambda r: r["moves"][0].update(cards=r["stock"][:1]), f"move 1 (seat 0, {MAIJA['stock'][0]}): "),
        (lambda r: r["moves"][1].update(seat=0), "it is seat 1's turn"),
        (lambda r: r["moves"].pop(), "stop before the end"),
        (lambda r: r["moves"].append({"cards": []}), "already ended"),
        (lambda r: r["result"].update(end="stalemate"), "stated result is wrong: end"),
        (lambda r: r["result"].update(wins=[0.5, 0.5]), "stated result is wrong: wins"),
    ],
)
def test_a_wrong_record_gets_its_line_and_the_cause(cli, change, message):
    record = copy.deepcopy(MAIJA)
    change(record)
    Path("games.jsonl").write_text(f"{LINES[1]}\n\n{json.dumps(record)}\n")
    code, out, err = cli("replay --file games.jsonl")
    assert code == 2
    assert out.startswith("line 1: sedma")
    assert "games.jsonl, line 3: " in err
    assert message in err


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no records"),
        (f"{LINES[0]}\n{LINES[1][:-1]}\n{LINES[0]}\n", "line 2: the record is cut short"),
        (f"{LINES[0]}\nmaija,QS\n", "line 2, column 1: this is not valid JSON"),
        (TOO_DEEP, "nested too deeply"),
        ('{"remark": "' + "x" * 9_000_000, "over the limit"),
    ],
    ids=["empty", "cut", "csv", "deep", "huge"],
)
def test_a_broken_file(content, message):
    with pytest.raises(simcards.InputError, match=message):
        refereed(content)


ANYTHING = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(["QS", "7h", "maija", ""]),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from(["cards", "seat", "wins"]), inner),
    max_leaves=8,
)


@given(st.sampled_from(STORED), st.sampled_from([*SEDMA, "match_score"]), ANYTHING)
def test_any_value_of_any_key_is_read_or_refused_cleanly(record, key, value):
    with contextlib.suppress(simcards.InputError):
        assert "Seat 0" in simcards.narrate({**record, key: value})
        assert next(simcards.referee([{**record, key: value}]))["result"]


def test_refereeing_streams():
    def peak(count):
        Path("many.jsonl").write_text(f"{LINES[1]}\n" * count)
        tracemalloc.start()
        assert sum(1 for _ in simcards.referee("many.jsonl")) == count
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    few = peak(20)
    assert peak(200) < few + 50 * len(LINES[1])


def test_a_replayed_deal_is_the_one_that_was_tallied():
    seats = ["random", "greedy", "random"]
    records = simcards.replay("sedma", seats, games=300, seed=9)
    rates = simcards.simulate("sedma", seats, games=300, seed=9).tables["seats"].win_rate
    assert [sum(each["result"]["wins"][seat] for each in records) / 300 for seat in range(3)] == pytest.approx(rates)
    assert simcards.replay("sedma", seats, deal=123, seed=9) == [records[123]]


@pytest.mark.parametrize(
    ("game", "find", "rules"),
    [("maija", "stalemate", {}), ("maija", "loss", {}), ("sedma", "burn", {"burn": "in-a-row"})],
)
def test_find_gives_the_first_such_deals(game, find, rules):
    found = simcards.replay(game, "greedy", find=find, games=2, deal=5, rules=rules)
    played = simcards.replay(game, "greedy", games=found[-1]["number"] - 4, deal=5, rules=rules)
    assert found == [
        each for each in played if each["result"]["end"] == find or (find, 0) == ("loss", each["result"]["wins"][0])
    ]


def test_a_match_shows_each_deal_with_the_score_before_it(cli):
    records = simcards.replay("sedma", "greedy", rules={"match": "deals:3"}, players=2)
    assert [each["number"] for each in records] == [0, 0, 0]
    assert records[0]["match_score"] == [0, 0]
    assert records[1]["match_score"] == records[0]["result"]["points"]
    told = cli("replay sedma greedy --rule match=deals:3").out
    assert "match 0, deal 3" in told
    assert "The match is won by seats" in told


def test_a_terminal_without_suit_symbols_gets_letters(cli, monkeypatch):
    narrow = io.TextIOWrapper(io.BytesIO(), encoding="ascii", write_through=True)
    monkeypatch.setattr("sys.stdout", narrow)
    assert cli("replay maija greedy").code == 0
    assert b"QS" in narrow.buffer.getvalue()


def test_the_referee_takes_a_list_and_names_a_record_by_its_place():
    assert list(simcards.referee(STORED)) == STORED
    with pytest.raises(simcards.InputError, match="record 2: the moves stop before the end"):
        list(simcards.referee([MAIJA, {**SEDMA, "moves": []}]))


def test_positions_are_the_views_that_the_policies_had():
    records = simcards.replay("sedma", ["cautious", "greedy"], games=2, rules={"match": "deals:3"})
    frame = simcards.positions(records)
    assert list(frame) == [
        "record",
        "move_number",
        *simcards.sedma.View._fields,
        "move",
        "win",
        "seed",
        "deal",
        "policy",
    ]
    assert len(frame) == sum(len(record["moves"]) for record in records)
    assert frame.groupby("record").deals_played.first().tolist() == [0, 1, 2, 0, 1, 2]
    for row in frame.itertuples():
        view, record = simcards.sedma.View(*row[3:-5]), records[row.record - 1]
        assert (simcards.sedma.greedy if row.seat else simcards.sedma.cautious)(view, None) == row.move
        assert simcards.cards.names(row.move) == record["moves"][row.move_number - 1]["cards"]
        assert row.win == record["result"]["wins"][row.seat]


def test_positions_of_an_unfinished_deal_have_no_win_and_two_games_do_not_mix():
    assert simcards.positions({**MAIJA, "moves": MAIJA["moves"][:3]}).win.isna().tolist() == [True] * 3
    with pytest.raises(simcards.InputError, match="one game at a time"):
        simcards.positions([MAIJA, SEDMA])


def test_a_match_score_is_checked_against_the_deal_before_it():
    match = simcards.replay("sedma", "greedy", players=3, rules={"match": "wins:3"})
    assert list(simcards.referee([*match, *match, *match[1:], match[-1]])) == [*match, *match, *match[1:], match[-1]]
    for false in ([0, 0, 0], [9, 0, 0]):
        with pytest.raises(simcards.InputError, match="record 3: match_score is wrong: the deal before it leaves"):
            list(simcards.referee([*match[:2], match[2] | {"match_score": false}]))
        assert list(simcards.referee([match[2] | {"match_score": false}]))


def test_brackets_in_text_and_nested_remarks_are_read():
    assert refereed(json.dumps(MAIJA | {"remark": '\\"[' * 100, "deep": json.loads("[" * 63 + "]" * 63)})) == [MAIJA]


def test_a_value_that_is_too_deep_to_quote_is_refused():
    deep = []
    for _ in range(300_000):
        deep = [deep]
    with pytest.raises(simcards.InputError, match="record 1: this is nested too deeply"):
        list(simcards.referee(MAIJA | {"stock": deep}))


@pytest.mark.parametrize("kept", ["8C 8D", "8C 8S", "8D 8H"])
def test_three_players_may_leave_out_any_two_eights(kept):
    [ours] = simcards.replay("sedma", "greedy", players=3)
    one, other = kept.split()
    theirs = json.loads(json.dumps(ours).replace("8H", "#").replace("8S", other).replace("#", one))
    assert [each["result"] for each in simcards.referee([theirs])] == [ours["result"]]
    table = simcards.Table.from_record(theirs, moves=0)
    in_play = simcards.sedma.unseen(table.view()) | table.view().hand
    assert in_play & simcards.cards.of_rank(8) == simcards.cards.parse(kept)
    assert len(simcards.review([theirs], field="greedy", playouts=10).tables["moves"]) == len(ours["moves"])
    with pytest.raises(simcards.InputError, match="AS missing; 8C not in"):
        list(simcards.referee([json.loads(json.dumps(ours).replace("AS", "8C"))]))


@pytest.mark.parametrize("indent", [None, 2])
def test_keep_going_reports_every_wrong_record(cli, indent):
    good, illegal = (json.dumps(each, indent=indent) for each in (SEDMA, {**MAIJA, "moves": MAIJA["moves"][1:]}))
    parts = [
        illegal,
        good,
        good[: len(good) // 2],
        good,
        "nonsense",
        good,
        TOO_DEEP,
        good.replace(":", "", 1),
        good,
        "{",
    ]
    Path("games.jsonl").write_text("\n".join(parts))
    lines = [1 + sum(part.count("\n") + 1 for part in parts[:index]) for index in range(len(parts))]
    code, out, err = cli("replay --file games.jsonl --keep-going")
    assert [int(line.split()[1].rstrip(":")) for line in out.splitlines()] == [lines[index] for index in (1, 3, 5, 8)]
    assert code == 2
    assert err.splitlines()[6:] == ["error: found 6 errors, and 4 good records."]
    for index in (0, 4, 6, 9):
        assert f"line {lines[index]}" in err
    with pytest.raises(simcards.InputError, match=r"(?s)line 1:.*nested too deeply"):
        list(simcards.referee("games.jsonl", keep_going=True))
    Path("games.jsonl").write_text(good)
    assert cli("replay --file games.jsonl --keep-going").code == 0


@pytest.mark.parametrize(
    ("start", "between", "end", "indent"),
    [("[", ", ", "]", None), ("", "\n ", "", None), ("[", "\n,", "]", None), ("[", ", ", "]", 2), ("", "\n", "", 0)],
)
@pytest.mark.parametrize(
    "damage", [lambda text: text.replace(":", "", 1), lambda text: text[30:], lambda text: text[:99]]
)
def test_keep_going_finds_the_next_record_in_any_layout(cli, start, between, end, indent, damage):
    good, illegal = (json.dumps(each, indent=indent) for each in (SEDMA, {**MAIJA, "moves": MAIJA["moves"][1:]}))
    Path("games.json").write_text(start + between.join([good, damage(good), good, illegal, good]) + end)
    assert cli("replay --file games.json --keep-going").err.endswith("found 2 errors, and 3 good records.\n")


def test_keep_going_says_what_it_skipped(cli):
    Path("games.json").write_text(f"one\ntwo\n{LINES[0]} x\nthree\nfour\n")
    first, second, _ = cli("replay --file games.json --keep-going").err.splitlines()
    assert first.endswith("The next record found is at line 3.")
    assert f"line 3, column {len(LINES[0]) + 2}" in second
    assert second.endswith("up to the end at line 5.")


def test_under_rotate_the_opener_of_a_matchs_next_deal_is_checked():
    records = simcards.replay("sedma", "greedy", players=3, rules={"match": "deals:20"})
    with pytest.raises(simcards.InputError, match="the opener is wrong"):
        list(simcards.referee([each | {"rules": each["rules"] | {"next_opener": "rotate"}} for each in records]))


def test_a_third_eight_among_three_players_is_named():
    with pytest.raises(simcards.InputError, match="only two eights"):
        simcards.sedma.position("8C 8D 8H AC", players=3)
