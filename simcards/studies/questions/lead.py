"""A question's answer in at most 50 words, put together from its measured verdicts.

Each sentence comes in versions, the longest first. One that may be left out ends with the empty text.
"""

import math
from collections.abc import Iterator, Sequence

from simcards.results.rows import Tables, grouped, sizes_default_first, varies
from simcards.results.tables.effects import VERBS, overall
from simcards.results.wording import LEAD_WORDS, sentence, sizes_of
from simcards.studies.questions.caveats import for_others
from simcards.studies.questions.file import Question
from simcards.studies.questions.kinds.section import EffectSection, Section, effects_of, under
from simcards.studies.questions.kinds.sweep import SweepSection
from simcards.studies.questions.topics import OPPOSITE, RULES, Topic, topics_of

Versions = Sequence[str]

_A_LITTLE = 0.025  # of a win rate
_TOO_MUCH = "There is no short answer: see the table."


def lead(question: Question, sections: Sequence[Section], tables: Tables) -> str:
    sections = [each for each in sections if each.rows(tables)]
    headline = [each for each in sections if each.headline] or sections
    topics = topics_of([each for each in headline if not (each.yardstick and each.subject)] or headline, tables)
    sentences = [_yes_or_no(question, topics)]
    if len(topics) == 1:
        sentences += _advice(question, topics[0], sections, tables)
    else:
        names_games = varies(topic.rows[0].setup.game for topic in topics)
        for index, topic in enumerate(topics):
            sentences.append(
                _in_one_sentence(topic, names_games, is_named=not index or topic.subject != topics[0].subject)
            )
        sentences.append(_in_other_circumstances(topics))
    others = [each for section in headline if not isinstance(section, EffectSection) for each in section.lead(tables)]
    sentences += [
        *_shares(headline, tables),
        *([*each, ""] if topics or index else each for index, each in enumerate(others)),
    ]
    return _within_the_limit(sentences)


def _within_the_limit(sentences: Sequence[Versions]) -> str:
    """Each has its shortest version, and then from the first on the longest that there is room for."""
    chosen = [versions[-1] for versions in sentences]
    for index, versions in enumerate(sentences):
        room = LEAD_WORDS - len(" ".join(chosen).split()) + len(chosen[index].split())
        chosen[index] = next((each for each in versions if len(each.split()) <= room), versions[-1])
    text = " ".join(filter(None, chosen))
    return text if 0 < len(text.split()) <= LEAD_WORDS else _TOO_MUCH


def _yes_or_no(question: Question, topics: Sequence[Topic]) -> Versions:
    rows = [row for topic in topics if topic.subject == topics[0].subject for row in topic.main]
    if not (question.yes_if and rows):
        return [""]
    yes = [row for row in rows if row.verdict == question.yes_if]
    no = [row for row in rows if row.verdict in (OPPOSITE[question.yes_if], "no-difference")]
    if not yes:
        return ["No." if len(no) > len(rows) / 2 else "It is too close to call."]
    if len(yes) <= len(rows) / 2:
        return ["It depends." if no else "Sometimes."]
    # A single topic's exceptions follow at once.
    answer = "Yes" if len(yes) == len(rows) or len(topics) == 1 else "Mostly"
    is_little = max(abs(row.effect.value) for row in yes) < _A_LITTLE
    return [f"{answer}, a little." if is_little else f"{answer}."]


def _advice(question: Question, topic: Topic, sections: Sequence[Section], tables: Tables) -> Iterator[Versions]:
    """What to do at most tables, with a figure; then the other tables, the warnings, and who should do otherwise."""
    advice = {"helps": question.if_helps, "hurts": question.if_hurts} if question.if_helps and question.if_hurts else {}
    better = _better_advice(topic, sections, tables)
    groups = grouped(topic.main, lambda row: better.get(row.players) or advice.get(row.verdict) or row.verdict)
    (what, rows), *exceptions = sorted(
        groups.items(), key=lambda group: (group[0] not in {*advice.values(), *OPPOSITE}, -len(group[1]))
    )
    row, where = sizes_default_first(rows)[0][0], under(rows[0])
    if what in VERBS:
        claim = f"{topic.subject} {VERBS[what]}{where} with {sizes_of(rows)}"
    else:  # the exceptions name the other sizes
        claim = f"{what}{where}{'' if len(rows) > len(topic.main) / 2 and len(rows) > 1 else f' with {sizes_of(rows)}'}"
    plain = sentence(f"against {topic.section.name_of(row.field)}, {claim}")
    if row.verdict in OPPOSITE and row.players not in better:
        yield [sentence(f"{claim}: {topic.section.figure(row, what != question.if_hurts)}"), plain]
    else:
        yield [plain]
    for what, rows in exceptions:
        yield [sentence(f"with {sizes_of(rows)}, {f'it {VERBS[what]}' if what in VERBS else what}")]
    for index, warning in enumerate(_warnings(sections, tables)):
        yield [warning, ""] if index else [warning]
    for index, (who, told) in enumerate(for_others(topic).items()):
        yield [told, ""] if index else [told, sentence(f"{who}, it can be otherwise")]


def _better_advice(topic: Topic, sections: Sequence[Section], tables: Tables) -> dict[int, str]:
    """By table size: a sweep's confirmed best, where it clearly beats both choices of the main comparison."""
    main = {(row.setup, row.field, row.baseline): row for row in topic.main}
    return {
        best.players: section.advice_for(best)
        for section in sections
        if isinstance(section, SweepSection) and section.advice
        for best in section.bests(tables)
        if (row := main.get((best.setup, best.field, best.baseline))) and best.verdict_low > max(row.effect.high, 0)
    }


def _warnings(sections: Sequence[Section], tables: Tables) -> Iterator[str]:
    """A section's own advice, if it holds in every one of its cells."""
    for section in sections:
        verdicts = {row.verdict for row in effects_of(section.title, tables)}
        for verdict, advice in (("helps", section.if_helps), ("hurts", section.if_hurts)):
            if advice and verdicts == {verdict}:
                yield sentence(advice)


def _in_one_sentence(topic: Topic, names_game: bool, is_named: bool) -> Versions:
    main = topic.main
    opening = f"{f'in {main[0].setup.game.title}, ' if names_game else ''}{topic.subject if is_named else 'it'}"
    claim = f"{opening} {overall(main)}"
    decided = [own[0] for own in sizes_default_first(main) if own[0].verdict in OPPOSITE]
    if not varies(row.verdict for row in main):
        claim = f"{opening} {VERBS[main[0].verdict]}"
    figures = [sentence(f"{claim}: {topic.section.figure(row, True)}") for row in decided[:1]]
    return [*figures, sentence(claim)]


def _in_other_circumstances(topics: Sequence[Topic]) -> Versions:
    is_reversed = any(topic.reversals(each) for topic in topics for each in range(RULES + 1))
    return ["With other players, it can be otherwise." if is_reversed else ""]


def _shares(sections: Sequence[Section], tables: Tables) -> Iterator[Versions]:
    """How large each effect is beside that of a yardstick section, at the same tables."""
    wholes = [row for each in sections if each.yardstick for row in effects_of(each.title, tables)]
    named = next((each.subject for each in sections if each.yardstick), "")
    yardsticks = {(row.setup, row.field): row.verdict_low for row in wholes if row.verdict == "helps"}
    for topic in topics_of([each for each in sections if not each.yardstick], tables):
        shares = [row.verdict_high / whole for row in topic.rows if (whole := yardsticks.get((row.setup, row.field)))]
        if shares:
            share = f"is worth at most {math.ceil(100 * max(*shares, 0))}% of {named or 'that'}"
            yield [f"So {topic.subject} {share}.", f"So it {share}."]
