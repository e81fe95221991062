"""Applies the command line's table sizes, rules and fields to a question's sections."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeVar

from simcards.commands.ask.kinds.section import Section
from simcards.commands.sweep.values import find_rule
from simcards.core.game import SomeGame, Variant, variant_names
from simcards.core.inputs import Rules
from simcards.errors import InputError
from simcards.players.loading import PolicyLike, read_entrants
from simcards.players.pool import Pool
from simcards.report.wording import policy_name, sentence
from simcards.text import notices, plural

Setting = TypeVar("Setting")


class NarrowedSection(NamedTuple):
    """A section under the command line's options, with the fields that replace its own, if any do."""

    section: Section
    fields: list[PolicyLike]


@dataclass(frozen=True)
class Narrowing:
    """The options of `ask` that choose sections or change them."""

    players: Sequence[int] = ()
    rules: Rules = field(default_factory=dict)
    variant: Variant | None = None
    fields: Sequence[PolicyLike] = ()
    thorough: bool = False

    def apply(self, sections: Sequence[Section], pool: Pool) -> list[NarrowedSection]:
        """Returns the sections that are left.

        A setting applies to the sections whose game takes it, and is an error only if no game does.
        """
        sections = [each for each in sections if self.thorough or not each.thorough]
        if not sections:
            raise InputError("every section of this question is marked thorough. Add --thorough.")
        by_game = self._for_each_game(list(dict.fromkeys(each.game for each in sections)), pool)
        known_fields = {name for each in sections for name in each.opponents}
        narrowed: list[NarrowedSection] = []
        left_out = 0
        for section in sections:
            own = by_game[section.game]
            # A field that the question has picks out its sections. Any other takes the place of theirs.
            fields = [each for each in own.fields if str(each) in section.opponents or str(each) not in known_fields]
            if section.keeps_its_sizes:
                own = replace(own, players=[size for size in own.players if size in section.players])
            if (self.players and not own.players) or (self.fields and not fields):
                left_out += not section.keeps_its_sizes
                continue
            changed = own._change(section, fields)
            is_a_repeat = self.players and any(_measure_alike(changed, each.section) for each in narrowed)
            if not is_a_repeat:
                narrowed.append(NarrowedSection(changed, fields))
        if not narrowed:
            raise InputError("no section of this question has both those table sizes and those fields.")
        if left_out:
            notices.info("Leaving out %s with none of those table sizes or fields.", plural(left_out, "section"))
        return _without_clashes(narrowed)

    def _for_each_game(self, games: Sequence[SomeGame], pool: Pool) -> dict[SomeGame, "Narrowing"]:
        """Returns, for each game, those of these settings that it takes."""
        if not isinstance(self.rules, Mapping):
            games[0].setup(None, self.rules)  # raises the error that says how to write them
        names = variant_names(self.variant or None)
        sizes = _accepted(games, self.players, lambda game, size: game.setup(size))
        rules = _accepted(
            games,
            list(self.rules),
            attempt=lambda game, name: game.setup(None, {name: self.rules[name]}),
            knows=lambda game, name: find_rule(game, name) is not None,
        )
        variants = _accepted(
            games,
            [",".join(names)] if names else [],
            attempt=lambda game, variant: game.setup(variant=variant),
            knows=lambda game, _: all(name in game.variants for name in names),
        )
        fields = _accepted(
            games,
            self.fields,
            attempt=lambda game, given: read_entrants(game, [given], pool),
            knows=lambda game, given: any(each.name == policy_name(str(given)).lower() for each in game.policies),
        )
        return {
            game: Narrowing(sizes[game], {name: self.rules[name] for name in rules[game]}, variants[game], fields[game])
            for game in games
        }

    def _change(self, section: Section, fields: Sequence[PolicyLike]) -> Section:
        """Returns a section with these table sizes, rules and variants, all of which its game must take."""
        overrides = {**section.game.variant_rules(self.variant), **self.rules}
        # A section's own description is of the fields and rules that it was written for.
        has_own_fields = all(str(each) in section.opponents for each in fields)
        has_own_rules = overrides.keys().isdisjoint(section.rules)
        return replace(
            section,
            about=section.about if has_own_fields and has_own_rules else "",
            players=self.players or section.players,
            variants=tuple(self.variant or section.variants),
            rules={**section.rules, **overrides},
            overrides=overrides,
        )


def _accepted(
    games: Sequence[SomeGame],
    settings: Sequence[Setting],
    attempt: Callable[[SomeGame, Setting], object],
    knows: Callable[[SomeGame, Setting], bool] = lambda game, setting: True,
) -> dict[SomeGame, list[Setting]]:
    """Returns, for each game, the settings for which `attempt` raises no InputError.

    If every game refuses one, raises the error of a game that `knows` its name, which is the more useful.
    """
    accepted: dict[SomeGame, list[Setting]] = {game: [] for game in games}
    for setting in settings:
        refusals = {}
        for game in games:
            try:
                attempt(game, setting)
                accepted[game].append(setting)
            except InputError as error:
                refusals[game] = error
        if len(refusals) == len(games):
            raise refusals[next((game for game in games if knows(game, setting)), games[0])]
    return accepted


def _measure_alike(one: Section, other: Section) -> bool:
    """Returns whether two sections differ only in their words, as when --players gives both the same sizes."""
    words = {name: getattr(other, name) for name in ("index", "title", "about", "headline", "thorough")}
    return type(one) is type(other) and replace(one, **words) == other


def _without_clashes(narrowed: Sequence[NarrowedSection]) -> list[NarrowedSection]:
    """Returns the sections that don't only set a rule against itself, and says what is left out."""
    clashes = [f'in "{section.title}", {clash}' for section, _ in narrowed for clash in section.clashes]
    left = [each for each in narrowed if each.section.setups]
    if not left:
        raise InputError(f"nothing is left to measure: {'; '.join(clashes)}. Don't set the rule that is on trial.")
    for clash in clashes:
        notices.warning("%s Leaving that out.", sentence(clash))
    return left
