"""Benchmark `mmre replicate` against papermill with Jupyter Book, and by number of data sets."""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from timing import MMRE_COMMAND, measure_command, ratio, row
lazy import papermill


def measure_replicate(dataset_count, directory):
    """Write `dataset_count` simulated data sets, and measure `mmre replicate` on them."""
    rng = np.random.default_rng(dataset_count)
    paths = [directory / f"set-{index}.csv" for index in range(dataset_count)]
    for path in paths:
        size = rng.lognormal(5, 1, 60).round()
        effort = (size * rng.lognormal(2, 0.6, 60)).round()
        pd.DataFrame({"FP": size, "Effort": effort}).to_csv(path, index=False)
    output_directory = directory / f"study-{dataset_count}"
    return measure_command(
        [*MMRE_COMMAND, "replicate", *paths, "--out", output_directory], directory
    )


def build_with_papermill(notebook_directory):
    """Execute a study's notebooks sequentially, and build a Jupyter Book site from them."""
    book_directory = notebook_directory.with_name("papermill-book")
    book_directory.mkdir()
    for path in notebook_directory.iterdir():
        papermill.execute_notebook(
            path, book_directory / path.name, cwd=notebook_directory, progress_bar=False
        )
    chapter_names = sorted(path.stem for path in book_directory.iterdir() if path.stem != "index")
    chapters = "".join(f"- file: {name}\n" for name in chapter_names)
    (book_directory / "_toc.yml").write_text(f"format: jb-book\nroot: index\nchapters:\n{chapters}")
    (book_directory / "_config.yml").write_text('execute:\n  execute_notebooks: "off"\n')
    executable = shutil.which("jupyter-book", path=Path(sys.executable).parent)
    subprocess.run([executable, "build", "-q", book_directory], check=True)


def measure_studies(directory):
    """Print a row for 3 data sets against the peer, and a row for 30 data sets against 3."""
    small_study = measure_replicate(3, directory)
    notebook_directory = directory / "study-3" / "notebooks"
    peer = measure_command([sys.executable, __file__, notebook_directory], directory)
    row(
        "`mmre replicate`, 3 data sets",
        small_study,
        f"papermill and Jupyter Book: {peer}",
        f"{ratio(peer, small_study)}× as fast",
    )
    large_study = measure_replicate(30, directory)
    row(
        "`mmre replicate`, 30 data sets",
        large_study,
        f"3: {small_study}",
        f"{ratio(large_study, small_study)}× its time",
    )


if __name__ == "__main__":
    build_with_papermill(Path(sys.argv[1]))
