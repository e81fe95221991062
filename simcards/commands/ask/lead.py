"""Puts a question's answer together from its measured verdicts, in at most 50 words."""

import math
from collections.abc import Iterator, Sequence

from simcards.commands.ask.file import Question
from simcards.commands.ask.kinds.section import EffectSection, Section, Versions, under
from simcards.commands.ask.kinds.sweep import SweepSection
from simcards.commands.ask.rows import SectionBest, SectionEffect, bests_of, effects_of
from simcards.commands.ask.topics import CIRCUMSTANCES, OPPOSITE, Topic, for_others, mostly, topics_of
from simcards.commands.effects import VERBS, gain_of, overall
from simcards.report.rows import Tables, distinct, grouped, sizes_default_first, varies
from simcards.report.wording import LEAD_WORDS, sentence, sizes_of
from simcards.text import listed

_A_LITTLE = 0.025  # of a win rate
_CAN = {"helps": "can help", "hurts": "can hurt"}
_TOO_MUCH = "There is no short answer: see the table."


def lead(question: Question, sections: Sequence[Section], tables: Tables) -> str:
    """Returns advice if the question is about one choice, and otherwise a sentence for each that there is room for."""
    sections = [each for each in sections if each.rows(tables)]
    headline = [each for each in sections if each.headline] or sections
    asked = [each for each in headline if not (each.yardstick and each.subject)] or headline
    topics = topics_of(asked, tables)
    own_words = [
        each for section in headline if not isinstance(section, EffectSection) for each in section.lead(tables)
    ]
    extras = [[*versions, ""] for versions in own_words]
    if not topics:
        return _within_the_limit([own_words[0], *extras[1:]]) or _TOO_MUCH
    if len(topics) == 1:
        [topic] = topics
        if topic.turns_on_the_player:
            advice = _for_each_player(question, topic)
        else:
            advice = _advice(question, topic, sections, tables)
        warnings = [[each, ""] for each in _warnings(sections, tables)]
        if text := _within_the_limit([*advice, *warnings, _share(topic, headline, tables), *extras]):
            return text
    for count in range(len(topics), 0, -1):
        sentences = [_yes_or_no(question, topics)]
        for topic in topics[:count]:
            sentences += [_in_one_sentence(topic, topics), _share(topic, headline, tables)]
        if count < len(topics):
            sentences.append([f"The page has {len(topics) - count} more."])
        if text := _within_the_limit([*sentences, _in_other_circumstances(topics), *extras]):
            return text
    return _TOO_MUCH


def _within_the_limit(sentences: Sequence[Versions]) -> str:
    """Returns the sentences as one text, or the empty text if even their shortest versions are too long.

    From the first on, each gets the longest version that leaves room for the shortest of the rest.
    """
    chosen = [versions[-1] for versions in sentences]
    for index, versions in enumerate(sentences):
        room = LEAD_WORDS - len(" ".join(chosen).split()) + len(chosen[index].split())
        chosen[index] = next((each for each in versions if len(each.split()) <= room), versions[-1])
    text = " ".join(filter(None, chosen))
    return text if len(text.split()) <= LEAD_WORDS else ""


def _yes_or_no(question: Question, topics: Sequence[Topic]) -> Versions:
    """Returns the opening word. It speaks for all the first section's choices, and its subject in other games."""
    if not question.yes_if:
        return [""]
    asked = [topic for topic in topics if topic.section is topics[0].section or topic.subject == topics[0].subject]
    rows = [row for topic in asked for row in topic.rows]
    yes = [row for row in rows if row.verdict == question.yes_if]
    no = [row for row in rows if row.verdict in (OPPOSITE[question.yes_if], "no-difference")]
    if len(no) > len(rows) / 2:
        return ["Mostly not." if yes else "No."]
    if not yes:
        return ["It is too close to call."]
    if any(mostly(own) != question.yes_if for topic in asked for own in topic.by_player.values()):
        return ["It depends." if no else "Sometimes."]
    answer = "Mostly" if any(row.verdict == OPPOSITE[question.yes_if] for row in rows) else "Yes"
    is_little = max(abs(row.effect.value) for row in yes) < _A_LITTLE
    return [f"{answer}, a little." if is_little else f"{answer}."]


def _for_each_player(question: Question, topic: Topic) -> Iterator[Versions]:
    """Yields what the choice does for each player, where no one piece of advice serves them all."""
    yield _yes_or_no(question, [topic])
    by_outcome = grouped(topic.by_player, lambda player: _on_the_whole(topic.by_player[player]))
    (outcome, players), *others = by_outcome.items()
    claim = f"for {listed(players, 'or')}, {topic.subject} {outcome}"
    row = sizes_default_first(topic.main)[0][0]
    if row.verdict in OPPOSITE and not varies(each.verdict for each in topic.main):
        yield [sentence(f"{claim}: {topic.section.figure(row, follows_it=True)}"), sentence(claim)]
    else:
        yield [sentence(claim)]
    for outcome, players in others:
        yield [f"For {listed(players, 'or')}, it {outcome}."]


def _on_the_whole(rows: Sequence[SectionEffect]) -> str:
    """Returns a predicate such as "mostly hurts, but can help with 2 players"."""
    by_verdict = grouped(rows, lambda row: row.verdict)
    if len(by_verdict) == 1:
        return f"{VERBS[rows[0].verdict]} with {sizes_of(rows)}"

    def can(verdict: str) -> str:
        return f"{_CAN[verdict]} with {sizes_of(by_verdict[verdict])}"

    usual, clear = mostly(rows), [each for each in OPPOSITE if each in by_verdict]
    if len(clear) < 2:
        if usual:
            return f"mostly {usual}"
        return can(clear[0]) if clear else "makes no clear difference"
    rarer, commoner = sorted(clear, key=lambda each: len(by_verdict[each]))
    if usual:
        return f"mostly {usual}, but {can(rarer)}"
    if len(by_verdict[rarer]) < len(by_verdict[commoner]):
        return f"{can(rarer)}, but more often {commoner}"
    return f"{can(rarer)} and {can(commoner)}"


def _advice(question: Question, topic: Topic, sections: Sequence[Section], tables: Tables) -> Iterator[Versions]:
    """Yields what to do at most tables, with a figure; then what to do at the others, and who should do otherwise."""
    advice = {"helps": question.if_helps, "hurts": question.if_hurts} if question.if_helps and question.if_hurts else {}
    better = _better_values(topic, sections, tables)

    def what_to_do(row: SectionEffect) -> str:
        """Returns the empty text where there is only a verdict to give."""
        if row.players in better:
            sweep, best = better[row.players]
            return sweep.advice_for(best)
        return advice.get(row.verdict, "")

    def has_nothing_to_say(row: SectionEffect) -> bool:
        return not what_to_do(row) and row.verdict not in OPPOSITE

    groups = grouped(topic.main, lambda row: what_to_do(row) or row.verdict).values()
    rows, *exceptions = sorted(groups, key=lambda own: (has_nothing_to_say(own[0]), -len(own)))
    row = sizes_default_first(rows)[0][0]
    if not what_to_do(row):
        claim = f"{topic.subject} {VERBS[row.verdict]}{under(row)} with {sizes_of(rows)}"
    elif len(rows) > max(len(topic.main) / 2, 1):  # the exceptions name the other sizes
        claim = f"{what_to_do(row)}{under(row)}"
    else:
        claim = f"with {sizes_of(rows)}{under(row)}, {what_to_do(row)}"
    plain = f"Against {topic.section.name_of(row.field)}, {claim}"
    if row.players in better:
        _, best = better[row.players]
        yield ["Not quite." if question.yes_if else ""]
        yield [f"{plain}: {gain_of([best])}.", f"{plain}."]
    else:
        yield _yes_or_no(question, [topic])
        if row.verdict in OPPOSITE:
            figure = topic.section.figure(row, follows_it=row.verdict == "helps" or not advice)
            yield [sentence(f"{claim}: {figure}"), f"{plain}."]
        else:
            yield [f"{plain}."]
    for own in exceptions:
        instead = what_to_do(own[0]) or f"it {VERBS[own[0].verdict]}"
        yield [f"With {sizes_of(own)}, {instead}."]
    for index, (opening, told) in enumerate(for_others(topic).items()):
        yield [told, sentence(f"{opening}, it can be otherwise") if index == 0 else ""]


def _better_values(
    topic: Topic, sections: Sequence[Section], tables: Tables
) -> dict[int, tuple[SweepSection, SectionBest]]:
    """Returns, by table size, a sweep whose confirmed best value clearly beats both arms of the main comparison."""
    main = {(row.setup, row.field, row.baseline): row for row in topic.main}
    better = {}
    for section in sections:
        if isinstance(section, SweepSection) and section.advice:
            for best in bests_of(section.title, tables):
                row = main.get((best.setup, best.field, best.baseline))
                if row and best.verdict_low > max(row.effect.high, 0):
                    better[best.players] = section, best
    return better


def _warnings(sections: Sequence[Section], tables: Tables) -> Iterator[str]:
    """Yields a section's own advice, if it holds in every row of every section with its subject."""
    for section in sections:
        alike = [each for each in sections if each is section or (each.subject and each.subject == section.subject)]
        verdicts = {row.verdict for each in alike for row in effects_of(each.title, tables)}
        for verdict, advice in (("helps", section.if_helps), ("hurts", section.if_hurts)):
            if advice and verdicts == {verdict}:
                yield sentence(advice)


def _in_one_sentence(topic: Topic, topics: Sequence[Topic]) -> Versions:
    """Returns what one of several choices does in its main rows, with a figure and without."""
    main = topic.main
    is_repeated = topic is not topics[0] and all(each.subject == topic.subject for each in topics)
    is_uniform = not varies(row.verdict for row in main)
    game = f"in {topic.section.game.title}, " if varies(each.section.game for each in topics) else ""
    subject = "it" if is_repeated else topic.subject
    claim = f"{game}{subject} {VERBS[main[0].verdict] if is_uniform else overall(main)}"
    row = next((own[0] for own in sizes_default_first(main) if own[0].verdict in OPPOSITE), None)
    if row is None:
        return [sentence(claim)]
    figure = topic.section.figure(row, follows_it=True)
    longer = sentence(f"{claim}: {figure}") if is_uniform else f"{sentence(claim)} {sentence(figure)}"
    return [longer, sentence(claim)]


def _in_other_circumstances(topics: Sequence[Topic]) -> Versions:
    is_reversed = any(topic.reversals(each) for topic in topics for each in CIRCUMSTANCES)
    return ["With other players, it can be otherwise." if is_reversed else ""]


def _share(topic: Topic, sections: Sequence[Section], tables: Tables) -> Versions:
    """Returns how large a topic's effect is beside that of a yardstick section, at the same tables."""
    yardsticks = [each for each in sections if each.yardstick and each is not topic.section]
    wholes = {(row.setup, row.field): row for each in yardsticks for row in effects_of(each.title, tables)}
    pairs = [(row, wholes[row.setup, row.field]) for row in topic.main if (row.setup, row.field) in wholes]
    pairs = [(row, whole) for row, whole in pairs if whole.verdict == "helps"]
    if not pairs:
        return [""]
    if all(row.verdict == "helps" for row, _ in pairs):
        shares = [round(100 * row.effect.value / whole.effect.value) for row, whole in pairs]
        share = f"about {' to '.join(map(str, distinct([min(shares), max(shares)])))}%"
    else:
        most = max(row.verdict_high / whole.verdict_low for row, whole in pairs)
        share = f"at most {math.ceil(100 * max(0, most))}%"
    return [f"That is {share} of {yardsticks[0].subject or 'the yardstick'}."]
