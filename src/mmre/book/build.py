"""Build a site (the book or a study), executing only the notebooks whose inputs have changed."""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mmre.book import paper_outputs
from mmre.book.build_cache import BuildInputHashes
from mmre.data import fetch_public_data, load_catalogue
from mmre.errors import RunError
from mmre.execution import (
    SET_GC_THRESHOLD_CODE,
    NotebookPage,
    ProgressCallback,
    read_book_pages,
    start_kernel_pool,
)
from mmre.io import compute_source_checksum
from mmre.paths import PROJECT_ROOT
from mmre.rendering import (
    OutputKind,
    is_file_unmodified,
    publish_output,
    read_manifest,
    validate_output_directory,
)
lazy from mmre.book.site.pdf import add_pdf_to_site
lazy from mmre.book.site.staging import stage_book

# The cache is inside the output directory, so that deleting the site forces a clean build.
_CACHE_DIRECTORY_NAME = ".executed"

# Maps a page name to its cache entry: the executed "notebook", the data "sources" that it loaded,
# and the hash of its "inputs".
type _PageCache = dict[str, dict[str, Any]]


@dataclass(frozen=True)
class BookBuildResult:
    """What `build_book` has to report to the user.

    Attributes
    ----------
    executed_page_names
        The pages that were executed, and not taken from the cache.
    private_dataset_titles
        The data sets that are not public, and so are always simulated.
    fetch_errors
        Why public data sets could not be fetched. Those are simulated too.
    notices
        Messages from publishing, such as the new name of an output file that the user had edited.
    """

    executed_page_names: list[str]
    private_dataset_titles: list[str]
    fetch_errors: list[str]
    notices: list[str]


@dataclass(frozen=True)
class SiteSpec:
    """The specification of a site for `build_site`.

    Attributes
    ----------
    kind
        The output kind that the manifest records.
    pages
        The pages that are generated from notebooks.
    config_path
        Jupyter Book's configuration file.
    stage_sources
        Called with an empty directory and the executed notebooks by page name. It writes Jupyter
        Book's sources there, and returns the site's additional files by relative path.
    hash_source
        Maps the name of a data source to a string that changes whenever the source does.
    working_directory
        The notebooks' working directory. None means that of this process.
    """

    kind: OutputKind
    pages: list[NotebookPage]
    config_path: Path
    stage_sources: Callable[[Path, Mapping[str, Any]], Mapping[str, bytes]]
    hash_source: Callable[[str], str | None] = compute_source_checksum
    working_directory: Path | None = None

    def compute_page_input_hash(
        self, page: NotebookPage, sources: Sequence[str], input_hashes: BuildInputHashes
    ) -> str:
        """Return the cache key of `page`, given the data `sources` that it loads."""
        source_hashes = {source: self.hash_source(source) for source in sources}
        return input_hashes.compute_page_hash(page, source_hashes)


def _read_valid_cache_entries(
    output_directory: Path, site: SiteSpec, input_hashes: BuildInputHashes
) -> _PageCache:
    """Return the last build's cache entries that are unmodified and whose inputs are unchanged."""
    checksums = read_manifest(output_directory).files
    cache = {}
    for page in site.pages:
        relative_path = f"{_CACHE_DIRECTORY_NAME}/{page.name}.json"
        path = output_directory / relative_path
        if is_file_unmodified(path, checksums.get(relative_path)):
            entry = json.loads(path.read_text(encoding="utf-8"))
            input_hash = site.compute_page_input_hash(page, entry["sources"], input_hashes)
            if entry["inputs"] == input_hash:
                cache[page.name] = entry
    return cache


def _get_cached_notebooks(cache: _PageCache) -> dict[str, Any]:
    return {page_name: entry["notebook"] for page_name, entry in cache.items()}


def _execute_stale_pages(
    site: SiteSpec, cache: _PageCache, input_hashes: BuildInputHashes, progress: ProgressCallback
) -> list[str]:
    """Execute the stale pages, add their entries to `cache`, and return their names.

    A page is stale if `cache` has no entry for it, or if it needs the outputs of the papers'
    pages and one of those is stale.
    """
    stale_pages = [page for page in site.pages if page.name not in cache]
    if any(map(paper_outputs.get_paper_id, stale_pages)):
        stale_pages += [
            page
            for page in site.pages
            if page not in stale_pages and paper_outputs.needs_paper_outputs(page)
        ]
    if not stale_pages:
        return []
    dependent_pages = [page for page in stale_pages if paper_outputs.needs_paper_outputs(page)]
    independent_pages = [page for page in stale_pages if page not in dependent_pages]
    # The next build computes a cache key from the parameters in `site.pages`, so the key must
    # exclude the paper outputs that are injected below.
    original_pages = {page.name: page for page in stale_pages}

    with start_kernel_pool(progress, len(stale_pages), site.working_directory) as kernel_pool:

        def execute_and_cache_pages(pages: list[NotebookPage]) -> None:
            executions = kernel_pool.execute_pages(pages, figure_formats="svg pdf")
            for page in pages:
                execution = executions[page.name]
                input_hash = site.compute_page_input_hash(
                    original_pages[page.name], execution.sources, input_hashes
                )
                cache[page.name] = vars(execution) | {"inputs": input_hash}

        execute_and_cache_pages(independent_pages)
        if dependent_pages:
            outputs = paper_outputs.collect_paper_outputs(
                site.pages, _get_cached_notebooks(cache), kernel_pool.execute_pages
            )
            execute_and_cache_pages(
                paper_outputs.add_paper_outputs_parameter(dependent_pages, outputs)
            )
    return [page.name for page in stale_pages]


def _run_jupyter_book(source_directory: Path, config_path: Path) -> Path:
    """Run Jupyter Book with warnings as errors, and return the directory of its HTML output."""
    program = f"{SET_GC_THRESHOLD_CODE}; from jupyter_book.cli.main import main; main()"
    command = [sys.executable, "-P", "-c", program, "build", str(source_directory)]
    options = ["--config", str(config_path), "-W", "-n", "--keep-going", "-q"]
    process = subprocess.run([*command, *options], capture_output=True, text=True, errors="replace")
    if process.returncode:
        # Remove the ANSI colour codes and the temporary path.
        stderr = re.sub(r"\x1b\[[0-9;]*m", "", process.stderr)
        stderr = stderr.replace(str(source_directory), "book")
        details = stderr.split("Traceback")[0] or stderr
        raise RunError(f"Jupyter Book could not build the site:\n{details}")
    return source_directory / "_build" / "html"


def _render_and_publish_site(
    output_directory: Path,
    site: SiteSpec,
    cache: _PageCache,
    site_hash: str,
    progress: ProgressCallback,
    with_pdf: bool,
) -> list[str]:
    """Render the site in a temporary directory, publish it with `cache`, and return the notices."""
    progress("typesetting the site", 0, 0)
    with tempfile.TemporaryDirectory(prefix="mmre-", ignore_cleanup_errors=True) as temporary_path:
        source_directory = Path(temporary_path).resolve() / "book"
        source_directory.mkdir()
        files = dict(site.stage_sources(source_directory, _get_cached_notebooks(cache)))
        for page_name, entry in cache.items():
            entry_json = json.dumps(entry, sort_keys=True)
            files[f"{_CACHE_DIRECTORY_NAME}/{page_name}.json"] = entry_json.encode()
        html_directory = _run_jupyter_book(source_directory, site.config_path)
        if with_pdf:
            progress("printing the PDF", 0, 0)
            add_pdf_to_site(html_directory)
        with publish_output(output_directory, site.kind, site_hash) as output:
            shutil.copytree(html_directory, output.directory, dirs_exist_ok=True)
            output.write_files(files)
    return output.notices


def build_site(
    site: SiteSpec, output_directory: Path, progress: ProgressCallback, *, with_pdf: bool = False
) -> tuple[list[str], list[str]]:
    """Build `site` incrementally. An output directory that is up to date is not written to.

    Parameters
    ----------
    site
        The pages to build, and how to stage them.
    output_directory
        The directory for the site and its cache of executed notebooks.
    progress
        Called with a description of the step, the completed count and the total count.
    with_pdf
        Whether the site must include a PDF of all its pages.

    Returns
    -------
    executed_page_names
        The pages that were executed, and not taken from the cache.
    notices
        Messages from publishing, such as the new name of an output file that the user had edited.

    Raises
    ------
    RunError
        If a notebook, Jupyter Book or the browser fails. The previous site is left unchanged.
    """
    input_hashes = BuildInputHashes.from_current_files()
    cache = _read_valid_cache_entries(output_directory, site, input_hashes)
    executed_page_names = _execute_stale_pages(site, cache, input_hashes, progress)

    html_hash = input_hashes.compute_site_hash(cache[page.name]["inputs"] for page in site.pages)
    manifest = read_manifest(output_directory)
    is_output_intact = all(
        is_file_unmodified(output_directory / relative_path, checksum)
        for relative_path, checksum in manifest.files.items()
    )
    # A site with a PDF also satisfies a request for a site without one.
    hash_with_pdf = f"{html_hash} with PDF"
    site_hash = hash_with_pdf if with_pdf else html_hash
    if manifest.stamp in (site_hash, hash_with_pdf) and is_output_intact:
        return executed_page_names, []
    notices = _render_and_publish_site(output_directory, site, cache, site_hash, progress, with_pdf)
    return executed_page_names, notices


def build_book(
    output_directory: Path, progress: ProgressCallback, *, with_pdf: bool = False
) -> BookBuildResult:
    """Fetch the public data sets, and build the pages of `book/plan.toml` with `build_site`.

    Parameters
    ----------
    output_directory, progress, with_pdf
        As for `build_site`.

    Returns
    -------
    BookBuildResult
        The executed pages, and the data sets that were simulated.

    Raises
    ------
    InputError
        If `output_directory` has another kind of output, or an `index.html` that mmre did not
        write.
    """
    validate_output_directory(output_directory, "site", ["index.html"])
    fetch_errors = fetch_public_data()
    pages = read_book_pages()

    def stage_sources(source_directory: Path, notebooks: Mapping[str, Any]) -> dict[str, bytes]:
        return stage_book(source_directory, pages, notebooks)

    site = SiteSpec("site", pages, PROJECT_ROOT / "_config.yml", stage_sources)
    executed_page_names, notices = build_site(site, output_directory, progress, with_pdf=with_pdf)
    private_dataset_titles = [entry.title for entry in load_catalogue().values() if not entry.file]
    return BookBuildResult(executed_page_names, private_dataset_titles, fetch_errors, notices)
