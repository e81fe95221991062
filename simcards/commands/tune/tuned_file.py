"""Writing what a tuning found as a policy file."""

from pathlib import Path

from simcards.commands.made_file import MadeFile, path_from
from simcards.errors import InputError
from simcards.players.entrant import Entrant

_FROM_A_FILE = """\
from pathlib import Path

import simcards

tuned = simcards.load_policy({game!r}, Path(__file__).parent / {spec!r}).using(
{values})
"""
_BUILT_IN = """\
from simcards import {game}

tuned = {game}.{spec}.using(
{values})
"""


class TunedFile:
    """The file of `tune --save`. Making one finds out, before the search, whether it can be written."""

    def __init__(self, path: Path, start: Entrant, command: str) -> None:
        self._file, policy = MadeFile(path, "policy file", ".py", command), start.policy
        if policy.strategy:
            file, name = policy.name, ""
        elif policy.home or policy.weights is not None:
            file, name = policy.home or (policy.name, "")
        elif start.is_built_in:
            self._template, self._spec = _BUILT_IN, policy.name
            return
        elif start.code.file:
            file, name = start.code.file, policy.name
        else:
            raise InputError(f"{start.label} is in no file that {path} could load it from. Leave out `save`.")
        self._template, self._spec = _FROM_A_FILE, f"{path_from(Path(file), path.parent)}:{name}".removesuffix(":")

    def write(self, winner: Entrant, lead: str) -> None:
        """Writes the winner with all its values, so that a later change of the defaults leaves it alone."""
        values = "".join(f"    {name}={value!r},\n" for name, value in winner.policy.values.items())
        self._file.write(self._template.format(game=winner.policy.game, spec=self._spec, values=values), lead)
