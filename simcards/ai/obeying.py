"""Making a policy obey sentences, written once for every game. The sentences are data, at an address.

Narrowing the moves by each sentence in turn, and passing over one that would leave none, keeps just the moves with the
highest obedience: a number with a bit for each sentence that the move obeys, the first sentence's being the highest.
"""

import functools
from array import array
from collections.abc import Callable, Iterable, Sequence
from typing import Annotated, Any, Protocol

from simcards.ai.network import make_score_moves, pick
from simcards.ai.perception import MOST_CHOICES, Choices, Learner, SomePerception, offer_if
from simcards.core.policy import Policy
from simcards.core.streams import Rng
from simcards.core.vocabulary import MOST_CONDITIONS, MOST_SENTENCES, Clause, Sentence, Vocabulary
from simcards.jit.addresses import Linked, words_at
from simcards.jit.bits import apart
from simcards.jit.structs import Struct, Words, scratch

NOT_NOW = -1  # the measure of an action at a turn of another kind, such as that of a lead while defending

# The words of a clause. A sentence is a heading, its action, and its conditions; a list is a count, and its sentences.
MEASURE, CARDS, _LOW, _HIGH, _IS_OUTSIDE, CLAUSE_SIZE = range(6)
_IS_UNLESS, _CONDITIONS, _ACTION = range(3)
_SENTENCE_SIZE = _ACTION + (1 + MOST_CONDITIONS) * CLAUSE_SIZE
_LIST_SIZE = 1 + MOST_SENTENCES * _SENTENCE_SIZE
LIST_BYTES = 8 * _LIST_SIZE
_FIRST_BIT = 1 << MOST_SENTENCES


_linked: dict[str, "array[int]"] = {}  # by game


class Allowed(Struct):
    """The most obedient moves that have been found, as many as there is room for."""

    address: int  # of the sentences
    applying: int  # a bit for each sentence whose conditions hold
    best: int  # the obedience of these moves
    count: int
    moves: Annotated[Words, MOST_CHOICES]


class Measures(Protocol):
    """A game's module of functions that run compiled as well as in Python. They see only the view."""

    def of_position(self, view: Any, measure: int, cards: int) -> int:
        """Returns the number that a condition is about."""

    def of_move(self, view: Any, move: int, measure: int, cards: int) -> int:
        """Returns the number that an action is about, or NOT_NOW. The move may be any integer."""

    def ceiling(self, view: Any, measure: int, cards: int) -> int:
        """Returns a number that no legal move's measure is above."""

    def is_legal(self, view: Any, move: int) -> bool: ...

    def is_going_round(self, view: Any) -> bool:
        """Returns whether the sentences must give way, or the game might never end."""

    def propose(self, view: Any, choices: Choices) -> None:
        """Lists the sensible moves."""

    def next_move(self, view: Any, move: int) -> int:
        """Returns the legal move after this one, in some order that starts after NOT_NOW and ends with it."""

    def distance(self, view: Any, one: int, other: int) -> int:
        """Returns how unlike two moves are."""

    def with_hand(self, view: Any, hand: int) -> Any:
        """Returns the view of a player who has only these of its cards to play."""


class Handbook(Protocol):
    """The module with a game's `handbook`, which is `greedy` under one of these lists."""

    LISTS: Sequence[Sequence[str]]
    handbook: Policy

    def list_for(self, view: Any) -> int: ...


def encoded(sentences: Iterable[Sentence]) -> "array[int]":
    """Returns the words that compiled code reads a list of sentences from."""
    words = array("q", [0])
    for sentence in sentences:
        words[0] += 1
        words.extend([sentence.is_unless, len(sentence.conditions)])
        words.extend(clause_words(sentence.action, is_denied=not sentence.is_always))
        words.extend(word for condition in sentence.conditions for word in clause_words(condition))
        words.extend([0] * CLAUSE_SIZE * (MOST_CONDITIONS - len(sentence.conditions)))
    return words


def link_lists(game: str, vocabulary: Vocabulary, lists: Sequence[Sequence[str]]) -> Linked:
    """Returns the address of a game's own lists, which lie LIST_BYTES apart and are read on first use."""
    return Linked(f"simcards_{game}_lists", functools.partial(_lists_address, game, vocabulary, lists))


def _lists_address(game: str, vocabulary: Vocabulary, lists: Sequence[Sequence[str]]) -> int:
    from simcards.core.grammar import read_sentence  # the parser is slow to import

    if game not in _linked:
        words = [encoded(read_sentence(vocabulary, text) for text in texts) for texts in lists]
        _linked.setdefault(game, array("q", b"".join(each.tobytes().ljust(LIST_BYTES, b"\0") for each in words)))
    return _linked[game].buffer_info()[0]


def clause_words(clause: Clause, is_denied: bool = False) -> list[int]:
    """Returns the words of a clause, or of its opposite."""
    low, high, is_outside = clause.amount
    return [clause.measure, clause.cards, low, high, is_outside != is_denied]


def fits(words: Sequence[int], clause: int, value: int) -> bool:
    """Returns whether a measure's value satisfies the clause that starts at this word."""
    return (words[clause + _LOW] <= value <= words[clause + _HIGH]) != (words[clause + _IS_OUTSIDE] != 0)


class Obedience:
    """The functions with which a game's policies obey sentences."""

    def __init__(self, measures: Measures) -> None:
        def applying(view: Any, own: int, address: int, only_disobeyed: bool = False) -> int:
            """Returns the bits of the sentences that bear on this turn, less those that surely no move can obey.

            With `only_disobeyed`, those that the move `own` obeys are left out too.
            """
            words, bits = words_at(address), 0
            for index in range(words[0]):
                start = 1 + index * _SENTENCE_SIZE
                action = start + _ACTION
                measure, cards = words[action + MEASURE], words[action + CARDS]
                value = measures.of_move(view, own, measure, cards)
                if value == NOT_NOW or (only_disobeyed and fits(words, action, value)):
                    continue
                needs = 0 if words[action + _IS_OUTSIDE] else words[action + _LOW]
                if (value >= needs or measures.ceiling(view, measure, cards) >= needs) and is_due(view, words, start):
                    bits |= _FIRST_BIT >> index
            return bits

        def is_due(view: Any, words: Sequence[int], start: int) -> bool:
            """Returns whether the conditions call for the sentence that starts at this word."""
            holds = True
            for place in range(1, 1 + words[start + _CONDITIONS]):
                clause = start + _ACTION + place * CLAUSE_SIZE
                holds &= fits(words, clause, measures.of_position(view, words[clause + MEASURE], words[clause + CARDS]))
            return holds != (words[start + _IS_UNLESS] != 0)

        def obedience(view: Any, move: int, allowed: Allowed) -> int:
            words, bits = words_at(allowed.address), 0
            for index in range(words[0]):
                if allowed.applying & _FIRST_BIT >> index:
                    action = 1 + index * _SENTENCE_SIZE + _ACTION
                    value = measures.of_move(view, move, words[action + MEASURE], words[action + CARDS])
                    bits |= (_FIRST_BIT >> index) * fits(words, action, value)
            return bits

        def disobeys(view: Any, own: int, address: int) -> bool:
            """Returns whether the move disobeys a sentence that applies. Most don't, and need no more thought."""
            return not measures.is_going_round(view) and applying(view, own, address, only_disobeyed=True) != 0

        @apart
        def overrules(view: Any, own: int, address: int, allowed: Allowed) -> bool:
            """Returns whether the sentences bar a move that `disobeys`, and then fills in those that they allow."""
            if not measures.is_legal(view, own):  # the engine will report it
                return False
            allowed.address, allowed.applying = address, applying(view, own, address)
            allowed.best = own_obedience = obedience(view, own, allowed)
            choices, allowed.count = scratch(Choices), 0
            choices.count = 0
            measures.propose(view, choices)
            # The sensible moves go first. All the others are gone through only in case they obey more.
            index, move, sensible_best = 0, NOT_NOW, own_obedience
            while True:
                is_sensible = index < choices.count
                if is_sensible:
                    tried = choices.moves[index]
                    index += 1
                else:
                    tried = move = NOT_NOW if sensible_best == allowed.applying else measures.next_move(view, move)
                    if move == NOT_NOW:
                        return allowed.best > own_obedience
                found = obedience(view, tried, allowed)
                if found > allowed.best:
                    allowed.best, allowed.count = found, 0
                if found == allowed.best and (is_sensible or found > sensible_best) and allowed.count < MOST_CHOICES:
                    allowed.moves[allowed.count] = tried
                    allowed.count += 1
                sensible_best = allowed.best if is_sensible else sensible_best

        def nearest(view: Any, own: int, allowed: Allowed) -> int:
            best, least = own, 1 << 62
            for index in range(allowed.count):
                distance = measures.distance(view, own, allowed.moves[index])
                if distance < least:
                    best, least = allowed.moves[index], distance
            return best

        self._measures, self._applying, self._obedience = measures, applying, obedience
        self.disobeys, self.overrules, self.nearest = disobeys, overrules, nearest

    def by_nearest(self) -> Callable[..., int]:
        """Returns a function that amends a move that `disobeys` to the nearest that is allowed."""
        overrules, nearest = self.overrules, self.nearest

        def amend(view: Any, rng: Rng, own: int, address: int, *values: Any) -> int:
            allowed = scratch(Allowed)
            return nearest(view, own, allowed) if overrules(view, own, address, allowed) else own

        return amend

    def by_asking_again(self, base: Any) -> Callable[..., int]:
        """Returns one that first asks the base again, without the cards that no allowed move has."""
        measures, obedience, overrules, nearest = self._measures, self._obedience, self.overrules, self.nearest

        def amend(view: Any, rng: Rng, own: int, address: int, *values: Any) -> int:
            allowed = scratch(Allowed)
            if not overrules(view, own, address, allowed):
                return own
            usable = 0
            for index in range(allowed.count):
                usable |= allowed.moves[index] & view.hand
            if allowed.count > 1 and usable != view.hand:
                own = int(base(measures.with_hand(view, usable), rng, *values))
                if measures.is_legal(view, own) and obedience(view, own, allowed) == allowed.best:
                    return own
            return nearest(view, own, allowed)

        return amend

    def following(self, base: Any) -> Callable[[Any, Rng, int], int]:
        """Returns a built-in heuristic that obeys the sentences at an address."""
        disobeys, amend = self.disobeys, self.by_asking_again(base)

        def follow(view: Any, rng: Rng, address: int) -> int:
            own = int(base(view, rng))
            return amend(view, rng, own, address) if disobeys(view, own, address) else own

        return follow

    def by_scores(self, perception: SomePerception, learner: Learner, policy: Policy) -> Callable[..., int]:
        """Returns one in which a network scores the allowed moves: the policy's own, or else `master`'s."""
        measures, overrules, score_moves = self._measures, self.overrules, make_score_moves(perception)
        usual, is_trained = learner.master.defaults, policy.weights is not None
        has_habits = is_trained or policy.function is learner.master.function
        parameters = len(usual)

        def own_habits(view: Any, *values: Any) -> object:
            return learner.habits_of(view, *values[:parameters])

        def usual_habits(view: Any, *values: Any) -> object:
            return learner.habits_of(view, *usual)

        habits_of = own_habits if has_habits else usual_habits

        def keep_habitual(view: Any, habits: object, allowed: Allowed, choices: Choices) -> None:
            """Lists the allowed moves that the network's habits allow too, or else all of them."""
            habitual = scratch(Choices)
            habitual.count = choices.count = 0
            perception.propose(view, habits, habitual)
            for index in range(allowed.count):
                is_habitual = False
                for other in range(habitual.count):
                    is_habitual |= measures.distance(view, habitual.moves[other], allowed.moves[index]) == 0
                offer_if(is_habitual, choices, allowed.moves[index])
            for index in range(0 if choices.count else allowed.count):
                offer_if(True, choices, allowed.moves[index])

        def amend(view: Any, rng: Rng, own: int, address: int, *values: Any) -> int:
            allowed, choices = scratch(Allowed), scratch(Choices)
            if not overrules(view, own, address, allowed):
                return own
            habits = habits_of(view, *values)
            keep_habitual(view, habits, allowed, choices)
            score_moves(view, habits, int(values[-1]) if is_trained else learner.actor_for(view), choices)
            return pick(choices, rng)

        return amend

    def for_training(self) -> Callable[[Any, int, Choices], None]:
        """Returns a function that leaves a learner only the most obedient moves to choose among."""
        measures, applying, obedience = self._measures, self._applying, self._obedience
        disobeys, overrules = self.disobeys, self.overrules

        def narrow(view: Any, address: int, choices: Choices) -> None:
            allowed, kept, best = scratch(Allowed), 0, 0
            allowed.address = address
            allowed.applying = 0 if measures.is_going_round(view) else applying(view, choices.moves[0], address)
            for index in range(choices.count):
                found = obedience(view, choices.moves[index], allowed)
                if found > best:
                    kept, best = 0, found
                if found == best:
                    choices.moves[kept] = choices.moves[index]
                    kept += 1
            choices.count = kept
            if disobeys(view, choices.moves[0], address) and overrules(view, choices.moves[0], address, allowed):
                choices.count = allowed.count
                for index in range(allowed.count):
                    choices.moves[index] = allowed.moves[index]

        return narrow

    def favouring(self, view: Any, one: int, other: int, address: int) -> int:
        """Returns the index of the first sentence that one move obeys and the other doesn't, or one beyond them all."""
        allowed = Allowed(address=address, applying=self._applying(view, other, address))
        gained = self._obedience(view, one, allowed) & ~self._obedience(view, other, allowed)
        return _FIRST_BIT.bit_length() - gained.bit_length()
