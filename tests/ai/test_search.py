"""The search players: their samples, their budget, their endgames and their appraisals."""

import functools
import itertools
import random
from types import SimpleNamespace

import pytest
from tables import setup_id

from simcards import cards, maija, sedma
from simcards.ai.lookahead import FREE, Candidates
from simcards.ai.search import make_choose
from simcards.core.game import LEGAL, PLAYING, WIN
from simcards.core.streams import Rng, stream
from simcards.games import find_game
from simcards.games.maija import lookahead as maija_lookahead
from simcards.games.maija.engine import marriages
from simcards.games.maija.policies.search import search as maija_search
from simcards.games.sedma import lookahead as sedma_lookahead
from simcards.games.sedma.policies.search import search as sedma_search
from simcards.games.sedma.rules import pack_for
from simcards.jit.compiler import compile_entry
from simcards.jit.entries import words_of
from simcards.jit.snapshot import take_snapshot
from simcards.players.entrant import Entrant
from simcards.run.plan import Plan, among
from simcards.run.playouts import solve
from simcards.run.runner import PlanRunner
from simcards.run.tally import Tally
from simcards.table.playthrough import Playthrough

MAIJA, SEDMA = find_game("maija"), find_game("sedma")
HELPERS = {MAIJA: maija, SEDMA: sedma}
LOOKAHEAD = {MAIJA: maija_lookahead, SEDMA: sedma_lookahead}
SEARCH = {MAIJA: maija_search, SEDMA: sedma_search}

MAIJA_SETUPS = [
    MAIJA.setup(2),
    MAIJA.setup(4, {"open_maija": True}),
    MAIJA.setup(3, {"maija_dealt": True, "trump": "hearts"}),
    MAIJA.setup(4, {"trump": "marriage"}),
    MAIJA.setup(6, {"hand": 6, "trump": "marriage", "maija_dealt": True, "open_maija": True}),
    MAIJA.setup(2, {"attack_limit": "defender"}),
    MAIJA.setup(2, variant="three-card"),
    MAIJA.setup(5, variant="three-card-maija"),
    MAIJA.setup(3, {"stock": False, "trump": "marriage", "open_maija": True}),
]
SEDMA_SETUPS = [
    SEDMA.setup(2),
    SEDMA.setup(2, {"burn": "in-a-row", "match": "wins:3"}),
    SEDMA.setup(3, {"continuation": "behind", "match": "wins:2"}),
    SEDMA.setup(4, {"burn": "side", "match": "stakes:4"}),
    SEDMA.setup(4, {"pairs": False, "burn": "in-a-row", "match": "deals:2"}),
    SEDMA.setup(4, {"continuation": "never", "burn": "off"}),
    SEDMA.setup(4, {"open_partners": True, "last_trick": "off"}),
]


def for_each(setups):
    return pytest.mark.parametrize("setup", setups, ids=setup_id)


both_games = pytest.mark.parametrize("game", [MAIJA, SEDMA], ids=lambda game: game.name)
every_setup = for_each(MAIJA_SETUPS + SEDMA_SETUPS)


def after(game, state, move):
    state = state.copy()
    game.engine.step(state, move)
    return state


@functools.cache
def positions(setup, games=4):
    """Every state of some games, played by a mix of greedy and random moves."""
    helpers, rng, found = HELPERS[setup.game], stream(1000), []
    for number in range(games):
        table = Playthrough(setup, 1000, number)
        while not table.over:
            found.append(table.state.copy())
            table.play((helpers.greedy if rng.below(4) else helpers.random)(table.view(), rng))
    return found


def view_of(game, state):
    return game.view(state, state.seat)


def sample(game, view, rng):
    """Starts from garbage, as compiled code does."""
    kind = game.state_class
    state = kind.unpack([0x5A5A5A5A5A5A5] * kind.size)
    LOOKAHEAD[game].sample(view, rng, state)
    return state


# Filled in when `search_state` is compiled. A closure would miss numba's disk cache.
view_for = choose = None


def search_state(state, rng, playouts, constraint):
    return choose(view_for(state, state.seat), rng, playouts, constraint)


@functools.cache
def search_entry(game):
    snapshot = take_snapshot(search_state, view_for=game.view, choose=make_choose(game.engine, LOOKAHEAD[game]))
    return compile_entry(snapshot, (game.state_class, Rng, int, int), "a test")


def compiled_search(game, state, key=1000, playouts=1, hide_until=FREE):
    return search_entry(game)(words_of(state), words_of(stream(key)), playouts, hide_until)


# Samples


@every_setup
def test_a_sample_gives_back_the_view(setup):
    game, rng = setup.game, stream(1001)
    for state in positions(setup):
        view = view_of(game, state)
        assert view_of(game, sample(game, view, rng)) == view


@for_each(MAIJA_SETUPS)
def test_a_maija_sample_has_every_card_once_and_where_the_rules_allow(setup):
    rng = stream(1002)
    for state in positions(setup):
        view = view_of(MAIJA, state)
        guess = sample(MAIJA, view, rng)
        undrawn = [more ^ fewer for fewer, more in itertools.pairwise(guess.top[guess.drawn :])]
        places = [*guess.hands, guess.table, view.discards, *undrawn]
        assert sum(places) == cards.ALL
        assert sum(map(cards.count, places)) == 52
        assert set(map(cards.count, undrawn)) <= {1}
        if undrawn and view.trump_card:
            assert undrawn[-1] == view.trump_card
        if view.rules.open_maija or view.rules.maija_dealt:
            assert (maija.MAIJA in undrawn) == (not state.top[state.drawn] & maija.MAIJA)
        assert not any(
            marriages(hand) for hand, unmarried in zip(guess.hands, view.unmarried, strict=True) if unmarried
        )


@for_each(SEDMA_SETUPS)
def test_a_sedma_sample_differs_from_the_truth_only_in_hidden_cards(setup):
    rng = stream(1003)
    for state in positions(setup):
        guess = sample(SEDMA, view_of(SEDMA, state), rng)
        places = [*guess.hands, *guess.played, *guess.deck[guess.drawn : guess.deck_size]]
        pack = pack_for(setup.players, state.rules)
        assert sum(places) == pack
        assert sum(map(cards.count, places)) == cards.count(pack)
        assert list(map(cards.count, guess.hands)) == list(map(cards.count, state.hands))
        assert guess.takers & ~state.takers == 0
        for name in state.fields.keys() - {"hands", "deck", "opener", "takers"}:
            assert getattr(guess, name) == getattr(state, name), name


@for_each([MAIJA.setup(3), MAIJA.setup(3, {"maija_dealt": True}), SEDMA.setup(3)])
def test_an_unseen_card_may_be_in_any_hand(setup):
    game, rng = setup.game, stream(1004)
    view = next(view_of(game, state) for state in positions(setup) if not state.hands[state.seat] & maija.MAIJA)
    guesses = [sample(game, view, rng) for _ in range(300)]
    for seat in {0, 1, 2} - {view.seat}:
        held = functools.reduce(int.__or__, (guess.hands[seat] for guess in guesses))
        assert held == HELPERS[game].unseen(view)


# Choices


@both_games
@pytest.mark.parametrize("playouts", [1, 7, 40])
def test_the_budget_is_kept(game, playouts):
    finished, counting = [], SimpleNamespace(**vars(game.engine))
    counting.deal_score = lambda state, seat: finished.append(state) or game.engine.deal_score(state, seat)
    choose, most = make_choose(counting, LOOKAHEAD[game]), 0
    for state in positions(game.setup(4))[:30:5]:
        finished.clear()
        choose(view_of(game, state), stream(1005), playouts, FREE)
        most = max(most, len(finished))
    assert playouts // 4 <= most <= playouts


@every_setup
def test_compiled_search_makes_the_move_that_python_makes(setup):
    game, states = setup.game, positions(setup)
    for key, state in enumerate(states[:: len(states) // 6], 1000):
        move = SEARCH[game](view_of(game, state), stream(key), playouts=16)
        assert compiled_search(game, state, key, playouts=16) == move


def win_rate(setup, policy, deals):
    seating = among(setup, Entrant.of(policy), Entrant.of(HELPERS[setup.game].greedy))
    plan = Plan(setup, 1000, deals, (seating,))
    played = PlanRunner(plan).play(0, deals)
    assert played.failure is None
    tally = Tally.empty(plan)
    tally.add(played.counts, deals)
    return tally.win_rate(seating).value


@every_setup
@pytest.mark.parametrize("playouts", [1, 30])
def test_its_moves_are_legal(setup, playouts):
    win_rate(setup, SEARCH[setup.game].using(playouts=playouts), deals=10)


@pytest.mark.parametrize(
    ("game", "players", "at_least"), [(MAIJA, 2, 0.82), (MAIJA, 4, 0.86), (SEDMA, 2, 0.6), (SEDMA, 4, 0.54)]
)
def test_it_beats_greedy(game, players, at_least):
    assert win_rate(game.setup(players), SEARCH[game].using(playouts=100), deals=400) > at_least


@pytest.mark.parametrize("hide_until", [-1, 0, 12, 52])
def test_hide_until_binds_it_and_its_playouts_as_it_binds_greedy(hide_until):
    states = [*positions(MAIJA.setup(2), 12), *positions(MAIJA.setup(4), 12)]
    states = [state for state in states if state.hands[state.seat] & maija.MAIJA and not state.table]
    assert len(states) > 50
    for state in states:
        due = maija.greedy(view_of(MAIJA, state), Rng(), hide_until) & maija.MAIJA
        assert compiled_search(MAIJA, state, playouts=50, hide_until=hide_until) & maija.MAIJA == due
        assert maija_search(view_of(MAIJA, state), stream(1006), playouts=1, hide_until=hide_until) & maija.MAIJA == due
        assert maija_lookahead.playout_move(state, stream(1006), state.seat, hide_until, True) & maija.MAIJA == due


def test_a_whole_suit_on_the_table_leaves_few_candidates_and_picking_up_among_them():
    view = maija.position(
        cards.HEARTS | maija.MAIJA,
        cards.CLUBS,
        players=2,
        stock=0,
        rules={"attack_limit": "defender", "trump": "hearts"},
    )
    maija_lookahead.propose(view, stream(1), FREE, candidates := Candidates())
    moves = candidates.moves[: candidates.count]
    assert len(moves) < 30
    assert {cards.NONE, cards.CLUBS | cards.HEARTS} <= set(moves)
    assert [move for move in moves if not maija.is_legal(view, move)] == []
    assert len(list(itertools.islice(MAIJA.legal_moves(view), 1000))) == 1000  # of ten million


# Endgames


def all_moves(game, state):
    within = list(cards.each(state.hands[state.seat] | getattr(state, "table", cards.NONE)))
    subsets = (sum(chosen) for size in range(len(within) + 1) for chosen in itertools.combinations(within, size))
    return [move for move in subsets if game.engine.fault(state, move) == LEGAL]


def brute_force(game, seat, allows=lambda state, move: True):
    """Plain minimax on the true state, as a function from a state to the seat's score."""

    def value(state):
        if state.end != PLAYING:
            return game.engine.deal_score(state, seat)
        if state.seat != seat:
            return min(value(after(game, state, move)) for move in all_moves(game, state))
        return max(value(after(game, state, move)) for move in all_moves(game, state) if allows(state, move))

    return value


def maija_endgames(count, most_cards=6):
    """Two players of three are left, with few suits between them so that there is much to beat."""
    chance, pack = random.Random(1007), cards.above(cards.parse("8S")) & ~cards.CLUBS & ~maija.MAIJA
    for _ in range(count):
        state = positions(MAIJA.setup(3, {"trump": "hearts"}))[0].copy()
        left = [maija.MAIJA, *chance.sample(list(cards.each(pack)), chance.randint(3, most_cards - 1))]
        chance.shuffle(left)
        cut = chance.randint(1, len(left) - 1)
        state.hands[:3] = sum(left[:cut]), cards.NONE, sum(left[cut:])
        state.drawn, state.active, state.defender = 52, 0b101, 2
        yield state
        yield after(MAIJA, state, chance.choice(all_moves(MAIJA, state)))


def sedma_endgames():
    setups = (
        SEDMA.setup(2),
        SEDMA.setup(2, {"burn": "in-a-row", "continuation": "behind"}),
        SEDMA.setup(2, {"last_trick": "off"}),
    )
    return [state for setup in setups for state in positions(setup, 16) if state.drawn == state.deck_size]


@both_games
def test_endgames_agree_with_brute_force(game):
    decisive, outcomes = 0, set()
    for state in maija_endgames(30) if game is MAIJA else sedma_endgames():
        value = brute_force(game, state.seat)
        values = {move: value(after(game, state, move)) for move in all_moves(game, state)}
        best = max(values.values())
        decisive += min(values.values()) < best
        assert values[compiled_search(game, state, playouts=1)] == best
        assert solve(game, view_of(game, state), list(values)) == [each / WIN for each in values.values()]
        outcomes.add(best)
    assert decisive >= 5
    assert (WIN // 2 in outcomes) == (game is SEDMA)


@pytest.mark.parametrize("hide_until", [-1, 0])
def test_a_bound_search_plays_the_best_endgame_that_it_may(hide_until):
    def allows(state, move):
        return move & maija.MAIJA == maija.greedy(view_of(MAIJA, state), Rng(), hide_until) & maija.MAIJA

    for state in maija_endgames(30):
        value = brute_force(MAIJA, state.seat, allows)
        move = compiled_search(MAIJA, state, playouts=1, hide_until=hide_until)
        assert allows(state, move)
        assert value(after(MAIJA, state, move)) == value(state)


@every_setup
def test_only_endgames_without_hidden_cards_are_solved(setup):
    game, rng = setup.game, stream(1008)
    for state in positions(setup):
        if LOOKAHEAD[game].is_solvable(view := view_of(game, state)):
            assert sample(game, view, rng).hands == state.hands
            assert view.stock_size == 0
            assert sum(map(bool, state.hands)) <= 2
