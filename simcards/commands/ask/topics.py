"""Groups a question's effects by the choice that they are about, and says what its answer turns on."""

import functools
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from simcards.commands.ask.kinds.section import EffectSection, Section, against, under
from simcards.commands.ask.rows import SectionEffect, first_of_each_size
from simcards.commands.effects import VERBS, Effect, never_differed, verdicts_by_size
from simcards.report.rows import Tables, by_size, distinct, grouped, varies
from simcards.report.wording import percent, sentence, sizes_of, uncapitalised
from simcards.text import listed

Circumstance = Literal["player", "field", "rules"]

CIRCUMSTANCES: tuple[Circumstance, ...] = ("player", "field", "rules")
OPPOSITE = {"helps": "hurts", "hurts": "helps"}


@dataclass(frozen=True)
class Topic:
    """The effects of one choice in one game, for every player, field and set of rules."""

    subject: str
    rows: list[SectionEffect]
    sections: dict[str, EffectSection]  # by title

    @property
    def section(self) -> EffectSection:
        """The section that the answer rests on."""
        return self.sections[self.rows[0].section]

    @functools.cached_property
    def main(self) -> list[SectionEffect]:
        """A row for each table size, of the first player against the first field under the first rules."""
        first = self.circumstances(self.rows[0])
        return first_of_each_size([row for row in self.rows if self.circumstances(row) == first])

    @functools.cached_property
    def by_player(self) -> dict[str, list[SectionEffect]]:
        """Each player's rows against all opponents, with the main player first."""
        return grouped(self.rows, lambda row: self.circumstances(row)["player"])

    @property
    def turns_on_the_player(self) -> bool:
        """Whether advice from the main rows would mislead another player, or lacks the support of its rows."""
        _, *others = self.by_player.values()
        return any(self.against_main(own) or mostly(own) != mostly(self.main) for own in others)

    @functools.cached_property
    def _baselines_vary(self) -> bool:
        return varies(self.sections[each.section].baseline for each in self.rows)

    def player(self, row: SectionEffect) -> str:
        """Returns a name for who makes the choice in this row."""
        section = self.sections[row.section]
        if self._baselines_vary and not section.player:
            return f"{row.policy} instead of {row.baseline}"
        return section.player or row.policy

    def circumstances(self, row: SectionEffect) -> dict[Circumstance, str]:
        """Returns a row's player, field and rules. With one policy in every seat, the player is left empty."""
        player = self.player(row) if self.sections[row.section].rotates_seats else ""
        return {"player": player, "field": row.field, "rules": row.rules}

    def contrasts(self, varied: Circumstance) -> list[list[SectionEffect]]:
        """Returns groups of rows with clear verdicts that differ in this circumstance alone."""

        def the_rest(row: SectionEffect) -> Hashable:
            return row.players, *(value for name, value in self.circumstances(row).items() if name != varied)

        groups = grouped((row for row in self.rows if row.verdict != "undecided"), the_rest).values()
        return [own for own in groups if varies(self.circumstances(row)[varied] for row in own)]

    def reversals(self, varied: Circumstance) -> list[SectionEffect]:
        """Returns the rows of those contrasts in which the choice both helps and hurts."""
        return [row for own in self.contrasts(varied) if _is_split(own) for row in own]

    def against_main(self, rows: Iterable[SectionEffect]) -> list[SectionEffect]:
        """Returns those of the rows that help or hurt where the main row of their size doesn't."""
        main = {row.players: row.verdict for row in self.main}
        return [row for row in rows if row.verdict in OPPOSITE and row.verdict != main.get(row.players)]


def topics_of(sections: Sequence[Section], tables: Tables) -> list[Topic]:
    """Returns a topic for each subject and game that these sections have verdicts on."""
    measuring = {each.title: each for each in sections if isinstance(each, EffectSection)}
    groups: dict[tuple[str, str], list[SectionEffect]] = {}
    for section in measuring.values():
        for subject, rows in section.by_subject(tables).items():
            groups.setdefault((subject, section.game.name), []).extend(rows)
    return [Topic(subject, rows, measuring) for (subject, _), rows in groups.items()]


def mostly(rows: Sequence[Effect]) -> str | None:
    """Returns "helps" or "hurts", if more than half of the rows say so."""
    return next((each for each in OPPOSITE if sum(row.verdict == each for row in rows) > len(rows) / 2), None)


def _is_split(rows: Iterable[Effect]) -> bool:
    return {"helps", "hurts"} <= {row.verdict for row in rows}


def turning_points(sections: Sequence[Section], tables: Tables) -> Iterator[str]:
    """Yields sentences on whether skill or the rules change the answer to the choice that the lead is about."""
    headline = topics_of([each for each in sections if each.headline], tables)
    if not headline:
        return
    subject = headline[0].subject
    topics = [topic for topic in headline if topic.subject == subject]
    yield from _whose_skill(topics)
    for topic in topics:
        for told in for_others(topic).values():
            yield f"In {topic.section.game.title}, {uncapitalised(told)}" if len(topics) > 1 else told
    for topic in topics_of(sections, tables):
        if topic.subject == subject:
            yield from _under_other_rules(topic)


def _whose_skill(topics: Sequence[Topic]) -> Iterator[str]:
    """Yields sentences on whose skill reverses the answer, and whose doesn't. There is a topic for each game."""
    causes: dict[str, Circumstance] = {"your own skill": "player", "the opponents' skill": "field"}
    if not topics[0].section.rotates_seats:
        causes = {"the players' skill": "field"}
    reversing: list[str] = []
    steady: dict[str, list[str]] = {}
    for cause, varied in causes.items():
        if where := _where([topic.reversals(varied) for topic in topics]):
            reversing.append(f"{cause} {where}")
        elif where := _where([[own[0] for own in topic.contrasts(varied)] for topic in topics]):
            steady.setdefault(where, []).append(cause)
    if reversing:
        yield f"The answer turns on {', and on '.join(reversing)}."
    for where, alike in steady.items():
        yield f"The answer is not reversed by {' or by '.join(alike)} {where}."


def _where(rows_by_game: Sequence[Sequence[SectionEffect]]) -> str:
    """Returns a phrase such as "with 2 or 3 players", which names the games if there are several."""
    places = []
    for rows in filter(None, rows_by_game):
        game = f"in {rows[0].setup.game.title} " if len(rows_by_game) > 1 else ""
        places.append(f"{game}with {sizes_of(rows)}")
    return " and ".join(places)


def for_others(topic: Topic) -> dict[str, str]:
    """Returns sentences on where another player, or the main one elsewhere, should do otherwise.

    Each is keyed by its opening words, such as "for a beginner".
    """
    first = topic.rows[0]
    player = topic.circumstances(first)["player"]
    own = topic.by_player[player]
    clauses: dict[str, list[str]] = {}
    for name, rows in grouped((row for row in topic.rows if row not in own), topic.player).items():
        split = [row for alike in by_size(rows).values() if _is_split(alike) for row in alike]
        clauses[f"for {name}"] = _verdicts(topic.against_main(row for row in rows if row not in split))
        for field, alike in grouped(topic.against_main(split), lambda row: row.field).items():
            clauses[f"for {name}"] += [f"{each} against {topic.section.name_of(field)}" for each in _verdicts(alike)]

    def where(row: SectionEffect) -> str:
        if row.rules != first.rules:
            return f"under {row.setup.rules_label}"
        return f"against {topic.section.name_of(row.field)}" if row.field != first.field else f"in {row.section}"

    whose = f"for {player} " if clauses else ""
    for place, rows in grouped(topic.against_main(own), where).items():
        clauses[whose + place] = _verdicts(rows)
    return {opening: sentence(f"{opening}, it {listed(told)}") for opening, told in clauses.items() if told}


def _verdicts(rows: Sequence[SectionEffect]) -> list[str]:
    return [f"{verdict} with {sizes_of(alike)}" for verdict, alike in grouped(rows, lambda row: row.verdict).items()]


def _under_other_rules(topic: Topic) -> Iterator[str]:
    """Yields a sentence for each other set of rules under which the main player met the main field."""
    first, main = topic.rows[0], {row.players: row.verdict for row in topic.main}
    main_player, *_ = topic.by_player.values()
    alike = [row for row in main_player if row.field == first.field and row.rules != first.rules]
    for rows in grouped(alike, lambda row: row.rules).values():
        decided = [row for row in rows if row.verdict != "undecided"]
        clauses = []
        if changed := [row for row in decided if row.verdict != main.get(row.players)]:
            clauses.append(f"the answer changes: it {verdicts_by_size(changed)}")
        if same := [row for row in decided if row.verdict == main.get(row.players)]:
            clauses.append(f"the answer is the same with {sizes_of(same)}")
        if unsure := [row for row in rows if row.verdict == "undecided"]:
            clauses.append(f"it is too close to call with {sizes_of(unsure)}")
        yield f"Under {rows[0].setup.rules_label}, {'; '.join(clauses)}."


def caveats(sections: Sequence[Section], tables: Tables) -> Iterator[str]:
    """Yields the paragraphs under "Where the answer changes", which speak of every section."""
    topics = topics_of(sections, tables)
    names_games = varies(topic.section.game for topic in topics)
    if turns := [turn for topic in topics for turn in _turns_with_the_field(topic, names_games)]:
        yield f"The answer changes with the opponents. {' '.join(turns)}"
    yield from _outweighed_by_endings([row for topic in topics for row in topic.rows])
    if same := [each for topic in topics for each in never_differed(topic.rows)]:
        yield f"Under some rules or table sizes the choice changes nothing. {' '.join(same)}"


def _turns_with_the_field(topic: Topic, names_games: bool) -> Iterator[str]:
    decided = [row for row in topic.reversals("field") if row.verdict in OPPOSITE]
    groups = grouped(decided, lambda row: (topic.circumstances(row)["player"], row.rules, row.players))
    for (player, _, _), own in groups.items():
        outcomes = " and ".join(
            f"{VERBS[verdict]} against {listed(distinct(row.field for row in alike))}"
            for verdict, alike in grouped(own, lambda row: row.verdict).items()
        )
        who = f"for {player} " if player and len(topic.by_player) > 1 else ""
        game = f"in {topic.section.game.title} " if names_games else ""
        yield sentence(f"{who}{game}with {sizes_of(own)}{under(own[0])}, {topic.subject} {outcomes}")


def _outweighed_by_endings(rows: Sequence[SectionEffect]) -> Iterator[str]:
    """Yields a warning where an ending that is scored by convention is more common than a clear effect is large."""
    shaky = [row for row in rows if row.verdict in OPPOSITE and row.flagged_rate > abs(row.effect.value)]
    for end, alike in grouped(shaky, lambda row: row.setup.game.unusual_end).items():
        places = []
        for own in grouped(alike, lambda row: (row.rules, row.field)).values():
            most = percent(max(row.flagged_rate for row in own), 1)
            places.append(f"{against(own)}{under(own[0])} with {sizes_of(own)} (up to {most} of games)")
        yield sentence(
            f"{end}s outnumber the effect, so scoring them differently could change the answer, {listed(places)}"
        )
