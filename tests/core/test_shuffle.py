"""Deals are fair and streams unrelated. Seeds are fixed, so each statistic is the same on every run."""

from collections import Counter
from itertools import permutations, product

import pytest
from reference import DECK, suit
from scipy.special import chdtrc
from tables import BITS, NamedTable, mask

from simcards.core.streams import deck_key, game_key, seat_key, shuffle_into, stream

NON_SPADES = [card for card in DECK if suit(card) != "S"]


def chi_square(observed, cells):
    counts, cells = Counter(observed), list(cells)
    assert set(counts) <= set(cells)
    expected = counts.total() / len(cells)
    return sum((counts[cell] - expected) ** 2 / expected for cell in cells)


def is_plausible(statistic, freedom):
    """Neither too uneven for chance, nor too even."""
    return 1e-4 < chdtrc(freedom, statistic) < 1 - 1e-4


def is_uniform(observed, cells):
    cells = list(cells)
    return is_plausible(chi_square(observed, cells), len(cells) - 1)


def decks(game, players, count, **rules):
    table = NamedTable(game, players, rules)
    return [table.shuffled(1, number) for number in range(count)]


@pytest.mark.parametrize(
    ("game", "players", "rules"), [("maija", 4, {"trump": "hearts"}), ("sedma", 3, {}), ("sedma", 4, {})]
)
def test_every_card_is_as_likely_in_every_place(game, players, rules):
    dealt = decks(game, players, 1500, **rules)
    pack, size = sorted(dealt[0]), len(dealt[0])
    for deck in dealt:
        assert sorted(deck) == pack
    statistic = chi_square((cell for deck in dealt for cell in enumerate(deck)), product(range(size), pack))
    # A deck fills each row and column exactly once, which inflates the statistic by size / (size - 1).
    assert is_plausible(statistic * (size - 1) / size, (size - 1) ** 2)


def test_every_order_of_a_small_pack_is_as_likely():
    def order(number):
        deck = [0] * 4
        shuffle_into(deck, mask("2C 7D QS AS"), stream(deck_key(game_key(1, number), 0)))
        return tuple(deck)

    assert is_uniform(map(order, range(5000)), permutations(BITS[card] for card in ["2C", "7D", "QS", "AS"]))


def test_the_trump_card_is_any_non_spade_and_leaves_the_hands_alone():
    dealt = decks("maija", 6, 2000, hand=6)
    assert is_uniform((deck[-1] for deck in dealt), NON_SPADES)
    # Dealing again whenever a spade turned up would leave the hands 2% richer in spades; so would taking the trump
    # card out before the deal.
    spades = sum(suit(card) == "S" for deck in dealt for card in deck[:36])
    variance = 36 * (1 / 4) * (3 / 4) * (52 - 36) / 51
    assert is_plausible((spades - 9 * len(dealt)) ** 2 / (variance * len(dealt)), 1)


def test_maija_dealt_puts_her_anywhere_in_the_hands_and_favours_no_other_card():
    dealt = decks("maija", 3, 1500, hand=3, maija_dealt=True, trump="clubs")
    assert is_uniform((deck.index("QS") for deck in dealt), range(9))
    others = [card for card in DECK if card != "QS"]
    assert is_uniform((next(card for card in deck if card != "QS") for deck in dealt), others)
    assert is_uniform((deck[-1] for deck in dealt), others)


def test_maija_dealt_still_turns_a_non_spade():
    dealt = decks("maija", 2, 600, maija_dealt=True)
    assert is_uniform((deck.index("QS") for deck in dealt), range(10))
    assert is_uniform((deck[-1] for deck in dealt), NON_SPADES)


@pytest.mark.parametrize("game", ["maija", "sedma"])
def test_a_deck_depends_on_its_seed_and_number_and_not_on_the_deck_before(game):
    used = NamedTable(game, 4)
    used.deal(earlier := used.shuffled(3, 6))
    assert used.shuffled(3, 7) == NamedTable(game, 4).shuffled(3, 7) != earlier


NEIGHBOURS = {
    "seeds": lambda n: (deck_key(game_key(2 * n, 0), 0), deck_key(game_key(2 * n + 1, 0), 0)),
    "numbers": lambda n: (deck_key(game_key(0, 2 * n), 0), deck_key(game_key(0, 2 * n + 1), 0)),
    "seed for number": lambda n: (deck_key(game_key(0, n + 1), 0), deck_key(game_key(1, n), 0)),
    "deals of a match": lambda n: (deck_key(game_key(0, n), 0), deck_key(game_key(0, n), 1)),
    "seats": lambda n: (seat_key(game_key(0, n), 0), seat_key(game_key(0, n), 1)),
    "seat and deck": lambda n: (seat_key(game_key(0, n), 0), deck_key(game_key(0, n), 0)),
}


@pytest.mark.parametrize("kind", NEIGHBOURS)
def test_neighbouring_streams_are_independent(kind):
    draws = [tuple(stream(key).below(8) for key in NEIGHBOURS[kind](n)) for n in range(2000)]
    assert is_uniform(draws, product(range(8), repeat=2))


def test_nearby_streams_neither_coincide_nor_run_into_each_other():
    games = [game_key(seed, number) for seed in range(12) for number in range(12)]
    keys = [key_of(game, index) for game in games for key_of in (seat_key, deck_key) for index in range(6)]
    draws = [rng.below(1 << 62) for rng in map(stream, keys) for _ in range(8)]
    assert len(set(draws)) == len(draws)


def test_a_streams_draws_are_uniform_and_independent():
    rng, among = stream(game_key(0, 0)), mask("2C 7D QS AS")
    singles = [BITS[card] for card in ["2C", "7D", "QS", "AS"]]
    assert is_uniform([(rng.below(5), rng.below(7)) for _ in range(2000)], product(range(5), range(7)))
    assert is_uniform([rng.random() * 10 // 1 for _ in range(2000)], range(10))
    assert is_uniform([rng.card(among) for _ in range(1000)], singles)
    assert is_uniform([rng.card_or_none(among) for _ in range(1000)], [0, *singles])
