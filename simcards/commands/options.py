"""The parameters that several commands share, each with its type in Python and its form on the command line."""

from collections.abc import Mapping
from typing import Annotated

from simcards.core import game, inputs
from simcards.core.arguments import Argument, Option, joined
from simcards.games import NAMES
from simcards.players import loading
from simcards.report import exports, look
from simcards.text import listed

_POLICY_FORMS = 'greedy, greedy:hide_until=10, grandma.txt, bots.py:timid:keep=2 or "cmd:node bot.js"'


def _sizes(meaning: str) -> Option:
    return Option("N", meaning, gather=joined)


def _settings(given: list[str]) -> Mapping[str, object]:
    return inputs.parse_settings(joined(given), "rule")


_GAME = Argument("GAME", f"{listed(NAMES, 'or')}.")
Game = Annotated[str, _GAME]
AnyGame = Annotated[str | None, _GAME]
Policy = Annotated[loading.PolicyLike, Argument("POLICY", f"Such as {_POLICY_FORMS}.")]
Policies = Annotated[loading.Policies | None, Argument("POLICY", f"Each such as {_POLICY_FORMS}.", is_list=True)]

Players = Annotated[inputs.Players | None, _sizes("Table sizes: 4, 2,4 or 2-6.  [default: 4]")]
SeatedPlayers = Annotated[inputs.Players | None, _sizes("How many play.  [default: one for each policy, or 4]")]
NarrowedPlayers = Annotated[inputs.Players | None, _sizes("Only these table sizes: 4, 2,4 or 2-6.")]
OneSize = Annotated[inputs.Players | None, _sizes("The table size.  [default: 4]")]
Rules = Annotated[
    inputs.Rules | None, Option("NAME=VALUE", "A house rule; see `simcards rules`.", "--rule", gather=_settings)
]
Variant = Annotated[game.Variant | None, Option("NAME", "A named set of house rules.", gather=list)]

Field = Annotated[loading.Policies | None, Option("POLICY", "Who fills the other seats.", gather=list)]
PlayingOn = Annotated[
    loading.Policies | None, Option("POLICY", "Who plays the deal out.  [default: master]", gather=list)
]
Own = Annotated[loading.PolicyLike | None, Option("POLICY", "Who plays on in the mover's seat.  [default: the field]")]

Games = Annotated[inputs.Count | None, Option("N", "Games behind each rate: 200k, 2M or 1e6.")]
Seed = Annotated[inputs.Count, Option("N", "Chooses the deals.  [default: 1]")]
Margin = Annotated[float | str, Option("PERCENT", "An effect surely within this is no difference.  [default: 0.25%]")]
Precision = Annotated[float | str | None, Option("PERCENT", "Stop once intervals are within, say, 0.1%.")]

UntilDecided = Annotated[bool, Option("", "Stop as soon as there is a verdict.")]
Details = Annotated[bool, Option("", "Print all the evidence, not only the answer.")]
Labels = Annotated[look.Labels | None, Option("POLICY=NAME", "A short name for a policy.", "--label", gather=list)]

# These only shape the printing. A function that takes one prints for itself.
Ascii = Annotated[bool, Option("", "Write suits as letters.", "--ascii")]
Format = Annotated[exports.Format, Option("", "How to print the results.", "--format")]
TableName = Annotated[str | None, Option("NAME", "The table for --format csv.  [default: the main one]")]
