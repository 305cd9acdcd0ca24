"""Load `Projects` from catalogue names, files or DataFrames. All reading starts here."""

import difflib
import os
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from mmre.data import (
    NO_COLUMN,
    Backlog,
    CatalogueEntry,
    Projects,
    ReadOptions,
    compute_file_checksum,
    fetch_dataset,
    find_catalogue_entry,
    find_local_file,
    format_download_failure,
    load_catalogue,
    merge_options,
    normalize_options,
    parse_boolean_option,
    read_catalogue_entries,
)
from mmre.errors import AmbiguousInputError, InputError
from mmre.io.formats.files import WORKBOOK_SUFFIXES, read_table_file
from mmre.io.inference.state import (
    ORIGIN_CATALOGUE,
    ORIGIN_OPTION,
    ORIGIN_SAVED_CARD,
    InferenceState,
)
from mmre.io.parsing.amounts import parse_budget
from mmre.io.parsing.efforts import parse_efforts
from mmre.io.rows.row_status import ParsedTable, classify_rows
from mmre.io.rows.states import WILDCARD_STATE, parse_task_states
from mmre.io.rows.to_projects import build_projects
from mmre.io.table import SourceTable, build_table_from_frame
from mmre.paths import DATA_DIRECTORY
lazy from mmre.data import simulate_dataset
lazy from mmre.io.backlog import parse_backlog_table
lazy from mmre.io.formats.concatenation import combine_tables
lazy from mmre.io.inference.pipeline import infer_and_parse_table

EXAMPLE_SOURCE_NAME = "example"
type DataSource = str | Path | pd.DataFrame | CatalogueEntry
type DataSources = DataSource | Sequence[DataSource]
# The card of a checksum-verified file is exhaustive: these options are not inferred if it omits
# them, and any state that it does not list counts as finished.
_VERIFIED_FILE_DEFAULTS = dict.fromkeys(["id", "group", "date", "parent", "outline"], NO_COLUMN)


def _find_source_entry(source: DataSource) -> CatalogueEntry | None:
    """Return the catalogue entry for `source`, or None. An existing file takes precedence."""
    if isinstance(source, CatalogueEntry):
        return source
    is_name = not isinstance(source, pd.DataFrame) and not os.path.isfile(source)  # noqa: PTH113
    return find_catalogue_entry(str(source)) if is_name else None


def _expand_path(source: str | Path) -> Path:
    """Expand a leading ~ or the name "example", unless `source` is an existing file."""
    # Unlike the methods of `Path`, `os.path` does not raise for "~tasks.csv" or a very long name.
    if os.path.isfile(source):  # noqa: PTH113
        return Path(source)
    if source == EXAMPLE_SOURCE_NAME:
        return DATA_DIRECTORY / "example.csv"
    return Path(os.path.expanduser(source))  # noqa: PTH111


def compute_source_checksum(source: str | CatalogueEntry) -> str | None:
    """Return the SHA-256 checksum of the file that `source` refers to, or None if it is absent."""
    entry = _find_source_entry(source)
    path = find_local_file(entry) if entry else _expand_path(str(source))
    if not path or not path.is_file():
        return None
    if entry and entry.sha256:
        return entry.sha256
    return compute_file_checksum(path)


def read_source_table(
    source: DataSource, options: ReadOptions, read_all_columns: bool = False
) -> SourceTable:
    """Return the unparsed cells of a file or DataFrame. See `read_table_file` for the options."""
    if isinstance(source, pd.DataFrame):
        if options.sheet is not None:
            raise InputError(
                f"sheet={options.sheet!r} needs a workbook, but the source is a DataFrame."
            )
        return build_table_from_frame(source, "The table")
    return read_table_file(resolve_source_path(str(source)), options, read_all_columns)


def resolve_source_path(source: str) -> Path:
    """Return the path of the existing file that `source` names.

    Raises
    ------
    InputError
        If `source` is a directory or a catalogue name, or does not exist.
    """
    path = _expand_path(source)
    if os.path.isdir(path):  # noqa: PTH112
        raise InputError(f"{source} is a directory. Pass the files that it contains.")
    if _find_source_entry(source):
        raise InputError(f"{source} is a catalogue data set. Only files can be combined.")
    if not os.path.exists(path):  # noqa: PTH110
        known_names = [EXAMPLE_SOURCE_NAME, *load_catalogue()]
        close_matches = difflib.get_close_matches(str(source).lower(), known_names, n=1)
        if close_matches:
            hint = f"Did you mean {close_matches[0]}?"
        else:
            hint = f"Known names: {', '.join(known_names)}."
        raise InputError(f"There is no file or data set called {source}. {hint}")
    return path


def _read_saved_options(card_path: str | Path, sources: Sequence[DataSource]) -> Mapping[str, Any]:
    """Return the options of the only card in `card_path`, or of the one that matches a source."""
    entries = list(read_catalogue_entries(_expand_path(card_path)).values())
    names = [Path(source).name for source in sources if isinstance(source, str | os.PathLike)]
    names += [Path(source.file).name for source in sources if isinstance(source, CatalogueEntry)]
    matches = [entry for entry in entries if Path(entry.file).name in names or entry.key in names]
    if len(entries) > 1 and len(matches) != 1:
        raise InputError(
            f"{card_path} has {len(entries)} cards, and {len(matches)} match the source. "
            "Exactly one must have the source's file name as its `file`."
        )
    return (matches or entries)[0].columns


def create_inference_state(
    sources: Sequence[DataSource], options: Mapping[str, Any]
) -> InferenceState:
    """Merge the read options from the catalogue, a saved card and the caller.

    Parameters
    ----------
    sources
        The sources to read. A catalogue entry supplies options only if it is the sole source.
    options
        Read options by name, and optionally `card`, the path of a saved card. The options are
        merged into the card's, and the result overrides the catalogue entry's.

    Returns
    -------
    InferenceState
        The merged options with the origin of each. Its `table` is not set yet.
    """
    entry = _find_source_entry(sources[0]) if len(sources) == 1 else None
    explicit_options = normalize_options(
        {name: value for name, value in options.items() if name != "card"}
    )
    card_path = options.get("card")
    saved_options = normalize_options(_read_saved_options(card_path, sources)) if card_path else {}
    checksum_verified = entry is not None and bool(entry.sha256 or not entry.file)
    catalogue_options = {
        **(_VERIFIED_FILE_DEFAULTS if checksum_verified else {}),
        **(entry.columns if entry else {}),
    }
    merged_options = catalogue_options | merge_options(saved_options, explicit_options)
    if checksum_verified:
        merged_options = merge_options(merged_options, {"finished": WILDCARD_STATE})
    origins = (
        dict.fromkeys(merged_options, ORIGIN_CATALOGUE)
        | dict.fromkeys(saved_options, ORIGIN_SAVED_CARD)
        | dict.fromkeys(explicit_options, ORIGIN_OPTION)
    )
    state = InferenceState(ReadOptions.from_mapping(merged_options), origins, checksum_verified)
    state.saved_options = ReadOptions.from_mapping(saved_options)
    return state


def _apply_corrections(table: SourceTable, entry: CatalogueEntry) -> SourceTable:
    """Return a copy of `table` with the cell values of `entry.corrections`."""
    columns = dict(table.columns)
    for correction in entry.corrections:
        column = columns[correction.column]
        cells = column.text.copy()
        cells.iloc[correction.row - 1] = f"{correction.value:g}"
        columns[column.name] = replace(column, cells=cells)
    return replace(table, columns=columns)


def _normalize_sources(source: DataSources) -> list[DataSource]:
    """Convert one source or a sequence of sources to a non-empty list."""
    is_single = isinstance(source, str | os.PathLike | pd.DataFrame | CatalogueEntry)
    sources: list[Any] = [source] if is_single else list(source)  # type: ignore[arg-type]
    if not sources:
        raise InputError(f"source must contain at least one file, but is {source!r}.")
    return sources


def _parse_without_inference(state: InferenceState) -> ParsedTable:
    """Parse `state.table` with `state.options`, which must be complete.

    This avoids the lazy import of the inference rules, which are half of the reader's code.
    """
    efforts = parse_efforts(state.table, state.options)
    task_states = parse_task_states(state.table, state.options)
    row_status = classify_rows(state.table, state.options, efforts, task_states, is_backlog=False)
    return ParsedTable(state, efforts, task_states, row_status)


def _read_entry(
    entry: CatalogueEntry, state: InferenceState, corrections: bool, read_all_columns: bool
) -> Projects:
    """Read the dataset of `entry`, or simulate one if its file is unavailable."""
    fetch_result = fetch_dataset(entry)
    path = fetch_result.path
    applied_corrections = entry.corrections if corrections and path else ()
    if path:
        state.table = read_table_file(path, state.options, read_all_columns)
    else:
        state.table = build_table_from_frame(simulate_dataset(entry), entry.title)
    if applied_corrections:
        state.table = _apply_corrections(state.table, entry)
    has_complete_options = (
        entry.complete
        and state.checksum_verified
        and set(state.origins.values()) == {ORIGIN_CATALOGUE}
    )
    parse_table = _parse_without_inference if has_complete_options else infer_and_parse_table
    projects = build_projects(parse_table(state), read_all_columns)
    warnings = list(projects.account.warnings)
    if fetch_result.error_message:
        warnings.insert(0, format_download_failure(entry.title, fetch_result.error_message))
    uses_entry_actual = projects.actual.name == entry.columns.get("actual")
    return replace(
        projects,
        name=entry.title,
        key=entry.key if entry is find_catalogue_entry(entry.key) else None,
        kind=entry.kind or projects.kind,
        captions=entry.captions,
        account=replace(projects.account, warnings=tuple(warnings)),
        unit=entry.unit if uses_entry_actual and entry.unit else projects.unit,
        simulated=path is None or _is_example_file(path),
        checksums=(entry.sha256 or compute_file_checksum(path),) if path else (),
        corrections=tuple(map(str, applied_corrections)),
    )


def _is_example_file(path: Path) -> bool:
    return path.resolve() == DATA_DIRECTORY / "example.csv"


def read_sources(
    sources: list[DataSource], state: InferenceState, corrections: bool, read_all_columns: bool
) -> Projects:
    """Read `sources` as one dataset.

    Parameters
    ----------
    sources
        One catalogue name or entry, or any number of files and DataFrames.
    state
        The result of `create_inference_state`. It is updated in place with the table and the
        inferred options.
    corrections
        Whether to apply the cell corrections of a catalogue entry.
    read_all_columns
        Whether to read every column and keep it in `Projects.frame`.

    Raises
    ------
    InputError
        If a source cannot be read. `AmbiguousInputError` if an option cannot be inferred.
    """
    files = [source for source in sources if isinstance(source, str | os.PathLike)]
    for name in [*files, *(source.key for source in sources if isinstance(source, CatalogueEntry))]:
        # The book build records this audit event to track the data dependencies of each page.
        sys.audit("mmre.load", str(name))
    if len(sources) == 1 and (entry := _find_source_entry(sources[0])):
        return _read_entry(entry, state, corrections, read_all_columns)
    state.table = combine_tables(
        [read_source_table(source, state.options, read_all_columns) for source in sources]
    )
    paths = [_expand_path(str(file)) for file in files]
    return replace(
        build_projects(infer_and_parse_table(state), read_all_columns),
        simulated=any(map(_is_example_file, paths)),
        checksums=tuple(map(compute_file_checksum, paths)),
    )


def read_open_tasks(source: DataSource, history: Projects, **options: Any) -> Backlog:
    """Read a table of open tasks as a `Backlog`.

    Parameters
    ----------
    source
        The file or DataFrame of open tasks.
    history
        The finished tasks, whose column names and unit the backlog uses.
    **options
        The read options that `history` was read with.
    """
    history_state = create_inference_state([Path(history.rows["file"].iloc[0]).absolute()], options)
    column_names = (
        str(history.actual.name),
        *history.estimates,
        *history.sizes,
        *history_state.options.referenced_column_names,
    )
    is_workbook = str(source).lower().endswith(WORKBOOK_SUFFIXES)
    sheet = history_state.options.sheet if is_workbook else None
    # The names are passed as `estimate` only so that header detection recognizes them.
    table = read_source_table(source, ReadOptions(sheet=sheet, estimate=column_names))
    return parse_backlog_table(table, history, history_state)


def read_with_backlog_and_budget(
    sources: list[DataSource],
    options: Mapping[str, Any],
    *,
    corrections: bool = True,
    read_all_columns: bool = False,
    requires_min_rows: bool = True,
) -> Projects:
    """Read `sources` as one dataset, and attach a backlog and a budget if they are given.

    Parameters
    ----------
    sources, corrections, read_all_columns
        As for `read_sources`.
    options
        Read options by name, and optionally `card`, `open_file` and `budget`.
    requires_min_rows
        Whether too few finished rows raise `InputError`.

    Returns
    -------
    Projects
        With `backlog` read from `open_file`, and `budget` converted to the unit of the actuals.
    """
    read_options = dict(options)
    open_file = read_options.pop("open_file", None)
    budget = read_options.pop("budget", None)
    state = create_inference_state(sources, read_options)
    state.requires_min_rows = requires_min_rows
    if open_file is not None:
        state.options = replace(state.options, open_where=())
    projects = read_sources(sources, state, corrections, read_all_columns)
    if open_file is not None:
        projects = replace(projects, backlog=read_open_tasks(open_file, projects, **read_options))
    if budget is not None:
        # An inferred or saved decimal separator describes the file, not the command line.
        budget_options = replace(projects.card, decimal=read_options.get("decimal"))
        projects = replace(projects, budget=parse_budget(budget, projects.unit, budget_options))
    # Arrow's pool would otherwise retain the cells' memory, which the analysis cannot reuse.
    pa.default_memory_pool().release_unused()
    return projects


def load(
    source: DataSources,
    *,
    corrections: bool = True,
    frame: bool = True,
    catalogue: str | Path | None = None,
    **options: Any,
) -> Projects:
    """Read a file, a DataFrame or a data set of the catalogue, as the commands do.

    Unlike the functions on arrays, ``load`` excludes unusable rows instead of raising an error.

    Parameters
    ----------
    source
        A path, a DataFrame or a catalogue name. A list of paths or DataFrames is concatenated
        into one data set.
    corrections
        If ``False``, a catalogue data set is read as distributed, without its known corrections.
    frame
        If ``False``, the result's ``frame`` is empty, which is faster on a large file.
    catalogue
        The path of a card file, such as ``"cards.toml"``. If it is given, ``source`` is the name
        of a card in that file.
    **options
        The options of ``mmre score``, such as ``actual="Effort"``,
        ``estimate=["Expert", "Model"]`` or ``card="tasks.toml"``. ``--open`` is ``open_file``.

    Returns
    -------
    Projects
        The usable rows. Its ``rows`` states whether each input row was used and why, and its
        ``frame`` has every column of the used rows.

    Raises
    ------
    ValueError
        If the source cannot be read, or if it is ambiguous and no option resolves the ambiguity.

    Examples
    --------
    >>> table = pd.DataFrame({"Estimate": ["1d", "2h", "3h", "?"], "Actual": [9, 2, 4, 5]})
    >>> projects = load(table)
    >>> projects.estimates["Estimate"].tolist(), projects.account.dropped
    ([8.0, 2.0, 3.0], {'Estimate is missing': 1})
    """
    if catalogue is not None:
        entries = read_catalogue_entries(_expand_path(catalogue))
        if not isinstance(source, str) or source not in entries:
            card_names = ", ".join(entries)
            received = repr(source) if isinstance(source, str) else f"a {type(source).__name__}"
            raise InputError(
                f"{catalogue} has cards only for {card_names}, but source is {received}."
            )
        source = entries[source]
    corrections = parse_boolean_option("corrections", corrections)
    return read_with_backlog_and_budget(
        _normalize_sources(source), options, corrections=corrections, read_all_columns=frame
    )


def infer_read_options(sources: list[Any], **options: Any) -> InferenceState:
    """Infer the read options of `sources`, and return ambiguities instead of raising them.

    Parameters
    ----------
    sources
        As for `read_sources`.
    **options
        As for `create_inference_state`.

    Returns
    -------
    InferenceState
        The options that could be inferred, and the unresolved `ambiguities`.
    """
    state = create_inference_state(sources, options)
    try:
        read_sources(sources, state, corrections=True, read_all_columns=False)
    except AmbiguousInputError as error:
        state.ambiguities = error.ambiguities
    return state
