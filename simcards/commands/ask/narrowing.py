"""Changing a question from the command line."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from simcards.commands.ask.kinds.section import Section
from simcards.core.game import SomeGame, Variant, variant_names
from simcards.core.inputs import Rules
from simcards.errors import InputError
from simcards.players.loading import PolicyLike, find_policy
from simcards.report.wording import sentence
from simcards.text import notices, plural

Setting = TypeVar("Setting")
Narrowed = tuple[Section, list[PolicyLike]]


@dataclass(frozen=True)
class Narrowing:
    players: Sequence[int] = ()
    rules: Rules = field(default_factory=dict)
    variant: Variant | None = None
    fields: Sequence[PolicyLike] = ()
    thorough: bool = False

    def apply(self, sections: Sequence[Section]) -> list[Narrowed]:
        """The sections that are left, each with the fields that replace its own, if any do.

        A setting applies to the sections whose game knows it, and is an error only if none does.
        """
        sections = [each for each in sections if self.thorough or not each.thorough]
        if not sections:
            raise InputError("every section of this question is marked thorough. Add --thorough.")
        games = list(dict.fromkeys(each.game for each in sections))
        if not isinstance(self.rules, Mapping):
            games[0].setup(None, self.rules)  # says how to write them
        sizes = _accepted(games, self.players, lambda game, size: game.setup(size))
        rules = _accepted(games, list(self.rules.items()), lambda game, rule: game.setup(None, dict([rule])))
        merged = ",".join(variant_names(self.variant or None))
        variants = _accepted(games, [merged] if merged else [], lambda game, name: game.setup(variant=name))
        fields = _accepted(games, self.fields, find_policy)
        listed = {name for each in sections for name in each.opponents}
        narrowed: list[Narrowed] = []
        left_out = 0
        for section in sections:
            game, own = section.game, section.opponents
            # A field that the question has picks out its sections. Any other takes the place of theirs.
            chosen = [each for each in fields[game] if str(each) in own or str(each) not in listed]
            if (sizes[game] or not self.players) and (chosen or not self.fields):
                overrides = {
                    **game.variant_rules(variants[game]),
                    **dict(rules[game]),
                }
                # A section's own description is of the fields and rules that it was written for.
                is_as_written = all(str(each) in own for each in chosen) and not overrides.keys() & section.rules.keys()
                changed = replace(
                    section,
                    about=section.about if is_as_written else "",
                    players=sizes[game] or section.players,
                    variants=variants[game] or section.variants,
                    rules={**section.rules, **overrides},
                )
                if not any(_measures_alike(changed, each) for each, _ in narrowed) or not self.players:
                    narrowed.append((changed, chosen))
            else:
                left_out += 1
        if not narrowed:
            raise InputError("no section of this question has both those table sizes and those fields.")
        if left_out:
            notices.info("Leaving out %s with none of those table sizes or fields.", plural(left_out, "section"))
        return _without_clashes(narrowed)


def _without_clashes(narrowed: Sequence[Narrowed]) -> list[Narrowed]:
    """Leaves out whatever would set a rule against itself, and says so."""
    clashes = [f'in "{section.title}", {clash}' for section, _ in narrowed for clash in section.clashes]
    left = [(section, fields) for section, fields in narrowed if section.setups]
    if not left:
        raise InputError(f"nothing is left to measure: {'; '.join(clashes)}. Don't set the rule that is on trial.")
    for clash in clashes:
        notices.warning("%s Leaving that out.", sentence(clash))
    return left


def _measures_alike(one: Section, other: Section) -> bool:
    """Two sections that were written for different table sizes, once both have the same."""
    words = {name: getattr(other, name) for name in ("index", "title", "about", "headline", "thorough")}
    return type(one) is type(other) and replace(one, **words) == other


def _accepted(
    games: Sequence[SomeGame], settings: Sequence[Setting], attempt: Callable[[SomeGame, Setting], object]
) -> dict[SomeGame, list[Setting]]:
    accepted: dict[SomeGame, list[Setting]] = {game: [] for game in games}
    for setting in settings:
        refusals = []
        for game in games:
            try:
                attempt(game, setting)
                accepted[game].append(setting)
            except InputError as error:
                refusals.append(error)
        if len(refusals) == len(games):
            # A game that knows the name has the more useful complaint.
            raise next((error for error in refusals if not str(error).startswith("unknown")), refusals[0])
    return accepted
