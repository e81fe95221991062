"""A sentence is understood whole, or refused with a pointer at the word."""

import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from simcards import InputError
from simcards.core.grammar import LONGEST_SENTENCE, read_sentence
from simcards.core.vocabulary import MOST_CONDITIONS, Amount, Sentence, at_least, at_most, exactly
from simcards.games import NAMES, find_game, vocabulary_of

VOCABULARIES = {name: vocabulary_of(find_game(name)) for name in NAMES}
AMOUNTS = st.builds(
    lambda make, number: make(number),
    st.sampled_from([at_least, at_most, exactly, lambda number: Amount(number, number, is_outside=True)]),
    st.integers(0, 60),
)


def read(game, text):
    return read_sentence(VOCABULARIES[game], text)


def clauses(phrases, kinds):
    def clause(phrase, kind, amount):
        has_amount = "{n}" in phrase.text or "{cards}" in phrase.text
        return phrase.clause(kind if phrase.takes_a_kind else None, amount if has_amount else None)

    return st.builds(clause, st.sampled_from(phrases), st.sampled_from(kinds), AMOUNTS)


@st.composite
def sentences(draw):
    game = draw(st.sampled_from(NAMES))
    words = VOCABULARIES[game]
    conditions = tuple(draw(st.lists(clauses(words.conditions, words.kinds), max_size=MOST_CONDITIONS)))
    is_unless = bool(conditions) and draw(st.booleans())
    return game, Sentence(draw(st.booleans()), draw(clauses(words.actions, words.kinds)), conditions, is_unless)


def meaning(sentence):
    parts = [(each.measure, each.cards, each.amount) for each in (sentence.action, *sentence.conditions)]
    return sentence.is_always, sentence.is_unless, parts


@given(
    sentences(), st.sampled_from([str, str.upper, str.title, "  {}. ".format, lambda text: text.replace(" ", "\t ")])
)
def test_what_is_said_back_reads_as_the_same_sentence(drawn, typed):
    game, sentence = drawn
    assert meaning(read(game, typed(str(sentence)))) == meaning(sentence)


@given(sentences(), st.data())
def test_a_sentence_with_a_strange_word_is_refused_at_that_word(drawn, data):
    game, sentence = drawn
    words = str(sentence).split()
    words.insert(data.draw(st.integers(0, len(words))), "zebra")
    with pytest.raises(InputError) as refusal:
        read(game, " ".join(words))
    _, text, pointer, _ = str(refusal.value).split("\n")
    assert text[pointer.index("^") :].startswith("zebra")


@given(st.sampled_from(NAMES), st.text(max_size=60))
def test_any_text_is_read_or_refused(game, text):
    with contextlib.suppress(InputError):
        assert str(read(game, f"never lead {text}")).startswith("never lead")


@pytest.mark.parametrize(
    ("game", "typed", "in_full"),
    [
        ("maija", "never lead Maija while the stock lasts", "never lead Maija when the stock lasts"),
        ("maija", "always lead Maija when the stock is gone", None),
        ("maija", "never trump when stock > 10", "never trump when the stock has at least 11 cards"),
        (
            "maija",
            "Never trump while the stock has more than ten cards.",
            "never trump when the stock has at least 11 cards",
        ),
        ("maija", "never beat only a part", None),
        (
            "maija",
            "always pick up everything when two players are left and stock > 2",
            "always pick up everything when exactly 2 players are left and the stock has at least 3 cards",
        ),
        ("maija", "always lead my longest suit unless I hold Maija", None),
        (
            "maija",
            "never lead one card if the next player holds 1 card",
            "never lead exactly 1 card when the next player holds exactly 1 card",
        ),
        ("maija", "Once the stock is gone, always pass her on", "always lead Maija when the stock is gone"),
        ("maija", "Don't lead Maija until the stock is empty", "never lead Maija unless the stock is gone"),
        ("maija", "always save my trumps", "always save trumps"),
        ("maija", "never use a trump", "never play a trump"),
        ("maija", "never trump when the aces are gone", "never trump when all aces are gone"),
        ("sedma", "never stop when the 7s are gone", "never stop when all sevens are gone"),
        ("sedma", "never stop when a seven is gone", "never stop when the played cards have a seven"),
        ("sedma", "never stop when the trick has 20 points", "never stop when the trick is worth exactly 20 points"),
        ("sedma", "never stop when the trick has points", "never stop when the trick has an ace or ten"),
        ("sedma", "always feed points", "always feed my partner an ace or ten"),
        ("sedma", "never lead aces unless I hold a 7", "never lead an ace unless I hold a seven"),
        (
            "sedma",
            "never play a seven unless points in the trick >= 20",
            "never play a seven unless the trick is worth at least 20 points",
        ),
        ("sedma", "always play an ace or ten when my partner holds the trick", None),
        ("sedma", "never take the trick when my partner holds the trick", None),
        ("sedma", "always throw my highest blank when I hold a seven", None),
        (
            "sedma",
            "never continue unless points in the trick >= 10",
            "never continue unless the trick is worth at least 10 points",
        ),
    ],
)
def test_a_sentence_is_said_back_in_full(game, typed, in_full):
    assert str(read(game, typed)) == (in_full or typed)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("never lead Maja", "Did you mean Maija?"),
        ("never trump when", "stops too soon"),
        ("never trump when", 'go on with a condition such as "the stock lasts".$'),
        ("never dance", 'go on with an action such as "lead Maija".$'),
        ("lead Maija", 'starts with "always" or "never"'),
        ("never trump when stock > 10 or I hold Maija", "'or' is not understood"),
        ("never trump when stock < 0", "fewer than 0"),
        ("never trump when stock lasts" + " and stock lasts" * MOST_CONDITIONS, "limited to 4 conditions"),
        ("never trump" + " " * LONGEST_SENTENCE, "limited to 300 characters"),
    ],
)
def test_a_refusal_names_its_cause(text, message):
    with pytest.raises(InputError, match=message):
        read("maija", text)
