"""The changes to a list of sentences that the search may try."""

import difflib
import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from simcards.core.grammar import stems
from simcards.core.vocabulary import UNBOUNDED, Clause, Sentence, Vocabulary, at_least, at_most
from simcards.errors import InputError, brief
from simcards.report.rows import distinct, grouped
from simcards.text import listed

Sentences = tuple[Sentence, ...]

# What a list pays for its length, as a share of the games. A sentence has to gain more to be worth remembering.
SENTENCE_CHARGE, CONDITION_CHARGE = 0.0012, 0.0008
_MOST_CONDITIONS = 3
_FIRST, _IN_PLACE, _LAST = range(3)


def charge(sentences: Sentences) -> float:
    """Returns what a list pays for its length."""
    return sum(SENTENCE_CHARGE + CONDITION_CHARGE * len(each.conditions) for each in sentences)


class Edit(NamedTuple):
    """The change that drops a sentence, adds one, or does both."""

    dropped: Sentence | None
    added: Sentence | None
    place: int = _IN_PLACE

    @property
    def topic(self) -> tuple[bool, int, int]:
        """What it has in common with edits that are likely to gain for the same reason."""
        sentence = self.added or self.dropped
        assert sentence
        return sentence.is_always, sentence.action.measure, sentence.action.cards

    def applied(self, sentences: Sentences) -> Sentences:
        """Returns the changed list, or the same one if this edit doesn't fit it."""
        rest = [each for each in sentences if each != self.dropped]
        if self.added in rest or (self.dropped and self.dropped not in sentences):
            return sentences
        if self.added:
            is_in_place = self.dropped and self.place == _IN_PLACE
            rest.insert(sentences.index(self.dropped) if is_in_place else len(rest) * (self.place == _LAST), self.added)
        return tuple(rest)


class Editor:
    """Proposes edits in the words of one game, perhaps only about one subject."""

    def __init__(self, vocabulary: Vocabulary, about: str = "") -> None:
        self._actions = [clause for phrase in vocabulary.actions for clause in phrase.trials()]
        self.conditions = [clause for phrase in vocabulary.conditions for clause in phrase.trials()]
        self._alike = grouped(self.conditions, lambda clause: (clause.measure, clause.cards))
        self._needed: list[Clause] = []  # a sentence must have one of these conditions, if there are any
        for subject in about.split(",") if about else []:
            self._keep_to(subject.strip())

    def _keep_to(self, subject: str) -> None:
        """Keeps to the actions that mention a subject. Only if none does will a condition do."""
        words = set(stems(subject))
        actions, conditions = (
            [each for each in clauses if words and words <= set(stems(each.text))]
            for clauses in (self._actions, self.conditions)
        )
        if not (actions or conditions):
            known = distinct(word for each in (*self._actions, *self.conditions) for word in each.text.lower().split())
            nearest = difflib.get_close_matches(subject.lower(), known)
            offer = f"Did you mean {listed(nearest, 'or')}?" if nearest else "Give a word of the game's vocabulary."
            raise InputError(f"no sentence that `tips` tries is about {brief(subject)}. {offer}")
        self._actions, self._needed = actions or self._actions, self._needed if actions else conditions

    def probes(self, sentences: Sentences) -> list[Edit]:
        """Returns the edits that drop a sentence, and those that put an action without conditions first."""
        plain = (Sentence(mode, action) for action in self._actions for mode in (True, False))
        return [*(Edit(each, None) for each in sentences), *(Edit(None, each, _FIRST) for each in plain)]

    def conditioned(self, probe: Edit, conditions: Sequence[Clause]) -> Edit | None:
        """Returns the edit that does what a probe does, but only under these conditions, if a sentence can say so."""
        dropped = probe.dropped
        if probe.added:
            return probe._replace(added=_with(probe.added, conditions))
        if not (dropped and conditions):
            return probe
        if len(conditions) == 1 and not dropped.is_unless and (opposite := self._opposite(conditions[0])):
            has_room = len(dropped.conditions) < _MOST_CONDITIONS
            return Edit(dropped, _with(dropped, [*dropped.conditions, opposite])) if has_room else None
        return None if dropped.conditions else Edit(dropped, _with(dropped._replace(is_unless=True), conditions))

    def propose(self, sentences: Sentences, promising: Sequence[Edit], count: int, luck: random.Random) -> list[Edit]:
        """Returns the promising edits and the small ones, and then random ones until there are about so many."""
        edits = {edit.applied(sentences): edit for edit in (*promising, *self._small_edits(sentences))}
        parents = [[Edit(each, each) for each in sentences], [each for each in promising if each.added]]
        for _ in range(4 * count):
            if len(edits) >= count:
                break
            family = luck.choice([*parents, []])
            edit = self._varied(luck.choice(family), luck) if family else self._new(luck)
            edits.setdefault(edit.applied(sentences), edit)
        return [edit for changed, edit in edits.items() if changed != sentences and self._keeps_to_subject(edit)]

    def _keeps_to_subject(self, edit: Edit) -> bool:
        return not (self._needed and edit.added) or any(each in self._needed for each in edit.added.conditions)

    def _small_edits(self, sentences: Sentences) -> Iterator[Edit]:
        """Yields those that drop or move a sentence, drop a condition, or change a condition's number."""
        for sentence in sentences:
            yield from (Edit(sentence, None), Edit(sentence, sentence, _FIRST), Edit(sentence, sentence, _LAST))
            for condition in sentence.conditions:
                others = [each for each in sentence.conditions if each != condition]
                yield Edit(sentence, _with(sentence, others))
                for alike in self._like(condition):
                    yield Edit(sentence, _with(sentence, [*others, alike]))

    def _new(self, luck: random.Random) -> Edit:
        conditions = luck.sample(self._needed or self.conditions, k=bool(self._needed) or luck.random() < 0.8)
        sentence = Sentence(luck.random() < 0.5, luck.choice(self._actions), tuple(conditions))
        return Edit(None, sentence, luck.choice([_FIRST, _LAST]))

    def _varied(self, edit: Edit, luck: random.Random) -> Edit:
        """Returns the edit with a random change to the sentence that it adds."""
        sentence, condition = edit.added, luck.choice(self.conditions)
        assert sentence
        conditions = list(sentence.conditions)
        kept = luck.sample(conditions, k=max(len(conditions) - 1, 0))
        variations = [sentence._replace(action=luck.choice(self._actions)), _with(sentence, [*kept, condition])]
        if len(conditions) == 1:
            variations.append(_with(sentence, [*conditions, condition]))
            if opposite := self._opposite(conditions[0]):  # which makes it apply more often, and not less
                variations.append(_with(sentence._replace(is_unless=not sentence.is_unless), [opposite, condition]))
        return edit._replace(added=luck.choice(variations))

    def _opposite(self, condition: Clause) -> Clause | None:
        low, high, _ = condition.amount
        amount = at_most(low - 1) if high == UNBOUNDED else at_least(high + 1) if low == 0 else None
        alike = self._alike.get((condition.measure, condition.cards), [])
        return next((each for each in alike if each.amount == amount), None)

    def _like(self, condition: Clause) -> list[Clause]:
        """Returns the conditions whose number is next to this one's, on either side."""
        is_at_least = condition.amount.high == UNBOUNDED
        alike = self._alike.get((condition.measure, condition.cards), [])
        row = sorted(
            {
                each.amount: each for each in (*alike, condition) if (each.amount.high == UNBOUNDED) == is_at_least
            }.items()
        )
        place = row.index((condition.amount, condition))
        return [clause for _, clause in row[max(place - 1, 0) : place + 2] if clause != condition]


def _with(sentence: Sentence, conditions: Sequence[Clause]) -> Sentence:
    """Returns the sentence with these conditions, in a fixed order so that like sentences are equal."""
    in_order = tuple(sorted(set(conditions), key=lambda clause: (clause.measure, clause.text)))
    return sentence._replace(conditions=in_order, is_unless=sentence.is_unless and bool(in_order))
