"""A question's answer in at most 50 words, put together from its measured verdicts.

Each sentence comes in versions, the longest first. One that may be left out ends with the empty text.
"""

import math
from collections.abc import Iterator, Sequence

from simcards.commands.ask.caveats import for_others
from simcards.commands.ask.file import Question
from simcards.commands.ask.kinds.section import EffectSection, Section, effects_of, under
from simcards.commands.ask.kinds.sweep import SweepSection
from simcards.commands.ask.rows import SectionBest, SectionEffect
from simcards.commands.ask.topics import OPPOSITE, RULES, Topic, mostly, topics_of
from simcards.commands.effects import VERBS, gain_of, overall
from simcards.report.rows import Tables, distinct, grouped, sizes_default_first, varies
from simcards.report.wording import LEAD_WORDS, sentence, sizes_of
from simcards.text import listed

Versions = Sequence[str]

_A_LITTLE = 0.025  # of a win rate
_NO_ADVICE = ("no-difference", "undecided")
_TOO_MUCH = "There is no short answer: see the table."


def lead(question: Question, sections: Sequence[Section], tables: Tables) -> str:
    sections = [each for each in sections if each.rows(tables)]
    headline = [each for each in sections if each.headline] or sections
    topics = topics_of([each for each in headline if not (each.yardstick and each.subject)] or headline, tables)
    others = [each for section in headline if not isinstance(section, EffectSection) for each in section.lead(tables)]
    if not topics:
        return _within_the_limit([others[0], *([*each, ""] for each in others[1:])]) or _TOO_MUCH
    extras = [[*each, ""] for each in others]
    if len(topics) == 1:
        [topic] = topics
        is_shared = not topic.turns_on_the_player
        advice = _advice(question, topic, sections, tables) if is_shared else _for_each_player(question, topic)
        warnings = [[each, ""] for each in _warnings(sections, tables)]
        if text := _within_the_limit([*advice, *warnings, _share(topic, headline, tables), *extras]):
            return text
    for count in range(len(topics), 0, -1):
        sentences = [_yes_or_no(question, topics)]
        for topic in topics[:count]:
            sentences += [_in_one_sentence(topic, topics), _share(topic, headline, tables)]
        rest = [f"The page has {len(topics) - count} more." if topics[count:] else ""]
        if text := _within_the_limit([*sentences, rest, _in_other_circumstances(topics), *extras]):
            return text
    return _TOO_MUCH


def _within_the_limit(sentences: Sequence[Versions]) -> str:
    """Each has its shortest version, and then from the first on the longest that fits. Empty if there is no room."""
    chosen = [versions[-1] for versions in sentences]
    for index, versions in enumerate(sentences):
        room = LEAD_WORDS - len(" ".join(chosen).split()) + len(chosen[index].split())
        chosen[index] = next((each for each in versions if len(each.split()) <= room), versions[-1])
    text = " ".join(filter(None, chosen))
    return text if len(text.split()) <= LEAD_WORDS else ""


def _yes_or_no(question: Question, topics: Sequence[Topic]) -> Versions:
    """Speaks for every player and opponent of the first section's choices, and of the same subject in other games."""
    asked = [topic for topic in topics if topic.section is topics[0].section or topic.subject == topics[0].subject]
    rows = [row for topic in asked for row in topic.rows]
    if not question.yes_if:
        return [""]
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
    """Says what the choice does for each player, where no one piece of advice serves them all."""
    yield _yes_or_no(question, [topic])
    alike = grouped(topic.by_player, lambda player: _on_the_whole(topic.by_player[player]))
    for index, (outcome, players) in enumerate(alike.items()):
        claim = f"for {listed(players, 'or')}, {'it' if index else topic.subject} {outcome}"
        row, is_uniform = sizes_default_first(topic.main)[0][0], not varies(row.verdict for row in topic.main)
        if not index and is_uniform and row.verdict in OPPOSITE:
            yield [sentence(f"{claim}: {topic.section.figure(row, True)}"), sentence(claim)]
        else:
            yield [sentence(claim)]


def _on_the_whole(rows: Sequence[SectionEffect]) -> str:
    """Such as "mostly hurts, but can help with 2 players"."""
    by_verdict = grouped(rows, lambda row: row.verdict)
    if len(by_verdict) == 1:
        return f"{VERBS[rows[0].verdict]} with {sizes_of(rows)}"
    clear = sorted((each for each in OPPOSITE if each in by_verdict), key=lambda each: len(by_verdict[each]))
    can = [f"can {verdict.removesuffix('s')} with {sizes_of(by_verdict[verdict])}" for verdict in clear]
    if usual := mostly(rows):
        return f"mostly {usual}, but {can[0]}" if can[1:] else f"mostly {usual}"
    if can[1:] and len(by_verdict[clear[0]]) < len(by_verdict[clear[1]]):
        return f"{can[0]}, but more often {clear[1]}"
    return " and ".join(can) or "makes no clear difference"


def _advice(question: Question, topic: Topic, sections: Sequence[Section], tables: Tables) -> Iterator[Versions]:
    """What to do at most tables, with a figure; then the other tables, and where to do otherwise."""
    advice = {"helps": question.if_helps, "hurts": question.if_hurts} if question.if_helps and question.if_hurts else {}
    better = _better_advice(topic, sections, tables)

    def what_to_do(row: SectionEffect) -> str:
        """Or, failing advice, the verdict."""
        return better[row.players][0] if row.players in better else advice.get(row.verdict, row.verdict)

    groups = grouped(topic.main, what_to_do).values()
    rows, *exceptions = sorted(groups, key=lambda own: (what_to_do(own[0]) in _NO_ADVICE, -len(own)))
    row = sizes_default_first(rows)[0][0]
    what, where = what_to_do(row), under(row)
    if what in VERBS:
        claim = f"{topic.subject} {VERBS[what]}{where} with {sizes_of(rows)}"
    elif len(rows) > max(len(topic.main) / 2, 1):  # the exceptions name the other sizes
        claim = f"{what}{where}"
    else:
        claim = f"with {sizes_of(rows)}{where}, {what}"
    plain = sentence(f"against {topic.section.name_of(row.field)}, {claim}")
    if row.players in better:
        yield ["Not quite." if question.yes_if else ""]
        yield [f"{plain[:-1]}: {gain_of([better[row.players][1]])}.", plain]
    else:
        yield _yes_or_no(question, [topic])
        is_decided, follows_it = row.verdict in OPPOSITE, row.verdict == "helps" or not advice
        yield [sentence(f"{claim}: {topic.section.figure(row, follows_it)}"), plain] if is_decided else [plain]
    for own in exceptions:
        what = what_to_do(own[0])
        yield [sentence(f"with {sizes_of(own)}, {f'it {VERBS[what]}' if what in VERBS else what}")]
    for index, (who, told) in enumerate(for_others(topic).items()):
        yield [told, ""] if index else [told, sentence(f"{who}, it can be otherwise")]


def _better_advice(topic: Topic, sections: Sequence[Section], tables: Tables) -> dict[int, tuple[str, SectionBest]]:
    """By table size: a sweep's confirmed best, where it clearly beats both choices of the main comparison."""
    main = {(row.setup, row.field, row.baseline): row for row in topic.main}
    return {
        best.players: (section.advice_for(best), best)
        for section in sections
        if isinstance(section, SweepSection) and section.advice
        for best in section.bests(tables)
        if (row := main.get((best.setup, best.field, best.baseline))) and best.verdict_low > max(row.effect.high, 0)
    }


def _warnings(sections: Sequence[Section], tables: Tables) -> Iterator[str]:
    """A section's own advice, if it holds in every cell of every section with its subject."""
    for section in sections:
        alike = [each for each in sections if each is section or (each.subject and each.subject == section.subject)]
        verdicts = {row.verdict for each in alike for row in effects_of(each.title, tables)}
        for verdict, advice in (("helps", section.if_helps), ("hurts", section.if_hurts)):
            if advice and verdicts == {verdict}:
                yield sentence(advice)


def _in_one_sentence(topic: Topic, topics: Sequence[Topic]) -> Versions:
    main, is_repeated = topic.main, topic is not topics[0] and all(each.subject == topic.subject for each in topics)
    game = f"in {main[0].setup.game.title}, " if varies(each.rows[0].setup.game for each in topics) else ""
    is_uniform = not varies(row.verdict for row in main)
    claim = f"{game}{'it' if is_repeated else topic.subject} {VERBS[main[0].verdict] if is_uniform else overall(main)}"
    row = next((own[0] for own in sizes_default_first(main) if own[0].verdict in OPPOSITE), None)
    if row is None:
        return [sentence(claim)]
    figure = topic.section.figure(row, True)
    return [sentence(f"{claim}: {figure}") if is_uniform else f"{sentence(claim)} {sentence(figure)}", sentence(claim)]


def _in_other_circumstances(topics: Sequence[Topic]) -> Versions:
    is_reversed = any(topic.reversals(each) for topic in topics for each in range(RULES + 1))
    return ["With other players, it can be otherwise." if is_reversed else ""]


def _share(topic: Topic, sections: Sequence[Section], tables: Tables) -> Versions:
    """How large its effect is beside that of a yardstick section, at the same tables."""
    yardsticks = [each for each in sections if each.yardstick and each is not topic.section]
    wholes = {(row.setup, row.field): row for each in yardsticks for row in effects_of(each.title, tables)}
    pairs = [(row, wholes[row.setup, row.field]) for row in topic.main if (row.setup, row.field) in wholes]
    pairs = [(row, whole) for row, whole in pairs if whole.verdict == "helps"]
    if not pairs:
        return [""]
    if all(row.verdict == "helps" for row, _ in pairs):
        shares = sorted(round(100 * row.effect.value / whole.effect.value) for row, whole in pairs)
        share = f"about {' to '.join(map(str, distinct([shares[0], shares[-1]])))}%"
    else:
        share = f"at most {math.ceil(100 * max(0, *(row.verdict_high / whole.verdict_low for row, whole in pairs)))}%"
    return [f"That is {share} of {yardsticks[0].subject or 'the yardstick'}."]
