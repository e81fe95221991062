"""The players that Python plays, and the check that they carry no memory from game to game.

Each copy of a policy notes all that it is asked in its first games. Asked the same later, it must answer the same. If
it doesn't, fresh copies tell luck from memory: they disagree among themselves if it is luck, and agree if it is memory.
"""

import contextlib
import gc
import random
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from simcards import cards
from simcards.core.game import BaseView, Setup
from simcards.core.streams import Rng, key_of, stream
from simcards.players.bots import Bot, BotWrapper, Copy
from simcards.players.entrant import Entrant
from simcards.players.failures import EntrantError, MoveFailure, Status, Turn
from simcards.players.programs import ProgramCopy
from simcards.players.strategy import Strategy, strategy_of
from simcards.players.tracebacks import LineTracer
from simcards.players.uncompiled import PythonCopy
from simcards.players.worker import show_progress

_NOTED_GAMES, _NOTING_SECONDS = 24, 0.25
# Luck passes for memory only if it spares every fresh copy and strikes the used one nearly every time. For a policy
# with the most deceptive amount of it, that happens about once in 50,000 checks.
_ROUNDS, _CONVICTING_ROUNDS = 12, 9
_RAISED = -1

Answers = list[list[int]]  # by game


class _Question(NamedTuple):
    view: BaseView
    key: int  # of its random stream


class _Observation(NamedTuple):
    seat: int
    move: int
    ends_trick: bool


@dataclass
class _NotedGame:
    setup: Setup
    entrant: Entrant
    events: list[_Question | _Observation | None] = field(default_factory=list)  # None ends a deal
    answers: list[int] = field(default_factory=list)
    seconds: float = 0


@dataclass
class _Used:
    """A copy that plays, and its first games."""

    copy: Copy
    games: list[_NotedGame] = field(default_factory=list)
    is_noting: bool = True
    has_luck: bool = False


_copies: dict[str, dict[int, _Used]] = {}  # in a worker, by fingerprint and number


class PythonPlayer:
    """An entrant that is uncompiled or a program, with one copy of its code."""

    def __init__(self, setup: Setup, entrant: Entrant, number: int) -> None:
        self.entrant, self._setup = entrant, setup
        self._base, self._strategy = entrant.bare, strategy_of(entrant.policy)
        if entrant.is_callers_own:
            self._used = _Used(_new_copy(entrant), is_noting=False)
        else:
            copies = _copies.setdefault(entrant.fingerprint, {})
            self._used = copies[number] = copies.get(number) or _Used(_new_copy(entrant))
        self.remembers_turns = self._used.copy.remembers_turns

    def new_bot(self) -> Bot:
        """Returns its player for one game."""
        used = self._used
        bot = used.copy.new_bot(self._setup, self._base)
        if used.is_noting:
            # The first game may include a slow start.
            seconds = sum(game.seconds for game in used.games[1:])
            used.is_noting = len(used.games) + 1 < _NOTED_GAMES and seconds < _NOTING_SECONDS
            used.games.append(_NotedGame(self._setup, self._base))
            bot = _NotingBot(bot, used.games[-1])
        return ObeyingBot(bot, self._strategy) if self._strategy else bot


def _new_copy(entrant: Entrant) -> Copy:
    return ProgramCopy(entrant) if entrant.is_program else PythonCopy(entrant)


class ObeyingBot(BotWrapper):
    """A bot whose moves are corrected by some sentences."""

    def __init__(self, bot: Bot, strategy: Strategy) -> None:
        super().__init__(bot)
        self._strategy = strategy
        self.own_move = cards.NONE  # the last that the bot itself chose

    def choose(self, view: BaseView, rng: Rng) -> int:
        self.own_move = self._bot.choose(view, rng)
        return self._strategy.corrected(view, self.own_move)


class _NotingBot(BotWrapper):
    """A bot that notes all that it is told and asked."""

    def __init__(self, bot: Bot, game: _NotedGame) -> None:
        super().__init__(bot)
        self._game = game

    def observe(self, seat: int, move: int, ends_trick: bool) -> None:
        self._game.events.append(_Observation(seat, move, ends_trick))
        self._bot.observe(seat, move, ends_trick)

    def end_deal(self) -> None:
        self._game.events.append(None)
        self._bot.end_deal()

    def choose(self, view: BaseView, rng: Rng) -> int:
        question, started = _Question(view, key_of(rng)), time.perf_counter()
        move = self._bot.choose(view, rng)
        self._game.events.append(question)
        self._game.answers.append(move)
        self._game.seconds += time.perf_counter() - started
        return move


def check_memory(fingerprint: str) -> bool:
    """Raises EntrantError if a copy of this code remembers other games. Returns whether it has luck of its own."""
    copies = _copies.get(fingerprint, {}).values()
    for used in copies:
        if _ask_again(used.copy, used.games, backwards=True) != [game.answers for game in used.games]:
            _rule_out_memory(used)
            used.has_luck = True
    return any(used.has_luck for used in copies)


def _rule_out_memory(used: _Used) -> None:
    """Raises EntrantError unless luck explains why a copy now answers otherwise."""
    entrant, fresh, later = used.games[0].entrant, list[Answers](), list[Answers]()
    for done in range(1, _ROUNDS + 1):
        try:
            copy = _new_copy(entrant)
        except EntrantError:  # its file has been edited meanwhile, which is no reason to lose the games
            return
        with contextlib.closing(copy):
            next(_answers(copy, used.games[0]), None)  # it may make its generator only now
            fresh.append(_ask_again(copy, used.games, with_fixed_luck=True))
        later.append(_ask_again(used.copy, used.games, backwards=True, with_fixed_luck=True))
        if fresh[-1] != fresh[0] or later.count(fresh[0]) > _ROUNDS - _CONVICTING_ROUNDS:
            return
        if done > 1 and later[-1] == later[0] == fresh[0]:
            return
        # A program's generator can't be restarted. One with a fixed seed goes on giving new answers.
        if entrant.is_program and later[-1] != later[0]:
            return
    raise _remembering(used, fresh[0], next(each for each in later if each != fresh[0]))


def _ask_again(
    copy: Copy, games: Sequence[_NotedGame], backwards: bool = False, with_fixed_luck: bool = False
) -> Answers:
    """Returns a copy's answers in these games. Going backwards shows up a policy that merely alternates."""
    order = -1 if backwards else 1
    generators, answers = _all_generators() if with_fixed_luck else [], []
    states = list(map(_state_of, generators))
    try:
        for number, game in list(enumerate(games))[::order]:
            _restart(generators, number)
            answers.append(list(_answers(copy, game)))
    finally:
        for generator, state in zip(generators, states, strict=True):
            _set_state(generator, state)
    return answers[::order]


def _answers(copy: Copy, game: _NotedGame) -> Iterator[int]:
    try:
        bot = copy.new_bot(game.setup, game.entrant)
        for event in game.events:
            show_progress()
            if isinstance(event, _Question):
                yield bot.choose(event.view, stream(event.key))
            elif event:
                bot.observe(*event)
            else:
                bot.end_deal()
    except MoveFailure as failure:  # a policy with luck may be told of a move of its own that it wouldn't have made now
        if failure.status is Status.STUCK:
            raise
        yield _RAISED


def _all_generators() -> list[Any]:
    """Returns every random generator in the process that can be restarted."""
    kinds = random.Random, np.random.RandomState, np.random.Generator
    found = [each for each in gc.get_objects() if issubclass(type(each), kinds)]
    return [random, np.random, *(each for each in found if not isinstance(each, random.SystemRandom))]


def _state_of(generator: Any) -> object:
    if isinstance(generator, np.random.Generator):
        return generator.bit_generator.state
    return generator.getstate() if hasattr(generator, "getstate") else generator.get_state(legacy=False)


def _set_state(generator: Any, state: Any) -> None:
    if isinstance(generator, np.random.Generator):
        generator.bit_generator.state = state
    else:
        (generator.setstate if hasattr(generator, "setstate") else generator.set_state)(state)


def _restart(generators: Sequence[Any], seed: int) -> None:
    for generator in generators:
        if isinstance(generator, np.random.Generator):
            generator.bit_generator.state = type(generator.bit_generator)(seed).state
        else:
            generator.seed(seed)


def _remembering(used: _Used, fresh: Answers, later: Answers) -> EntrantError:
    game, first, second = next(each for each in zip(used.games, fresh, later, strict=True) if each[1] != each[2])
    index = next(index for index, pair in enumerate(zip(first, second, strict=False)) if pair[0] != pair[1])
    with LineTracer() as tracer:
        list(zip(range(index + 1), _answers(used.copy, game), strict=False))
    at_first, now = _describe_answer(first[index]), _describe_answer(second[index])
    advice = "Keep a memory only in the object of a class, and take chance from rng."
    if game.entrant.is_program:
        advice = "A program must answer from the request alone."
    detail = f"Just started, it {at_first}, and after other games it {now}{tracer.last_line}\n{advice}"
    question = [event for event in game.events if isinstance(event, _Question)][min(index, len(game.answers) - 1)]
    failure = MoveFailure(Status.REMEMBERS, "remembers earlier games, as it showed", detail)
    return Turn(game.entrant.label, "a game that it was asked about again", question.view).error(failure)


def _describe_answer(answer: int) -> str:
    return "fails" if answer == _RAISED else f"plays {cards.show(answer) or 'no cards'}"
