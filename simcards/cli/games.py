"""The commands about single games and positions."""

import contextlib
import functools
import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import simcards
from simcards.cli import options as o
from simcards.cli.app import (
    Call,
    app,
    command,
    joined,
    local_run_options,
    one_table_options,
    policy_options,
    read_rules,
)
from simcards.errors import InputError, unknown

_TABLES_OF_PLAY = ("outcome", "moves", "costliest")


@app.command()
def replay(
    game: Annotated[str | None, Argument(metavar="[GAME]", help=o.GAMES)] = None,
    policies: o.Policies = None,
    deal: Annotated[str, Option("--deal", metavar="K", help="The number of the first deal, or match.")] = "0",
    games: Annotated[str, Option("--games", metavar="N", help="How many to show.")] = "1",
    find: Annotated[
        str | None,
        Option("--find", metavar="END", help="Only deals that end in a loss for seat 0, a stalemate or a burn."),
    ] = None,
    files: Annotated[
        list[Path] | None, Option("--file", help="Referee the records of this file; - is standard input. Repeatable.")
    ] = None,
    moves: Annotated[bool, Option("--moves", help="With --file, tell every move too.")] = False,
    keep_going: Annotated[bool, Option("--keep-going", help="With --file, report every wrong record.")] = False,
    ascii_only: o.Ascii = False,
    players: o.SeatedPlayers = None,
    rule: o.Rule = None,
    variant: o.Variant = None,
    seed: o.Seed = "1",
    move_timeout: o.MoveTimeout = None,
    form: o.Format = o.Form.TABLE,
    quiet: o.Quiet = False,
    jobs: o.IdleJobs = None,
    no_plots: o.IdleNoPlots = False,
) -> None:
    """Show deals move by move, or referee a file of records."""
    from simcards.cli import replaying, terminal

    if files:
        if game or find or players or rule or variant or (deal, games) != ("0", "1"):
            raise InputError("a record carries its own game, rules and deal. With --file, leave the others out.")
        replaying.print_refereed(files, form, moves, ascii_only, keep_going)
    elif keep_going:
        raise InputError("--keep-going is for refereeing records. Give --file too.")
    elif game is None:
        raise InputError("name a game and its policies, as in `simcards replay maija greedy`, or give --file.")
    else:
        from simcards.api.games import replayed

        with terminal.showing_notices(quiet):
            played = replayed(
                game, policies, deal, games, find, joined(players), read_rules(rule), variant, seed, move_timeout
            )
            with contextlib.closing(played):
                replaying.print_replays(played, form, ascii_only)


@command(policy_options, local_run_options)
def review(
    file: Annotated[Path, Option("--file", help="Game records, as `replay --format json` writes them.")],
    seat: Annotated[int | None, Option("--seat", metavar="N", help="Review only this seat's moves.")] = None,
    field: o.PlayingOn = None,
    own: o.Own = None,
    playouts: Annotated[str, Option("--playouts", metavar="N", help="Effort for each move.")] = "1000",
    top: Annotated[str, Option("--top", metavar="N", help="How many moves to print, costliest first.")] = "10",
    seed: o.Seed = "1",
) -> Call:
    """Find the costliest moves in recorded games."""
    return functools.partial(
        simcards.review, file, seat=seat, field=field, own=own, playouts=playouts, top=top, seed=seed
    )


def _part(name: str, metavar: str, meaning: str) -> Any:
    return Option(name, metavar=metavar, help=meaning)


@command(one_table_options, policy_options)
def advise(
    game: o.Game,
    hand: Annotated[str, _part("--hand", "CARDS", 'Yours, such as "QS 3S 10h".')],
    stock: Annotated[str | None, _part("--stock", "N", "How many cards are left to draw.")] = None,
    attack: Annotated[
        list[str] | None, _part("--attack", "CARDS", "Maija: the cards to beat. Without it, you attack.")
    ] = None,
    trump: Annotated[str | None, _part("--trump", "SUIT", "Maija: the suit, or the turned card.")] = None,
    sizes: Annotated[str | None, _part("--sizes", "N,N", "Maija: of the hands, clockwise from yours.")] = None,
    known: Annotated[
        list[str] | None, _part("--known", "SEAT=CARDS", "Maija: cards that you saw picked up; seat 1 is next.")
    ] = None,
    discards: Annotated[list[str] | None, _part("--discards", "CARDS", "Maija: cards that have left the game.")] = None,
    trick: Annotated[
        list[str] | None, _part("--trick", "CARDS", "Sedma: in the order of play. Without it, you lead.")
    ] = None,
    played: Annotated[list[str] | None, _part("--played", "CARDS", "Sedma: cards of earlier tricks.")] = None,
    points: Annotated[str | None, _part("--points", "N,N", "Sedma: by side, yours first.")] = None,
    partner_hand: Annotated[str | None, _part("--partner-hand", "CARDS", "Sedma: under open_partners.")] = None,
    field: o.PlayingOn = None,
    own: o.Own = None,
    playouts: Annotated[str | None, _part("--playouts", "N", "For each move.  [default: 500 to 4000]")] = None,
    seed: o.Seed = "1",
    jobs: o.Jobs = None,
    no_plots: o.IdleNoPlots = False,
) -> Call:
    """Rank the moves of a position that you type.

    --attack, --known, --discards, --trick and --played may be repeated, and their cards add up.
    """
    position: dict[str, Any] = {"stock": stock, "trump": trump, "sizes": sizes, "points": points}
    position |= {"attack": joined(attack), "discards": joined(discards)}
    position |= {"known": known and " ".join(each if "=" in each else f"1={each}" for each in known)}
    position |= {"trick": joined(trick), "played": joined(played), "partner_hand": partner_hand}
    return functools.partial(
        simcards.advise, game, hand, field=field, own=own, playouts=playouts, seed=seed, jobs=jobs, **position
    )


@app.command()
def play(
    game: o.Game,
    against: Annotated[
        list[str] | None, _part("--against", "POLICY", "For all other seats, or once for each.  [default: master]")
    ] = None,
    seed: Annotated[str | None, _part("--seed", "N", "Chooses the deal.  [default: a fresh one]")] = None,
    save: Annotated[Path | None, _part("--save", "FILE", "Add the game's record to this file.")] = None,
    ascii_only: o.Ascii = False,
    players: o.OneSize = None,
    rule: o.Rule = None,
    variant: o.Variant = None,
    move_timeout: o.MoveTimeout = None,
    jobs: o.Jobs = None,
    form: o.Format = o.Form.TABLE,
    table: o.Table = None,
    quiet: o.Quiet = False,
    no_plots: o.IdleNoPlots = False,
) -> None:
    """Play a game against the bots.

    Type cards, or hint, auto, undo, rules or quit.
    """
    from simcards.api.advice import play_at
    from simcards.cli import terminal
    from simcards.table.console import Console

    if table not in (None, *_TABLES_OF_PLAY):  # now, not after the whole game
        raise unknown("table", table, _TABLES_OF_PLAY)
    is_for_people = form is o.Form.TABLE
    console = Console(sys.stdout if is_for_people else sys.stderr, ascii_only)
    arguments = (game, against, joined(players), read_rules(rule), variant, seed, save)
    call = functools.partial(play_at, console, *arguments, {"jobs": jobs, "move_timeout": move_timeout})
    with terminal.ending_as_ctrl_c():
        if is_for_people:  # who have been told the result at the table
            with terminal.showing_notices(quiet), terminal.policies_printing_to_stderr():
                call()
        else:
            terminal.show(call, form, table, quiet)
