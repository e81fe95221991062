"""The listing of all that a sentence about a game can say."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from simcards.commands.catalogue import catalogue
from simcards.core.game import SomeGame
from simcards.core.shell import command
from simcards.core.vocabulary import MOST_CONDITIONS, Clause, Phrase, Sentence, Vocabulary, at_least
from simcards.games import vocabulary_of
from simcards.report.blocks import Block, TextTable
from simcards.report.result import Result
from simcards.report.rows import Row, Tables, grouped

_TITLES = {"action": "Actions", "condition": "Conditions", "cards": "CARDS, perhaps after a number"}


@dataclass(frozen=True)
class Word(Row):
    """A phrase of the vocabulary, with a sentence that uses it."""

    table = "vocabulary"
    part: str
    phrase: str
    example: str
    meaning: str

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        for part, own in grouped(rows, lambda row: row.part).items():
            cells = [[f"{row.phrase} ({row.meaning})" if row.meaning else row.phrase, row.example] for row in own]
            yield TextTable(_TITLES[part], [part, "example"], cells)


def list_vocabulary(game: SomeGame) -> Result:
    """Returns a game's actions, conditions and kinds of card, each with an example."""
    vocabulary = vocabulary_of(game)
    actions = [_example(phrase, vocabulary) for phrase in vocabulary.actions]
    rows = [
        _word("action", phrase, Sentence(False, action))
        for phrase, action in zip(vocabulary.actions, actions, strict=True)
    ]
    shortest = min(actions, key=lambda clause: len(clause.text))
    rows += [
        _word("condition", phrase, Sentence(False, shortest, (_example(phrase, vocabulary),)))
        for phrase in vocabulary.conditions
    ]
    rows += [
        Word("cards", kind.one, f"never {vocabulary.actions[0].clause(kind).text}", "") for kind in vocabulary.kinds
    ]
    return catalogue(
        "theory",
        f"{game.title}: what a sentence can say",
        Tables(rows),
        'A sentence is "always" or "never" and an action. Then "when" or "unless" may follow, with up to '
        f'{MOST_CONDITIONS} conditions joined by "and". Case, articles and plurals don\'t matter.',
        'N is a number, which means exactly so many, or a range such as "more than ten", "at most 2" or ">= 3".',
        f"Try: {command('theory', game.name, vocabulary.examples[0])}",
    )


def _example(phrase: Phrase, vocabulary: Vocabulary) -> Clause:
    if not phrase.takes_a_kind:
        return phrase.clause(amount=(phrase.tried or [at_least(3)])[-1] if "{n}" in phrase.text else None)
    any_card, _, usual, *_ = vocabulary.kinds
    return phrase.clause(next((each for each in phrase.tried_kinds if each != any_card), usual))


def _word(part: str, phrase: Phrase, example: Sentence) -> Word:
    return Word(
        part, phrase.text.format(cards="CARDS", kind="CARDS", kinds="CARDS", n="N"), str(example), phrase.meaning
    )
