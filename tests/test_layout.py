"""Imports point down, and the tests' folders mirror the source's."""

import ast
from pathlib import Path

import pytest

import simcards
from simcards.games import NAMES

PACKAGE = Path(simcards.__file__).parent
TOP_DOWN = [
    "cli", "api", *NAMES, "studies", "runner", "table", "players", "games", "report", "results", "learning",
    "search", "stats", "core", "cards", "compiling", "commands", "nesting", "text", "errors", "version",
]  # fmt: skip
FILES = [file for file in PACKAGE.rglob("*.py") if not file.relative_to(PACKAGE).parts[0].startswith("__")]


def layer_of(file):
    return file.relative_to(PACKAGE).parts[0].removesuffix(".py")


def imports(file):
    """The parts of each dotted name that it imports from simcards, inside functions too."""
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            assert not node.level, f"{file} has a relative import"
            names = [f"{node.module}.{each.name}" for each in node.names]
        else:
            names = [each.name for each in node.names] if isinstance(node, ast.Import) else []
        yield from (name.split(".")[1:] for name in names if name.startswith("simcards."))


def test_imports_point_down():
    upward = [
        (file.name, ".".join(parts))
        for file in FILES
        for parts in imports(file)
        if TOP_DOWN.index(parts[0]) < TOP_DOWN.index(layer_of(file))
    ]
    assert upward == []


def test_a_game_is_known_only_to_itself_and_its_public_face():
    outside = [
        (file.name, ".".join(parts))
        for file in FILES
        for parts in imports(file)
        for name in set(parts[:2]) & set(NAMES)
        if name not in (*file.relative_to(PACKAGE).parts, layer_of(file))
    ]
    assert outside == []


@pytest.mark.parametrize("word", [*NAMES, "tournament", "standings", "effects", "sections", "stalemate"])
def test_reports_know_no_study_and_no_game(word):
    sources = [file for file in (PACKAGE / "report").rglob("*") if file.suffix in (".py", ".jinja")]
    assert [file.name for file in sources if word in file.read_text(encoding="utf-8").lower()] == []


def test_each_folder_of_the_source_has_one_of_tests():
    folders = {layer_of(file) for file in FILES if file.parent != PACKAGE}
    assert [name for name in folders if not any(Path(__file__).with_name(name).glob("test_*.py"))] == []
