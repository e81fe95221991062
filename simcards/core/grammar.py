"""Reading a sentence such as "never lead an ace unless I hold a seven", in the words of any game."""

import difflib
import functools
import re
import unicodedata
from collections.abc import Iterator
from typing import Any, NamedTuple

import lark

from simcards.core.vocabulary import (
    MOST_CONDITIONS,
    NONE,
    UNBOUNDED,
    Amount,
    Clause,
    Sentence,
    Vocabulary,
    at_least,
    at_most,
    exactly,
)
from simcards.errors import InputError, brief
from simcards.text import listed, one_line

LONGEST_SENTENCE = 300

# Words are written bare here, as they are in a vocabulary's patterns, and rules in braces.
_GRAMMAR = {
    "start": "{mode} {action} [{link} {condition} (and {condition})*]",
    "!mode": "always | never",
    "!link": "when | whenever | while | if | as long as | unless",
    "cards": "[{n}] {kind}",
}
_AMOUNTS = {
    "[= | == | exactly | only | just] {number}": exactly,
    "(> | more than | over | above) {number}": lambda number: at_least(number + 1),
    "(>= | ≥ | at least) {number} | {number} or more": at_least,
    "(< | fewer than | less than | under | below) {number}": lambda number: at_most(number - 1),
    "(<= | ≤ | at most | down to | no more than) {number} | {number} or (fewer | less)": at_most,
    "(!= | ≠ | other than) {number}": lambda number: Amount(number, number, is_outside=True),
    "no": lambda: NONE,
}
_ARTICLES = ("a", "an", "the", "my")
_NUMBERS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen twenty"
)
_DIGITS = {word: str(number) for number, word in enumerate(_NUMBERS.split())}
_WORD = re.compile(r"[<>=!]=?|\d+\b|[^\W_]+(?:['-][^\W_]+)*|[^\s,]")
_IN_PATTERN = re.compile(rf"\{{(\w+)\}}|[][()|*]|({_WORD.pattern})")
_BRACKETS = {"[": " (", "]": ")? "}  # lark's own square brackets keep equal expansions apart, and then refuse them
_MOST_OFFERED = 12


def stem(word: str) -> str:
    """Returns what all spellings of a word have in common, whatever their case and number."""
    word = word.lower()
    word = word.removesuffix("s") if len(word) > 3 else word
    return _DIGITS.get(word, word)


def stems(text: str) -> list[str]:
    """Returns the stem of each word but the articles."""
    return [key for word in _WORD.findall(text) if (key := stem(word)) not in _ARTICLES]


def read_sentence(vocabulary: Vocabulary, text: object) -> Sentence:
    """Returns the sentence that this text is as a whole. The InputError for any other points at the word."""
    if not isinstance(text, str):
        raise InputError(f"a sentence is text, not {brief(text)}.")
    if len(text) > LONGEST_SENTENCE:
        raise InputError(f"a sentence is limited to {LONGEST_SENTENCE} characters, and {brief(text)} has more.")
    tidy = " ".join(one_line(unicodedata.normalize("NFKC", text)).replace("\u2019", "'").split()).rstrip(".!; ")
    sentence = _parser(vocabulary).parse(tidy)
    if len(sentence.conditions) > MOST_CONDITIONS:
        raise InputError(f"a sentence is limited to {MOST_CONDITIONS} conditions, and {brief(text)} has more.")
    if any(each.amount.high < 0 for each in (sentence.action, *sentence.conditions)):
        raise InputError(f"nothing can be fewer than 0, as {brief(text)} has it.")
    return sentence


class _Word(NamedTuple):
    terminal: str
    spelling: str


class _Parser:
    """The grammar with one game's phrases in it. Each word is a terminal of its own."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._words: dict[str, _Word] = {}  # by stem
        choices: dict[str, list[tuple[str, ...]]] = {
            "action": [(each.text, each.also) for each in vocabulary.actions],
            "condition": [(each.text, each.also) for each in vocabulary.conditions],
            "kind": [(each.one, each.many, each.also) for each in vocabulary.kinds],
            "n": [(each,) for each in _AMOUNTS],
        }
        rules = [f"{name}: {self._rule(pattern)}" for name, pattern in _GRAMMAR.items()]
        for name, entries in choices.items():
            aliased = (
                f"({self._rule(' | '.join(filter(None, patterns)))}) -> {name}_{index}"
                for index, patterns in enumerate(entries)
            )
            rules.append(f"{name}: {' | '.join(aliased)}")
        self._numerals = [word.terminal for key, word in self._words.items() if key.isdecimal()]  # such as a rank's
        rules.append(f"!number: {' | '.join(['NUMBER', *self._numerals])}")
        rules.append(f"%declare NUMBER UNKNOWN {' '.join(word.terminal for word in self._words.values())}")
        self._lark = lark.Lark("\n".join(rules), lexer=self._lexer(), maybe_placeholders=False)

    def parse(self, text: str) -> Sentence:
        try:
            tree = self._lark.parse(text)
        except (lark.UnexpectedToken, lark.UnexpectedEOF) as error:
            raise self._not_understood(text, error) from None
        mode, action, *rest = (each for each in tree.children if isinstance(each, lark.Tree))
        is_unless = bool(rest) and rest[0].children[0] == stem("unless")
        conditions = tuple(map(self._clause, rest[1:]))
        return Sentence(mode.children[0] == stem("always"), self._clause(action), conditions, is_unless)

    def _rule(self, pattern: str) -> str:
        def translated(found: re.Match[str]) -> str:
            if not found[2]:
                return _BRACKETS.get(found[0]) or f" {found[1] or found[0]} "
            if found[2] in _ARTICLES:
                return ""
            return f" {self._words.setdefault(stem(found[2]), _Word(f'W{len(self._words)}', found[2])).terminal} "

        return re.sub(r"\s+\*", "*", _IN_PATTERN.sub(translated, pattern.replace(",", "")))

    def _lexer(self) -> type[lark.lexer.Lexer]:
        words = self._words

        class Lexer(lark.lexer.Lexer):
            def __init__(self, settings: object) -> None:
                pass

            def lex(self, text: Any, state: Any = None) -> Iterator[lark.Token]:
                for found in _WORD.finditer(text):
                    if (key := stem(found[0])) not in _ARTICLES:
                        is_number = key.isascii() and key.isdecimal() and int(key) < UNBOUNDED - 1
                        terminal = words[key].terminal if key in words else "NUMBER" if is_number else "UNKNOWN"
                        yield lark.Token(terminal, key, found.start(), end_pos=found.end())

        return Lexer

    def _clause(self, tree: lark.Tree[lark.Token]) -> Clause:
        parts = {name: (int(index), part) for part in tree.iter_subtrees() for name, index in _named(part)}
        phrases = self._vocabulary.actions if "action" in parts else self._vocabulary.conditions
        phrase = phrases[parts["action" if "action" in parts else "condition"][0]]
        kind = self._vocabulary.kinds[parts["kind"][0]] if "kind" in parts else None
        if "n" not in parts:
            return phrase.clause(kind)
        index, amount = parts["n"]
        numbers = [int(str(each.children[0])) for each in amount.find_data("number")]
        makers: list[Any] = list(_AMOUNTS.values())
        return phrase.clause(kind, makers[index](*numbers))

    def _not_understood(self, text: str, error: lark.UnexpectedToken | lark.UnexpectedEOF) -> InputError:
        terminals = {getattr(each, "name", each) for each in error.expected}
        skipped = self._numerals if "NUMBER" in terminals else ()
        fitting = [word.spelling for word in self._words.values() if word.terminal in terminals - {*skipped}]
        fitting = ["a number"] * ("NUMBER" in terminals) + fitting
        if isinstance(error, lark.UnexpectedEOF):
            start, word, trouble = len(text) + 1, "", "this sentence stops too soon"
        else:
            start, word = error.token.start_pos or 0, text[error.token.start_pos : error.token.end_pos]
            trouble = f"{brief(word)} is not understood here"
        nearest = difflib.get_close_matches(word.lower(), [each.lower() for each in fitting], n=3)
        spelled = {each.lower(): each for each in fitting}
        offer = f"Did you mean {listed((spelled[each] for each in nearest), 'or')}?" if nearest else ""
        if fitting and not nearest:
            offer = (
                f"It could go on with: {', '.join(fitting[:_MOST_OFFERED])}{', ...' * bool(fitting[_MOST_OFFERED:])}"
            )
        pointer = " " * start + "^" * max(len(word), 1)
        return InputError(f"{trouble}.\n  {text}\n  {pointer}\n{offer or 'The sentence should end before it.'}")


def _named(tree: lark.Tree[lark.Token]) -> list[tuple[str, str]]:
    """Returns the rule and the entry's index that a tree's alias has, if it has one."""
    return re.findall(r"^(\w+)_(\d+)$", tree.data)


_parser = functools.cache(_Parser)
