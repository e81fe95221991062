"""The kinds of section. Each is one class, which reads, plays, words and shows it."""

from simcards.commands.ask.kinds.compare import CompareSection
from simcards.commands.ask.kinds.fixed_seats import EndingsSection, SeatsSection
from simcards.commands.ask.kinds.rule import RuleSection
from simcards.commands.ask.kinds.rule_sweep import RuleSweepSection
from simcards.commands.ask.kinds.section import Section
from simcards.commands.ask.kinds.sweep import SweepSection
from simcards.commands.ask.kinds.tips import TipsSection

KINDS: dict[str, type[Section]] = {
    each.kind: each
    for each in (CompareSection, SweepSection, RuleSection, SeatsSection, EndingsSection, TipsSection, RuleSweepSection)
}
