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
    "start": "{mode} {action} [{conditions}] | {conditions} [then] {mode} {action}",
    "mode": "{always} | never | don't | do not",
    "always": "always",
    "conditions": "(when | whenever | while | if | once | as long as | {unless}) {condition} (and {condition})*",
    "unless": "unless | until | except (when | if)",
    "cards": "{n} {counted} | {kinds}",
    "kinds": "{kind}",
    "kind": "{counted} | {uncounted}",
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
_DIGITS |= {"thirty": "30", "forty": "40", "fifty": "50"}
_PLURAL = re.compile(r"(\d+)'?s|(six)es|(.{3,})s")
_WORD = re.compile(r"[<>=!]=?|\d+(?:'?s)?\b|[^\W_]+(?:['-][^\W_]+)*|[^\s,]")
_IN_PATTERN = re.compile(rf"\{{(\w+)\}}|[][()|*]|({_WORD.pattern})")
_BRACKETS = {"[": " (", "]": ")? "}  # lark's own square brackets keep equal expansions apart, and then refuse them
_MOST_OFFERED = 12
_LIKENESS = 0.7  # of a word to one that it may be a slip for


def stem(word: str) -> str:
    """Returns what all spellings of a word have in common, whatever their case and number."""
    word = word.lower()
    if plural := _PLURAL.fullmatch(word):
        word = plural[1] or plural[2] or plural[3]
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
            "counted": [(each.one, each.many, each.also) for each in vocabulary.kinds],
            "uncounted": [(each.uncounted,) for each in vocabulary.kinds],
            "n": [(each,) for each in _AMOUNTS],
        }
        rules = [f"{name}: {self._rule(pattern)}" for name, pattern in _GRAMMAR.items()]
        for name, entries in choices.items():
            aliased = (
                f"({self._rule(' | '.join(filter(None, patterns)))}) -> {name}_{index}"
                for index, patterns in enumerate(entries)
                if any(patterns)
            )
            rules.append(f"{name}: {' | '.join(aliased) or 'NOTHING'}")
        self._numerals = [word.terminal for key, word in self._words.items() if key.isdecimal()]  # such as a rank's
        rules.append(f"!number: {' | '.join(['NUMBER', *self._numerals])}")
        rules.append(f"%declare NUMBER UNKNOWN NOTHING {' '.join(word.terminal for word in self._words.values())}")
        self._lark = lark.Lark("\n".join(rules), lexer=self._lexer(), maybe_placeholders=False)

    def parse(self, text: str) -> Sentence:
        try:
            tree = self._lark.parse(text)
        except (lark.UnexpectedToken, lark.UnexpectedEOF) as error:
            raise self._not_understood(text, error) from None
        parts = list(tree.iter_subtrees_topdown())
        [action], conditions = (
            tuple(self._clause(part) for part in parts if part.data.startswith(f"{rule}_"))
            for rule in ("action", "condition")
        )
        rules = {part.data for part in parts}
        return Sentence("always" in rules, action, conditions, "unless" in rules)

    def _rule(self, pattern: str) -> str:
        def translated(found: re.Match[str]) -> str:
            if not found[2]:
                return _BRACKETS.get(found[0]) or f" {found[1] or found[0]} "
            if found[2] in _ARTICLES:
                return ""
            return f" {self._terminal(found[2])} "

        return re.sub(r"\s+\*", "*", _IN_PATTERN.sub(translated, pattern.replace(",", "")))

    def _terminal(self, spelling: str) -> str:
        """Returns a word's terminal. Its shortest spelling is the one that errors offer."""
        word = self._words.get(stem(spelling), _Word(f"W{len(self._words)}", spelling))
        self._words[stem(spelling)] = word._replace(spelling=min(word.spelling, spelling, key=len))
        return word.terminal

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
        named = parts.get("counted") or parts.get("uncounted")
        kind = self._vocabulary.kinds[named[0]] if named else None
        if "n" not in parts:
            return phrase.clause(kind)
        index, amount = parts["n"]
        numbers = [int(str(each.children[0])) for each in amount.find_data("number")]
        makers: list[Any] = list(_AMOUNTS.values())
        return phrase.clause(kind, makers[index](*numbers))

    def _not_understood(self, text: str, error: lark.UnexpectedToken | lark.UnexpectedEOF) -> InputError:
        expected = {getattr(each, "name", each) for each in error.expected}
        if isinstance(error, lark.UnexpectedEOF):
            start, word, trouble = len(text) + 1, "", "this sentence stops too soon"
        else:
            start, word = error.token.start_pos or 0, text[error.token.start_pos : error.token.end_pos]
            trouble = f"{brief(word)} is not understood here"
        spellings = {each.spelling.lower(): each.spelling for each in self._words.values() if each.terminal in expected}
        if nearest := difflib.get_close_matches(word.lower(), spellings, cutoff=_LIKENESS):
            offer = f"Did you mean {listed((spellings[each] for each in nearest), 'or')}?"
        elif expected == self._first("start"):
            offer = f'A sentence starts with "always" or "never", as in "{self._vocabulary.examples[0]}".'
        elif offers := self._offers(expected):
            offer = f"It could go on with {listed(offers, 'or')}."
        else:
            offer = "The sentence should end before it."
        return InputError(f"{trouble}.\n  {text}\n  {' ' * start}{'^' * max(len(word), 1)}\n{offer}")

    def _offers(self, expected: set[str]) -> list[str]:
        """Names the words that may come next, and describes the parts of a sentence that may."""
        words, described, rest = self._vocabulary, [], set(expected)
        for rule, offer in {
            "action": f'an action such as "{words.actions[0].clause(words.kinds[1]).text}"',
            "condition": f'a condition such as "{words.conditions[0].text}"',
            "conditions": '"when" and a condition',
            "counted": f'cards such as "{words.kinds[1].one}"',
            "n": 'an amount such as "at least 3"',
            "number": "a number",
        }.items():
            if self._first(rule) <= expected and self._first(rule) & rest:
                described.append(offer)
                rest -= self._first(rule)
        fitting = {key: f'"{word.spelling}"' for key, word in self._words.items() if word.terminal in rest}
        # Synonyms are named only where nothing else fits.
        usual = {"and", *(key for each in (*words.actions, *words.conditions) for key in stems(each.text))}
        named = [spelling for key, spelling in fitting.items() if key in usual][:_MOST_OFFERED]
        return [*named, *described] or list(fitting.values())

    def _first(self, rule: str) -> set[str]:
        """Returns the terminals that a rule can start with."""
        heads = {each.expansion[0] for each in self._lark.rules if each.origin.name == rule}
        return {name for head in heads for name in ([head.name] if head.is_term else self._first(head.name))}


def _named(tree: lark.Tree[lark.Token]) -> list[tuple[str, str]]:
    """Returns the rule and the entry's index that a tree's alias has, if it has one."""
    return re.findall(r"^(\w+)_(\d+)$", tree.data)


_parser = functools.cache(_Parser)
