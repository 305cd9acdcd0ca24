"""Run the manual's examples verbatim, and check that it lists every option and function."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import nbformat
import pytest
from bs4 import BeautifulSoup

import mmre
from mmre.data.entries import read_catalogue_entries
from mmre.data.read_options import ReadOptions
from mmre.paths import BOOK_DIRECTORY, NOTEBOOKS_DIRECTORY, PROJECT_ROOT


def extract_code_blocks(page, language):
    """Return the contents of the fenced `language` blocks in the Markdown file `page`."""
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.slow
@pytest.mark.parametrize(
    "page",
    [
        PROJECT_ROOT / "README.md",
        BOOK_DIRECTORY / "manual" / "own-data.md",
        BOOK_DIRECTORY / "example" / "index.md.jinja",
    ],
)
def test_shell_examples_write_report(page, tasks_csv, tmp_path):
    shutil.copytree(NOTEBOOKS_DIRECTORY, tmp_path / "notebooks")
    commands = [
        shlex.split(line, comments=True)
        for line in "".join(extract_code_blocks(page, "sh")).splitlines()
    ]
    bin_directory = str(Path(sys.executable).parent)
    environment = os.environ | {"PATH": bin_directory + os.pathsep + os.environ["PATH"]}
    for program, *arguments in (command for command in commands if command[0] != "make"):
        executable = shutil.which(Path(program).name, path=bin_directory)
        subprocess.run([executable, *arguments], cwd=tmp_path, env=environment, check=True)
    assert list(tmp_path.glob("*-report/report.html"))
    if page.name == "own-data.md":
        notebook_json = nbformat.writes(nbformat.read(tmp_path / "my-model.ipynb", 4))
        assert "ln(Points)" in notebook_json and "image/svg+xml" in notebook_json


@pytest.mark.parametrize(
    ("page", "expected_output"),
    [("python.md", "pred25"), ("extending.md", "The data."), ("chapters.md", "MdMRE")],
)
def test_python_examples_print_expected_output(page, expected_output, capsys):
    for block in extract_code_blocks(BOOK_DIRECTORY / "manual" / page, "python"):
        exec(block, {})
    assert expected_output in capsys.readouterr().out


def test_read_catalogue_entries_accepts_manual_example(write_file):
    entries = read_catalogue_entries(
        write_file(extract_code_blocks(BOOK_DIRECTORY / "manual" / "extending.md", "toml")[0])
    )
    assert ReadOptions.from_mapping(entries["acme"].columns).size == ("FP",)


def test_load_jira_export_with_manual_card(exports_directory, write_file):
    card = write_file(
        extract_code_blocks(BOOK_DIRECTORY / "manual" / "cards.md", "toml")[0], "tasks.toml"
    )
    assert mmre.load(exports_directory / "jira.csv", card=card).account.used == 12


def test_manual_lists_every_read_option(site):
    page = BeautifulSoup((site / "manual" / "options.html").read_text("utf-8"), "html.parser")
    rows = [[cell.get_text() for cell in row("td")] for row in page.select("article tbody tr")]
    for field, (option, description) in zip(fields(ReadOptions), rows, strict=True):
        assert option.startswith(f"--{field.name.replace('_', '-')}")
        assert option.endswith(field.metadata["metavar"] or "") and description.endswith(".")


def test_manual_lists_every_public_function():
    page_text = (BOOK_DIRECTORY / "manual" / "python.md").read_text("utf-8")
    assert sorted(re.findall(r"autofunction:: mmre\.(\w+)", page_text)) == sorted(mmre.__all__)


def test_readme_link_targets_exist():
    links = re.findall(r"\]\(([^) ]+)", (PROJECT_ROOT / "README.md").read_text(encoding="utf-8"))
    assert links and all((PROJECT_ROOT / link).is_file() for link in links)
