"""The registry of games. Each is a folder here, with a `game.py` and a `description.py`, loaded on first use."""

import importlib
import importlib.util
from typing import TYPE_CHECKING, cast

from simcards.errors import InputError, unknown

if TYPE_CHECKING:
    from simcards.ai.beliefs import Beliefs
    from simcards.ai.lookahead import Lookahead
    from simcards.ai.obeying import Handbook, Measures
    from simcards.ai.perception import Learner, SomePerception
    from simcards.core.dialogue import Dialogue
    from simcards.core.game import BaseState, BaseView, SomeGame
    from simcards.core.observing import Observer
    from simcards.core.vocabulary import Vocabulary
    from simcards.core.watching import Storyteller
    from simcards.games.description import Description

NAMES = ["maija", "sedma"]


def all_games() -> list["SomeGame"]:
    return [importlib.import_module(f"{__name__}.{name}.game").GAME for name in NAMES]


def description_of(game: "SomeGame") -> "Description":
    return cast("Description", importlib.import_module(f"{__name__}.{game.name}.description"))


def perception_of(game: "SomeGame") -> "SomePerception":
    return cast("SomePerception", _optional_module(game, "perception", "features for a network to learn from"))


def beliefs_of(game: "SomeGame") -> "Beliefs[BaseState, BaseView]":
    return cast("Beliefs[BaseState, BaseView]", _optional_module(game, "beliefs", "beliefs about hidden cards"))


def learner_of(game: "SomeGame") -> "Learner":
    perception_of(game)
    return cast("Learner", importlib.import_module(f"{__name__}.{game.name}.policies.master"))


def has_module(game: "SomeGame", module: str) -> bool:
    """Returns whether a game's folder has this optional module."""
    return importlib.util.find_spec(f"{__name__}.{game.name}.{module}") is not None


def dialogue_of(game: "SomeGame") -> "Dialogue":
    return cast("Dialogue", _optional_module(game, "dialogue", "player to advise on its moves"))


def vocabulary_of(game: "SomeGame") -> "Vocabulary":
    return cast("Vocabulary", vars(_optional_module(game, "vocabulary", "words for strategies"))["VOCABULARY"])


def measures_of(game: "SomeGame") -> "Measures":
    return cast("Measures", _optional_module(game, "measures", "words for strategies"))


def observer_of(game: "SomeGame") -> "Observer":
    return cast("Observer", _optional_module(game, "observation", "observations for a learner"))


def storyteller_of(game: "SomeGame") -> "Storyteller":
    return cast("Storyteller", _optional_module(game, "story", "figures that explain an answer"))


def handbook_of(game: "SomeGame") -> "Handbook":
    """Returns the module with a game's own lists of sentences."""
    return cast("Handbook", _optional_module(game, "policies.handbook", "handbook"))


def lookahead_of(game: "SomeGame") -> "Lookahead[BaseState, BaseView]":
    return cast("Lookahead[BaseState, BaseView]", importlib.import_module(f"{__name__}.{game.name}.lookahead"))


def _optional_module(game: "SomeGame", module: str, content: str) -> object:
    if not has_module(game, module):
        raise InputError(f"{game.title} has no {content}.")
    return importlib.import_module(f"{__name__}.{game.name}.{module}")


def find_game(name: object) -> "SomeGame":
    """Returns the game of this name or title, however it is typed."""
    text = str(name).strip().lower().replace("-", " ").replace("_", " ")
    for game in all_games():
        if text in (game.name, game.title.lower()):
            return game
    raise unknown("game", name, NAMES)
