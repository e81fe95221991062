"""A policy file gets the modules beside it, and leaves no trace."""

import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import ModuleType

import pytest

import simcards
from simcards.games import find_game
from simcards.players.loading import find_policy

BOT = "\n@sedma.policy\ndef bot(view, rng, found: int = FOUND): return 0"


def found(file):
    return find_policy(find_game("sedma"), file).values["found"]


@pytest.mark.parametrize(
    ("module", "source"),
    [
        ("helpers.py", "from helpers import FOUND"),
        ("helpers.py", "import importlib\nFOUND = importlib.import_module('helpers').FOUND"),
        ("helpers.py", "import pickle\nFOUND = pickle.loads(b'chelpers\\nFOUND\\n.')"),
        ("helpers/__init__.py", "import helpers as h\nFOUND = h.FOUND"),
        ("helpers/deep/er.py", "import helpers.deep.er\nFOUND = helpers.deep.er.FOUND"),
        ("statistics.py", "from statistics import FOUND"),
        ("lib/far.py", "import sys\nsys.path.insert(0, __file__[:-6] + 'lib')\nfrom far import FOUND"),
    ],
)
def test_each_file_gets_its_own_neighbours_as_they_are_now(policy_file, monkeypatch, module, source):
    monkeypatch.setitem(sys.modules, "helpers", callers := ModuleType("helpers"))
    callers.FOUND = 9
    monkeypatch.syspath_prepend("one")
    before, known = (list(sys.path), sys.stdout, list(sys.meta_path)), set(sys.modules)
    for folder, value in (("one", 1), ("two", 2), ("two", 3)):
        policy_file(f"FOUND = {value}", f"{folder}/{module}")
        assert found(policy_file(source + BOT, f"{folder}/bot.py")) == value
    assert (sys.path, sys.stdout, sys.meta_path) == before
    assert sys.modules["helpers"] is callers
    assert hasattr(__import__("statistics"), "fmean")
    assert not [name for name in set(sys.modules) - known if name.startswith("_policy_folder") or name == "far"]


def test_neighbours_import_each_other_and_define_classes(policy_file):
    policy_file("import dataclasses\n@dataclasses.dataclass\nclass Box:\n    value: 'int' = 4", "club/kit/boxes.py")
    policy_file("from .boxes import Box\nimport base\nFOUND = Box().value + base.ONE", "club/kit/__init__.py")
    policy_file("ONE = 1", "club/base.py")
    assert found(policy_file("from kit import FOUND" + BOT, "club/bot.py")) == 5


def test_threads_can_load_files_at_once(policy_file, capsys):
    for number in range(8):
        policy_file(f"import time\ntime.sleep(0.01)\nprint('loaded')\nFOUND = {number}", f"{number}/helpers.py")
        policy_file("from helpers import FOUND" + BOT, f"{number}/bot.py")
    before = list(sys.path), sys.stdout
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(found, [f"{number}/bot.py" for number in range(8)])) == list(range(8))
    assert (sys.path, sys.stdout) == before
    assert capsys.readouterr().out == ""


def test_the_working_folder_does_not_stand_in_for_a_missing_neighbour(policy_file, process):
    policy_file("FOUND = 1", "helpers.py")
    policy_file("from helpers import FOUND" + BOT, "other/bot.py")
    code, _, err = process("replay sedma other/bot.py")
    assert code == 1
    assert "No module named 'helpers'" in err


def test_a_mistake_in_a_neighbour_shows_its_line_and_none_of_ours(policy_file):
    policy_file("FOUND = 1 / 0", "helpers.py")
    with pytest.raises(simcards.PolicyError, match=r'helpers.py", line 4') as caught:
        found(policy_file("from helpers import FOUND" + BOT))
    assert str(Path(simcards.__file__).parent) not in str(caught.value)


def test_a_folder_that_the_file_puts_first_on_the_path_wins(policy_file):
    policy_file("FOUND = 1", "club/weights.py")
    policy_file("FOUND = 2", "club/lib/weights.py")
    source = "import sys\nsys.path.%s __file__[:-6] + 'lib')\nfrom weights import FOUND" + BOT
    assert [found(policy_file(source % how, "club/bot.py")) for how in ("insert(0,", "append(")] == [2, 1]


def test_a_checkout_beside_the_file_does_not_hide_its_library(policy_file, monkeypatch):
    policy_file("FOUND = 7", "club/checkedout/checkedout/__init__.py")
    monkeypatch.syspath_prepend("club/checkedout")
    assert found(policy_file("from checkedout import FOUND" + BOT, "club/bot.py")) == 7
    del sys.modules["checkedout"]


def test_python_m_finds_the_working_folders_packages_and_keeps_output_clean(process, policy_file):
    policy_file("raise SystemExit('not the library')", "numpy.py")
    policy_file("CARDS = 1", "club/weights.py")
    source = "import pprint\nfrom club import weights\npprint.pprint(1)\n@sedma.policy(compiled=False)\n"
    policy_file(source + "def bot(view, rng): return cards.lowest_n(view.legal, weights.CARDS)", "club/bot.py")
    code, out, _ = process("replay sedma club/bot.py --format json")
    assert code == 0
    assert out.startswith("{")
    assert out.count("\n") == 1
