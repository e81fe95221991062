"""The kinds of section. Each is one class, which reads, plays, words and shows it."""

from simcards.studies.questions.kinds.compare import CompareSection
from simcards.studies.questions.kinds.fixed_seats import EndingsSection, SeatsSection
from simcards.studies.questions.kinds.rule import RuleSection
from simcards.studies.questions.kinds.rule_sweep import RuleSweepSection
from simcards.studies.questions.kinds.section import Section
from simcards.studies.questions.kinds.sweep import SweepSection
from simcards.studies.questions.kinds.tips import TipsSection

KINDS: dict[str, type[Section]] = {
    each.kind: each
    for each in (CompareSection, SweepSection, RuleSection, SeatsSection, EndingsSection, TipsSection, RuleSweepSection)
}
