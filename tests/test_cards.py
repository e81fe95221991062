"""Card sets as integers, against the same operations on sets of names."""

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from reference import DECK, RANKS, SUITS, ascending, rank, suit
from tables import BITS, mask, named, repeatable

from simcards import cards
from simcards.errors import InputError

hands = st.sets(st.sampled_from(DECK), max_size=8) | st.integers(0, 2**52 - 1).map(named)


def test_constants():
    assert cards.NONE == 0
    assert mask(DECK) == cards.ALL
    assert cards.SUITS == (cards.CLUBS, cards.DIAMONDS, cards.HEARTS, cards.SPADES)
    assert list(cards.SUITS) == [mask(each + name for each in RANKS) for name in SUITS]
    assert named(cards.ACES) == {"AC", "AD", "AH", "AS"}


@repeatable
@given(hands)
@example(set())
@example(set(DECK))
def test_counting_and_order(hand):
    bits, ordered = mask(hand), ascending(hand)
    assert cards.count(bits) == len(hand)
    assert list(cards.each(bits)) == [BITS[card] for card in ordered]
    assert cards.names(bits) == ordered
    assert cards.lowest(bits) == mask(ordered[:1])
    assert cards.highest(bits) == mask(ordered[-1:])


@repeatable
@given(hands, st.integers(-2, 9) | st.integers(-70, 70))
@example(set(DECK), 51)
@example(set(DECK), 52)
@example(set(DECK), 64)
def test_taking_some(hand, n):
    bits, ordered = mask(hand), ascending(hand)
    assert cards.lowest_n(bits, n) == mask(ordered[: max(n, 0)])
    assert cards.highest_n(bits, n) == mask(ordered[::-1][: max(n, 0)])
    assert cards.nth(bits, n) == mask(card for place, card in enumerate(ordered) if place == n)


@repeatable
@given(hands, hands)
def test_two_sets(one, other):
    assert cards.without(mask(one), mask(other)) == mask(one - other)
    assert cards.either(mask(one), mask(other)) == mask(one or other)


@repeatable
@given(hands.filter(bool))
def test_suit_and_rank_are_those_of_the_lowest_card(hand):
    bits, lowest = mask(hand), ascending(hand)[0]
    assert cards.suit_of(bits) == mask(card for card in DECK if suit(card) == suit(lowest))
    assert cards.rank_of(bits) == mask(card for card in DECK if rank(card) == rank(lowest))
    assert cards.rank(bits) == RANKS.index(rank(lowest)) + 2


@pytest.mark.parametrize("function", [cards.suit_of, cards.rank_of, cards.rank, cards.above, cards.below])
def test_no_card_gives_nothing(function):
    assert function(cards.NONE) == 0


def test_above_and_below():
    for place, card in enumerate(DECK):
        assert cards.above(BITS[card]) == mask(DECK[place + 1 :])
        assert cards.below(BITS[card]) == mask(DECK[:place])


def test_of_rank():
    for number in range(-2, 20):
        assert cards.of_rank(number) == mask(card for card in DECK if RANKS.index(rank(card)) + 2 == number)


@repeatable
@given(hands)
@example(set(DECK))
def test_repeated(hand):
    ranks = [rank(card) for card in hand]
    assert cards.repeated(mask(hand)) == mask(card for card in hand if ranks.count(rank(card)) > 1)


@repeatable
@given(hands, st.booleans())
def test_what_is_shown_parses_back(hand, symbols):
    assert cards.parse(cards.show(mask(hand), symbols)) == mask(hand)


def test_show():
    assert cards.show(mask("QS 10H 2C 2D")) == "2C 2D 10H QS"
    assert cards.show(mask("QS 10H 2C 2D"), symbols=True) == "2♣ 2♦ 10♥ Q♠"


@repeatable
@given(st.lists(st.sampled_from(DECK)), st.sampled_from([" ", ",", ", ", "\n", " \t"]), st.booleans())
def test_parse_takes_any_order_separator_and_case(names, separator, lower):
    text = separator + separator.join(names)
    assert cards.parse(text.lower() if lower else text) == mask(set(names))


@pytest.mark.parametrize("text", ["10H", "10h", "TH", "th", " 10H ", "10 H", "10♥", "T♡", "10♥\ufe0f"])
def test_spellings_of_a_card(text):
    assert cards.parse_card(text) == BITS["10H"]


@pytest.mark.parametrize("text", ["1H", "11S", "Q", "S", "SQ", "QX", "QSS", "2C3C", "0H", "010H"])
def test_a_wrong_name_is_quoted(text):
    with pytest.raises(InputError, match=f"'{text}' is not a card"):
        cards.parse(f"2C {text} 3C")


@repeatable
@given(st.text("012TQKCHSqs♠♥ ,\t-ßé", max_size=5))
def test_any_text_is_cards_or_an_input_error(text):
    try:
        parsed = cards.parse(text)
    except InputError as error:
        assert "is not a card" in str(error)
    else:
        assert bool(parsed) == bool(text.replace(",", " ").split())
        assert parsed == mask(named(parsed))
