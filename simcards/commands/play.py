"""`play` seats a person against the bots, in seat 0."""

import contextlib
import difflib
import functools
import secrets
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, NamedTuple

from simcards.commands import options as o
from simcards.commands.advise import Adviser, one_table
from simcards.commands.review import DEFAULT_PLAYOUTS, CostlyMove, Review, ReviewedMove
from simcards.core import inputs
from simcards.core.arguments import Option
from simcards.core.audience import Audience
from simcards.core.dialogue import by_suit
from simcards.core.game import LEGAL, Variant
from simcards.core.inputs import Count, Players, Rules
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
from simcards.report.result import Interrupted, Result
from simcards.report.rows import SetupRow, Tables, distinct
from simcards.report.wording import sentence
from simcards.run.executors import interruptibly
from simcards.run.playouts import Position
from simcards.run.run import Jobs, MoveTimeout, Run, Running
from simcards.table.console import Console
from simcards.table.narration import tell_match_end
from simcards.table.playthrough import Playthrough
from simcards.table.record_files import RecordFile, at_the_end
from simcards.text import listed, notices, plural, read_path

_FRESH_SEEDS = 10**9

YOU = "you"
_COMMANDS = (
    "`hint` advises, `auto` lets master move, `undo` takes a move back, `rules` has the rules, and `quit` leaves."
)
_SYNONYMS = {"?": "help", "exit": "quit"}
_MOST_HINTS, _MOST_COSTLY, _LONGEST_NAME = 5, 3, 24
_LAST_LINES = 4  # of the game, for a player who is out of it


_Against = Annotated[
    Policies | None, Option("POLICY", "For all other seats, or once for each.  [default: master]", gather=list)
]
_Seed = Annotated[Count | None, Option("N", "Chooses the deal.  [default: a fresh one]")]
_Save = Annotated[str | Path | None, Option("FILE", "Add the game's record to this file.")]


def play(
    game: o.Game,
    against: _Against = None,
    *,
    players: o.OneSize = None,
    rules: o.Rules = None,
    variant: o.Variant = None,
    seed: _Seed = None,
    save: _Save = None,
    move_timeout: MoveTimeout = None,
    jobs: Jobs = None,
) -> Result:
    """Plays a game or a match against a policy for each other seat, or one for all, on standard input and output."""
    running: Running = {"jobs": jobs, "move_timeout": move_timeout}
    return _play_at(Console(sys.stdout), game, against, players, rules, variant, seed, save, running)


def play_at_terminal(
    game: o.Game,
    against: _Against = None,
    *,
    players: o.OneSize = None,
    rules: o.Rules = None,
    variant: o.Variant = None,
    seed: _Seed = None,
    save: _Save = None,
    move_timeout: MoveTimeout = None,
    jobs: Jobs = None,
    ascii_only: o.Ascii = False,
    form: o.Format = Format.TABLE,
    table: o.TableName = None,
) -> Result | None:
    """Runs `play` for the command line, and returns nothing for a person, who was told the result at the table.

    Type cards, or hint, auto, undo, rules or quit.
    """
    tables = [kind.table for kind in (SeatResult, ReviewedMove, CostlyMove)]
    if table not in (None, *tables):  # now, not after the whole game
        raise unknown("table", table, tables)
    is_for_people = form is Format.TABLE
    console = Console(sys.stdout if is_for_people else sys.stderr, ascii_only)
    running: Running = {"jobs": jobs, "move_timeout": move_timeout}
    try:
        with _ending_as_ctrl_c():
            result = _play_at(console, game, against, players, rules, variant, seed, save, running)
    except Interrupted:
        if is_for_people:  # who have seen the game, and need no partial result
            raise KeyboardInterrupt from None
        raise
    return None if is_for_people else result


@contextlib.contextmanager
def _ending_as_ctrl_c() -> Iterator[None]:
    """Treats a closed window or a `kill` as Ctrl-C, so that they lose nothing either."""
    endings = [getattr(signal, name) for name in ("SIGHUP", "SIGTERM") if hasattr(signal, name)]
    with contextlib.ExitStack() as stack:
        for ending in (each for each in endings if signal.getsignal(each) == signal.SIG_DFL):
            stack.callback(signal.signal, ending, signal.signal(ending, signal.default_int_handler))
        yield


def _play_at(
    console: Console,
    game: str,
    against: Policies | None,
    players: Players | None,
    rules: Rules | None,
    variant: Variant | None,
    seed: Count | None,
    save: str | Path | None,
    running: Running,
) -> Result:
    found = find_game(game)
    named = policy_list(against) or ["master"]
    if players is None and len(named) > 1:
        players = len(named) + 1
    setup = one_table(found, players, rules, variant)
    if len(named) not in (1, setup.players - 1):
        raise InputError(f"a table of {setup.players} needs --against once, or once for each of the other seats.")
    number = secrets.randbelow(_FRESH_SEEDS) if seed is None else inputs.read_seed(seed)
    with Run(running) as run, contextlib.closing(console):
        master, *bots = read_entrants(found, ["master", *named], run.pool)
        run.try_policies((each, setup) for each in (master, *bots))
        adviser = Adviser(setup, master, master, run.jobs)
        if len(bots) == 1:
            bots *= setup.players - 1
        file = None if save is None else RecordFile(read_path(save))
        return run.carry_out(InteractiveGame(adviser, master, bots, number, console, file))


class _UndoPoint(NamedTuple):
    """The game as it stood before one of the person's moves."""

    before: Playthrough
    is_own: bool  # the person chose the move, and didn't leave it to master


class InteractiveGame:
    """The work of `play`. It has no folder to resume from, and adds its record to the file however it ends."""

    name = identity = "play"

    def __init__(
        self,
        adviser: Adviser,
        master: Entrant,
        bots: Sequence[Entrant],
        seed: int,
        console: Console,
        file: RecordFile | None,
    ) -> None:
        setup = adviser.setup
        self._adviser, self._dialogue = adviser, adviser.dialogue
        self._console, self._file = console, file
        self._seed = seed
        self._entrants = [master, *bots]  # by seat; master makes the person's `auto` moves
        self._labels = [YOU, *(each.label for each in bots)]
        self._opponents = listed(distinct(self._labels[1:]))
        self.table = Playthrough(setup, seed, 0, self._labels)
        self._audience = Audience(0, False, setup.game.open_partner(setup, 0), hears_hands=False)
        self._undo_points: list[_UndoPoint] = []
        self._news: list[str] = []

    def restore(self, folder: RunFolder) -> list[Entrant]:
        return []

    def perform(self, run: Run) -> Findings:
        with at_the_end(self._add_record):
            self._play()
        self._console.say("", self.result)
        if not self.table.over:
            return self._findings()
        findings = self._reviewed_findings()
        self._console.say(*findings.details)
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
        for seat, bot in enumerate(self._entrants[1:], 1):  # so that a broken one is found before the game begins
            build = functools.partial(player_for, setup, bot, seat)
            interruptibly(functools.partial(Remote, build, setup, [(bot, seat)]))
        self._news = [
            f"{setup.game.title}, {setup.players} players, {setup.rules_label}. Seed {self._seed}.",
            f"You are seat 0, with {self._opponents} in the others.",
            *setup.game.notation.tell_deal(self.table.state, self._audience),
            f"{self._dialogue.HOW_TO_MOVE} {_COMMANDS}",
        ]
        while not self.table.over:
            if self.table.seat:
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

    # Each of the next five methods returns whether the position has changed.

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
            return self._answer(f"{sentence(str(error))[:-1]} Type `help` for more.")
        if game.engine.fault(state, move) != LEGAL:
            reason = game.notation.explain(state, move, "your")
            return self._answer(f"You can't play that: {reason}.")
        self._undo_points.append(_UndoPoint(self.table.copy(), is_own=True))
        self._step(functools.partial(self.table.play, move))
        return True

    def _auto(self) -> bool:
        self._undo_points.append(_UndoPoint(self.table.copy(), is_own=False))
        self._let_play(self._entrants[0])
        return True

    def _undo(self) -> bool:
        if not self._undo_points:
            return self._answer("You have made no move to take back.")
        self.table, self._news = self._undo_points.pop().before, ["Your last move is taken back."]
        return True

    def _hint(self) -> bool:
        view, key = self.table.view(), derive(game_key(self._seed, 1), len(self._undo_points))
        rows = interruptibly(lambda: self._adviser.rank(Position.of(view), None, key))
        rows = self._adviser.one_of_a_kind(rows)
        spans = ["exact" if row.exact else f"{row.chance.low:.0%} to {row.chance.high:.0%}" for row in rows]
        lines = [f"  {row.chance.value:4.0%} ({span}): {row.action}" for row, span in zip(rows, spans, strict=True)]
        return self._answer(self._adviser.verdict(rows), *lines[:_MOST_HINTS])

    def _let_play(self, entrant: Entrant) -> None:
        self._step(functools.partial(self.table.let_play, entrant))

    def _step(self, move: Callable[[], object]) -> None:
        table, before = self.table, self.table.state.copy()
        move()
        table.inform(enumerate(self._entrants[1:], 1))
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

    def _reviewed_findings(self) -> Findings:
        """Returns the findings of a finished game, with a review of the person's own moves."""
        findings, reviewed = self._findings(), self._review()
        costliest = reviewed.tables[CostlyMove]
        rows = [*findings.tables[SeatResult], *reviewed.tables[ReviewedMove], *costliest]
        tables = Tables(rows, listed=(SeatResult, ReviewedMove, CostlyMove))
        return replace(findings, tables=tables, details=self._lessons(costliest), method=reviewed.method)

    @property
    def result(self) -> str:
        """The sentences that tell how the game ended."""
        table, wins = self.table, self.table.wins
        if wins is None:
            return f"You left after {plural(len(self._undo_points), 'move')} of yours. The seed was {self._seed}."
        ending = f"{tell_match_end(table.setup, table.settled()[0], wins)} " if table.deal.match_score else ""
        result = {0.0: "You lose.", 1.0: "You win."}.get(wins[0], f"You get {wins[0]:.2g} of a win.")
        return f"{ending}{result} The seed was {self._seed}."

    def _review(self) -> Findings:
        positions = [each.before for each in self._undo_points if each.is_own]
        own_moves = {(len(each.deals()), len(each.moves) + 1) for each in positions}
        deals = list(enumerate(self.table.deals(), 1))
        review = Review(deals, {self.table.setup: self._adviser}, DEFAULT_PLAYOUTS, self._seed, _MOST_COSTLY)
        if own_moves:
            review.weigh(lambda record, number, seat: (record, number) in own_moves, lambda done, planned: None)
        return review.findings()

    def _lessons(self, costliest: Sequence[CostlyMove]) -> list[str]:
        if not any(each.is_own for each in self._undo_points):
            return ["Your costliest moves: none, since master made them all."]
        if not costliest:
            return ["Your costliest moves: none was clearly worse than the best one found."]
        places = [f"Deal {row.record}, move" if self.table.deal.match_score else "Move" for row in costliest]
        lines = [f"{place} {row.move}. {row.in_words}" for place, row in zip(places, costliest, strict=True)]
        return ["Your costliest moves, with your chance of winning the deal among masters:", *lines]


@dataclass(frozen=True)
class SeatResult(SetupRow):
    """One seat's share of the win."""

    table = "outcome"
    seat: int
    policy: str
    wins: float | None  # None if the game was left unfinished
