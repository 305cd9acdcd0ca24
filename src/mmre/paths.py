"""The directories of the book, its notebooks and its data files.

`PROJECT_ROOT` defaults to the package's checkout, or to the copy bundled in the wheel. The
environment variable `MMRE_BOOK` overrides it. `mmre build` and `mmre check` set that variable, and
their Jupyter kernels inherit it.
"""

import os
from pathlib import Path

PACKAGE_DIRECTORY = Path(__file__).resolve().parent
_DEFAULT_PROJECT_ROOT = (
    PACKAGE_DIRECTORY / "_project"
    if (PACKAGE_DIRECTORY / "_project").is_dir()
    else PACKAGE_DIRECTORY.parents[1]
)
PROJECT_ROOT = Path(os.environ.get("MMRE_BOOK") or _DEFAULT_PROJECT_ROOT)
BOOK_DIRECTORY = PROJECT_ROOT / "book"
NOTEBOOKS_DIRECTORY = PROJECT_ROOT / "notebooks"
DATA_DIRECTORY = PROJECT_ROOT / "data"
BASELINES_DIRECTORY = DATA_DIRECTORY / "baselines"
