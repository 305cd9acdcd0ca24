import contextlib
import io
import os
import shutil
import subprocess
import sys
from unittest import mock

import matplotlib as mpl
import numpy as np
import pytest
from hypothesis import settings
from nbformat.v4 import new_output

from mmre.data.catalogue import find_local_file, load_catalogue
from mmre.execution.kernels import ExecutedNotebook
from mmre.paths import DATA_DIRECTORY, PROJECT_ROOT

settings.register_profile("seeded", derandomize=True, max_examples=30, deadline=None, database=None)
settings.load_profile("seeded")

# Tests make no network requests. The download tests unset this to use a local server.
os.environ["MMRE_OFFLINE"] = "1"
# These fixtures build the whole book, build a study, and launch a browser.
SLOW_FIXTURES = {"site", "home", "browser"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Mark slow tests, and group tests by xdist worker so that a shared fixture is built once."""
    for item in items:
        if SLOW_FIXTURES.intersection(item.fixturenames):
            item.add_marker(pytest.mark.slow)
        group = "site" if "site" in item.fixturenames else item.path.name
        item.add_marker(pytest.mark.xdist_group(group))


@pytest.fixture(scope="session")
def skip_or_fail():
    """`pytest.fail` in CI and `pytest.skip` elsewhere, for a missing prerequisite."""
    return pytest.fail if os.environ.get("CI") == "true" else pytest.skip


@pytest.fixture(scope="session")
def public_paths(skip_or_fail):
    """The local path of each public data set, by catalogue key."""
    paths = {key: find_local_file(entry) for key, entry in load_catalogue().items() if entry.url}
    if missing_keys := [key for key, path in paths.items() if path is None]:
        skip_or_fail(
            f"{len(missing_keys)} public data sets are missing: `make book` downloads them"
        )
    return paths


@pytest.fixture(scope="session")
def exports_directory():
    """The directory of sample exports from issue trackers."""
    return PROJECT_ROOT / "tests" / "io" / "samples"


@pytest.fixture
def tasks_csv(tmp_path):
    """The path of a copy of the example data set."""
    return shutil.copy(DATA_DIRECTORY / "example.csv", tmp_path / "tasks.csv")


@pytest.fixture
def write_file(tmp_path):
    """A function that writes `text` to the file `name` in `tmp_path`, and returns its path."""

    def write_text(text, name="table.csv", encoding="utf-8"):
        path = tmp_path / name
        path.write_bytes(text.encode(encoding))
        return path

    return write_text


@pytest.fixture(scope="session")
def simulate_estimates():
    """A function that draws `rows` estimates, and actuals with lognormal errors of `sigma`."""

    def draw_estimates(rows, sigma=0.6, seed=0):
        rng = np.random.default_rng(seed)
        estimate = rng.lognormal(3, 0.8, rows)
        return {"actual": estimate * rng.lognormal(0, sigma, rows), "estimate": estimate}

    return draw_estimates


@pytest.fixture(scope="session")
def run_command():
    """A function that runs `mmre` in a subprocess. Extra keywords are environment variables."""

    def run_mmre(*arguments, cwd=None, **environment):
        return subprocess.run(
            [sys.executable, "-P", "-m", "mmre", *map(str, arguments)],
            cwd=cwd,
            env=os.environ | {name: str(value) for name, value in environment.items()},
            capture_output=True,
            encoding="utf-8",
        )

    return run_mmre


@pytest.fixture(scope="session")
def execute_page():
    """A function that executes `page` in this process, without a kernel.

    It returns the `ExecutedNotebook` and the notebook's global variables. `figures` lists the
    formats in which to render figures, such as "svg". By default, none are rendered.
    """

    def execute_in_process(page, figures=""):
        notebook = page.read_notebook()
        variables = {}
        with mpl.rc_context(), mock.patch.dict(os.environ, MMRE_FIGURES=figures):
            for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
                with (
                    mock.patch("mmre.presentation.show.display_mime_bundle") as display,
                    contextlib.redirect_stdout(io.StringIO()) as stdout,
                ):
                    exec(cell.source, variables)
                cell.outputs = [
                    new_output("display_data", call.args[0], metadata=call.kwargs["metadata"])
                    for call in display.call_args_list
                ]
                if stdout.getvalue():
                    cell.outputs.append(new_output("stream", text=stdout.getvalue()))
                if "uncaptioned" in cell.metadata.get("tags", ()):
                    cell.outputs = []
                if "parameters" in cell.metadata.get("tags", ()):
                    variables |= page.parameters
        return ExecutedNotebook(notebook, []), variables

    return execute_in_process


@pytest.fixture(scope="session")
def site(run_command, tmp_path_factory):
    """The output directory of the whole book, which is built once per test run."""
    output_directory = tmp_path_factory.mktemp("site") / "html"
    process = run_command("build", "--out", output_directory)
    assert process.returncode == 0, process.stderr
    return output_directory


@pytest.fixture(scope="session")
def read_directory():
    """A function that returns the bytes of every file under `directory`, by relative path."""

    def read_files(directory):
        paths = [path for path in directory.rglob("*") if path.is_file()]
        return {path.relative_to(directory): path.read_bytes() for path in paths}

    return read_files
