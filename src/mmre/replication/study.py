"""Build and check a study: the papers' notebooks, executed on a user's data sets."""

import json
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import jinja2
import nbformat

from mmre.book import (
    BaselineComparison,
    SiteSpec,
    build_site,
    compare_baselines,
    describe_baseline_differences,
    extract_page_summaries,
    read_baselines,
    serialize_baseline,
    stage_pages,
)
from mmre.data import build_methods_files, find_local_file
from mmre.errors import InputError
from mmre.evaluation import create_analysis, write_study_methods
from mmre.execution import (
    NotebookPage,
    ProgressCallback,
    make_standalone_notebook,
    start_kernel_pool,
)
from mmre.findings import get_unmet_model_requirement, provenance
from mmre.findings.wording import title
from mmre.io import StudyDataset, compute_source_checksum, format_entry_toml, read_study_datasets
from mmre.paths import BOOK_DIRECTORY
from mmre.rendering import (
    encode_row_status_csv,
    encode_table_csv,
    is_file_unmodified,
    make_relative_source_path,
    read_manifest,
    to_json,
    validate_output_directory,
)
from mmre.replication.plan import (
    CARDS_FILENAME,
    StudyChapter,
    build_study_chapters,
    escape_markdown,
    list_study_pages,
)
from mmre.replication.results import build_predictions_table, serialize_study_results

_BASELINES_DIRECTORY_NAME = "baselines"


def format_study_cards(datasets: Sequence[StudyDataset], output_directory: Path | None) -> str:
    """Format the text of `cards.toml`, which records each data set's file and read options.

    Parameters
    ----------
    datasets
        The study's data sets.
    output_directory
        The directory in which the text will be saved. The paths of the user's files are relative
        to it. If None, every path is absolute.

    Returns
    -------
    str
        TOML, with one table per data set.
    """
    sections = ["# How each data set is read. Edit it, and give it to `mmre replicate`.\n"]
    for dataset in datasets:
        entry = dataset.entry
        file = entry.file
        local_path = find_local_file(entry) if file else None
        if local_path and output_directory is None:
            file = str(local_path.absolute())
        elif local_path and output_directory and not entry.url:
            file = make_relative_source_path(output_directory, str(local_path))
        sections.append(
            format_entry_toml(entry, dataset.inference_state, file=file, kind=dataset.projects.kind)
        )
    return "\n".join(sections)


@contextmanager
def _create_working_directory(datasets: Sequence[StudyDataset]) -> Iterator[Path]:
    """Yield a temporary directory for the notebooks, with `../cards.toml` as in a built study."""
    with tempfile.TemporaryDirectory(prefix="mmre-", ignore_cleanup_errors=True) as temporary_path:
        cards_text = format_study_cards(datasets, None)
        Path(temporary_path, CARDS_FILENAME).write_text(cards_text, encoding="utf-8")
        working_directory = Path(temporary_path, "notebooks")
        working_directory.mkdir()
        yield working_directory


def _render_chapter_index(
    environment: jinja2.Environment, chapter: StudyChapter, files: Mapping[str, bytes]
) -> str:
    """Return the Markdown of a chapter's index: its data, its sections and the skipped sections."""
    projects = chapter.dataset.projects
    skipped_titles_by_reason: dict[str, list[str]] = {}
    for section, reason in chapter.unmet_requirements.items():
        if reason:
            skipped_titles_by_reason.setdefault(reason, []).append(section.title)
    return environment.get_template("data-set.jinja").render(
        title=title(projects),
        is_simulated=projects.simulated,
        load_summary=" ".join(provenance.describe_loaded_data(projects)[1:]),
        warnings=projects.account.warnings,
        supported_sections=chapter.supported_sections,
        skipped_titles_by_reason=skipped_titles_by_reason,
        has_sized_tasks=projects.kind != "projects" and not projects.sizes.empty,
        has_predictions=f"{chapter.directory_name}/predictions.csv" in files,
    )


def _render_text_sources(
    chapters: Sequence[StudyChapter], pages: Sequence[NotebookPage], files: Mapping[str, bytes]
) -> dict[str, str]:
    """Return `_toc.yml` and the Markdown pages, by relative path. They describe the `files`."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(BOOK_DIRECTORY / "study"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    environment.filters["escape_markdown"] = escape_markdown
    methods_text = files["methods.txt"].decode()
    texts = {"about.md": environment.get_template("about.jinja").render(methods_text=methods_text)}
    if not any(page.name == "verdicts" for page in pages):
        texts["verdicts.md"] = environment.get_template("no-verdicts.jinja").render()
    toc_entries: list[dict[str, Any]] = [{"file": "verdicts"}]
    for chapter in chapters:
        index_name = f"{chapter.directory_name}/index"
        texts[f"{index_name}.md"] = _render_chapter_index(environment, chapter, files)
        toc_entry: dict[str, Any] = {"file": index_name}
        if chapter.pages:
            toc_entry["sections"] = [{"file": page.name} for page in chapter.pages]
        toc_entries.append(toc_entry)
    toc_entries.append({"file": "about"})
    toc = {"format": "jb-book", "root": "index", "chapters": toc_entries}
    return texts | {"_toc.yml": json.dumps(toc, ensure_ascii=False)}


def _render_result_files(chapters: Sequence[StudyChapter]) -> dict[str, bytes]:
    """Return results.json, methods.*, and each chapter's rows.csv and predictions.csv."""
    datasets = {chapter.dataset.entry.key: chapter.dataset for chapter in chapters}
    checksums = {key: compute_source_checksum(dataset.entry) for key, dataset in datasets.items()}
    projects_by_key = {key: dataset.projects for key, dataset in datasets.items()}
    document = serialize_study_results(projects_by_key)
    document["provenance"] = provenance.build_provenance_record([]) | {"sha256": checksums}
    methods_paragraph = write_study_methods(
        [create_analysis(projects) for projects in projects_by_key.values()],
        modelled=any(
            not get_unmet_model_requirement(projects) for projects in projects_by_key.values()
        ),
        pooled=bool(document["pools"]),
    )
    files = {"results.json": to_json(document).encode()} | build_methods_files(methods_paragraph)
    for chapter in chapters:
        projects = chapter.dataset.projects
        files[f"{chapter.directory_name}/rows.csv"] = encode_row_status_csv(
            projects.rows, simulated=projects.simulated
        )
        if (table := build_predictions_table(projects)) is not None:
            files[f"{chapter.directory_name}/predictions.csv"] = encode_table_csv(table)
    return files


def _stage_study(
    source_directory: Path,
    chapters: Sequence[StudyChapter],
    pages: Sequence[NotebookPage],
    notebooks: Mapping[str, Any],
) -> dict[str, bytes]:
    """Write Jupyter Book's sources, and return the study's results, baselines and notebooks."""
    for name in ("_static", "_templates"):
        shutil.copytree(
            BOOK_DIRECTORY / name, source_directory / name, copy_function=shutil.copyfile
        )
    shutil.copyfile(BOOK_DIRECTORY / "references.bib", source_directory / "references.bib")
    files = stage_pages(source_directory, pages, notebooks, is_book=False)
    files |= _render_result_files(chapters)
    for relative_path, text in _render_text_sources(chapters, pages, files).items():
        path = source_directory / relative_path
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8")
    for page in pages:
        notebook = nbformat.from_dict(notebooks[page.name])
        baseline_text = serialize_baseline(extract_page_summaries(page.name, notebook))
        files[f"{_BASELINES_DIRECTORY_NAME}/{page.name}.json"] = baseline_text.encode()
        notebook_text = nbformat.writes(make_standalone_notebook(notebook, page.parameters))
        file_stem = page.name.replace("/", "-")
        files[f"notebooks/{file_stem}.ipynb"] = notebook_text.encode()
    return files


def build_study(
    sources: Sequence[str],
    options: Mapping[str, Any],
    output_directory: Path,
    progress: ProgressCallback,
) -> tuple[list[str], list[str]]:
    """Build a study's site, executing only the pages whose inputs have changed.

    Parameters
    ----------
    sources
        Data files, data set names, or TOML files of cards.
    options
        Read options that apply to every data set.
    output_directory
        The study's directory.
    progress
        Called with a description of the step, the completed count and the total count.

    Returns
    -------
    executed_page_names
        The pages that were executed, and not taken from the cache.
    notices
        Messages for the user: renamed output files, data warnings, and which data are simulated.

    Raises
    ------
    InputError
        If a data set cannot be read, or `output_directory` has conflicting files.
    RunError
        If a notebook or Jupyter Book fails.
    """
    validate_output_directory(
        output_directory, "study", ["index.html", "results.json", CARDS_FILENAME]
    )
    progress("reading the data", 0, 0)
    datasets = read_study_datasets(sources, options)
    chapters = build_study_chapters(datasets)
    pages = list_study_pages(chapters)
    cards_text = format_study_cards(datasets, output_directory)
    # A page is stale if the card or the file of one of its data sets has changed.
    source_fingerprints = {}
    for dataset in datasets:
        card_text = format_study_cards([dataset], output_directory)
        checksum = compute_source_checksum(dataset.entry)
        source_fingerprints[dataset.entry.key] = f"{card_text} {checksum}"

    def stage_sources(source_directory: Path, notebooks: Mapping[str, Any]) -> dict[str, bytes]:
        files = _stage_study(source_directory, chapters, pages, notebooks)
        return files | {CARDS_FILENAME: cards_text.encode()}

    with _create_working_directory(datasets) as working_directory:
        site = SiteSpec(
            kind="study",
            pages=pages,
            config_path=BOOK_DIRECTORY / "study" / "_config.yml",
            stage_sources=stage_sources,
            hash_source=source_fingerprints.get,
            working_directory=working_directory,
        )
        executed_page_names, notices = build_site(site, output_directory, progress)
    for dataset in datasets:
        projects = dataset.projects
        notices += [f"{projects.name}: {warning}" for warning in projects.account.warnings]
    simulated_projects = [dataset.projects for dataset in datasets if dataset.projects.simulated]
    if simulated_projects:
        notices.append(provenance.format_simulation_notice(simulated_projects))
    return executed_page_names, notices


def _describe_modified_files(output_directory: Path) -> list[str]:
    """Return a message for each output file that no longer has its checksum in the manifest.

    `cards.toml` is exempt: it is meant to be edited, and executing the notebooks checks its effect.
    """
    checksums = read_manifest(output_directory).files
    return [
        f"{relative_path} is not as it was written: it has been edited or removed."
        for relative_path, checksum in checksums.items()
        if relative_path != CARDS_FILENAME
        and not relative_path.startswith((".", "_"))
        and not is_file_unmodified(output_directory / relative_path, checksum)
    ]


def check_study(
    sources: Sequence[str],
    options: Mapping[str, Any],
    output_directory: Path,
    progress: ProgressCallback,
) -> tuple[list[BaselineComparison], list[str]]:
    """Execute every page of a built study again, and compare it with its baseline.

    Parameters
    ----------
    sources
        As for `build_study`. If empty, the study's `cards.toml` is used.
    options, progress
        As for `build_study`.
    output_directory
        The study's directory. Nothing is written to it.

    Returns
    -------
    comparisons
        One comparison per table and figure, and one for each page's sentences.
    problems
        A message for each output that differs, and for each file that was edited or removed.

    Raises
    ------
    InputError
        If `output_directory` has no study, or a data set cannot be read.
    """
    baselines_directory = output_directory / _BASELINES_DIRECTORY_NAME
    if not (baselines_directory / "index.json").is_file():
        raise InputError(
            f"--out {output_directory} contains no study to check. "
            "Run the command without --check first."
        )
    progress("reading the data", 0, 0)
    datasets = read_study_datasets(sources or [str(output_directory / CARDS_FILENAME)], options)
    pages = list_study_pages(build_study_chapters(datasets))
    with (
        _create_working_directory(datasets) as working_directory,
        start_kernel_pool(progress, len(pages), working_directory) as kernel_pool,
    ):
        executions = kernel_pool.execute_pages(pages)
    summaries = {
        page_name: extract_page_summaries(page_name, execution.notebook)
        for page_name, execution in executions.items()
    }
    comparisons = compare_baselines(read_baselines(baselines_directory), summaries)
    problems = describe_baseline_differences(comparisons)
    problems += _describe_modified_files(output_directory)
    return comparisons, problems
