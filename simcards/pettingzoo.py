"""Both games as PettingZoo environments, with the observations and the candidate moves of `Batch`."""

from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from simcards.ai.perception import Choices
from simcards.core import inputs
from simcards.core.game import Variant
from simcards.core.observing import names_of
from simcards.core.streams import DEFAULT_SEED
from simcards.errors import InputError, unknown
from simcards.games import find_game, observer_of
from simcards.table.table import Table

try:
    from gymnasium import spaces
    from pettingzoo import AECEnv
    from pettingzoo.utils.wrappers import OrderEnforcingWrapper
except ImportError as error:
    raise ImportError('this needs PettingZoo. In a clone of simcards: pip install ".[pettingzoo]"') from error

__all__ = ["env"]


def env(
    game: str,
    players: int | None = None,
    rules: inputs.Rules | None = None,
    variant: Variant | None = None,
    render_mode: str | None = None,
) -> Any:
    """Returns an environment whose agents take turns. An action is an index into `infos[agent]["moves"]`."""
    return OrderEnforcingWrapper(_Environment(game, players, rules, variant, render_mode))


class _Environment(AECEnv):
    metadata: ClassVar[dict[str, Any]] = {"name": "simcards_v1", "render_modes": ["ansi"], "is_parallelizable": False}

    def __init__(
        self,
        game: str,
        players: int | None,
        rules: inputs.Rules | None,
        variant: Variant | None,
        render_mode: str | None,
    ) -> None:
        super().__init__()
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise unknown("render_mode", render_mode, self.metadata["render_modes"])
        setups = inputs.read_setups(find_game(game), players, rules, variant)
        self._setup = setup = inputs.one_setup(setups, "a table has one size. Give players one number.")
        self._observer, self.render_mode = observer_of(setup.game), render_mode
        self._most, self._features = self._observer.most_moves(setup), len(names_of(self._observer.FEATURES))
        self._seed, self._deal = DEFAULT_SEED, -1
        self.possible_agents = [f"player_{seat}" for seat in range(setup.players)]
        size = self._features + self._most * len(self._observer.MOVE_FEATURES)
        parts = {"observation": (np.finfo(np.float32).max, size, np.float32), "action_mask": (1, self._most, np.int8)}
        self.observation_spaces = {
            agent: spaces.Dict(
                {name: spaces.Box(0, most, (length,), kind) for name, (most, length, kind) in parts.items()}
            )
            for agent in self.possible_agents
        }
        self.action_spaces = {agent: spaces.Discrete(self._most) for agent in self.possible_agents}

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: object = None) -> None:
        """Deals a seed's first game, or without one the next game of the last seed."""
        self._seed, self._deal = (self._seed, self._deal + 1) if seed is None else (inputs.read_seed(seed), 0)
        setup = self._setup
        self._table = Table(setup.game.name, setup.players, setup.rules, seed=self._seed, deal=self._deal)
        self.agents = list(self.possible_agents)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.truncations = dict.fromkeys(self.agents, False)
        self._take_stock()

    def step(self, action: int | None) -> None:
        if self.terminations[self.agent_selection]:
            self._was_dead_step(action)
            return
        if action is None or action not in range(len(self._moves)):
            raise InputError(f"there is no action {action}. Choose where `action_mask` is 1.")
        self._table.play(self._moves[int(action)])
        self._take_stock()
        self._accumulate_rewards()

    def _take_stock(self) -> None:
        table, choices = self._table, Choices()
        if not table.over:
            self._observer.propose(table.view(), choices)
        self._moves = choices.moves[: choices.count]
        self.agent_selection = self.agents[table.seat]
        self.rewards = dict(zip(self.agents, table.wins or [0.0] * len(self.agents), strict=True))
        self.terminations = dict.fromkeys(self.agents, table.over)
        self.infos = {agent: {"moves": self._moves * (agent == self.agent_selection)} for agent in self.agents}

    def observe(self, agent: str) -> dict[str, NDArray[Any]]:
        """Returns the agent's view, followed by the features of each of its candidates."""
        view, moves = self._table.view(self.possible_agents.index(agent)), self._moves * (agent == self.agent_selection)
        numbers: Any = np.zeros(self.observation_spaces[agent]["observation"].shape, np.float32)
        self._observer.observe(view, numbers)
        for move, out in zip(moves, numbers[self._features :].reshape(self._most, -1), strict=False):
            self._observer.describe(view, move, out)
        return {"observation": numbers, "action_mask": (np.arange(self._most) < len(moves)).astype(np.int8)}

    def render(self) -> str | None:
        return self._table.narrate() if self.render_mode else None

    def close(self) -> None:
        """Does nothing, since it holds nothing open."""
