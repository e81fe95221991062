"""`play` seats a person against the bots, in a new game or at some move of a record."""

import collections
import contextlib
import difflib
import functools
import json
import secrets
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Annotated, NamedTuple, TypedDict, Unpack

from simcards.commands import options as o
from simcards.commands.adviser import Advice, Adviser, one_table
from simcards.commands.review import DEFAULT_PLAYOUTS, TABLES, Review
from simcards.commands.review.rows import CostlyMove, ErrorRate
from simcards.core import inputs
from simcards.core.arguments import Option
from simcards.core.audience import Audience
from simcards.core.dialogue import by_suit
from simcards.core.game import LEGAL
from simcards.core.inputs import Count
from simcards.core.shell import command
from simcards.core.streams import derive, game_key
from simcards.errors import InputError, unknown
from simcards.games import find_game
from simcards.players.entrant import Entrant
from simcards.players.hosting import player_for
from simcards.players.loading import Policies, policy_list, read_entrants
from simcards.players.remote import Remote
from simcards.report.exports import Format
from simcards.report.findings import Findings
from simcards.report.folder import RunFolder
from simcards.report.result import PAGE_FILE, Interrupted, Result
from simcards.report.rows import SetupRow, Tables, distinct
from simcards.report.wording import sentence
from simcards.run.executors import interruptibly
from simcards.run.playouts import Position
from simcards.run.run import Jobs, MoveTimeout, Out, Run, Running
from simcards.run.scheduler import Progress
from simcards.table.console import Console
from simcards.table.narration import tell_match_end
from simcards.table.playthrough import Playthrough
from simcards.table.record_files import RecordFile, at_the_end
from simcards.table.referee import Records, referee
from simcards.text import listed, notices, plural, read_path

_FRESH_SEEDS = 10**9

YOU = "you"
RECORD_FILE = "played.jsonl"
_COMMANDS = (
    "`hint` advises and `why` explains, `auto` lets master move, `undo` takes a move back, `rules` has the rules, "
    "and `quit` leaves."
)
_SYNONYMS = {"?": "help", "exit": "quit"}
_MOST_HINTS, _MOST_COSTLY, _LONGEST_NAME = 5, 3, 24
_LAST_LINES = 4  # of the game, for a player who is out of it


_Against = Annotated[
    Policies | None, Option("POLICY", "For all other seats, or once for each.  [default: master]", gather=list)
]


class PlayOptions(TypedDict, total=False):
    players: o.OneSize
    rules: o.Rules
    variant: o.Variant
    seed: Annotated[Count | None, Option("N", "Chooses the deal.  [default: a fresh one]")]
    file: Annotated[Records | None, Option("FILE", "Go on from a record of this file, in the mover's seat.")]
    line: Annotated[Count | None, Option("N", "That record's line.  [default: the last]")]
    move: Annotated[Count | None, Option("N", "The first move to play again.  [default: 1]")]
    save: Annotated[str | Path | None, Option("FILE", "Add the game's record to this file.")]
    out: Annotated[str | Path | Out | None, Option("DIR", "The folder for its page.  [default: under results/runs]")]
    move_timeout: MoveTimeout
    jobs: Jobs
    progress: Progress | None  # unused, but the command line gives one to whatever has a folder


def play(game: o.AnyGame = None, against: _Against = None, **options: Unpack[PlayOptions]) -> Result:
    """Plays a game or a match against a policy for each other seat, or one for all, on standard input and output."""
    if wrong := sorted(options.keys() - PlayOptions.__annotations__):
        raise TypeError(str(unknown("keyword argument", wrong[0], PlayOptions.__annotations__)))
    return _play_at(Console(sys.stdout), game, against, options)


def play_at_terminal(
    game: o.AnyGame = None,
    against: _Against = None,
    *,
    ascii_only: o.Ascii = False,
    form: o.Format = Format.TABLE,
    table: o.TableName = None,
    **options: Unpack[PlayOptions],
) -> Result | None:
    """Runs `play` for the command line, and returns nothing for a person, who was told the result at the table.

    Type cards, or hint, why, auto, undo, rules or quit.
    """
    tables = [kind.table for kind in (SeatResult, *TABLES)]
    if table not in (None, *tables):  # now, not after the whole game
        raise unknown("table", table, tables)
    is_for_people = form is Format.TABLE
    console = Console(sys.stdout if is_for_people else sys.stderr, ascii_only)
    try:
        with _ending_as_ctrl_c():
            result = _play_at(console, game, against, options)
    except Interrupted:
        if is_for_people:  # who have seen the game, and need no partial result
            raise KeyboardInterrupt from None
        raise
    if is_for_people and result.folder and (result.folder / PAGE_FILE).exists():
        console.say(f"To step through the game, open {result.folder / PAGE_FILE}")
    return None if is_for_people else result


@contextlib.contextmanager
def _ending_as_ctrl_c() -> Iterator[None]:
    """Treats a closed window or a `kill` as Ctrl-C, so that they lose nothing either."""
    endings = [getattr(signal, name) for name in ("SIGHUP", "SIGTERM") if hasattr(signal, name)]
    with contextlib.ExitStack() as stack:
        for ending in (each for each in endings if signal.getsignal(each) == signal.SIG_DFL):
            stack.callback(signal.signal, ending, signal.signal(ending, signal.default_int_handler))
        yield


def _play_at(console: Console, game: str | None, against: Policies | None, options: PlayOptions) -> Result:
    named = policy_list(against) or ["master"]
    table = _new_table(game, len(named), options) if options.get("file") is None else _recorded_table(game, options)
    setup, save = table.setup, options.get("save")
    if len(named) not in (1, setup.players - 1):
        raise InputError(f"a table of {setup.players} needs --against once, or once for each of the other seats.")
    running: Running = {
        "jobs": options.get("jobs"),
        "move_timeout": options.get("move_timeout"),
        "out": options.get("out"),
    }
    with Run(running) as run, contextlib.closing(console):
        master, *bots = read_entrants(setup.game, ["master", *named], run.pool)
        run.try_policies((each, setup) for each in (master, *bots))
        seat = 0 if options.get("file") is None else table.seat
        entrants = bots * ((setup.players - 1) // len(bots))
        entrants.insert(seat, master)
        retry = functools.partial(command, "play", against=[each.spec for each in bots] if against else [])
        file = None if save is None else RecordFile(read_path(save))
        adviser = Adviser(setup, master, master, run.jobs)
        return run.carry_out(InteractiveGame(table, seat, entrants, adviser, console, file, retry))


def _new_table(game: str | None, opponents: int, options: PlayOptions) -> Playthrough:
    if game is None or options.get("line") is not None or options.get("move") is not None:
        raise InputError("name a game, as in `simcards play maija`, or give a record's --file with its --move.")
    players, seed = options.get("players"), options.get("seed")
    if players is None and opponents > 1:
        players = opponents + 1
    setup = one_table(find_game(game), players, options.get("rules"), options.get("variant"))
    return Playthrough(setup, secrets.randbelow(_FRESH_SEEDS) if seed is None else inputs.read_seed(seed), 0)


def _recorded_table(game: str | None, options: PlayOptions) -> Playthrough:
    """Returns a record's deal as it stood before one of its moves."""
    if any(options.get(name) is not None for name in ("players", "rules", "variant", "seed")):
        raise InputError("a record carries its own table, rules and deal. With --file, leave the others out.")
    line, move = options.get("line"), options.get("move")
    wanted = None if line is None else inputs.read_count(line, "--line")
    records = (table for start, table in referee(options["file"] or [], whole=False) if wanted in (None, start))
    found = collections.deque(islice(records, 1 if wanted else None), maxlen=1)
    if not found:
        raise InputError(f"no record starts on line {wanted}." if wanted else "there are no records to play.")
    [recorded] = found
    if game is not None and find_game(game) is not recorded.setup.game:
        raise InputError(f"that record is of {recorded.setup.game.title}. Leave the game's name out.")
    last = len(recorded.moves) + (not recorded.over)
    first = inputs.read_count(1 if move is None else move, "--move", most=last)
    return Playthrough.of_deal(recorded.deal, recorded.moves[: first - 1])


class _UndoPoint(NamedTuple):
    """The game as it stood before one of the person's moves."""

    before: Playthrough
    is_own: bool  # the person chose the move, and didn't leave it to master


class InteractiveGame:
    """The work of `play`. It is never resumed, and adds its record to the file however it ends."""

    def __init__(
        self,
        table: Playthrough,
        seat: int,
        entrants: Sequence[Entrant],  # by seat; the person's is master, who makes their `auto` moves
        adviser: Adviser,
        console: Console,
        file: RecordFile | None,
        retry: Callable[..., str],  # returns the command that plays on from a `file`
    ) -> None:
        setup = table.setup
        self.name = f"play-{setup.game.name}"
        self.identity = secrets.token_hex(10)  # so that no game takes another's folder
        self.table, self._seat, self._entrants = table, seat, entrants
        self._adviser, self._dialogue = adviser, adviser.dialogue
        self._console, self._file, self._retry = console, file, retry
        self._seed = table.deal.seed or 0
        self._bots = [(place, each) for place, each in enumerate(entrants) if place != seat]
        self._labels = [YOU if place == seat else each.label for place, each in enumerate(entrants)]
        self._opponents = listed(distinct(each.label for _, each in self._bots))
        table.deal = replace(table.deal, policies=self._labels)
        self._on_the_seed = "" if table.moves or table.deal.seed is None else f"The seed was {self._seed}."
        self._audience = Audience(seat, False, setup.game.open_partner(setup, seat), hears_hands=False)
        self._undo_points: list[_UndoPoint] = []
        self._news: list[str] = []

    def restore(self, folder: RunFolder) -> list[Entrant]:
        if folder.has(RECORD_FILE):
            raise folder.other_run("another game")
        return []

    def perform(self, run: Run) -> Findings:
        with at_the_end(self._add_record):
            self._play()
        self._console.say("", self.result)
        if run.folder:
            run.folder.write(RECORD_FILE, "".join(f"{json.dumps(each)}\n" for each in self.table.records()))
        findings = self._reviewed_findings(self._retry(file=run.folder.path / RECORD_FILE) if run.folder else "")
        if self.table.over:
            self._console.say(*self._lessons(findings.tables))
        return findings

    def save(self, run: Run, cause: BaseException) -> None:
        """Does nothing, since `perform` has added the record already."""

    def so_far(self) -> Findings:
        self._console.say("")  # ends the line of the prompt
        return replace(self._findings(), partial=True)

    def _add_record(self) -> None:
        if self._file:
            self._file.add(self.table.records())
            notices.info("The game is saved in %s.", self._file.path)

    def _play(self) -> None:
        """Plays until the game is over, the person quits, or the input ends."""
        setup = self.table.setup
        for seat, bot in self._bots:  # so that a broken one is found before the game begins
            build = functools.partial(player_for, setup, bot, seat)
            interruptibly(functools.partial(Remote, build, setup, [(bot, seat)]))
        start = f"From move {len(self.table.moves) + 1}." if self.table.moves else f"Seed {self._seed}."
        self._news = [
            f"{setup.game.title}, {setup.players} players, {setup.rules_label}. {start}",
            f"You are seat {self._seat}, with {self._opponents} in the others.",
            *(() if self.table.moves else setup.game.notation.tell_deal(self.table.state, self._audience)),
            f"{self._dialogue.HOW_TO_MOVE} {_COMMANDS}",
        ]
        while not self.table.over:
            if self.table.seat != self._seat:
                self._let_play(self._entrants[self.table.seat])
            elif not self._take_turn():
                return
        self._tell(room=_LAST_LINES + 2 * setup.players)

    def _take_turn(self) -> bool:
        """Shows the table and asks until the position changes. Returns False if the person leaves."""
        view = self.table.view()
        names = [label if len(label) <= _LONGEST_NAME else f"...{label[3 - _LONGEST_NAME :]}" for label in self._labels]
        board = ["", *self._dialogue.show_table(view, names), f"Your hand: {by_suit(view.hand)}"]
        self._tell(room=self._console.height - len(self._console.laid_out(board)) - 3)
        self._console.say(*board)
        commands: dict[str, Callable[[], bool]] = {
            "hint": self._hint,
            "why": self._why,
            "auto": self._auto,
            "undo": self._undo,
            "help": lambda: self._answer(self._dialogue.HOW_TO_MOVE, _COMMANDS),
            "rules": lambda: self._answer(*self.table.setup.game.rules_in_words(self.table.setup)),
        }
        while (typed := self._console.ask(f"{self._dialogue.prompt(view)}> ")) is not None:
            word = typed.strip().lower()
            word = _SYNONYMS.get(word, word)
            if word == "quit":
                break
            if word and (commands[word]() if word in commands else self._move(typed, [*commands, "quit"])):
                return True
        return False

    # Each of the next six methods returns whether the position has changed.

    def _answer(self, *lines: str) -> bool:
        self._console.say(*lines)
        return False

    def _move(self, typed: str, commands: Sequence[str]) -> bool:
        game, state = self.table.setup.game, self.table.state
        try:
            move = self._dialogue.read_move(self.table.view(), typed)
        except InputError as error:
            if meant := difflib.get_close_matches(typed.strip().lower(), commands, n=1, cutoff=0.7):
                return self._answer(f"Did you mean `{meant[0]}`?")
            return self._answer(f"{sentence(str(error))} Type `help` for more.")
        if game.engine.fault(state, move) != LEGAL:
            reason = game.notation.explain(state, move, "your")
            return self._answer(f"You can't play that: {reason}.")
        self._undo_points.append(_UndoPoint(self.table.copy(), is_own=True))
        self._step(functools.partial(self.table.play, move))
        return True

    def _auto(self) -> bool:
        self._undo_points.append(_UndoPoint(self.table.copy(), is_own=False))
        self._let_play(self._entrants[self._seat])
        return True

    def _undo(self) -> bool:
        if not self._undo_points:
            return self._answer("You have made no move to take back.")
        self.table, self._news = self._undo_points.pop().before, ["Your last move is taken back."]
        return True

    def _why(self) -> bool:
        rows = self._advice()
        return self._answer(self._adviser.verdict(rows), *self._adviser.reason(rows))

    def _hint(self) -> bool:
        rows = self._advice()
        spans = ["exact" if row.exact else f"{row.chance.low:.0%} to {row.chance.high:.0%}" for row in rows]
        lines = [f"  {row.chance.value:4.0%} ({span}): {row.action}" for row, span in zip(rows, spans, strict=True)]
        return self._answer(self._adviser.verdict(rows), *self._adviser.reason(rows), *lines[:_MOST_HINTS])

    def _advice(self) -> list[Advice]:
        view, key = self.table.view(), derive(game_key(self._seed, 1), len(self._undo_points))
        return self._adviser.one_of_a_kind(interruptibly(lambda: self._adviser.rank(Position.of(view), None, key)))

    def _let_play(self, entrant: Entrant) -> None:
        self._step(functools.partial(self.table.let_play, entrant))

    def _step(self, move: Callable[[], object]) -> None:
        table, before = self.table, self.table.state.copy()
        move()
        table.inform(self._bots)
        self._news += table.tell_last_move(before, self._audience)

    def _tell(self, room: int) -> None:
        """Tells what has happened since the person last looked, or as much of its end as there is room for."""
        news, self._news = self._news, []
        kept = len(news)
        while kept > 1 and len(self._console.laid_out(news[-kept:])) + (kept < len(news)) > room:
            kept = min(kept - 1, max(room, 1))
        self._console.say("", *(["..."] if kept < len(news) else []), *news[-kept:])

    def _findings(self) -> Findings:
        table, setup = self.table, self.table.setup
        shares: Sequence[float | None] = table.wins or [None] * setup.players
        rows = [SeatResult(setup, seat, label, shares[seat]) for seat, label in enumerate(self._labels)]
        title = f"{setup.game.title}: you against {self._opponents}"
        return Findings("play", title, self._seed, int(table.over), "", Tables(rows), lead=self.result)

    def _reviewed_findings(self, retry: str) -> Findings:
        """Returns the findings, with a review of the person's own moves."""
        findings, reviewed = self._findings(), self._review(retry)
        rows = [*findings.tables[SeatResult], *(row for kind in TABLES for row in reviewed.tables[kind])]
        return replace(
            findings, tables=Tables(rows, (SeatResult, *TABLES)), method=reviewed.method, rules=reviewed.rules
        )

    @property
    def result(self) -> str:
        """The sentences that tell how the game ended."""
        table, wins = self.table, self.table.wins
        if wins is None:
            return f"You left after {plural(len(self._undo_points), 'move')} of yours. {self._on_the_seed}".strip()
        ending = f"{tell_match_end(table.setup, table.settled()[0], wins)} " if table.deal.match_score else ""
        result = {0.0: "You lose.", 1.0: "You win."}.get(wins[self._seat], f"You get {wins[self._seat]:.2g} of a win.")
        return f"{ending}{result} {self._on_the_seed}".strip()

    def _review(self, retry: str) -> Findings:
        positions = [each.before for each in self._undo_points if each.is_own]
        own_moves = {(len(each.deals()), len(each.moves) + 1) for each in positions}
        deals = list(enumerate(self.table.deals(), 1))
        review = Review(
            deals,
            {self.table.setup: self._adviser},
            DEFAULT_PLAYOUTS,
            self._seed,
            _MOST_COSTLY,
            self._seat,
            retry=retry,
        )
        if own_moves and self.table.over:  # whoever quits doesn't want to wait
            review.weigh(lambda record, number, seat: (record, number) in own_moves, lambda done, planned: None)
        return review.findings()

    def _lessons(self, tables: Tables) -> Iterator[str]:
        if not any(each.is_own for each in self._undo_points):
            yield "There is nothing to review, since master made all your moves."
            return
        for row in tables[ErrorRate]:
            given_away = f"the games in 100 that you gave away at each of {plural(row.decisions, 'decision')}"
            yield f"Your error rate is {100 * row.error_rate.value:.1f}: {given_away}."
        costliest = tables[CostlyMove]
        yield "Your costliest moves, with your chances among masters:" if costliest else "You made no clear mistake."
        for move in costliest:
            place = f"Deal {move.record}, move" if self.table.deal.match_score else "Move"
            yield f"{place} {move.move}. {move.in_words}"
        if costliest and costliest[0].retry:
            yield f"To try the first again: {costliest[0].retry}"


@dataclass(frozen=True)
class SeatResult(SetupRow):
    """One seat's share of the win."""

    table = "outcome"
    seat: int
    policy: str
    wins: float | None  # None if the game was left unfinished
