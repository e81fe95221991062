"""Many games that a learner of the user's own steps at once, with NumPy arrays in and out."""

import functools
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from simcards import jit
from simcards.core import inputs
from simcards.core.game import SomeGame, Variant
from simcards.core.observing import names_of
from simcards.core.streams import DEFAULT_SEED, stream
from simcards.core.turns import CONTEXT_SIZE, Lineup, TurnContext, specialised
from simcards.errors import InputError
from simcards.games import find_game, observer_of
from simcards.jit.addresses import FAILED
from simcards.jit.entries import Entry, words_of
from simcards.jit.structs import Words
from simcards.players.compiled import CompiledPlayer
from simcards.players.entrant import Entrant
from simcards.players.failures import Turn
from simcards.players.loading import PolicyLike, find_policy
from simcards.players.weights import mention_untrained
from simcards.table import batch_loop
from simcards.table.batch_loop import NO_MOVE, SLOT_HEAD, BatchJob, Slot

MAX_SIZE = 1_000_000
_NUMBER, _, _MOVE, _IS_OVER, _SEAT, _COUNT = range(SLOT_HEAD)


class Batch:
    """So many games, each waiting for the caller's move. A step makes new arrays, so old ones can be kept."""

    observations: NDArray[np.float32]  # by game and feature
    seats: NDArray[np.int64]  # whose move it is
    deals: NDArray[np.int64]  # each game's number, which `replay` and `Table` take
    moves: NDArray[np.int64]  # by game and candidate, as sets of cards
    mask: NDArray[np.bool_]  # which of those exist
    move_features: NDArray[np.float32]  # by game, candidate and feature

    def __init__(
        self,
        game: str,
        size: inputs.Count = 1024,
        players: int | None = None,
        opponents: PolicyLike | None = "master",
        rules: inputs.Rules | None = None,
        variant: Variant | None = None,
        seed: inputs.Count = DEFAULT_SEED,
    ) -> None:
        """Deals the games. With `opponents` None, the caller plays every seat."""
        setups = inputs.read_setups(find_game(game), players, rules, variant)
        self._setup = setup = inputs.one_setup(setups, "a batch has one table size. Give players one number.")
        self.size, observer = inputs.read_count(size, "size", most=MAX_SIZE), observer_of(setup.game)
        self.feature_names, self.move_feature_names = names_of(observer.FEATURES), list(observer.MOVE_FEATURES)
        self._seat(None if opponents is None else self._entrant(opponents))
        sides, most = setup.sides if self._player else 0, observer.most_moves(setup)
        self._job = BatchJob(seed=inputs.read_seed(seed), games=self.size, sides=sides, most=most)
        blank = [*Slot(move=NO_MOVE).pack(), *TurnContext().pack(), *setup.new_state().pack()]
        self._slots = np.tile(np.array(blank, np.int64), (self.size, 1))
        self._slots[:, _NUMBER] = np.arange(self.size)
        self._advance()

    def step(self, choices: ArrayLike) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
        """Makes a move in each game, given as an index into `moves`. Returns the rewards, and which games ended.

        A reward is the share of the win, and is by seat if the caller plays them all. A finished game starts afresh.
        """
        chosen = np.asarray(choices)
        if chosen.shape != (self.size,) or chosen.dtype.kind not in "iu":
            raise InputError(
                f"choices are {self.size:,} whole numbers, not {chosen.dtype} of the shape {chosen.shape}."
            )
        if (is_wrong := (chosen < 0) | (chosen >= self._slots[:, _COUNT])).any():
            game = int(is_wrong.argmax())
            raise InputError(f"game {game} has no move {chosen[game]}. Choose where `mask` is true.")
        self._slots[:, _MOVE] = self._moves[np.arange(self.size), chosen]
        return self._advance(), self._slots[:, _IS_OVER] != 0

    def __getstate__(self) -> dict[str, Any]:
        """Leaves out the opponents' addresses, which are no good in a copy or in another process."""
        return vars(self) | {"_player": self._player and self._player.entrant, "_lineups": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._moves.flags.writeable = False
        self._seat(state["_player"])

    def _entrant(self, opponents: PolicyLike) -> Entrant:
        policy = find_policy(self._setup.game, opponents)
        if not policy.compiled:
            raise InputError(f"{policy} isn't compiled. Leave `opponents` as None, and ask it for its seats' moves.")
        entrant = Entrant.of(policy)
        mention_untrained([(entrant, self._setup)])
        return entrant

    def _seat(self, opponents: Entrant | None) -> None:
        self._player = None if opponents is None else CompiledPlayer(self._setup.game, opponents)
        self._lineups = np.array([self._lineup(side).pack() for side in range(self._setup.sides)], np.int64)

    def _lineup(self, side: int) -> Lineup:
        """Returns the table with the caller on this side, at whose seats the opponents stop."""
        if (player := self._player) is None:
            return Lineup()
        seats = range(self._setup.players)
        entries = [player.address * (seat % self._setup.sides != side) for seat in seats]
        return Lineup(entries=entries, parameters=[player.parameters_address] * len(seats))

    def _advance(self) -> NDArray[np.float32]:
        size, most, job = self.size, self._job.most, self._job
        observations = np.zeros((size, len(self.feature_names)), np.float32)
        move_features = np.zeros((size, most, len(self.move_feature_names)), np.float32)
        rewards = np.zeros(size if self._player else (size, self._setup.players), np.float32)
        job.observations, job.move_features, job.rewards = (
            each.ctypes.data for each in (observations, move_features, rewards)
        )
        moves, reached = np.zeros((size, most), np.int64), words_of(job)
        if _compile(self._setup.game)(reached, self._slots, self._lineups, moves) == FAILED:
            raise self._failure(BatchJob.unpack(reached).slot)
        moves.flags.writeable = False  # the engine trusts these
        self.observations, self.move_features, self.moves, self._moves = observations, move_features, moves, moves
        self.seats, self.deals = self._slots[:, _SEAT].copy(), self._slots[:, _NUMBER].copy()
        self.mask = np.arange(most) < self._slots[:, _COUNT, None]
        return rewards

    def _failure(self, index: int) -> Exception:
        """Returns the error of an opponent that gave no legal move. The batch can't go on after that."""
        assert self._player
        game, words = self._setup.game, self._slots[index].tolist()
        context, state = (
            TurnContext.unpack(words[SLOT_HEAD:]),
            game.state_class.unpack(words[SLOT_HEAD + CONTEXT_SIZE :]),
        )
        self._slots[:, _COUNT] = 0
        turn = Turn(
            self._player.entrant.label, f"deal {words[_NUMBER]}, seat {state.seat}", game.view(state, state.seat)
        )
        return turn.error(self._player.explain(state, context.last_move, stream(context.streams[state.seat])))


@functools.cache
def _compile(game: SomeGame) -> Entry:
    observer = observer_of(game)
    sizes = {"FEATURES": len(names_of(observer.FEATURES)), "MOVE_FEATURES": len(observer.MOVE_FEATURES)}
    snapshot = specialised(batch_loop.step_all, game, observer=observer, **sizes)
    return jit.compile_entry(snapshot, (BatchJob, Words, Lineup, Words), f"the {game.title} batch")
