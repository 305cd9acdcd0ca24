"""Execution of notebooks, and extraction of their outputs.

`pages` defines which notebook makes each page, and with which parameters. `kernels` executes pages
on a pool of Jupyter kernels, in which `kernel_state` resets the state between notebooks.
`result_files` extracts tables and figures as files, and `standalone` converts an executed notebook
for download.
"""

lazy from mmre.execution.kernels import (
    SET_GC_THRESHOLD_CODE,
    ExecutedNotebook,
    ProgressCallback,
    start_kernel_pool,
)
lazy from mmre.execution.pages import NotebookPage, read_book_pages
lazy from mmre.execution.result_files import extract_and_link_result_files, extract_figure_files
lazy from mmre.execution.standalone import (
    make_standalone_notebook,
    replace_notebook_parameters,
    strip_internal_links,
)

__all__ = [
    "SET_GC_THRESHOLD_CODE",
    "ExecutedNotebook",
    "NotebookPage",
    "ProgressCallback",
    "extract_and_link_result_files",
    "extract_figure_files",
    "make_standalone_notebook",
    "read_book_pages",
    "replace_notebook_parameters",
    "start_kernel_pool",
    "strip_internal_links",
]
