"""The engines against a second statement of the rules, move by move."""

from collections import Counter
from dataclasses import replace
from itertools import combinations
from random import Random

import pytest
from reference import DECK, ascending, clockwise, rank, suit
from reference import maija as plain_maija
from reference import sedma as plain_sedma
from tables import MAIJA_RULES, SEDMA_RULES, NamedTable, mask, named

from simcards import cards, maija, sedma
from simcards.core.game import WIN
from simcards.core.kernel import FINISHED_DEALS, MOVES, SCORES, UNUSUAL_DEALS
from simcards.core.streams import stream
from simcards.games.maija.engine import defence_fault
from simcards.players.entrant import Entrant
from simcards.run.plan import Plan
from simcards.run.runner import PlanRunner

MAIJA_POLICIES = [
    (maija.greedy, {}),
    (maija.hider, {"hide_until": 0}),
    (maija.saver, {"save_trumps": True}),
    (maija.greedy.using(hide_until=-1), {"hide_until": -1}),
    (maija.greedy.using(hide_until=10, save_trumps=True), {"hide_until": 10, "save_trumps": True}),
]


def padded(values, seats):
    return (*values, *[0] * (seats - len(values)))


def subsets(cards, most):
    return [set(chosen) for size in range(most + 1) for chosen in combinations(cards, size)]


def some(cards, count, chance):
    return set(chance.sample(ascending(cards), min(count, len(cards))))


def maija_view(game):
    trump = maija.Trump[game.rules["trump"].upper()]
    limit = maija.AttackLimit[game.rules["attack_limit"].upper()]
    return {
        "hand": mask(game.hands[game.turn]),
        "table": mask(game.table),
        "trumps": mask(card for card in DECK if suit(card) == game.trump),
        "trump_card": mask(game.trump_card or ""),
        "discards": mask(game.discards),
        "seat": game.turn,
        "players": game.players,
        "stock_size": len(game.stock),
        "limit": game.limit,
        "attacker": game.attacker,
        "defender": game.defender,
        "idle": game.idle,
        "hand_sizes": padded([len(hand) for hand in game.hands], 6),
        "known": padded([mask(known) for known in game.known], 6),
        "unmarried": padded([seat in game.unmarried and bool(hand) for seat, hand in enumerate(game.hands)], 6),
        "rules": tuple((game.rules | {"trump": trump, "attack_limit": limit}).values()),
    }


def maija_attempts(game, chance):
    """A move that looks right and may well be legal, and the same with one card more or less."""
    hand, count = game.hands[game.turn], chance.randint(1, max(game.limit, 6))
    if game.table:
        beaten = some(game.table, count, chance)
        likely = {card for card in hand if suit(card) in (suit(min(game.table)), game.trump)}
        move = beaten | some(chance.choice([likely, likely, hand]), len(beaten), chance)
    else:
        chosen = suit(chance.choice(ascending(hand)))
        move = some({card for card in hand if suit(card) == chosen}, count, chance)
    return [move, move ^ some(chance.choice([hand, move or hand, DECK]), 1, chance)]


def check_maija_position(table, game, chance, seen):
    view, hand = table.view, game.hands[game.turn]
    assert table.end is None
    assert table.turn == game.turn
    assert view._asdict() == maija_view(game)
    policy, parameters = chance.choice(MAIJA_POLICIES)
    assert policy(view, None) == mask(plain_maija.greedy(game, **parameters))
    for move in maija_attempts(game, chance):
        legal = game.is_legal(move)
        assert table.allows(move) == maija.is_legal(view, mask(move)) == legal, move
        seen["defence" if game.table else "attack", legal] += 1
    if len(hand | game.table) <= 9 and chance.random() < 0.05:
        legal = [mask(move) for move in subsets(hand | game.table, 9) if game.is_legal(move)]
        assert sorted(maija.legal_moves(view)) == sorted(table.table.legal_moves()) == sorted(legal)
        assert named(maija.unseen(view)) == set(DECK) - hand - game.shown - game.discards | hidden_maija(game)
        seen["every move"] += 1


def hidden_maija(game):
    """Even an open Maija is in no known place until somebody draws her."""
    in_play = game.table.union(*game.hands)
    return {"QS"} - in_play - game.discards


def play_maija(players, rules, choose, chance, seen):
    table = NamedTable("maija", players, rules)
    deck = table.shuffled(chance.getrandbits(32))
    table.upcoming = replace(table.upcoming, opener=chance.randrange(players))
    game = plain_maija.Maija(*table.split(deck), rules, table.upcoming.opener)
    table.deal(deck)
    while not game.end:
        check_maija_position(table, game, chance, seen)
        move, trump = choose(table, game), game.trump
        game.play(move)
        table.play(move)
        if game.trump != trump:
            seen["marriage", "defender" if game.table else "attacker"] += 1
    assert table.end == game.end
    assert table.hands == game.hands
    assert table.deal_scores == table.settle() == game.scores
    seen[game.end, len(game.holders)] += 1


@pytest.mark.parametrize("players", range(2, 7))
def test_maija_under_every_combination_of_options(players):
    chance, rng, seen = Random(players), stream(players), Counter()

    def choose(table, game):
        return table.choice(maija.random if chance.random() < 0.2 else chance.choice(MAIJA_POLICIES)[0], rng)

    for rules in MAIJA_RULES:
        play_maija(players, rules, choose, chance, seen)
    assert {(kind, legal) for kind in ("attack", "defence") for legal in (True, False)} <= set(seen)
    assert {"every move", ("finished", 1), ("marriage", "attacker"), ("marriage", "defender")} <= set(seen)


def test_maija_when_the_last_two_go_out_together():
    chance, seen = Random(0), Counter()
    for players in [2, 3, 4] * 60:
        play_maija(players, {"hand": 3, "stock": False}, lambda _, game: plain_maija.greedy(game), chance, seen)
    assert seen["finished", 0]


@pytest.mark.parametrize("players", [3, 5])
@pytest.mark.parametrize("stock", [True, False])
def test_maija_stalemates(players, stock):
    def pass_one_card_round(table, game):
        return set() if game.table else {min(game.hands[game.turn])}

    seen = Counter()
    play_maija(players, {"stock": stock}, pass_one_card_round, Random(players), seen)
    assert seen["stalemate", players]


def test_maija_with_long_attacks():
    """Everybody picks up until the stock is gone, and then leads a longest suit whole."""
    chance, seen = Random(0), Counter()

    def choose(table, game):
        hand = game.hands[game.turn]
        if game.table:
            seen["table", len(game.table)] += 1
            return set() if game.stock or chance.random() < 0.5 else plain_maija.greedy(game)
        longest = max(([card for card in ascending(hand) if suit(card) == each] for each in "CDHS"), key=len)
        return set(longest[: game.limit])

    for players in [2, 3] * 15:
        play_maija(players, {"attack_limit": "defender"}, choose, chance, seen)
    assert sum(seen["table", size] for size in range(8, 14)) > 20, seen


def test_defences_of_any_length():
    """Each card of a suit is on the table, in the hand or elsewhere, and the hand has some of the other suits."""
    chance, legal = Random(1), Counter()
    for _ in range(3000):
        name, shares = chance.choice("CHS"), chance.choice([(1, 1, 0), (3, 1, 0), (9, 1, 0), (1, 1, 1)])
        places = dict(zip(DECK, chance.choices(["table", "hand", ""], shares, k=52), strict=True))
        table = {card for card in DECK if suit(card) == name and places[card] == "table"}
        hand = {card for card in DECK if (places[card] == "hand" if suit(card) == name else chance.random() < 0.8)}
        if table:
            game = plain_maija.Maija([{"2D"}, hand], [], {"trump": "hearts", "attack_limit": "defender"})
            game.table, own = table, {card for card in hand if suit(card) == name}
            assert named(maija.cheapest_defence(mask(table), mask(hand), cards.HEARTS)) == plain_maija.greedy(game)
            beaten = some(table, chance.choice([13, chance.randint(1, 13)]), chance)
            beaters = some(own, chance.randint(0, len(beaten)), chance)
            move = (
                beaten
                | beaters
                | some({card for card in hand - own if suit(card) == "H"}, len(beaten) - len(beaters), chance)
            )
            assert (defence_fault(mask(move), mask(hand), mask(table), cards.HEARTS) == 0) == game.is_legal(move)
            legal[len(beaten) > 7, game.is_legal(move)] += 1
    assert min(legal.values()) > 50
    assert len(legal) == 4


def test_savers_run_out_of_patience_together():
    chance, seen = Random(0), Counter()

    def choose(table, game):
        move = plain_maija.greedy(game, save_trumps=True)
        assert table.choice(maija.saver) == move
        if game.stock and len({suit(card) for card in plain_maija.greedy(game)}) > 1:
            seen["could trump", game.idle] += 1
        return move

    for _ in range(12):
        play_maija(3, {}, choose, chance, seen)
    assert seen["could trump", 5]
    assert seen["could trump", 6]


def sedma_view(game, match):
    kind, continuation, burn = match.kind, game.rules["continuation"], game.rules["burn"].replace("-", "_")
    return {
        "hand": mask(game.hands[game.turn]),
        "legal": mask(set().union(*game.legal_moves())),
        "trick": mask(card for _, card in game.trick),
        "led": mask(game.led + each for each in "CDHS") if game.trick else 0,
        "leads": mask(game.leads),
        "can_stop": game.is_continuing,
        "seat": game.turn,
        "players": game.players,
        "stock_size": len(game.stock),
        "leader": game.leader,
        "holder": game.holder,
        "played": padded([mask(played) for played in game.played], 4),
        "points": padded(game.by_seat(game.points), 4),
        "match_score": padded([float(total) for total in game.by_seat(match.totals)], 4),
        "deals_played": match.deals,
        "rules": (
            game.sides < game.players,
            sedma.Continuation[continuation.upper()],
            sedma.Burn[burn.upper()],
            sedma.Match[kind.upper()],
            match.target,
            sedma.NextOpener[game.rules["next_opener"].upper()],
            sedma.LastTrick[game.rules["last_trick"].upper()],
            game.rules["open_partners"] and game.sides < game.players,
            mask("8C 8D" if game.players == 3 else ""),
        ),
        "partner_hand": mask(game.partner_hand),
    }


def check_sedma_position(table, game, match, chance):
    view, hand = table.view, game.hands[game.turn]
    assert table.end is None
    assert table.turn == game.turn
    assert view._asdict() == sedma_view(game, match) | {"order": view.order}
    assert sedma.greedy(view, None) == mask(plain_sedma.greedy(game))
    legal = game.legal_moves()
    assert sorted(sedma.legal_moves(view)) == sorted(map(mask, legal))
    for move in (set(), some(hand, chance.randint(1, 2), chance), {chance.choice(DECK)}):
        assert table.allows(move) == sedma.is_legal(view, mask(move)) == (move in legal), move
    seat, back = chance.randrange(game.players), chance.randrange(10)
    latest_first = [card for who, card in reversed(game.history) if who == seat]
    assert sedma.recent(view, seat, back) == mask(latest_first[back : back + 1])
    assert sedma.is_ours(view, seat) == (game.side(seat) == game.side(game.turn))
    assert sedma.partner(view) == (game.turn + game.sides) % game.players
    assert sedma.unseen(view) == mask(set(game.stock).union(*game.hands) - hand - game.partner_hand)


def plant_a_rank(deck, players, opener, chance):
    """Deals one rank to the opener, to the opener and the seat opposite, or round the table."""
    chosen, step = chance.choice(["7", "9", "10", "K", "A"]), chance.choice([0, 1, 2])
    for index, card in enumerate(chosen + each for each in "CDHS"):
        here, there = deck.index(card), 4 * clockwise(opener, players)[index * step % players] + index
        deck[here], deck[there] = deck[there], deck[here]
    return chosen


def play_sedma_deal(table, rules, match, chance):
    players = len(table.seats)
    deck = table.shuffled(chance.getrandbits(32))
    assert ascending(deck) == plain_sedma.deck(players)
    planted = plant_a_rank(deck, players, match.opener, chance) if chance.random() < 0.4 else None
    game = plain_sedma.Sedma(*table.split(deck), rules, match.opener)
    table.deal(deck)
    while not game.end:
        check_sedma_position(table, game, match, chance)
        legal = game.legal_moves()
        move = chance.choice([move for move in legal if planted in map(rank, move)] or legal)
        game.play(move)
        table.play(move)
    assert table.end == game.end
    assert table.deal_scores == game.by_seat(game.wins)
    assert table.result == {"points": game.by_seat(game.points), "stakes": game.by_seat(game.stakes)}
    return game


@pytest.mark.parametrize("players", [2, 3, 4])
def test_sedma_under_every_combination_of_options(players):
    chance, seen = Random(players), set()
    for rules in SEDMA_RULES:
        table = NamedTable("sedma", players, rules)
        match = plain_sedma.Match(rules, 2 if players == 4 and rules["pairs"] else players)
        while not match.is_over:
            game = play_sedma_deal(table, rules, match, chance)
            match.add(game)
            assert table.settle() == (game.by_seat(match.wins) if match.is_over else None)
            if match.kind != "deal":
                assert table.upcoming.match_score == pytest.approx(game.by_seat(match.totals), abs=1e-5)
                assert table.upcoming.opener == match.opener
            seen |= {(game.end, rules["burn"]), ("stake", max(game.stakes)), ("share", max(game.wins) < 1)}
            if match.kind in ("points", "wins", "stakes") and max(match.totals) >= match.target and not match.is_over:
                seen.add("level on top")
    assert {("burn", "player"), ("burn", "side"), ("burn", "in-a-row"), ("stake", 1)} <= seen
    assert {
        2: {("stake", 2), ("stake", 0), ("share", True)},
        3: {("share", True), ("stake", 0), "level on top"},
        4: {("share", True), ("stake", 2), ("stake", 4), "level on top"},
    }[players] <= seen


def compiled_tallies(table, policies, games):
    seating = tuple(Entrant.of(policy) for policy in policies)
    played = PlanRunner(Plan(table.setup, 5, games, (seating,), rotate=False)).play(0, games)
    assert played.failure is None
    return played.counts[:, 0].tolist()


def play_out(game, choose):
    moves = 0
    while not game.end:
        game.play(choose(game))
        moves += 1
    return Counter({MOVES: moves, FINISHED_DEALS if game.end == "finished" else UNUSUAL_DEALS: 1})


@pytest.mark.parametrize(
    ("players", "rules"),
    [
        (2, {}),
        (3, {"trump": "marriage"}),
        (4, {"hand": 3, "stock": False, "maija_dealt": True}),
        (6, {"hand": 6}),
        (3, {"attack_limit": "defender"}),
    ],
)
def test_compiled_maija_plays_the_same_games(players, rules):
    table, seating = NamedTable("maija", players, rules), (MAIJA_POLICIES * 2)[:players]
    for number, row in enumerate(compiled_tallies(table, [policy for policy, _ in seating], 30)):
        game = plain_maija.Maija(*table.split(table.shuffled(5, number)), rules)
        counts = play_out(game, lambda game: plain_maija.greedy(game, **seating[game.turn][1]))
        assert row == [counts[column] for column in range(SCORES)] + [WIN * score for score in game.scores]


@pytest.mark.parametrize(
    ("players", "rules"),
    [
        (2, {"match": "stakes:3"}),
        (3, {"match": "wins:2", "continuation": "behind"}),
        (4, {"burn": "side"}),
        (4, {"last_trick": "off", "next_opener": "rotate", "open_partners": True, "match": "stakes:3"}),
        (4, {"pairs": False, "burn": "in-a-row", "match": "deals:2"}),
    ],
)
def test_compiled_sedma_plays_the_same_games(players, rules):
    table = NamedTable("sedma", players, rules)
    for number, row in enumerate(compiled_tallies(table, [sedma.greedy] * players, 30)):
        match, counts = plain_sedma.Match(rules, table.setup.sides), Counter()
        while not match.is_over:
            game = plain_sedma.Sedma(*table.split(table.shuffled(5, number, match.deals)), rules, match.opener)
            counts += play_out(game, plain_sedma.greedy)
            match.add(game)
        assert row == [counts[column] for column in range(SCORES)] + [WIN * win for win in game.by_seat(match.wins)]
