"""How the user wants a chart drawn: its captions, size and theme, and what it calls each policy."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from simcards.errors import InputError, brief, unknown
from simcards.report.blocks import FLAG
from simcards.report.findings import Findings
from simcards.report.measure import Measure
from simcards.report.plots import Bar, Bars, Chart, HeatMap, Lines, Sense
from simcards.report.wording import policy_name

THEMES = ("light", "dark")
PIXELS = range(200, 8001)
_LONGEST_NAME = 40
_LOST = "games lost (%)"

Size = str | tuple[int, int]
Labels = Mapping[str, str] | Iterable[str] | str  # as texts, each is POLICY=NAME


class Captions(NamedTuple):
    """Words that replace a chart's own."""

    title: str | None = None
    subtitle: str | None = None
    x_label: str | None = None
    y_label: str | None = None


@dataclass(frozen=True)
class Look:
    """What a user may choose about how charts are drawn."""

    captions: Captions = field(default_factory=Captions)
    size: tuple[int, int] | None = None
    theme: str = "light"
    names: Mapping[str, str] = field(default_factory=dict)  # for every policy
    lost: bool = False  # win rates are shown as the share of games lost

    @classmethod
    def read(
        cls,
        policies: Iterable[str],
        captions: Iterable[object] = (),
        size: Size | None = None,
        theme: str = "light",
        labels: Labels | None = None,
        lost: bool = False,
    ) -> "Look":
        """Returns the look that these options ask for, or refuses a wrong one."""
        if (chosen := str(theme).strip().lower()) not in THEMES:
            raise unknown("theme", theme, THEMES)
        texts = Captions(*(None if each is None else str(each) for each in captions))
        pixels = None if size is None else _read_size(size)
        return cls(texts, pixels, chosen, names_for(list(policies), read_labels(labels or {})), bool(lost))

    def applied(self, chart: Chart, findings: Findings) -> Chart:
        """Returns the chart with these names and this way of counting.

        It is made again from renamed rows, so that no other word changes.
        """
        if any(policy != name for policy, name in self.names.items()):
            chart = replace(findings, tables=findings.tables.renamed(self.names)).all_charts[chart.name]
        return _in_games_lost(chart) if self.lost and chart.title_if_lost else chart


def _in_games_lost(chart: Chart) -> Chart:
    def lost(won: Measure) -> Measure:
        return Measure(100 - won.value, 100 - won.high, 100 - won.low)

    def bar(won: Bar) -> Bar:
        note = f"{100 - won.measure.value:.1f}%{FLAG * won.is_flagged}"
        return won._replace(measure=lost(won.measure), note=note, base=100 - won.base)

    match plot := chart.plot:
        case Bars():
            panels = {heading: list(map(bar, bars)) for heading, bars in plot.panels.items()}
            plot = replace(plot, axis=_LOST, panels=panels, sense=Sense.BAD)
        case HeatMap():
            tiles = [tile._replace(measure=lost(tile.measure)) for tile in plot.tiles]
            plot = replace(plot, unit=_LOST, par=100 - plot.par, tiles=tiles, sense=Sense.BAD)
        case Lines():
            lines = {name: [point._replace(y=lost(point.y)) for point in line] for name, line in plot.lines.items()}
            plot = replace(plot, y_axis=_LOST, lines=lines, levels=[100 - level for level in plot.levels])
    return replace(chart, title=chart.title_if_lost, plot=plot)


def _read_size(given: Size) -> tuple[int, int]:
    text = "x".join(map(str, given)) if isinstance(given, tuple | list) else str(given)
    found = re.fullmatch(r"\s*(\d{1,9})\s*[x×]\s*(\d{1,9})\s*", text, re.IGNORECASE)
    if not found or not all(int(side) in PIXELS for side in found.groups()):
        sides = f"each from {PIXELS[0]} to {PIXELS[-1]:,}"
        raise InputError(f"a size is a width and a height in pixels, {sides}, such as 1200x675; not {brief(given)}.")
    return int(found[1]), int(found[2])


def read_labels(given: Labels) -> dict[str, str]:
    """Returns each new name by the policy that it is for."""
    if isinstance(given, Mapping):
        pairs = [(str(policy), str(name)) for policy, name in given.items()]
    else:
        texts = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
        parts = (str(text).rpartition("=") for text in texts)
        pairs = [(policy, name) for policy, _, name in parts]
    if not all(policy.strip() and name.strip() for policy, name in pairs):
        raise InputError("a label is a policy and its new name, such as expert=Mestari.")
    return {policy.strip(): name.strip() for policy, name in pairs}


def names_for(policies: list[str], labels: Mapping[str, str]) -> dict[str, str]:
    """Returns what charts call each policy.

    A label may name a policy as tables or charts write it, or all the policies that differ only in their settings.
    """
    shown = _shortened(policies, {})
    known = dict.fromkeys([*shown.values(), *map(policy_name, policies)])
    for policy in labels:
        if policy not in known and policy not in policies:
            raise unknown("policy", policy, known, where="in a label, ")
    names = _shortened(policies, labels)
    names |= {policy: labels[key] for policy in policies for key in (shown[policy], policy) if key in labels}
    if len(set(names.values())) < len(names):
        raise InputError("the labels give two policies one name. Give each its own.")
    return names


def _shortened(policies: list[str], labels: Mapping[str, str]) -> dict[str, str]:
    """Returns a name for each policy, in which a long list of settings is only counted."""
    names: dict[str, str] = {}
    for policy in policies:
        stem = policy_name(policy)
        name, settings = labels.get(stem, stem), policy.removeprefix(stem)
        if len(settings) > _LONGEST_NAME:
            name = f"{name} ({settings.count('=')} settings)"
            namesakes = sum(each.startswith(name) for each in names.values())
            names[policy] = f"{name} #{namesakes + 1}" if namesakes else name
        else:
            names[policy] = name + settings
    return names
