"""Strategies in sentences: their files, and how a policy of any kind comes to obey them."""

import functools
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from simcards.ai.obeying import Allowed, Obedience, encoded
from simcards.core.game import BaseView, Setup, SomeGame
from simcards.core.parameters import Value
from simcards.core.policy import Policy
from simcards.core.vocabulary import MOST_SENTENCES, Sentence
from simcards.errors import InputError
from simcards.games import find_game, handbook_of, learner_of, measures_of, perception_of, vocabulary_of
from simcards.jit.addresses import as_integer
from simcards.players.entrant import Entrant
from simcards.text import read_source

FORMAT = 1

_BASE = re.compile(r"play\s+like\b:?\s*(.*?)[.;\s]*", re.IGNORECASE)
_VERSION = re.compile(r"format\s*[=:]?\s*(\d{1,9})\.?", re.IGNORECASE)
_COMMENT_OR_BULLET = re.compile(r"(^|\s)#.*|^\s*([-*\u2022]|\d{1,3}[.)])\s+")


@dataclass(frozen=True)
class Strategy:
    """The sentences that a policy obeys, the strongest first."""

    game: str
    sentences: tuple[Sentence, ...]

    @functools.cached_property
    def _words(self) -> Any:
        return encoded(self.sentences)

    @property
    def address(self) -> int:
        """Where compiled code finds the sentences, for as long as this lives."""
        return int(self._words.buffer_info()[0])

    def amender(self, policy: Policy, base: Any) -> Callable[..., int]:
        """Returns the function that makes the policy's move obey sentences. It may ask `base`, the policy's own."""
        game, obedience = find_game(self.game), obedience_in(self.game)
        if policy.is_built_in and not policy.cost:
            return obedience.by_asking_again(base)
        networks = [each.function for each in game.policies if each.name in ("master", "grandmaster")]
        if policy.weights is not None or policy.function in networks:
            return obedience.by_scores(perception_of(game), learner_of(game), policy)
        return obedience.by_nearest()

    def ask(self, base: Policy, view: object, rng: object, arguments: tuple[Value, ...]) -> int:
        """Returns the move that compiled code would make, working it out in plain Python."""

        def asked(view: object, rng: object, *values: Value) -> int:
            return base(view, rng, *values[: len(base.parameters)])

        own = as_integer(asked(view, rng, *arguments))
        if not obedience_in(self.game).disobeys(view, own, self.address):
            return own
        return self.amender(base, asked)(view, rng, own, self.address, *arguments)

    def corrected(self, view: BaseView, own: int) -> int:
        """Returns the allowed move that is nearest to this one."""
        obedience, allowed = obedience_in(self.game), Allowed()
        if not obedience.disobeys(view, own, self.address):
            return own
        return obedience.nearest(view, own, allowed) if obedience.overrules(view, own, self.address, allowed) else own

    def favouring(self, view: BaseView, one: int, other: int) -> Sentence | None:
        """Returns the first sentence that one move obeys and the other doesn't, if any."""
        index = obedience_in(self.game).favouring(view, one, other, self.address)
        return self.sentences[index] if index < len(self.sentences) else None


@functools.cache
def obedience_in(game: str) -> Obedience:
    return Obedience(measures_of(find_game(game)))


def strategy_of(policy: Policy) -> Strategy | None:
    """Returns the sentences that a policy obeys, if it has any."""
    return policy.strategy if isinstance(policy.strategy, Strategy) else None


def obeying(policy: Policy, sentences: Iterable[Sentence], name: str, summary: str = "") -> Policy:
    """Returns a policy of this name that obeys these sentences, and then any that the policy has already."""
    listed = (*sentences, *policy.sentences)
    if len(listed) > MOST_SENTENCES:
        raise InputError(f"a strategy is limited to {MOST_SENTENCES} sentences, and {name} would have {len(listed)}.")
    summary = summary or f"Plays like {policy}{', but by these rules: ' * bool(listed)}{'; '.join(map(str, listed))}."
    return replace(policy.preset(name, summary), strategy=Strategy(policy.game, listed) if listed else None)


def read_sentences(game: SomeGame, texts: Sequence[object]) -> list[Sentence]:
    """Returns the sentences that these texts are, or raises an InputError that points at a word."""
    from simcards.core.grammar import read_sentence  # the parser is slow to import

    if len(texts) > MOST_SENTENCES:
        raise InputError(f"a strategy is limited to {MOST_SENTENCES} sentences, and this has {len(texts)}.")
    try:
        return [read_sentence(vocabulary_of(game), text) for text in texts]
    except InputError as error:
        raise InputError(f"{error}\n`simcards theory {game.name}` lists all that a sentence can say.") from None


@functools.cache
def _handbook_at(setup: Setup) -> Policy:
    game, book = setup.game, handbook_of(setup.game)
    texts = book.LISTS[book.list_for(game.view(setup.new_state(), 0))]
    return obeying(game.built_in("greedy"), read_sentences(game, texts), book.handbook.name, book.handbook.summary)


def written_out(entrant: Entrant, setup: Setup) -> Entrant:
    """Returns `handbook` as the strategy that it is at this table, and any other entrant as it is."""
    policy = entrant.policy
    is_handbook = policy.name == "handbook" and policy.function is handbook_of(setup.game).handbook.function
    return Entrant.of(_handbook_at(setup)) if is_handbook else entrant


class StrategyFile(NamedTuple):
    base: str  # a policy as it is written, with any path counting from the file's folder
    sentences: Sequence[Sentence]

    def __str__(self) -> str:
        return "".join(f"{line}\n" for line in (f"play like {self.base}", f"format {FORMAT}", *self.sentences))


def _lines(path: Path) -> list[tuple[int, str]]:
    lines = enumerate(read_source(path, "strategy file").split("\n"), 1)
    return [(number, text) for number, line in lines if (text := _COMMENT_OR_BULLET.sub("", line).strip())]


def is_a_strategy(path: Path) -> bool:
    """Returns whether a text file is meant as a strategy, rather than being, say, a note."""
    try:
        return any(_BASE.fullmatch(text) for _, text in _lines(path)[:2])
    except InputError:
        return False


def read_strategy(game: SomeGame, path: Path) -> StrategyFile:
    """Reads a file of `play like POLICY`, perhaps `format 1`, and a sentence on each further line."""
    lines = _lines(path)
    for number, text in lines[:2]:
        if version := _VERSION.fullmatch(text):
            if int(version[1]) != FORMAT:
                raise InputError(f"{path} is format {version[1]}, and this simcards reads {FORMAT}. Upgrade simcards.")
            lines.remove((number, text))
    if not (lines and (base := _BASE.fullmatch(lines[0][1])) and base[1]):
        where = f"{path}, line {lines[0][0]}" if lines else str(path)
        raise InputError(f"{where}: a strategy file starts by naming its base, as in `play like greedy`.")
    if len(lines) > 1 + MOST_SENTENCES:
        raise InputError(f"{path} has {len(lines) - 1:,} sentences, and the limit is {MOST_SENTENCES}.")
    sentences = []
    for number, text in lines[1:]:
        try:
            sentences += read_sentences(game, [text])
        except InputError as error:
            raise InputError(f"{path}, line {number}: {error}") from None
    return StrategyFile(base[1], sentences)
