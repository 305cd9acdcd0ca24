import pytest
from typer.testing import CliRunner

from mmre.cli import app


@pytest.fixture
def write_lines(write_file):
    """A function that writes its arguments as the lines of a file, and returns the path."""

    def write_lines(*lines, name="table.csv"):
        return write_file("\n".join(lines) + "\n", name)

    return write_lines


@pytest.fixture
def run_cli():
    """A function that runs `mmre` with its arguments in this process, and returns the result."""

    def run_cli(*arguments):
        return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)

    return run_cli
