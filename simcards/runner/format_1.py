"""Taking over the tallies of a run that was saved in format 1, which stored no sample of its deals."""

from collections.abc import Mapping, Sequence

import numpy as np

from simcards.runner.checkpoint import PLAYS_DIFFERENTLY, play_first, read_tallies, refuse_if_longer, saved_arrays
from simcards.runner.plan import GROUPS, Plan
from simcards.runner.program import program_for
from simcards.runner.store import IS_ANOTHER, TALLIES_FILE, RunFolder, describe_plan
from simcards.runner.tally import Sample, Tally
from simcards.runner.workers import interruptibly

_CHECKED_DEALS = 256  # at least, in whole groups
_MOST_DEALS = 25_000_000  # one group of more would take minutes to play again
_WHY = "a run of format 1, which still opens and plots, but can't be extended: "


def take_over(folder: RunFolder, identity: str, study: str, plans: Sequence[Plan]) -> list[Tally]:
    """Raises OtherRun, with the reason, unless they are sure to be these plans' tallies."""
    saved = folder.read_plan()
    if saved["study"] in ("tune", "review"):
        raise folder.other_run(f"{_WHY}a {saved['study']} of that format has nothing to check it by")
    if saved["study"] != study or len(saved["plans"]) != len(plans) or not all(map(_is_same, saved["plans"], plans)):
        raise folder.other_run(IS_ANOTHER)
    if own := [entrant.label for plan in plans for entrant in plan.entrants if not entrant.is_built_in]:
        raise folder.other_run(f"{_WHY}that format can't show that {own[0]} is unchanged")
    if not folder.has(TALLIES_FILE):
        return [Tally.empty(plan) for plan in plans]
    refuse_if_longer(folder, plans)
    with saved_arrays(folder) as arrays:
        is_half_upgraded = "lineups_0" in arrays  # stopped between writing its tallies and its plan
    if is_half_upgraded:
        return read_tallies(folder, identity, plans)
    with saved_arrays(folder) as arrays:
        held = [(arrays[f"plan_{index}"], int(deals)) for index, deals in enumerate(arrays["deals"])]
    if any(deals > _MOST_DEALS for _, deals in held):
        raise folder.other_run(f"{_WHY}it has no sample of its deals, and is too long to check without one")
    tallies = []
    for plan, (counts, deals) in zip(plans, held, strict=True):
        sampled = min(deals, GROUPS)
        tallies.append(tally := Tally(plan, counts, deals, Sample.of(play_first(plan, sampled), sampled)))
        if counts.shape != plan.shape or not interruptibly(lambda: _groups_come_out_again(tally)):
            raise folder.other_run(PLAYS_DIFFERENTLY)
    return tallies


def _is_same(saved: object, plan: Plan) -> bool:
    if not isinstance(saved, dict) or not isinstance(rules := saved.get("rules"), Mapping):
        return False
    now = describe_plan(plan)
    defaults = {option.name: option.default for option in plan.setup.game.options}
    keys = ("game", "players", "seed", "rotate", "describe", "seatings")
    return defaults | dict(rules) == plan.setup.rules and all(saved.get(key) == now[key] for key in keys)


def _groups_come_out_again(tally: Tally) -> bool:
    program, checked = program_for(tally.plan), 0
    for group in range(min(GROUPS, tally.deals)):
        numbers = range(group, tally.deals, GROUPS)
        if not np.array_equal(sum(program.play(number, 1).counts[0] for number in numbers), tally.counts[group]):
            return False
        if (checked := checked + len(numbers)) >= _CHECKED_DEALS:
            break
    return True
