"""Page definitions: the notebook that makes each page, and its parameters."""

import ast
import copy
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

lazy import jupytext

from mmre.errors import RunError
from mmre.paths import BOOK_DIRECTORY, NOTEBOOKS_DIRECTORY


@cache
def _parse_notebook(script: str) -> Any:
    """Parse a percent-format `script`. The result is cached, so callers must copy it."""
    return jupytext.reads(script, fmt="py:percent")


@dataclass(frozen=True)
class NotebookPage:
    """A notebook and the parameters with which it is executed to make one page.

    Attributes
    ----------
    name
        The page's path in the site, without a suffix.
    notebook
        The script's path under `notebooks/`, without a suffix.
    parameters
        Values that override those of the notebook's parameters cell.
    title
        If given, replaces the notebook's title.
    intro
        If given, replaces the cells tagged "explanation".
    should_keep_warnings
        Whether stderr outputs are kept. In the book, a library's warning must fail the build. In a
        user's output it would only disclose a local path.
    """

    name: str
    notebook: str
    parameters: Mapping[str, Any] = field(default_factory=dict)
    title: str | None = None
    intro: str | None = None
    should_keep_warnings: bool = True

    @property
    def notebook_path(self) -> Path:
        return NOTEBOOKS_DIRECTORY / f"{self.notebook}.py"

    def read_notebook(self) -> Any:
        """Return a new, unexecuted notebook. Raise RunError if its script is missing."""
        if not self.notebook_path.is_file():
            raise RunError(
                f"Page {self.name} needs notebooks/{self.notebook}.py, which is missing."
            )
        return copy.deepcopy(_parse_notebook(self.notebook_path.read_text(encoding="utf-8")))

    def read_default_parameters(self) -> dict[str, Any]:
        """Return the literal values that the notebook's parameters cell assigns, by name."""
        parameter_cells = [
            cell
            for cell in self.read_notebook().cells
            if "parameters" in cell.metadata.get("tags", ())
        ]
        try:
            assignments: Any = ast.parse(parameter_cells[0].source).body
            return {
                assignment.targets[0].id: ast.literal_eval(assignment.value)
                for assignment in assignments
            }
        except (IndexError, AttributeError, SyntaxError, ValueError) as error:
            raise RunError(
                f"notebooks/{self.notebook}.py needs a cell tagged parameters that only assigns "
                "literal values."
            ) from error


def read_book_pages() -> list[NotebookPage]:
    """Return the pages that `book/plan.toml` defines, in order."""
    entries = tomllib.loads((BOOK_DIRECTORY / "plan.toml").read_text(encoding="utf-8"))
    return [NotebookPage(name, **entry) for name, entry in entries.items()]
