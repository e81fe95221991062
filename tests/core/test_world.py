"""Imagined tables, in Python and compiled."""

import pytest

import simcards
from simcards import InputError, PolicyError, Rng, Table, cards, maija, sedma
from simcards.core.streams import game_key, seat_key, stream


@sedma.policy
def monte_carlo(view, rng, worlds: int = 30):
    best, best_wins = sedma.STOP, -1.0
    imagined = [sedma.imagine(view, rng) for _ in range(worlds)]
    for move in sedma.legal_moves(view):
        wins = 0.0
        for start in imagined:
            world = start.copy()
            world.play(move)
            while not world.over:
                world.play(sedma.greedy(world.view(), rng))
            wins += world.wins[view.seat]
        if wins > best_wins:
            best, best_wins = move, wins
    return best


@pytest.mark.parametrize("game", [maija, sedma], ids=["maija", "sedma"])
def test_a_world_fits_any_seats_view_and_hides_the_rest(game):
    table, rng, differed = Table(game.greedy.game, 3), Rng(1), 0
    while not table.over:
        for seat in range(3):
            world = game.imagine(table.view(seat), rng)
            assert world.view(seat) == table.view(seat)
            assert world.seat == table.seat
            assert not world.over
            differed += world.view((seat + 1) % 3).hand != table.view((seat + 1) % 3).hand
        table.play(game.random(table.view(), rng))
    assert differed > 20


def test_a_monte_carlo_bot_plays_the_same_compiled_and_beats_its_playouts():
    table = Table("sedma", 2, seed=1, deal=0)
    assert table.ask(monte_carlo) == monte_carlo(table.view(), stream(seat_key(game_key(1, 0), table.seat)))
    [effect] = simcards.compare("sedma", monte_carlo, "greedy", players=2, games=400, jobs=1).tables["effects"].effect
    assert effect > 0.05


def test_compiled_copies_are_independent_and_outlive_their_helper():
    def after_one_move(view, rng):
        world = maija.imagine(view, rng)
        world.play(maija.greedy(world.view(), rng))
        return world

    @maija.policy
    def careful(view, rng):
        first = after_one_move(view, rng)
        before, later = first.view(seat=0), first
        for _ in range(3):
            later = later.copy()
            if not later.over:
                later.play(maija.greedy(later.view(), rng))
        return maija.greedy(view, rng) if first.view(0).hand == before.hand and first.seat >= 0 else -1

    assert simcards.compare("maija", careful, "greedy", games=400, jobs=1).tables["effects"].never_differed.all()


def test_a_world_refuses_an_illegal_move_and_early_wins():
    @sedma.policy
    def reckless(view, rng):
        sedma.imagine(view, rng).play(cards.NONE)
        return sedma.greedy(view, rng)

    with pytest.raises(PolicyError, match="illegal in this world"):
        Table("sedma").ask(reckless)
    with pytest.raises(InputError, match="until the world's deal is over"):
        _ = sedma.imagine(Table("sedma").view(), Rng()).wins
