"""A package imports only the names in another's `__all__`, or a module that the manual shows."""

import ast
from importlib import import_module

from mmre.paths import PACKAGE_DIRECTORY

DOCUMENTED_MODULES = {
    "mmre.data.printed",
    *(f"mmre.findings.{name}" for name in ("pooling", "provenance", "verdicts", "wording")),
    *(f"mmre.statistics.{name}" for name in ("lognormal", "power", "tasks")),
}
# The notebook API and the two top-level modules are imported by module.
PACKAGES_WITHOUT_INTERFACE = {"presentation", "errors", "paths"}


def list_internal_imports(source, importing_package):
    """Return the names in `source` that bypass the interface of another package."""
    names = []
    for node in ast.walk(ast.parse(source)):
        if not (isinstance(node, ast.ImportFrom) and node.module.startswith("mmre.")):
            continue
        package = node.module.split(".")[1]
        if package in {importing_package, *PACKAGES_WITHOUT_INTERFACE}:
            continue
        interface = {f"mmre.{package}.{name}" for name in import_module(f"mmre.{package}").__all__}
        if node.module not in DOCUMENTED_MODULES:
            names += [
                name
                for alias in node.names
                if (name := f"{node.module}.{alias.name}") not in interface | DOCUMENTED_MODULES
            ]
    return names


def test_packages_import_only_each_others_interfaces():
    internal_imports = {}
    for path in PACKAGE_DIRECTORY.rglob("*.py"):
        package = path.relative_to(PACKAGE_DIRECTORY).parts[0]
        if package == "__main__.py":
            continue
        if names := list_internal_imports(path.read_text(encoding="utf-8"), package):
            internal_imports[path.name] = names
    assert internal_imports == {}


def test_list_internal_imports_detects_submodule_import():
    source = "from mmre.statistics.intervals import Interval"
    assert list_internal_imports(source, "ranking") == ["mmre.statistics.intervals.Interval"]
