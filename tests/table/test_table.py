"""A game in progress."""

from itertools import islice

import pytest

import simcards
from simcards import InputError, PolicyError, Rng, Table, cards, maija, sedma
from simcards.ai.weights_file import shipped_path
from simcards.commands.check import every_setup
from simcards.games import find_game
from simcards.table.playthrough import Playthrough

GAMES = [
    ("maija", 3, {"hand": 6}),
    ("maija", 4, {"trump": "marriage"}),
    ("sedma", 4, {}),
    ("sedma", 3, {"match": "wins:2"}),
]


def played_out(table, policy="greedy"):
    while not table.over:
        table.play(table.ask(policy))
    return table


@pytest.mark.parametrize(("game", "players", "rules"), GAMES)
def test_it_plays_the_game_that_replay_shows_and_simulate_counts(game, players, rules):
    options = {"players": players, "rules": rules, "seed": 7}
    table = Table(game, **options)
    assert table.wins is None
    assert "result" not in table.record()
    played_out(table, "expert")
    replayed = simcards.replay(game, "expert", **options)
    assert [record | {"policies": ["expert"] * players} for record in table.records()] == replayed
    assert table.record() == table.records()[-1]
    assert table.wins == pytest.approx(simcards.simulate(game, "expert", games=1, **options).tables["seats"].win_rate)
    assert list(table.legal_moves()) == []
    with pytest.raises(InputError, match="over"):
        table.ask("greedy")


@pytest.mark.parametrize("move", ["", "2C 3D", "QS QS", "1X", 1 << 52, -1, None, True, 2.0])
def test_a_wrong_move_changes_nothing(move):
    table, twin = Table("maija"), Table("maija")
    with pytest.raises(InputError):
        table.play(move)
    assert table.record() == twin.record()
    assert table.view() == twin.view()
    assert table.ask("random") == twin.ask("random")


def test_asking_changes_nothing_but_luck_moves_on_with_the_game():
    asked, quiet = Table("sedma", 2), Table("sedma", 2)
    places = set()
    while not asked.over:
        move = asked.ask("random")
        assert asked.ask(sedma.search.using(playouts=5)) in asked.legal_moves()
        assert move == asked.ask("random") == quiet.ask("random")
        if asked.seat == 0 and cards.count(asked.view().legal) == 4:
            places.add(list(asked.legal_moves()).index(move))
        asked.play(move)
        quiet.play(cards.show(move))
    assert len(places) > 1


def test_a_policy_that_fails_when_asked_is_explained():
    @sedma.policy
    def stubborn(view, rng):
        return sedma.STOP

    with pytest.raises(PolicyError, match=r"(?s)stubborn made an illegal move in deal 0, seat 0, move 1.*hand=\["):
        Table("sedma").ask(stubborn)


def test_a_copy_goes_on_alone():
    table = Table("sedma", rules={"match": "deals:2"})
    before = table.records(), table.view()
    assert len(played_out(table.copy()).records()) == 2
    assert (table.records(), table.view()) == before


@pytest.mark.parametrize(("game", "players", "rules"), GAMES)
def test_a_record_can_be_opened_at_any_move(game, players, rules):
    for record in simcards.replay(game, "random", players=players, rules=rules):
        assert Table.from_record(record).record() == record
        assert Table.from_record(record).wins == record["result"]["wins"]
        table = Table.from_record(record, moves=5)
        assert Table.from_record(table.record()).view() == table.view()
        for move in record["moves"][5:]:
            table.play(move["cards"])
        assert table.record() == record
    with pytest.raises(InputError, match="has only"):
        Table.from_record(record, moves=10_000)


def test_every_seat_has_a_view_but_only_one_has_moves():
    table = Table("sedma", 3)
    assert [cards.names(table.view(seat).hand) for seat in range(3)] == table.record()["hands"]
    assert [seat for seat in range(3) if table.view(seat).legal] == [0]
    for seat in (3, -1, True, "0"):
        with pytest.raises(InputError, match="the seats are 0 to 2"):
            table.view(seat)


def test_legal_moves_come_one_at_a_time():
    table = Table("maija", 2)
    while table.view().stock_size or not table.view().table:
        table.play(cards.NONE if table.view().table else maija.greedy(table.view(), None))
    moves = table.legal_moves()
    assert iter(moves) is moves
    for move in islice(moves, 5):
        assert maija.is_legal(table.view(), move)


@pytest.mark.parametrize(("game", "players", "rules"), [*GAMES[:3], ("maija", 3, {"open_maija": True})])
@pytest.mark.parametrize("deal", range(4))
def test_a_seat_is_told_only_the_cards_that_it_saw(game, players, rules, deal):
    table, seen = Table(game, players, rules, deal=deal), cards.NONE
    while not table.over:
        view = table.view(1)
        seen |= view.hand | (view.trump_card | sum(view.known) if game == "maija" else 0)
        story = table.narrate(seat=1, symbols=False)
        named = {word.strip(".,:") for word in story.split()} & set(cards.names(cards.ALL))
        assert set(cards.names(view.hand)) <= named <= set(cards.names(seen))
        assert "Seed" not in story
        table.play(move := table.ask("random"))
        seen |= move


def test_views_print_their_cards_in_compiled_policies_too(capsys):
    @maija.policy
    def talker(view, rng):
        print(view)
        return maija.greedy(view, rng)

    table = Table("maija")
    table.ask(talker)
    assert capsys.readouterr().out == f"{table.view()}\n"
    assert f"hand=[{' '.join(table.record()['hands'][0])}]" in repr(table.view())


def test_a_seed_chooses_a_stream():
    draws = [[rng.below(1000) for _ in range(3)] for rng in (Rng(1), Rng(seed=1), Rng(2), Rng(0), Rng())]
    assert draws[0] == draws[1]
    assert len(set(map(tuple, draws))) == 4
    for seed in (-1, "1", 0.5):
        with pytest.raises(InputError, match="whole number"):
            Rng(seed)


def test_a_stop_is_hidden_from_those_who_cannot_tell_it_from_having_no_card():
    table = Table("sedma", 2)
    while not table.view().can_stop:
        table.play(table.ask("greedy"))
    leader = table.seat
    table.play(sedma.STOP)
    assert "stops" in table.narrate(leader)
    assert "stops" not in table.narrate(1 - leader)


@pytest.mark.parametrize("game", ["maija", "sedma"])
def test_the_compiled_table_agrees_with_plain_python_under_every_rule(game):
    for setup in every_setup(find_game(game)):
        table, plain = simcards.Table(game, setup.players, setup.rules, seed=4, deal=2), Playthrough(setup, 4, 2)
        while not plain.over:
            assert not table.over
            assert table.wins is None
            assert table.seat == plain.seat
            assert table.view() == plain.view()
            if len(legal := list(islice(plain.legal_moves(), 300))) < 300:
                assert sorted(table.legal_moves()) == sorted(legal)
            move = table.ask("random")
            assert move == plain.ask("random")
            table.play(move)
            plain.play(move)
        assert table.over
        assert table.wins == plain.wins
        assert table.records() == plain.records()


@pytest.mark.parametrize("game", ["maija", "sedma"])
def test_a_trained_player_rates_moves_as_master_does_with_the_same_weights(game):
    face, view = getattr(simcards, game), simcards.Table(game, 3).view()
    trained, other = (simcards.load_policy(game, shipped_path(game, name)) for name in ("3", "2"))
    assert trained.rated_moves(view) == face.rated_moves(view) != other.rated_moves(view)
    with pytest.raises(simcards.InputError, match="only a trained player"):
        face.greedy.rated_moves(view)


def test_a_compiled_policy_can_replace_a_views_fields(policy_file):
    body = """
    @maija.policy
    def bot(view, rng):
        return maija.hider(view._replace(stock_size=0, idle=view.idle), rng)
    """
    assert simcards.compare("maija", policy_file(body), "greedy", games=200).tables["effects"].never_differed[0]


@pytest.mark.parametrize(("change", "cause"), [("stock_size=1.5", "can't take float64"), ("stok=1", "no field stok")])
def test_a_compiled_replace_refuses_what_a_view_cannot_hold(policy_file, change, cause):
    body = f"""
    @maija.policy
    def bot(view, rng):
        return maija.hider(view._replace({change}), rng)
    """
    with pytest.raises(simcards.SimcardsError, match=cause):
        simcards.simulate("maija", policy_file(body), games=1)
