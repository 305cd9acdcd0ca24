"""The code that runs inside a kernel, to preload libraries and reset state between notebooks."""

import gc
import os
import sys
import warnings
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.core.getipython import get_ipython

import mmre.presentation.report  # noqa: F401 - preloaded while the kernel starts


class _KernelState:
    """The kernel's initial settings, and the data sources that the current notebook has loaded."""

    def __init__(self) -> None:
        # The libraries live as long as the kernel, so garbage collection can skip them.
        gc.freeze()
        self._loaded_sources: set[str] = set()
        sys.addaudithook(self._record_loaded_source)
        self._rc_params: Any = {
            key: mpl.rcParams[key] for key in mpl.rcParams if key not in ("backend", "interactive")
        }
        self._numpy_print_options = np.get_printoptions()
        self._numpy_error_modes = np.geterr()
        self._environment = dict(os.environ)
        self._working_directory = Path.cwd()
        self._warning_filters = list(warnings.filters)

    def _record_loaded_source(self, event: str, arguments: tuple[Any, ...]) -> None:
        """Record the source of each "mmre.load" event. This is an audit hook."""
        if event == "mmre.load":
            self._loaded_sources.add(arguments[0])

    def start_notebook(self, figure_formats: str) -> None:
        """Set the space-separated formats in which `show` renders the next notebook's figures."""
        os.environ["MMRE_FIGURES"] = figure_formats

    def report_sources_and_reset(self) -> None:
        """Print the loaded sources, one per line, and restore the kernel's initial state."""
        print("\n".join(sorted(self._loaded_sources)))
        self._loaded_sources.clear()
        plt.close("all")
        mpl.rcParams.update(self._rc_params)
        np.set_printoptions(**self._numpy_print_options)
        np.seterr(**self._numpy_error_modes)
        pd.reset_option("^display")
        os.environ.clear()
        os.environ.update(self._environment)
        os.chdir(self._working_directory)
        warnings.resetwarnings()
        warnings.filters.extend(self._warning_filters)  # type: ignore[attr-defined]
        if shell := get_ipython():
            shell.reset(new_session=False)


get_kernel_state = cache(_KernelState)
