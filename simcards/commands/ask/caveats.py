"""What a question's answer turns on: the player's own skill, the opponents', the rules, or stalemates."""

from collections.abc import Iterator, Sequence

from simcards.commands.ask.kinds.section import Section, against, under
from simcards.commands.ask.rows import SectionEffect
from simcards.commands.ask.topics import FIELD, OPPOSITE, PLAYER, RULES, Topic, is_split, topics_of
from simcards.commands.effects import VERBS, never_differed, verdicts_by_size
from simcards.report.rows import Tables, by_size, distinct, grouped, varies
from simcards.report.wording import percent, sentence, sizes_of
from simcards.text import listed


def turning_points(sections: Sequence[Section], tables: Tables) -> Iterator[str]:
    """For the choice that the lead is about."""
    headline = topics_of([each for each in sections if each.headline], tables)
    topics = [topic for topic in headline if topic.subject == headline[0].subject]
    causes = {"your own skill": PLAYER, "the opponents' skill": FIELD}
    if topics and not topics[0].section.rotates_seats:
        causes = {"the players' skill": FIELD}
    reversing, steady = [], []
    for cause, varied in causes.items():
        if where := _where(topics, [topic.reversals(varied) for topic in topics]):
            reversing.append(f"{cause} {where}")
        elif where := _where(topics, [[own[0] for own in topic.contrasts(varied)] for topic in topics]):
            steady.append((cause, where))
    if reversing:
        yield sentence(f"the answer turns on {', and on '.join(reversing)}")
    for where, alike in grouped(steady, lambda each: each[1]).items():
        yield sentence(f"the answer is not reversed by {' or by '.join(cause for cause, _ in alike)} {where}")
    for topic in topics:
        for told in for_others(topic).values():
            yield f"In {topic.rows[0].setup.game.title}, {told[0].lower()}{told[1:]}" if topics[1:] else told
    for topic in topics_of(sections, tables):
        if topics and topic.subject == topics[0].subject:
            yield from _under_other_rules(topic)


def for_others(topic: Topic) -> dict[str, str]:
    """Sentences for where another player, or the same one elsewhere, should do otherwise, by how they begin."""
    player, field_of_main, rules = topic.circumstances(topic.rows[0])
    own = [row for row in topic.rows if topic.circumstances(row)[PLAYER] == player]
    clauses: dict[str, list[str]] = {}
    for name, rows in grouped((row for row in topic.rows if row not in own), topic.player).items():
        split = [row for alike in by_size(rows).values() if is_split(alike) for row in alike]
        clauses[f"for {name}"] = _told(topic.against_main(row for row in rows if row not in split))
        for field, alike in grouped(topic.against_main(split), lambda row: row.field).items():
            clauses[f"for {name}"] += [f"{each} against {topic.section.name_of(field)}" for each in _told(alike)]

    def where(row: SectionEffect) -> str:
        if row.rules != rules:
            return f"under {row.setup.rules_label}"
        return f"against {topic.section.name_of(row.field)}" if row.field != field_of_main else f"in {row.section}"

    whose = f"for {player} " if clauses else ""
    clauses |= {whose + place: _told(rows) for place, rows in grouped(topic.against_main(own), where).items()}
    return {who: sentence(f"{who}, it {listed(told)}") for who, told in clauses.items() if told}


def _told(rows: Sequence[SectionEffect]) -> list[str]:
    return [f"{verdict} with {sizes_of(alike)}" for verdict, alike in grouped(rows, lambda row: row.verdict).items()]


def _varies(topic: Topic, circumstance: int) -> bool:
    return varies(topic.circumstances(row)[circumstance] for row in topic.rows)


def _where(topics: Sequence[Topic], rows_by_topic: Sequence[Sequence[SectionEffect]]) -> str:
    places = (
        f"{f'in {rows[0].setup.game.title} ' if topics[1:] else ''}with {sizes_of(rows)}"
        for rows in rows_by_topic
        if rows
    )
    return " and ".join(places)


def _under_other_rules(topic: Topic) -> Iterator[str]:
    """Beside the main rows, with the same player and opponents."""
    first, main = topic.circumstances(topic.rows[0]), {row.players: row.verdict for row in topic.main}
    alike = [
        row for row in topic.rows if topic.circumstances(row)[:RULES] == first[:RULES] and row.rules != first[RULES]
    ]
    for rows in grouped(alike, lambda row: row.rules).values():
        changed = [row for row in rows if row.verdict not in (main.get(row.players), "undecided")]
        clauses = [f"the answer changes: it {verdicts_by_size(changed)}"] if changed else []
        if same := [row for row in rows if row.verdict == main.get(row.players) != "undecided"]:
            clauses.append(f"the answer is the same with {sizes_of(same)}")
        if unsure := [row for row in rows if row.verdict == "undecided"]:
            clauses.append(f"it is too close to call with {sizes_of(unsure)}")
        yield sentence(f"under {rows[0].setup.rules_label}, {'; '.join(clauses)}")


def caveats(sections: Sequence[Section], tables: Tables) -> Iterator[str]:
    topics = topics_of(sections, tables)
    name_games = varies(topic.rows[0].setup.game for topic in topics)
    if turns := [turn for topic in topics for turn in _turns(topic, name_games)]:
        yield f"The answer changes with the opponents. {' '.join(turns)}"
    decided = [row for topic in topics for row in topic.rows if row.verdict in OPPOSITE]
    if shaky := [row for row in decided if row.stalemate_rate > abs(row.effect.value)]:
        places = [
            f"{against(own)}{under(own[0])} with {sizes_of(own)} "
            f"(up to {percent(max(row.stalemate_rate for row in own), 1)} of games)"
            for own in grouped(shaky, lambda row: (row.rules, row.field)).values()
        ]
        yield f"Stalemates outnumber the effect, so scoring them differently could change the answer, {listed(places)}."
    if same := [each for topic in topics for each in never_differed(topic.rows)]:
        yield f"Under some rules or table sizes the choice changes nothing. {' '.join(same)}"


def _turns(topic: Topic, name_games: bool) -> Iterator[str]:
    decided = (row for row in topic.reversals(FIELD) if row.verdict in OPPOSITE)
    for (player, _, _), own in grouped(
        decided, lambda row: (topic.circumstances(row)[PLAYER], row.rules, row.players)
    ).items():
        by_verdict = grouped(own, lambda row: row.verdict).items()
        outcomes = " and ".join(
            f"{VERBS[verdict]} against {listed(distinct(row.field for row in alike))}" for verdict, alike in by_verdict
        )
        who = f"for {player} " if player and _varies(topic, PLAYER) else ""
        game = f"in {own[0].setup.game.title} " if name_games else ""
        yield sentence(f"{who}{game}with {sizes_of(own)}{under(own[0])}, {topic.subject} {outcomes}")
