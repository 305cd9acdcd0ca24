"""Run the manual's ranking example, from scikit-learn models to a LaTeX table, verbatim."""

import json
import re
import shlex
from pathlib import Path

from typer.testing import CliRunner

from mmre.cli import app
from mmre.paths import BOOK_DIRECTORY

PAGE_TEXT = (BOOK_DIRECTORY / "manual" / "ranking.md").read_text(encoding="utf-8")


def test_ranking_example_writes_documented_files_and_columns(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (_, script), (_, command) = re.findall(r"```(python|sh)\n(.*?)```", PAGE_TEXT, re.DOTALL)
    exec(script, {})
    assert capsys.readouterr().out.splitlines()[-1].startswith("Mean")
    assert CliRunner().invoke(app, shlex.split(command)[1:], catch_exceptions=False).exit_code == 0

    output_directory = Path("results")
    assert "Log-linear &" in (output_directory / "ranks.tex").read_text(encoding="utf-8")
    assert all(f"`{path.stem}." in PAGE_TEXT for path in output_directory.glob("[a-z]*"))
    document = json.loads((output_directory / "results.json").read_text(encoding="utf-8"))
    columns = [
        name for table in ("models", "scores", "pairs", "within") for name in document[table][0]
    ]
    assert [name for name in [*document, *columns] if f"`{name}`" not in PAGE_TEXT] == []
