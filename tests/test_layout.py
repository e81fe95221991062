"""The rules of docs/development.md."""

import ast
import functools
import graphlib
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

import simcards
from simcards.cli.app import COMMANDS
from simcards.games import NAMES, all_games

PACKAGE = Path(simcards.__file__).parent
TOP_DOWN = [
    "cli", "commands", "pettingzoo", *NAMES, "run", "table", "players", "games", "report", "ai", "core", "cards", "jit",
    "files", "text", "errors", "version",
]  # fmt: skip
MODULES = {
    ".".join(file.relative_to(PACKAGE).with_suffix("").parts).removesuffix(".__init__"): file
    for file in sorted(PACKAGE.rglob("*.py"))
    if file.parent != PACKAGE or not file.name.startswith("__")
}


@functools.cache
def nodes(module):
    return list(ast.walk(ast.parse(MODULES[module].read_text(encoding="utf-8"))))


def layer(module):
    return module.partition(".")[0]


def imported_names(module):
    """Yields every dotted name that a module imports, inside functions too."""
    for node in nodes(module):
        if isinstance(node, ast.ImportFrom):
            assert not node.level, f"{module} has a relative import"
            yield from (f"{node.module}.{each.name}" for each in node.names)
        elif isinstance(node, ast.Import):
            yield from (each.name for each in node.names)


def imports(module):
    own = (name.removeprefix("simcards.") for name in imported_names(module) if name.startswith("simcards."))
    return {name if name in MODULES else name.rpartition(".")[0] for name in own} - {""}


def modules_with(is_wanted):
    return [module for module in MODULES if any(map(is_wanted, nodes(module)))]


def test_imports_point_down():
    upward = [
        (module, other)
        for module in MODULES
        for other in imports(module)
        if TOP_DOWN.index(layer(other)) < TOP_DOWN.index(layer(module))
    ]
    assert upward == []


def test_imports_make_no_circle():
    # `jit` and `games` name their own modules only to fetch them on first use.
    graph = {module: imports(module) for module in MODULES if module not in ("jit", "games")}
    graphlib.TopologicalSorter(graph).prepare()


def test_only_jit_imports_numba():
    users = {layer(module) for module in MODULES if any(re.match("numba|llvmlite", n) for n in imported_names(module))}
    assert users == {"jit"}


@pytest.mark.parametrize(
    ("statement", "heavy"), [("run(['--help'])", "numpy"), ("run(['compare', '--help'])", "numba")]
)
def test_help_imports_nothing_heavy(statement, heavy):
    script = f"import sys; from simcards.cli import run; {statement}; print({heavy!r} in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).endswith("False\n")


def test_a_game_is_imported_only_by_itself_and_its_public_face():
    outside = [
        (module, other)
        for module in MODULES
        for other in imports(module)
        for name in set(other.split(".")[:2]) & set(NAMES)
        if name not in module.split(".")
    ]
    assert outside == []


def test_only_a_game_names_its_ending():
    endings = "|".join(game.unusual_end for game in all_games())
    naming = modules_with(lambda node: re.search(endings, str(getattr(node, "value", getattr(node, "attr", "")))))
    assert [module for module in naming if not set(module.split(".")) & set(NAMES)] == []


@pytest.mark.parametrize("word", [*NAMES, "tournament", "standings", "sections"])
def test_reports_know_no_study_and_no_game(word):
    sources = [file for file in (PACKAGE / "report").rglob("*") if file.suffix in (".py", ".jinja")]
    assert [file.name for file in sources if word in file.read_text(encoding="utf-8").lower()] == []


@pytest.mark.parametrize("name", [name for group in COMMANDS.values() for name in group])
def test_a_command_is_the_module_of_its_name(name):
    home = getattr(simcards, name.replace("-", "_")).__module__
    assert home in (f"simcards.commands.{name}", "simcards.commands.catalogue")


def test_one_function_turns_ctrl_c_into_a_result():
    making = modules_with(lambda node: isinstance(node, ast.Call) and getattr(node.func, "id", "") == "Interrupted")
    assert making == ["run.run"]


def test_a_public_class_name_has_one_meaning():
    shared = (module for module in MODULES if not set(module.split(".")) & set(NAMES))
    names = Counter(node.name for module in shared for node in nodes(module) if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1 and not name.startswith("_")] == []


def test_a_table_shows_only_what_the_docs_do():
    docs = "".join(page.read_text(encoding="utf-8") for page in (PACKAGE.parent / "docs").glob("*.md"))
    members = [name for name in dir(simcards.Table("sedma")) if not name.startswith("_")]
    assert [name for name in members if not re.search(rf"`(Table\.)?{name}\b", docs)] == []


def test_each_folder_of_the_source_has_one_of_tests():
    folders = {layer(module) for module, file in MODULES.items() if file.parent != PACKAGE}
    assert [name for name in folders if not any(Path(__file__).with_name(name).glob("test_*.py"))] == []
