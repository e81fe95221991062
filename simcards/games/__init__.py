"""The registry of games."""

from simcards.core.game import Game
from simcards.errors import unknown
from simcards.games.maija.game import GAME as MAIJA
from simcards.games.sedma.game import GAME as SEDMA

GAMES = {game.name: game for game in (MAIJA, SEDMA)}


def find_game(name: object) -> Game:
    text = str(name).strip().lower().replace("-", " ").replace("_", " ")
    for game in GAMES.values():
        if text in (game.name, game.title.lower()):
            return game
    raise unknown("game", name, GAMES)
