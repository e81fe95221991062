"""Cards as people type them."""

import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from simcards import InputError, cards
from simcards.core.typed_cards import with_any_suits, with_suits

HANDS = st.lists(st.sampled_from(cards.names(cards.ALL)), min_size=1, max_size=8, unique=True)


@pytest.mark.parametrize(
    "typed",
    ["qs 3s 10h", "Q♠3♠T♥", "Q3♠ 10♡", "♠Q3 ♥10", "SQ, S3, H10", "♠ Q 3 ♥ 10", "pata Q 3 hertta 10",
     "Q 3 piky 10 srdce", "queen of spades, three of spades; ten hearts", "Q♠\ufe0f 3♠\ufe0f 10♥\ufe0f"],
)  # fmt: skip
def test_ways_to_type_one_hand(typed):
    assert with_suits(typed) == "QS 3S 10H"


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("♠Q♥", "unclear which suit"),
        ("Q♠3", "unclear which suit"),
        ("♠ Q ♥ 3 ♦", "a suit with no rank"),
        ("Q ♠ 3", "the 3 in 'Q ♠ 3' has no suit"),
        ("1S", "'1S' is not a card"),
        ("QS " * 1000, "too long"),
    ],
    ids=range(6),
)
def test_what_is_ambiguous_is_refused_with_the_cause(typed, cause):
    with pytest.raises(InputError, match=cause):
        with_suits(typed)


@given(HANDS, st.booleans(), st.sampled_from(["", " ", ", "]), st.booleans())
def test_any_hand_reads_back_in_its_order(names, is_suit_first, gap, has_symbols):
    shown = [cards.show(cards.parse(name), has_symbols) for name in names]
    assert with_suits(gap.join(name[-1] + name[:-1] if is_suit_first else name for name in shown)) == " ".join(names)


@given(HANDS, st.integers(0, 8), st.integers(0, 8))
def test_ranks_alone_get_suits_that_no_other_card_has(names, bare, split):
    typed = [name[:-1] if place < bare else name for place, name in enumerate(names)]
    found = " ".join(with_any_suits([" ".join(typed[:split]), " ".join(typed[split:])])).split()
    assert [name[:-1] for name in found] == [name[:-1] for name in names]
    assert found[bare:] == names[bare:]
    assert len(set(found)) == len(found)


@given(st.text("AQT10 79shc♠♥,of", max_size=14))
def test_any_text_is_read_or_refused_cleanly(text):
    with contextlib.suppress(InputError):
        assert all(cards.count(cards.parse(name)) == 1 for name in with_suits(text).split())
