import gc
import subprocess
import sys
import threading
import warnings

import pytest

from mmre.errors import RunError
from mmre.execution.kernels import start_kernel_pool
from mmre.execution.pages import NotebookPage, read_book_pages

ANALYSIS_PAGES = {
    page.notebook: page for page in read_book_pages() if "source" in page.read_default_parameters()
}
SCRIPT_HEADER = '# %% tags=["parameters"]\nseed = 0\n\n# %%\n'
HEADER_WITH_IMPORTS = (
    SCRIPT_HEADER + "import os, mmre, numpy as np, pandas as pd, matplotlib as mpl\n"
)


def execute_on_new_pool(pages, kernel_count=1):
    """Execute `pages` on a new kernel pool, and return the notebooks by page name."""
    with start_kernel_pool(max_kernel_count=kernel_count) as pool:
        executed = pool.execute_pages(pages, figure_formats="svg")
    return {name: result.notebook for name, result in executed.items()}


@pytest.fixture
def write_scripts(tmp_path, monkeypatch):
    """A function that writes one notebook script per keyword, and returns their pages."""
    monkeypatch.setattr("mmre.execution.pages.NOTEBOOKS_DIRECTORY", tmp_path)

    def write_pages(**source_by_name):
        for name, source in source_by_name.items():
            (tmp_path / f"{name}.py").write_text(source, encoding="utf-8")
        return [NotebookPage(name, name) for name in source_by_name]

    return write_pages


@pytest.mark.slow
def test_execute_pages_matches_fresh_kernel_in_any_order():
    page_names = ("index", "stensrud2003/model-dmr", "jorgensen2022/tasks", "example/estimates")
    pages = [page for page in read_book_pages() if page.name in page_names]
    expected = {page.name: execute_on_new_pool([page])[page.name] for page in pages}
    assert execute_on_new_pool(pages) == execute_on_new_pool(pages[::-1]) == expected


@pytest.mark.slow
def test_execute_pages_resets_state_between_notebooks(write_scripts):
    pages = write_scripts(
        set_state=HEADER_WITH_IMPORTS
        + "leaked = os.environ['LEAKED'] = '1'; np.set_printoptions(precision=1)\n"
        "pd.set_option('display.precision', 1)\n"
        "mpl.rcParams['lines.linewidth'] = 9; os.chdir('..')\n"
        "mmre.load('example').actual.iloc[0] = 9",
        read_state=HEADER_WITH_IMPORTS + "print('leaked' in dir(), os.getenv('LEAKED'),"
        " np.ones(1) / 3, pd.Series([1 / 3]),"
        " mpl.rcParams['lines.linewidth'], os.getcwd(), mmre.load('example').actual.sum())",
    )
    assert execute_on_new_pool(pages)["read_state"] == execute_on_new_pool(pages[1:])["read_state"]


@pytest.mark.slow
def test_start_kernel_pool_ignores_user_kernelspec_and_local_modules(
    write_scripts, tmp_path, monkeypatch
):
    kernelspec_directory = tmp_path / "kernels" / "python3"
    kernelspec_directory.mkdir(parents=True)
    (kernelspec_directory / "kernel.json").write_text(
        '{"argv": ["absent"], "display_name": "", "language": "python"}'
    )
    (tmp_path / "seaborn.py").write_text("raise SystemExit")
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    pages = write_scripts(print_prefix=SCRIPT_HEADER + "import sys; print(sys.prefix)")
    (cell,) = execute_on_new_pool(pages)["print_prefix"].cells[1:]
    assert cell.outputs[0].text.strip() == sys.prefix


@pytest.mark.slow
def test_start_kernel_pool_leaks_no_thread_socket_or_event_loop(write_scripts):
    pages = write_scripts(first=SCRIPT_HEADER, second=SCRIPT_HEADER, fails=SCRIPT_HEADER + "1 / 0")
    gc.collect()
    initial_threads = set(threading.enumerate())
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", ResourceWarning)
        execute_on_new_pool(pages[:2], kernel_count=2)
        with pytest.raises(RunError, match="ZeroDivisionError"):
            execute_on_new_pool(pages, kernel_count=2)
        gc.collect()
    assert [warning for warning in caught if warning.category is ResourceWarning] == []
    assert set(threading.enumerate()) <= initial_threads


def test_execute_pages_raises_when_kernel_dies(write_scripts):
    with pytest.raises(RunError, match="Page crash"):
        execute_on_new_pool(write_scripts(crash=SCRIPT_HEADER + "import os; os._exit(1)"))


def test_execute_pages_raises_on_internal_error(write_scripts, monkeypatch):
    monkeypatch.setattr(NotebookPage, "read_default_parameters", lambda page: [][0])
    with pytest.raises(RunError, match="IndexError"):
        execute_on_new_pool(write_scripts(page=SCRIPT_HEADER))


@pytest.mark.parametrize("notebook", ANALYSIS_PAGES)
def test_analysis_notebook_runs_on_user_file(notebook, tasks_csv, execute_page):
    overrides = {"source": str(tasks_csv), "size": "Points", "task": "Team", "samples": 100}
    parameters = {
        name: overrides[name]
        for name in ANALYSIS_PAGES[notebook].read_default_parameters()
        if name in overrides
    }
    executed, _ = execute_page(NotebookPage(notebook, notebook, parameters))
    outputs = [output for cell in executed.notebook.cells for output in cell.get("outputs", ())]
    assert all(output.output_type == "display_data" for output in outputs)
    assert any("tasks.csv" in output.data["text/plain"] for output in outputs)


def test_reporting_build_import_does_not_load_pandas():
    code = "import sys, mmre.reporting.build; print('pandas' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


def test_execute_pages_reports_cell_that_calls_input(write_scripts):
    with pytest.raises(RunError, match=r"(?s)cell 2 of notebooks/prompt\.py.*StdinNotImplemented"):
        execute_on_new_pool(write_scripts(prompt=SCRIPT_HEADER + "input()"))
