"""A policy as machine code, in one loop with its game's rules."""

import functools
from array import array
from dataclasses import replace
from types import ModuleType

from simcards import jit
from simcards.core import turns
from simcards.core.game import MAX_SEATS, BaseState, SomeGame
from simcards.core.streams import Rng, restart
from simcards.errors import brief
from simcards.jit.addresses import FAILED, value_words
from simcards.jit.entries import Entry, address_of, words_of
from simcards.jit.snapshot import references, take_snapshot
from simcards.jit.structs import Words
from simcards.jit.vectors import aligned
from simcards.players.entrant import Entrant
from simcards.players.failures import (
    EntrantError,
    FailureSummary,
    MoveFailure,
    Status,
    illegal,
    no_move,
    not_compiled,
    raised,
)
from simcards.players.hints import explain_compile_error
from simcards.players.sources import snapshot_of, with_function
from simcards.players.strategy import obedience_in, strategy_of
from simcards.players.tracebacks import quoted_line

_STREAMS, _LAST_MOVE = (turns.TurnContext.fields[name].offset for name in ("streams", "last_move"))

_entries: dict[tuple[SomeGame, str, tuple[type, ...], bool], Entry] = {}


class CompiledPlayer:
    """A compiled entrant. Its addresses are good for as long as it lives."""

    def __init__(self, game: SomeGame, entrant: Entrant) -> None:
        if entrant.policy.weights is not None:  # which lose their alignment on the way to another process
            entrant = replace(entrant, policy=replace(entrant.policy, weights=aligned(entrant.policy.weights)))
        strategy, values = strategy_of(entrant.policy), entrant.policy.arguments
        # Sentences are data, and so need no compile.
        self._parameters = array("q", [strategy.address if strategy else 0, *value_words(values, values)])
        self.entrant, self._game = entrant, game
        self.address = _compile(game, entrant).address
        self.parameters_address = address_of(self._parameters)
        self.lineup = words_of(  # with this player in every seat
            turns.Lineup(entries=[self.address] * MAX_SEATS, parameters=[self.parameters_address] * MAX_SEATS)
        )
        self._context = words_of(turns.TurnContext(task=turns.CHOOSE, last_move=FAILED))

    def choose(self, state: BaseState, rng: Rng) -> int:
        """Returns the move of the seat whose turn it is, legal or not, or FAILED. `state` stays as it is."""
        context = self._context[:]
        [context[_STREAMS + state.seat]] = rng.pack()
        caller()(self.address, words_of(state), self.lineup, context)
        restart(rng, context[_STREAMS + state.seat])
        return context[_LAST_MOVE]

    def explain(self, state: BaseState, move: int, rng: Rng) -> MoveFailure:
        """Says why it gave no legal move. Compiled code keeps no traceback, so the plain function is asked again."""
        if move != FAILED:
            return illegal(self._game, state, move)
        if trap := self.trap():
            return trap
        try:
            returned = with_function(self.entrant.bare).policy(self._game.view(state, state.seat), rng)
        except (Exception, SystemExit) as error:
            return raised(error)
        if returned in (None, FAILED):
            return no_move(returned)
        return MoveFailure(Status.DIFFERS, "failed when compiled", f"As plain Python it returns {brief(returned)}.")

    def trap(self) -> MoveFailure | None:
        """Says where it last stopped rather than work out another value than Python would, if it has."""
        if trap := jit.take_trap(snapshot_of(self.entrant)):
            return MoveFailure(Status.DIFFERS, "was stopped", f"{quoted_line(trap.file, trap.line)}\n{trap.reason}")
        return None


@functools.cache
def caller() -> Entry:
    return jit.compile_entry(take_snapshot(turns.call_for_python), (int, Words, Words, Words), "")


def _compile(game: SomeGame, entrant: Entrant) -> Entry:
    strategy, kinds = strategy_of(entrant.policy), tuple(map(type, entrant.policy.arguments))
    key = (game, entrant.fingerprint, kinds, strategy is not None)
    if key not in _entries:
        _refuse_other_randomness(entrant)
        examples = tuple(kind() for kind in kinds)
        policy = snapshot_of(entrant)
        given = {"policy": policy, "HAS_SENTENCES": bool(strategy), "parameter_examples": examples}
        if strategy:
            given["disobeys"] = take_snapshot(obedience_in(game.name).disobeys)
            given["amend"] = take_snapshot(strategy.amender(entrant.policy, policy))
        snapshot = turns.specialised(turns.play_turns, game, **given)
        arguments = (game.state_class, turns.Lineup, turns.TurnContext)
        try:
            _entries[key] = jit.compile_entry(snapshot, arguments, f"the policy {entrant.label}")
        except jit.CompileError as error:
            functions = [each.code for each in snapshot_of(entrant).reachable()]
            raise not_compiled(
                entrant.label, game.name, explain_compile_error(error, functions, game.view_fields)
            ) from None
    return _entries[key]


def _refuse_other_randomness(entrant: Entrant) -> None:
    """Refuses `random` and `numpy.random`, which numba would compile, and whose games would not repeat."""
    for function in snapshot_of(entrant).reachable():
        for name, *attributes in references(function.code):
            value = getattr(function.members.get(name), "value", None)
            for attribute in attributes if isinstance(value, ModuleType) else ():
                value = getattr(value, attribute, None)
            if type(getattr(value, "__self__", None)).__name__ in ("Random", "RandomState"):
                used = f"uses {'.'.join([name, *attributes])} in {function.code.co_name}"
                reason = f"{used}, so its games would not repeat. Use rng.below(n) or rng.random()."
                summary = FailureSummary.of(entrant.label, Status.DOESNT_COMPILE, f"It {reason}")
                raise EntrantError(f"the policy {entrant.label} {reason}", summary)
