"""Notebooks must use only the names that the manual documents, which are stable across releases."""

import ast
import re
from importlib import import_module
from importlib.util import find_spec

import pytest

from mmre.paths import BOOK_DIRECTORY, NOTEBOOKS_DIRECTORY
from mmre.presentation.report import Report

MANUAL_PAGES = [
    (BOOK_DIRECTORY / "manual" / f"{page}.md").read_text(encoding="utf-8")
    for page in ("python", "notebooks", "chapters")
]
SCRIPTS = sorted(
    path.relative_to(NOTEBOOKS_DIRECTORY).as_posix() for path in NOTEBOOKS_DIRECTORY.rglob("*.py")
)


def is_module(parent, name):
    return hasattr(import_module(parent), "__path__") and bool(find_spec(f"{parent}.{name}"))


def is_documented(module_name, name):
    """Return whether one manual page has both `name` and `module_name` as code."""
    if module_name == "mmre":
        return any(f"autofunction:: mmre.{name}\n" in page for page in MANUAL_PAGES)
    patterns = rf"(`|from ){re.escape(module_name)}(`| import)", rf"`{re.escape(name)}[`(]"
    return any(all(re.search(pattern, page) for pattern in patterns) for page in MANUAL_PAGES)


def list_undocumented_names(source):
    """Return the qualified mmre names that `source` uses and the manual does not document."""
    nodes = list(ast.walk(ast.parse(source)))
    used_names = set()
    # By module alias: the parent package, and the prefix of the module's names in the manual.
    imported_modules = {}
    for node in nodes:
        if isinstance(node, ast.Import):
            for alias in node.names:
                if alias.name == "mmre":
                    imported_modules[alias.asname or "mmre"] = "mmre", ""
                elif alias.name.startswith("mmre."):
                    used_names.add(("mmre", alias.name.removeprefix("mmre.")))
        elif isinstance(node, ast.ImportFrom) and node.module.partition(".")[0] == "mmre":
            for alias in node.names:
                if is_module(node.module, alias.name):
                    imported_modules[alias.asname or alias.name] = node.module, f"{alias.name}."
                else:
                    used_names.add((node.module, alias.name))
    for node in nodes:
        if isinstance(node, ast.Attribute) and getattr(node.value, "id", None) in imported_modules:
            module_name, prefix = imported_modules[node.value.id]
            used_names.add((module_name, prefix + node.attr))
    return sorted(
        f"{module_name}.{name}"
        for module_name, name in used_names
        if not is_documented(module_name, name)
    )


@pytest.mark.parametrize("script", SCRIPTS)
def test_notebook_uses_only_documented_names(script):
    assert list_undocumented_names((NOTEBOOKS_DIRECTORY / script).read_text(encoding="utf-8")) == []


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("from mmre.findings.wording import get_row_noun", "findings.wording.get_row_noun"),
        ("from mmre.ranking.text import number", "ranking.text.number"),
        ("from mmre.rendering import terminal as t; t.render", "rendering.terminal.render"),
        ("from mmre.presentation import show; show.render", "presentation.show.render"),
        ("import mmre; mmre.paths", "paths"),
        ("import mmre.findings.contest", "findings.contest"),
    ],
)
def test_list_undocumented_names_detects_internal_name(source, name):
    assert list_undocumented_names(source) == [f"mmre.{name}"]


def test_manual_lists_exactly_the_report_methods():
    method_names = {name for name in vars(Report) if not name.startswith("_")}
    assert set(re.findall(r"`report\.(\w+)\(", MANUAL_PAGES[-1])) == method_names
