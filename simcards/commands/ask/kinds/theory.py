"""The kinds of section that wrap `theory`, so that every player differs by the same sentences."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated

from msgspec import Meta

from simcards.commands.ask.grid import mostly, span
from simcards.commands.ask.keys import Amount, AmountsByName, BadKeyError, Flag, Text, Texts, blaming
from simcards.commands.ask.kinds.section import EffectSection, Terms
from simcards.commands.ask.rows import Reason, SectionText, effects_of
from simcards.commands.effects import SKILLS, Arms
from simcards.commands.theory import theory_arms, theory_effect, theory_plan
from simcards.core.game import Setup
from simcards.core.verdicts import Judge
from simcards.core.vocabulary import Sentence
from simcards.errors import unknown
from simcards.games import storyteller_of
from simcards.players.entrant import Entrant
from simcards.players.strategy import read_sentences, strategy_of
from simcards.report.blocks import TextTable
from simcards.report.measure import Measure
from simcards.report.rows import Row, Tables, distinct, grouped
from simcards.report.wording import capitalised, sentence, share_span, sizes_of
from simcards.run.stories import Stories
from simcards.run.study import Part
from simcards.run.tally import Tally
from simcards.run.trainer import practised
from simcards.text import listed, notices

Sentences = Annotated[tuple[str, ...], Meta(min_length=1, description='one or more sentences in quotes, as ["..."]')]

_STORY_DEALS = 2_000
_PRACTICE_A_GAME = 10  # at most, so that a trial with few games is quick


@dataclass(frozen=True, kw_only=True)
class TheorySection(EffectSection):
    """Measures some sentences for each player, by default for all three levels of skill, each among its equals."""

    kind = "theory"

    policies: Texts = tuple(SKILLS)
    sentences: Sentences = field()  # required
    instead_of: Sentences = ()
    fields: Texts = ()
    otherwise: Text = ""
    why: Texts = ()
    games_for: AmountsByName = field(default_factory=dict)
    practice: Amount = 0

    def validate(self) -> None:
        with blaming("why"):
            for name in self.why:
                if name not in (figures := storyteller_of(self.game).FIGURES):
                    raise unknown("figure", name, figures)
        for name in self.games_for:
            if name not in (built_in := [each.name for each in self.game.policies]):
                raise BadKeyError("games_for", str(unknown("built-in policy", name, built_in)))
        if self.practice and tuple(self.policies) != ("master",):
            raise BadKeyError("practice", 'only master can practise. Add a line: policies = "master"')

    @functools.cached_property
    def _read(self) -> tuple[list[Sentence], list[Sentence]]:
        with blaming("sentences"):
            own = read_sentences(self.game, self.sentences)
        with blaming("instead_of"):
            return own, read_sentences(self.game, self.instead_of)

    @property
    def _compared(self) -> tuple[list[Sentence], list[Sentence]]:
        return self._read

    @property
    def description(self) -> str:
        own, other = ("; ".join(map(str, each)) for each in self._compared)
        instead = f'instead of "{other}"' if other else "and otherwise plays as it would"
        return f'{self.about} The player follows "{own}", {instead}.'.lstrip()

    def arms(self, policies: list[Entrant], baseline: Entrant | None, fields: list[Entrant]) -> list[Arms]:
        """Returns each player against each field, as yet without sentences."""
        with blaming("sentences"):
            for each in policies:  # so that a mistake gets its line
                theory_arms(each, each, *self._compared)
        return [Arms(each, each, opponent) for each in policies for opponent in fields or [each]]

    def parts(self, arms: Sequence[Arms], setup: Setup, terms: Terms) -> Iterator[Part]:
        usual_size = min(self.players, key=lambda size: size != self.game.default_players)
        for base, _, opponent in arms:
            games = terms.games or min(
                int(self.games_for.get(each.label, self.usual_games)) for each in (base, opponent)
            )
            compared = theory_arms(base, opponent, *self._compared)
            if self.practice:
                practice = min(int(self.practice), _PRACTICE_A_GAME * games)
                pupils = (_after_practice(each, setup, practice, terms.seed, terms.jobs) for each in compared[:2])
                compared = Arms(next(pupils), next(pupils), opponent)
            read = functools.partial(self._effect, base, compared, terms.judge)
            part = Part([theory_plan(compared, setup, games, terms.seed)], read, (self.watched,))
            if self.why and setup.players == usual_size and base.is_built_in and opponent.is_built_in:
                part = replace(part, extras=functools.partial(self._reasons, base, compared))
            yield part

    def _effect(self, base: Entrant, arms: Arms, judge: Judge, tallies: Sequence[Tally]) -> Iterator[Row]:
        effect, changed = theory_effect(tallies[0], arms, judge)
        yield self.labelled(effect, player=base.label, who=self._who(base), changed=changed)

    def _who(self, base: Entrant) -> str:
        return self.player if self.player and len(self.policies) == 1 else SKILLS.get(base.label, base.label)

    def _reasons(self, base: Entrant, arms: Arms, tallies: Sequence[Tally]) -> Iterator[Reason]:
        plan, deals = tallies[0].plan, min(tallies[0].deals, _STORY_DEALS)
        stories = [Stories(plan.setup, seating, plan.seed, deals) for seating in arms.seatings(plan.setup)]
        for name in self.why:
            figure = storyteller_of(self.game).FIGURES[name]
            with_it, without = (each.estimate(figure) for each in stories)
            if with_it and without:
                yield Reason(
                    plan.setup,
                    section=self.title,
                    player=base.label,
                    field=arms.field.label,
                    who=self._who(base),
                    reason=figure.words,
                    is_share=figure.is_share,
                    with_it=Measure.of_mean(with_it),
                    without=Measure.of_mean(without),
                    deals=deals,
                )

    @property
    def topic(self) -> str:
        return self.subject or f'following "{"; ".join(map(str, self._read[0]))}"'

    def finding(self, tables: Tables) -> str:
        changed = [row.changed for row in effects_of(self.title, tables) if row.changed]
        how_often = f" It changed the play in {share_span(changed, 'game')}." if changed else ""
        return super().finding(tables) + how_often


@dataclass(frozen=True, kw_only=True)
class AdviceSection(TheorySection):
    """Confirms a rule that the answer ends in. It is recommended only to the players whom it helps."""

    kind = "advice"
    keeps_its_sizes = True

    headline: Flag = False

    @property
    def _compared(self) -> tuple[list[Sentence], list[Sentence]]:
        """The rule comes on top of the sentences that it is set against, as it did in the search."""
        rule, others = self._read
        return [*rule, *others], others

    @property
    def topic(self) -> str:
        return self.subject or "following the rule"

    def finding(self, tables: Tables) -> str:
        rows, rule = effects_of(self.title, tables), "; ".join(map(str, self._read[0]))
        by_player = grouped(rows, lambda row: row.who)
        helped = {who: own for who, own in by_player.items() if mostly("helps", own)}
        if not helped:
            return f'With {sizes_of(rows)}, the best rule that we found doesn\'t clearly help: "{rule}".'
        gains = [
            f"{span([row for row in own if row.verdict == 'helps'], own)}{' games in 100' * (index == 0)} for {who}"
            for index, (who, own) in enumerate(helped.items())
        ]
        over = f"compared with {self.otherwise}, " * bool(self.otherwise)
        sentences = [f"What to do with {sizes_of(rows)}: {rule}.", sentence(f"{over}that gains {listed(gains)}")]
        if harmed := [row for own in helped.values() for row in own if row.verdict == "hurts"]:
            sentences.append(f"With {sizes_of(harmed)} it can hurt.")
        if hurt := [who for who, own in by_player.items() if mostly("hurts", own)]:
            sentences.append(f"It hurts {listed(hurt)}.")
        if others := [who for who in by_player if who not in (*helped, *hurt)]:
            is_ever = any(row.verdict == "helps" for who in others for row in by_player[who])
            sentences.append(f"It {'seldom helps' if is_ever else 'is no clear help to'} {listed(others, 'or')}.")
        return " ".join(sentences)


@functools.lru_cache(maxsize=16)  # a question is planned more than once
def _after_practice(pupil: Entrant, setup: Setup, games: int, seed: int, jobs: int) -> Entrant:
    """Returns a network that has trained under the pupil's sentences, and obeys them."""
    notices.info("Training %s for %s games.", pupil.label, f"{games:,}")
    network = practised(setup, strategy_of(pupil.policy), games, seed, jobs).as_policy()
    return Entrant.of(replace(network.preset(pupil.label, pupil.policy.summary), strategy=pupil.policy.strategy))


def reasons_table(text: SectionText, rows: Sequence[Reason]) -> TextTable:
    """Returns the figures that explain a section's gains, for each player against its first opponents."""

    def cell(row: Reason) -> str:
        return " against ".join(f"{each.value:.0%}" if row.is_share else f"{each.value:.1f}" for each in row.both)

    cells = {(row.reason, row.who): cell(row) for row in reversed(rows)}
    players, reasons = distinct(row.who for row in rows), distinct(row.reason for row in rows)
    title = f"Why, with {sizes_of(rows)}: {text.subject or 'with the sentences'}, against {text.otherwise or 'without'}"
    lines = [[capitalised(reason), *(cells.get((reason, who), "") for who in players)] for reason in reasons]
    return TextTable(title, ["", *players], lines)
