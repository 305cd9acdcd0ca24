"""Notebook execution on a pool of reused kernels, because kernel start-up dominates run time."""

import asyncio
import logging
import os
import tempfile
import textwrap
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from subprocess import DEVNULL
from typing import Any

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import KernelManager
from jupyter_core.utils import ensure_event_loop, run_sync
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError
lazy import papermill

from mmre.errors import RunError
from mmre.execution.pages import NotebookPage

# Called with the page's name, the number of finished pages, and the total.
type ProgressCallback = Callable[[str, int, int], None]

_MAX_KERNEL_COUNT = 4
# At the default threshold, garbage collection takes a tenth of a child process's run time.
SET_GC_THRESHOLD_CODE = '__import__("gc").set_threshold(100_000)'
# An expression for the kernel's `_KernelState`. It adds no name to the notebook's namespace.
_GET_STATE_CODE = (
    '__import__("importlib").import_module("mmre.execution.kernel_state").get_kernel_state()'
)


@dataclass(frozen=True)
class ExecutedNotebook:
    """A notebook with its outputs, and the data sources that it loaded."""

    notebook: Any
    sources: list[str]


def _build_cell_error(page: NotebookPage, cell: Any, error: CellExecutionError) -> RunError:
    """Return a RunError with the failed cell's number, source code and exception."""
    # papermill injects a cell after the parameters cell, so the number is looked up in the script.
    cell_sources = [script_cell.source for script_cell in page.read_notebook().cells]
    if cell.source in cell_sources:
        cell_number = cell_sources.index(cell.source) + 1
        location = f"cell {cell_number}"
    else:
        location = "an injected cell"
    indented_source = textwrap.indent(cell.source, "    ")
    return RunError(
        f"Page {page.name} failed in {location} of notebooks/{page.notebook}.py:\n\n"
        f"{indented_source}\n\n{error.ename}: {error.evalue}"
    )


def _prepare_notebook(page: NotebookPage) -> Any:
    """Return the unexecuted notebook of `page`, with its parameters injected by papermill."""
    if unknown_names := sorted(set(page.parameters) - set(page.read_default_parameters())):
        raise RunError(f"notebooks/{page.notebook}.py has no parameter {unknown_names[0]!r}.")
    logging.getLogger("papermill").setLevel(logging.ERROR)
    kernel_options = {"kernel_name": "python3", "language": "python"}
    return papermill.execute_notebook(
        page.read_notebook(), None, dict(page.parameters), prepare_only=True, **kernel_options
    )


async def _execute_page(
    page: NotebookPage, kernel_client: Any, figure_formats: str
) -> ExecutedNotebook:
    """Execute `page` through the connected `kernel_client`, then reset the kernel's state.

    The cells are run by nbclient, papermill's engine, which can use an open connection.
    """
    notebook = _prepare_notebook(page)
    reset_cell = nbformat.v4.new_code_cell(f"{_GET_STATE_CODE}.report_sources_and_reset()")
    notebook.cells.append(reset_cell)
    notebook_client = NotebookClient(notebook, record_timing=False)
    notebook_client.kc = kernel_client
    kernel_client.execute(f"{_GET_STATE_CODE}.start_notebook({figure_formats!r})", silent=True)
    for index, cell in enumerate(notebook.cells):
        try:
            await notebook_client.async_execute_cell(cell, index)
        except CellExecutionError as error:
            raise _build_cell_error(page, cell, error) from error
        except DeadKernelError as error:
            raise RunError(
                f"Page {page.name} (notebooks/{page.notebook}.py) stopped: {error}"
            ) from error
    reset_outputs = notebook.cells.pop().outputs
    sources = "".join(output.text for output in reset_outputs).strip().splitlines()
    kernel_info = await kernel_client.kernel_info(reply=True)
    notebook.metadata.language_info = kernel_info["content"]["language_info"]
    return ExecutedNotebook(_normalize_notebook(notebook, page), sources)


def _should_keep_output(output: Any, cell: Any, page: NotebookPage) -> bool:
    """Return whether `output` of `cell` belongs in the published page."""
    if output.get("name") == "stderr":
        return page.should_keep_warnings
    # A cell tagged "uncaptioned" is followed by one that displays the same result with a caption.
    return "uncaptioned" not in cell.metadata.tags


def _normalize_notebook(notebook: Any, page: NotebookPage) -> Any:
    """Reset the metadata, cell ids and execution counts in place, and drop unpublished outputs.

    The returned notebook depends neither on the time of the run nor on the kernel's earlier pages.
    """
    kernelspec = {"display_name": "Python 3", "language": "python", "name": "python3"}
    notebook.metadata = {"kernelspec": kernelspec, "language_info": notebook.metadata.language_info}
    execution_count = 0
    for index, cell in enumerate(notebook.cells):
        cell.id = f"cell-{index}"
        cell.metadata = {"tags": cell.metadata.get("tags", [])}
        if cell.cell_type == "code":
            cell.outputs = [
                output for output in cell.outputs if _should_keep_output(output, cell, page)
            ]
            execution_count += 1
            cell.execution_count = execution_count
            for output in cell.outputs:
                if "execution_count" in output:
                    output.execution_count = execution_count
    return notebook


class KernelPool:
    """Started kernels, which import their libraries in the background. See `start_kernel_pool`."""

    def __init__(self, managers: Sequence[KernelManager], progress: ProgressCallback) -> None:
        self._report_progress = progress
        self._managers = managers

    def execute_pages(
        self, pages: Sequence[NotebookPage], figure_formats: str = ""
    ) -> dict[str, ExecutedNotebook]:
        """Execute `pages` concurrently, one per kernel at a time.

        Parameters
        ----------
        pages
            The pages to execute.
        figure_formats
            Space-separated file formats, such as "svg pdf". If empty, no figure is rendered.

        Returns
        -------
        dict
            The executed notebooks by page name, in the order of `pages`.

        Raises
        ------
        RunError
            If a page has an unknown parameter, a cell raises, or a kernel dies.
        """
        if not pages:
            return {}
        results: dict[str, ExecutedNotebook] = {}
        # The workers share one iterator, so each page goes to the first idle kernel.
        pending_pages = iter(pages)

        async def run_worker(manager: KernelManager) -> None:
            client: Any = manager.client()
            # With no stdin channel, input() raises instead of blocking forever.
            client.start_channels(stdin=False, hb=False)
            try:
                await client.wait_for_ready(timeout=300)
                for page in pending_pages:
                    results[page.name] = await _execute_page(page, client, figure_formats)
                    self._report_progress(page.name, len(results), len(pages))
            finally:
                client.stop_channels()

        async def run_all_workers() -> None:
            async with asyncio.TaskGroup() as workers:
                for manager in self._managers:
                    workers.create_task(run_worker(manager))

        self._report_progress("starting", 0, len(pages))
        try:
            run_sync(run_all_workers)()
        except ExceptionGroup as error_group:
            error = error_group.exceptions[0]
            raise error if isinstance(error, RunError) else RunError(repr(error)) from None
        return {page.name: results[page.name] for page in pages}


@contextmanager
def start_kernel_pool(
    progress: ProgressCallback = lambda *_: None,
    max_kernel_count: int = _MAX_KERNEL_COUNT,
    working_directory: Path | None = None,
) -> Iterator[KernelPool]:
    """Start kernels of the current interpreter, isolated from Jupyter and IPython user settings.

    Parameters
    ----------
    progress
        Called before the first page and after each one.
    max_kernel_count
        The maximum number of kernels. The CPU count and `_MAX_KERNEL_COUNT` also limit it.
    working_directory
        The kernels' working directory. The default is that of this process.

    Yields
    ------
    KernelPool
        Its kernels are shut down when the `with` block exits.
    """
    # pyzmq needs `add_reader`, which the default event loop on Windows lacks.
    ensure_event_loop(prefer_selector_loop=True)
    managers = []
    with tempfile.TemporaryDirectory(
        prefix="mmre-", ignore_cleanup_errors=True
    ) as scratch_directory:
        matplotlibrc_path = Path(scratch_directory, "matplotlibrc")
        matplotlibrc_path.touch()
        environment = os.environ | {
            "IPYTHONDIR": scratch_directory,
            "MATPLOTLIBRC": str(matplotlibrc_path),
            "MPLBACKEND": "module://matplotlib_inline.backend_inline",
            "PYTHONSTARTUP": "",
            # The caller has already downloaded the available data sets.
            "MMRE_OFFLINE": "1",
            # One thread each, because the kernels share the CPU cores.
            "OMP_NUM_THREADS": "1",
            "OPENBLAS_NUM_THREADS": "1",
            # A file such as random.py in the working directory must not shadow a module.
            "PYTHONSAFEPATH": "1",
        }
        try:
            for index in range(min(max_kernel_count, _MAX_KERNEL_COUNT, os.cpu_count() or 1)):
                managers.append(
                    KernelManager(
                        kernel_name="python3",
                        kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),
                        client_class="jupyter_client.asynchronous.AsyncKernelClient",
                        connection_file=str(Path(scratch_directory, f"kernel-{index}.json")),
                        transport_encryption="auto",
                    )
                )
                arguments = [
                    "--HistoryManager.enabled=False",
                    "--InteractiveShellApp.ignore_cwd=True",
                    f"--InteractiveShellApp.exec_lines={SET_GC_THRESHOLD_CODE}; {_GET_STATE_CODE};",
                ]
                managers[-1].start_kernel(
                    env=environment,
                    cwd=working_directory,
                    extra_arguments=arguments,
                    stdout=DEVNULL,
                    stderr=DEVNULL,
                )
            yield KernelPool(managers, progress)
        finally:
            for manager in managers:
                if manager.has_kernel:
                    manager.shutdown_kernel(now=True)
