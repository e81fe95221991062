"""`advise` ranks the moves of one position."""

import contextlib
import functools
import inspect
import sys
from collections.abc import Callable, Mapping
from typing import Annotated, Any

import numpy as np

from simcards import cards
from simcards.commands import options as o
from simcards.commands.adviser import Adviser, master_of, one_table, playing_on
from simcards.core import inputs
from simcards.core.arguments import MoreOptions, Option
from simcards.core.dialogue import TypedPosition
from simcards.core.game import Setup, SomeGame
from simcards.core.inputs import Count
from simcards.core.positions import Cards, Draw, plausibly, read_size
from simcards.core.streams import DEFAULT_SEED, game_key
from simcards.errors import InputError
from simcards.games import all_games, dialogue_of, find_game, has_module
from simcards.report.findings import Findings
from simcards.report.result import Result
from simcards.report.rows import Tables
from simcards.report.wording import sentence
from simcards.run.executors import interruptibly
from simcards.run.playouts import Position
from simcards.run.run import Jobs, MoveTimeout, Run
from simcards.table.console import Console
from simcards.text import listed, plural

_MAX_PLAYOUTS = 100_000  # each has a view of its own


def position_options() -> list[inspect.Parameter]:
    """Returns the parameters that describe a position in any game. Games that share a name must agree on its form."""
    games = [game for game in all_games() if has_module(game, "dialogue")]
    return list({each.name: each for game in games for each in _position_parameters(game)}.values())


def _position_parameters(game: SomeGame) -> list[inspect.Parameter]:
    parameters = inspect.signature(dialogue_of(game).read_position).parameters.values()
    return [each for each in parameters if each.kind is each.KEYWORD_ONLY]


def advise(
    game: o.Game,
    hand: Annotated[Cards | None, Option("CARDS", "Yours, such as QS 3S 10h. Without it, you are asked.")] = None,
    *,
    field: o.PlayingOn = None,
    own: o.Own = None,
    playouts: Annotated[Count | None, Option("N", "For each move.  [default: 500 to 4000]")] = None,
    players: o.OneSize = None,
    rules: o.Rules = None,
    variant: o.Variant = None,
    seed: o.Seed = DEFAULT_SEED,
    move_timeout: MoveTimeout = None,
    jobs: Jobs = None,
    **position: Annotated[object, MoreOptions(position_options)],
) -> Result:
    """Ranks the moves of a position by playing it out. The game declares the keywords that describe the position."""
    found, seed = find_game(game), inputs.read_seed(seed)
    count = None if playouts is None else inputs.read_count(playouts, "--playouts", 10, _MAX_PLAYOUTS)
    setup = one_table(found, players, rules, variant)
    given = {"hand": hand, "players": players and setup.players, **position}
    if hand is None:
        given = _ask_for_position(dialogue_of(found).QUESTIONS, given, functools.partial(_read_position, setup))
    typed = _read_position(setup, given)
    setup = found.setup(typed.fill(plausibly()).players, setup.rules)
    with Run({"jobs": jobs, "move_timeout": move_timeout}) as run:
        playing = playing_on(found, field, own, run)
        run.try_policies((each, setup) for each in playing)
        adviser = Adviser(setup, *playing, run.jobs)
        findings = interruptibly(lambda: _advise_on(adviser, typed, count, seed))
        run.check_memories()
        return run.finish(findings)


def _read_position(setup: Setup, options: Mapping[str, Any]) -> TypedPosition:
    """Returns the position that the game's own options describe, and refuses another game's options."""
    read = dialogue_of(setup.game).read_position
    given = {name: each for name, each in options.items() if each is not None}
    hand, players = given.pop("hand"), read_size(given.pop("players", None))
    known = [each.name for each in _position_parameters(setup.game)]
    if wrong := [name for name in given if name not in known]:
        flags = [f"--{name.replace('_', '-')}" for name in (wrong[0], *known)]
        raise InputError(f"{setup.game.title} has no {flags[0]}. Its position is --hand, {listed(flags[1:])}.")
    return read(hand, players, setup.rules, **given)


def _ask_for_position(
    questions: Mapping[str, str], given: Mapping[str, object], read: Callable[[Mapping[str, object]], object]
) -> dict[str, object]:
    """Returns the options of a position, asking for each that wasn't given until `read` accepts the answer."""
    options = dict(given)
    with contextlib.closing(Console(sys.stderr)) as console:
        for name, question in {"hand": "Your hand", "players": "How many play [4]", **questions}.items():
            while options.get(name) is None:
                answer = console.ask(f"{question}: ")
                if answer is None and name == "hand":
                    raise InputError("no hand was given. Type it when asked, or give --hand.")
                answer = (answer or "").strip()
                if answer.lower() == "quit":
                    raise InputError("you quit before the position was complete.")
                if not answer and name != "hand":
                    break
                try:
                    read(options | {name: answer})
                    options[name] = answer
                except InputError as error:
                    console.say(sentence(str(error)))
    return options


def _advise_on(adviser: Adviser, position: TypedPosition, playouts: int | None, seed: int) -> Findings:
    view, draw = position.fill(plausibly()), at_random(seed)
    rows = adviser.rank(
        Position(lambda: position.fill(draw), position.named), playouts, game_key(seed, 0), position.is_guessed
    )
    how = "Every card is known, so these results are exact for perfect play."
    if not rows[0].exact:
        how = (
            f"A chance is your share of {plural(rows[0].playouts, 'playout')} of this deal, with "
            f"{adviser.who_plays_on}. The cards that you didn't give are dealt afresh for each, {adviser.how_it_deals}."
        )
    how += adviser.on_the_match
    shortlisted = []
    if adviser.has_too_many_moves(view):
        which = "that master considers" if master_of(adviser.setup.game) else "likeliest"
        shortlisted.append(f"Of many legal moves, these are the {len(rows)} {which}.")
    table = [" ".join(position.table)] if position.table else []
    assumed = [f"Assumed: {'; '.join(position.assumed)}."] if position.assumed else []
    dialogue = adviser.dialogue
    return Findings(
        study="advise",
        title=f"{adviser.setup.game.title}: hand {dialogue.name_cards(view.hand)}, {dialogue.name_position(view)}",
        seed=seed,
        games=rows[0].playouts * len({dialogue.likeness(cards.parse(row.move)) for row in rows}),
        command="",
        tables=Tables(rows),
        lead=f"{adviser.verdict(rows)} {position.caveat}".strip(),
        details=[*adviser.reason(rows), *table, *assumed, " ".join([how, *shortlisted])],
        method=[how],
    )


def at_random(seed: int) -> Draw:
    """Returns a function that draws the unnamed cards evenly."""
    chance = np.random.default_rng(seed)
    listing = functools.lru_cache(maxsize=8)(lambda among: np.array(list(cards.each(among)), np.int64))
    return lambda among, count: int(chance.permutation(listing(among))[:count].sum()) if count else cards.NONE
