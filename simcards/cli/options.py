"""The arguments and options that commands share. Values stay text: the API reads them, as it does for Python."""

import enum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from simcards.games import NAMES
from simcards.text import listed


class Form(enum.StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"
    MARKDOWN = "markdown"


GAMES = f"{listed(NAMES, 'or')}."
_POLICY_FORMS = 'greedy, greedy:hide_until=10, bots.py:timid:keep=2 or "cmd:node bot.js"'

Game = Annotated[str, Argument(metavar="GAME", help=GAMES)]
Policy = Annotated[str, Argument(metavar="POLICY", help=f"Such as {_POLICY_FORMS}.")]
Policies = Annotated[list[str] | None, Argument(metavar="[POLICY]...", help=f"Each such as {_POLICY_FORMS}.")]

Players = Annotated[
    list[str] | None, Option("--players", metavar="N", help="Table sizes: 4, 2,4 or 2-6.  [default: 4]")
]
SeatedPlayers = Annotated[
    list[str] | None, Option("--players", metavar="N", help="How many play.  [default: one for each policy, or 4]")
]
NarrowedPlayers = Annotated[
    list[str] | None, Option("--players", metavar="N", help="Only these table sizes: 4, 2,4 or 2-6.")
]
OneSize = Annotated[list[str] | None, Option("--players", metavar="N", help="The table size.  [default: 4]")]
Rule = Annotated[list[str] | None, Option("--rule", metavar="NAME=VALUE", help="A house rule; see `simcards rules`.")]
Variant = Annotated[
    list[str] | None, Option("--variant", metavar="NAME", help="A named set of house rules. Repeatable.")
]
Field = Annotated[list[str] | None, Option("--field", metavar="POLICY", help="Who fills the other seats. Repeatable.")]
PlayingOn = Annotated[
    list[str] | None, Option("--field", metavar="POLICY", help="Who plays the deal out.  [default: master]")
]
Own = Annotated[
    str | None, Option("--own", metavar="POLICY", help="Who plays on in the mover's seat.  [default: the field]")
]
Ascii = Annotated[bool, Option("--ascii", help="Write suits as letters.")]
Games = Annotated[str | None, Option("--games", metavar="N", help="Games behind each rate: 200k, 2M or 1e6.")]
Seed = Annotated[str, Option("--seed", metavar="N", help="Chooses the deals.")]
Margin = Annotated[str, Option("--margin", metavar="PERCENT", help="An effect surely within this is no difference.")]
Precision = Annotated[
    str | None, Option("--precision", metavar="PERCENT", help="Stop once intervals are within, say, 0.1%.")
]

Jobs = Annotated[str | None, Option("--jobs", metavar="N", help="Cores to play on.  [default: all usable ones]")]
MoveTimeout = Annotated[
    str | None, Option("--move-timeout", metavar="SECONDS", help="Stop at a longer move; 0: never.  [default: 60]")
]
Cluster = Annotated[str | None, Option("--cluster", metavar="ADDRESS", help="Play on a Dask scheduler, or `local`.")]
Out = Annotated[Path | None, Option("--out", metavar="DIR", help="The run's folder.  [default: under results/runs]")]
Resume = Annotated[bool, Option("--resume", help="Go on from saved games of ordinary Python or a program too.")]
Format = Annotated[Form, Option("--format", case_sensitive=False, help="How to print the results.")]
Table = Annotated[
    str | None, Option("--table", metavar="NAME", help="The table for --format csv.  [default: the main one]")
]
NoPlots = Annotated[bool, Option("--no-plots", help="Draw no charts and no HTML page.")]
Quiet = Annotated[bool, Option("--quiet", help="Print no progress, and no notices but warnings.")]

# For commands that have no use for them, so that a script can pass the same options to all.
IdleCluster = Annotated[str | None, Option("--cluster", hidden=True)]
IdleJobs = Annotated[str | None, Option("--jobs", hidden=True)]
IdleNoPlots = Annotated[bool, Option("--no-plots", hidden=True)]
