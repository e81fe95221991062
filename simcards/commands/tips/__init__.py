"""`tips` searches for the few sentences that gain most, and confirms them on deals that the search never saw."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Unpack

import msgspec

from simcards.commands import options as o
from simcards.commands.effects import Arms, effects_plan, judging, paired_effect
from simcards.commands.made_file import MadeFile, path_from
from simcards.commands.rates import PAIRING, games_a_rate
from simcards.commands.scope import Scope, choose_games, read_scope
from simcards.commands.tips.edits import Edit, Editor, Sentences
from simcards.commands.tips.rows import FoundTip, ListEffect, conclude
from simcards.commands.tips.search import MOST_ADOPTED, Effort, Round, Search
from simcards.core import inputs
from simcards.core.arguments import Option
from simcards.core.estimate import mean
from simcards.core.inputs import Count
from simcards.core.streams import DEFAULT_SEED
from simcards.core.verdicts import Judge
from simcards.core.vocabulary import MOST_SENTENCES, Sentence
from simcards.errors import InputError
from simcards.games import find_game, vocabulary_of
from simcards.players.entrant import Entrant
from simcards.players.loading import Policies, PolicyLike, policy_list, read_entrant, read_entrants, without_repeats
from simcards.players.strategy import StrategyFile, read_sentences, read_strategy
from simcards.report.findings import Findings
from simcards.report.folder import TRIALS_FILE, RunFolder
from simcards.report.measure import Measure
from simcards.report.result import Result
from simcards.report.rows import Row, Tables
from simcards.run.checkpoint import Checkpoint
from simcards.run.plan import Plan, among
from simcards.run.run import Run, Running, identify
from simcards.run.search_work import SearchWork
from simcards.run.study import Part, Study
from simcards.run.study_work import longer_run
from simcards.run.tally import Tally
from simcards.text import notices, plural, read_path

DEFAULT_SENTENCES, MOST_FOUND = 8, 20
DEFAULT_BASE, DEFAULT_FIELDS = "greedy", ("expert", "master")
_CONFIRMING_GAMES = 50_000
_MOST_EFFORT = 1_000


def tips(
    game: o.Game,
    *,
    player: Annotated[PolicyLike | None, Option("POLICY", "The base to improve on.  [default: greedy]")] = None,
    field: Annotated[
        Policies | None, Option("POLICY", "The opponents.  [default: expert and master]", gather=list)
    ] = None,
    sentences: Annotated[Count, Option("N", "The most tips to find.  [default: 8]")] = DEFAULT_SENTENCES,
    about: Annotated[str | None, Option("WORD", 'Only tips about this: Maija, or "lead, stock gone".')] = None,
    start: Annotated[str | Path | None, Option("FILE", "Begin with this strategy's sentences.")] = None,
    effort: Annotated[float | str, Option("TIMES", "Search so many times as long.  [default: 1]")] = 1,
    save: Annotated[str | Path | None, Option("FILE", "Write the tips as a strategy file.")] = None,
    players: o.Players = None,
    rules: o.Rules = None,
    variant: o.Variant = None,
    games: o.Games = None,
    seed: o.Seed = DEFAULT_SEED,
    **running: Unpack[Running],
) -> Result:
    """Searches for the few sentences that help a player most, and confirms them on fresh deals."""
    with Run(running) as run:
        scope = read_scope(inputs.read_setups(find_game(game), players, rules, variant), _CONFIRMING_GAMES, seed)
        editor, times = Editor(vocabulary_of(scope.game), str(about or "")), _read_effort(effort)
        most = inputs.read_count(sentences, "--sentences", most=MOST_FOUND)
        begun = StrategyFile(DEFAULT_BASE, ()) if start is None else read_strategy(scope.game, Path(start))
        folder = Path(start).parent if start and player is None else None
        base = read_entrant(scope.game, begun.base if player is None else player, run.pool, folder)
        if len(base.policy.sentences) + max(most, len(begun.sentences)) > MOST_SENTENCES - MOST_ADOPTED:
            raise InputError(f"{base.label} and its tips would have too many sentences. Lower --sentences.")
        fields = without_repeats(read_entrants(scope.game, policy_list(field) or DEFAULT_FIELDS, run.pool))
        search = Search(scope.setups, base, fields, editor, most, scope.seed)

        def plans_for(games: int) -> list[Plan]:
            return _plans(search, [base], games * (most + 2))

        scope = replace(scope, games=choose_games(games, scope.games, scope.stopping, plans_for))
        command = scope.command(
            "tips",
            player=base.spec,
            field=[each.spec for each in fields],
            sentences=most,
            about=about,
            start=start,
            effort=None if times == 1 else f"{times:g}",
        )
        file = None if save is None else MadeFile(read_path(save), "strategy file", ".txt", command)
        written_base = file and _as_written_in(file.path.parent, base)
        work = TipSearch(scope, search, search.effort(times), tuple(begun.sentences), about, command)
        result = run.carry_out(work)
        if file and written_base:
            file.write(
                str(StrategyFile(written_base, work.sentences)), f"The tips: {'; '.join(map(str, work.sentences))}."
            )
        return result


def _read_effort(given: float | str) -> float:
    try:
        times = float(str(given).lower().removesuffix("x"))
    except ValueError:
        times = 0
    if not 0 < times <= _MOST_EFFORT:
        raise InputError(f"--effort is a number above 0 and up to {_MOST_EFFORT:,}, such as 0.2 or 5.")
    return times


def _as_written_in(folder: Path, base: Entrant) -> str:
    """Returns how a strategy file in this folder names its base."""
    policy, is_here = base.policy, folder.resolve() == Path.cwd().resolve()
    if base.is_program:
        if not is_here:
            raise InputError("a strategy's program runs in the strategy's folder, so --save must be in this one.")
        return base.label
    if base.is_built_in and policy.weights is None and not (policy.home or policy.strategy):
        return str(policy)
    if not (policy.source or policy.strategy or base.is_built_in or base.code.file):
        raise InputError(f"{base.label} is in no file that a strategy could name. Leave out `save`.")
    if is_here or base.spec.startswith("~"):
        return base.spec
    return Path(path_from(Path.cwd(), folder), base.spec).as_posix()


def _plans(search: Search, entrants: Sequence[Entrant], games: int) -> list[Plan]:
    return [effects_plan(setup, entrants, search.fields, games, search.seed) for setup in search.setups]


class _SavedSearch(msgspec.Struct):
    """The search after some rounds, as trials.json holds it. An edit is what it drops, what it adds, and where."""

    rounds: int
    games: int
    sentences: list[str]
    promising: list[tuple[str | None, str | None, int]]


class TipSearch(SearchWork):
    """The work of `tips`: rounds that improve a list, and then the list's confirmation."""

    def __init__(
        self, scope: Scope, search: Search, effort: Effort, start: Sentences, about: str | None, command: str
    ) -> None:
        self._scope, self._search, self._effort = scope, search, effort
        self.sentences = self._start = start
        self._promising: list[Edit] = []
        self._rounds = self._games = 0
        self._plans = _plans(search, [search.base], scope.games)
        identity = identify("tips", effort, search.most_sentences, about, list(map(str, start)), plans=self._plans)
        super().__init__("tips", scope.game.name, identity, command)

    def restore(self, folder: RunFolder) -> list[Entrant]:
        if Checkpoint.read(folder).most_deals > max(plan.deals for plan in self._plans):
            raise longer_run(folder)
        self._rounds, self._games, self.sentences, self._promising = 0, 0, self._start, []
        if not folder.has(TRIALS_FILE):
            return []
        content = folder.read_json(TRIALS_FILE)
        try:
            saved = msgspec.convert(content, _SavedSearch)
            sentences = tuple(read_sentences(self._scope.game, saved.sentences))
            promising = [
                Edit(self._read(dropped), self._read(added), place) for dropped, added, place in saved.promising
            ]
        except (msgspec.ValidationError, InputError):
            raise folder.damaged(TRIALS_FILE) from None
        self._rounds, self._games, self.sentences, self._promising = saved.rounds, saved.games, sentences, promising
        return [self._search.base, *self._search.fields]

    def _read(self, text: str | None) -> Sentence | None:
        return None if text is None else read_sentences(self._scope.game, [text])[0]

    def search(self, run: Run) -> None:
        run.try_policies((entrant, plan.setup) for plan in self._plans for entrant in plan.entrants)
        if self._rounds:
            notices.info("Resuming the search after round %s.", self._rounds)
        for number in range(self._rounds, self._effort.rounds):
            attempt, before = Round(self._search, self._effort, number, run), self.sentences
            after = attempt.improved(before, self._promising)
            self.sentences, self._promising = after, attempt.promising
            self._rounds, self._games = number + 1, self._games + attempt.games
            if run.folder:
                self.save_search(run.folder)
            changes = [f"\n  - {each}" for each in before if each not in after]
            changes += [f"\n  + {each}" for each in after if each not in before]
            notices.info(
                "Round %s of %s: %s.%s", number + 1, self._effort.rounds, plural(len(after), "tip"), "".join(changes)
            )

    def save_search(self, folder: RunFolder) -> None:
        if self._rounds:
            edits = [
                (each.dropped and str(each.dropped), each.added and str(each.added), each.place)
                for each in self._promising
            ]
            saved = _SavedSearch(self._rounds, self._games, list(map(str, self.sentences)), edits)
            folder.write_json(TRIALS_FILE, msgspec.to_builtins(saved))

    def confirmation(self, folder: RunFolder | None = None) -> Study:
        scope, search, label = self._scope, self._search, self._search.base.label
        whole = search.entrant(self.sentences, f"{label} with the tips")
        without = [
            search.entrant(Edit(each, None).applied(self.sentences), f"{label} without tip {rank}")
            for rank, each in enumerate(self.sentences, 1)
        ]
        judge = Judge(scope.margin)
        read = functools.partial(self._rows, whole, without, judge)
        note = "The gains come from fresh deals, which the search never saw."
        return Study(
            name="tips",
            subject=scope.game.name,
            title=f"{scope.game.title}: tips for {label}",
            seed=scope.seed,
            command=self.command,
            parts=[Part([plan], read, ()) for plan in _plans(search, [whole, search.base, *without], scope.games)],
            conclude=conclude,
            method=[note, PAIRING, judging(judge)],
            earlier_games=self._games,
            tabulate=lambda rows: Tables(rows, listed=(FoundTip, ListEffect)),
            described=[whole, search.base, *search.fields],
        )

    def _rows(
        self, whole: Entrant, without: Sequence[Entrant], judge: Judge, tallies: Sequence[Tally]
    ) -> Iterator[Row]:
        [tally], fields = tallies, self._search.fields
        setup = tally.plan.setup
        for field in fields:
            yield ListEffect(**vars(paired_effect(tally, Arms(whole, self._search.base, field), judge)))
        rates = [mean([tally.win_rate(among(setup, each, field)) for field in fields]) for each in (whole, *without)]
        for rank, sentence in enumerate(self.sentences, 1):
            gain = Measure.of_difference(rates[0] - rates[rank])
            yield FoundTip(setup, rank, str(sentence), gain, games_a_rate(tally))

    def unconfirmed(self) -> Findings:
        study = self.confirmation()
        findings = study.findings([Tally.empty(plan) for plan in study.plans], partial=True)
        lead = f"The search was stopped after {plural(self._rounds, 'round')}, and its tips are not yet confirmed."
        return replace(findings, lead=lead, details=list(map(str, self.sentences)), method=[])
