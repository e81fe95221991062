"""`theory` measures what some sentences gain, for a beginner, a middling and a strong player."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Self, Unpack

from simcards.commands import options as o
from simcards.commands.effects import (
    DOTS,
    NEVER_CHANGED,
    SHORT_VERDICTS,
    SKILLS,
    Arms,
    Effect,
    close_calls,
    effect_dot,
    gain_of,
    judging,
    noting_close_calls,
    overall,
    paired_effect,
)
from simcards.commands.rates import PAIRING
from simcards.commands.scope import GAMES_FOR_MANY_RATES, Scope, read_scope, run_study
from simcards.commands.splits import By, Split, read_by
from simcards.commands.vocabulary import list_vocabulary
from simcards.core import inputs
from simcards.core.arguments import Argument, Option
from simcards.core.game import Setup
from simcards.core.streams import DEFAULT_SEED
from simcards.core.verdicts import DEFAULT_MARGIN, Judge
from simcards.core.vocabulary import Sentence
from simcards.errors import InputError
from simcards.games import find_game
from simcards.players.entrant import Entrant
from simcards.players.loading import Policies, policy_list, read_entrants, without_repeats
from simcards.players.strategy import obeying, read_sentences
from simcards.report.blocks import Block
from simcards.report.plots import Chart, Dot, Dots
from simcards.report.result import Result
from simcards.report.rows import Tables, distinct, grouped, varies
from simcards.report.showing import Line, flagged, interval, listing
from simcards.report.wording import GAINED, basis, capitalised, fitting, in_hundred, percent, share_span, sizes_of
from simcards.run.plan import Plan
from simcards.run.run import Run, Running
from simcards.run.study import Conclusion, Part, Study, rotated_plan
from simcards.run.tally import Tally
from simcards.text import listed, notices

Texts = str | Sequence[str] | None

_VERBS = {
    "helps": "helps",
    "hurts": "hurts",
    "no-difference": "makes no difference to",
    "undecided": "is too close to call for",
    NEVER_CHANGED: "never changed a move of",
}


def theory(
    game: o.Game,
    sentences: Annotated[
        Texts, Argument("SENTENCE", 'Each in quotes, such as "never lead an ace". None lists the words.', is_list=True)
    ] = None,
    *,
    instead_of: Annotated[Texts, Option("SENTENCE", "What the player would follow otherwise.", gather=list)] = None,
    player: Annotated[
        Policies | None, Option("POLICY", "Who follows it.  [default: greedy, expert and master]", gather=list)
    ] = None,
    field: Annotated[Policies | None, Option("POLICY", "The opponents.  [default: its equals]", gather=list)] = None,
    by: By = None,
    players: o.Players = None,
    rules: o.Rules = None,
    variant: o.Variant = None,
    games: o.Games = None,
    seed: o.Seed = DEFAULT_SEED,
    margin: o.Margin = DEFAULT_MARGIN,
    precision: o.Precision = None,
    until_decided: o.UntilDecided = False,
    **running: Unpack[Running],
) -> Result:
    """Measures what following some sentences gains. With no sentence, it lists all that one can say."""
    found = find_game(game)
    own, other = (read_sentences(found, inputs.as_list(each)) for each in (sentences, instead_of))
    if not own:
        if other:
            raise InputError("--instead-of needs a sentence to set against it. Give that before the options.")
        return list_vocabulary(found)
    with Run(running) as run:
        setups = inputs.read_setups(found, players, rules, variant)
        scope = read_scope(setups, GAMES_FOR_MANY_RATES, seed, precision, until_decided, margin)
        bases, fields = (
            without_repeats(read_entrants(found, each, run.pool))
            for each in (policy_list(player) or list(SKILLS), policy_list(field))
        )
        split = None if by is None else Split(read_by(found, by), run.jobs)
        notices.info("%s", "\n".join(_said_back(own, other)))
        return run_study(lambda scope: _plan(scope, own, other, bases, fields, split), scope, games, run)


def _said_back(own: Sequence[Sentence], other: Sequence[Sentence]) -> Iterator[str]:
    """Yields the sentences as they were understood, with the meaning of any word that isn't plain."""
    for heading, sentences in (("The theory", own), ("Instead of", other)):
        for sentence in sentences:
            clauses = [each for each in (sentence.action, *sentence.conditions) if each.meaning]
            yield f"{heading}: {sentence}." + "".join(f' ("{each.text}": {each.meaning}.)' for each in clauses)


def _plan(
    scope: Scope,
    own: Sequence[Sentence],
    other: Sequence[Sentence],
    bases: Sequence[Entrant],
    fields: Sequence[Entrant],
    split: Split | None,
) -> Study:
    judge = Judge(scope.margin, sequential=scope.stopping.until_decided)
    claim = "; ".join(map(str, own)) + (f", instead of: {'; '.join(map(str, other))}" if other else "")
    parts = []
    for setup in scope.setups:
        for base in bases:
            for field in fields or [base]:
                arms = theory_arms(base, field, own, other)
                plan = theory_plan(arms, setup, scope.games, scope.seed)
                read = functools.partial(_rows, base.label, claim, arms, judge)
                more = functools.partial(_split, split, base.label, claim, arms, judge)
                parts.append(Part([plan], read, (TheoryEffect,), more))
    return Study(
        name="theory",
        subject=scope.game.name,
        title=f"{scope.game.title}: {claim}",
        seed=scope.seed,
        command=scope.command(
            "theory",
            *map(str, own),
            instead_of=list(map(str, other)),
            player=[each.spec for each in bases],
            field=[each.spec for each in fields],
            by=split and split.by,
        ),
        parts=parts,
        conclude=_conclude,
        stopping=scope.stopping,
        method=[PAIRING, judging(judge)],
        settings=scope.margin,
        described=[*bases, *fields],
    )


def theory_arms(base: Entrant, field: Entrant, own: Sequence[Sentence], other: Sequence[Sentence]) -> Arms:
    """Returns a player under a theory's sentences, and under the others or none."""
    policy = base.playing(obeying(base.policy, own, f"{base.label} with the theory"))
    return Arms(policy, base.playing(obeying(base.policy, other, f"{base.label} without it")) if other else base, field)


def theory_plan(arms: Arms, setup: Setup, games: int, seed: int) -> Plan:
    """Returns the plan that plays both arms, and counts the games in which they part."""
    return rotated_plan(setup, seed, games, arms.seatings(setup), is_twinned=True)


def theory_effect(tally: Tally, arms: Arms, judge: Judge) -> tuple[Effect, float]:
    """Returns the effect in that plan's tally, and the share of games in which the sentences changed a move."""
    effect, changed = paired_effect(tally, arms, judge), tally.changed.value
    return effect if changed else replace(effect, verdict=NEVER_CHANGED), changed


@dataclass(frozen=True)
class TheoryEffect(Effect):
    """What a theory gains for one player."""

    player: str
    changed: float  # the share of games in which it ever chose otherwise
    theory: str

    @property
    def who(self) -> str:
        return SKILLS.get(self.player, self.player)

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        has_fields = any(row.field != row.player for row in rows)

        def line(row: Self) -> Line:
            return {
                "player": row.who,
                **({"field": row.field} if has_fields else {}),
                "gain": flagged(in_hundred(row.effect.value), row),
                **interval(row.effect, in_hundred),
                "verdict": SHORT_VERDICTS[row.verdict],
                "games changed": percent(row.changed, 1),
            }

        yield noting_close_calls(listing(capitalised(GAINED), rows, line, with_endings=False), rows)
        yield _chart(rows, has_fields)


def _rows(player: str, claim: str, arms: Arms, judge: Judge, tallies: Sequence[Tally]) -> Iterator[TheoryEffect]:
    effect, changed = theory_effect(tallies[0], arms, judge)
    yield TheoryEffect(**vars(effect), player=player, changed=changed, theory=claim)


def _split(
    split: Split | None, player: str, claim: str, arms: Arms, judge: Judge, tallies: Sequence[Tally]
) -> Iterator[Effect]:
    if split:
        yield from split.effects(arms, judge, tallies[0], player, claim)


def _chart(rows: Sequence[TheoryEffect], has_fields: bool) -> Chart:
    sizes_vary, fields_vary = varies(row.players for row in rows), has_fields and varies(row.field for row in rows)
    groups: dict[str, list[Dot]] = {}
    for row in rows:
        series = [row.who] * sizes_vary + [f"against {row.field}"] * fields_vary
        groups.setdefault(f"{row.players} players" if sizes_vary else row.who, []).append(
            effect_dot(", ".join(series), row)
        )
    opponents = f"The opponents are {listed(distinct(row.field for row in rows))}." if has_fields else ""
    subtitle = f"{opponents or 'Each player is among its equals.'} {DOTS} {close_calls(rows)}"
    title = f'The gain from "{rows[0].theory}"'
    return Chart("effects", title, subtitle, basis(rows), Dots(GAINED, groups))


def _conclude(tables: Tables) -> Conclusion:
    rows = tables[TheoryEffect]
    if not (changed := [row for row in rows if row.changed]):
        return Conclusion(
            "It never changed a move, so there is nothing to measure. "
            "Either it never applies, or no move can obey it, or these players play that way already."
        )
    by_player = grouped(rows, lambda row: row.who)
    how_often = f"It changed the play in {share_span((row.changed for row in changed), 'game')}."
    if all(len({row.verdict for row in own}) == 1 for own in by_player.values()):
        by_verdict = grouped(rows, lambda row: row.verdict)
        in_full, in_short = (
            [f"With {sizes_of(rows)}, it {listed(_clause(own, with_gain) for own in by_verdict.values())}."]
            for with_gain in (True, False)
        )
    else:
        in_full = in_short = [_for_one(who, own) for who, own in by_player.items()]
    summary = f"{_summary(rows)} {how_often}"
    lead = fitting(" ".join([*in_full, how_often]), " ".join([*in_short, how_often]), summary)
    return Conclusion(lead, [" ".join(in_full)] if lead == summary else [])


def _summary(rows: Sequence[TheoryEffect]) -> str:
    """Returns one sentence for all the players. Where each is among its equals, the opponents are not the cause."""
    changed = [replace(row, field="") if row.field == row.player else row for row in rows if row.changed]
    return f"{'It' if len(changed) == len(rows) else 'Where it changed a move, it'} {overall(changed)}."


def _clause(rows: Sequence[TheoryEffect], with_gain: bool) -> str:
    """Returns a predicate for rows of one verdict, such as "helps a beginner (2.1 more wins in 100 games)"."""
    verdict = rows[0].verdict
    gain = f" ({gain_of(rows)})" if with_gain and verdict in ("helps", "hurts") else ""
    return f"{_VERBS[verdict]} {listed(distinct(row.who for row in rows))}{gain}"


def _for_one(who: str, rows: Sequence[TheoryEffect]) -> str:
    changed = [row for row in rows if row.changed]
    return f"For {who} it {overall(changed)}." if changed else f"It {_VERBS[NEVER_CHANGED]} {who}."
