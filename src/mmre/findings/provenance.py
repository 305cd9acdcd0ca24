"""Provenance of a result: the input columns, the rows used, the version and the seed."""

from collections.abc import Iterable, Sequence
from importlib.metadata import version
from typing import Any

from mmre.data import LoadSummary, Projects
from mmre.findings.wording import counted, get_column_caption, joined

# The seed of all random draws in the commands.
DEFAULT_SEED = 0


def format_simulation_notice(simulated_datasets: Iterable[Projects]) -> str:
    """Return a notice that names `simulated_datasets` as synthetic data."""
    names = joined(dict.fromkeys(projects.name for projects in simulated_datasets))
    return f"Simulated data: {names}. Results from it show the method, and reproduce nothing."


def marked(data: Projects) -> str:
    """Return the paragraph prefix "(Simulated.)" if `data` is synthetic, or else ""."""
    return "(Simulated.)" if data.simulated else ""


def describe_corrections(datasets: Iterable[Projects]) -> str:
    """Describe the corrected cells of `datasets`, or return "" if there are none.

    For one data set, the text lists each cell. For several, it lists the corrected data sets.
    """
    datasets = list(datasets)
    cells = [cell for projects in datasets for cell in projects.corrections]
    if not cells:
        return ""
    corrected_names = joined(projects.name for projects in datasets if projects.corrections)
    details = f": {joined(cells)}" if len(datasets) == 1 else f", in {corrected_names}"
    return (
        f"We changed {counted(len(cells), 'cell')} to what Stensrud et al. seem to have "
        f"analysed{details}. Setting corrections=False gives the public values."
    )


def _format_column_name(projects: Projects, column_name: object) -> str:
    """Return "caption (column_name)", or only the caption if the two are equal ignoring case."""
    caption = get_column_caption(column_name, projects)
    if caption.lower() == str(column_name).lower():
        return caption
    return f"{caption} ({column_name})"


def describe_dropped_rows(summary: LoadSummary) -> str:
    """Return a sentence with the count of excluded rows per reason, or "" if there are none."""
    reasons = "; ".join(f"{reason} ({count:,})" for reason, count in summary.dropped.items())
    return f"Left out: {reasons}." if reasons else ""


def _describe_backlog_rows(summary: LoadSummary) -> list[str]:
    """Return sentences on the used and excluded rows of a backlog file."""
    row_counts = (
        f"Open tasks: used {summary.used:,} of {counted(summary.read, 'row')} of their own file."
    )
    return [row_counts, *filter(None, [describe_dropped_rows(summary)]), *summary.notes]


def get_load_warnings(projects: Projects) -> tuple[str, ...]:
    """Return the warnings from loading `projects`, followed by those of its backlog."""
    backlog_warnings = projects.backlog.account.warnings if projects.backlog else ()
    return (*projects.account.warnings, *backlog_warnings)


def describe_loaded_data(projects: Projects) -> list[str]:
    """Return sentences on the column roles, the unit, and the used and excluded rows."""
    columns_by_role = {
        "Actual": [projects.actual.name],
        "Estimate": projects.estimates,
        "Size": projects.sizes,
    }
    optional_columns = {"Group": projects.groups, "Task": projects.tasks, "Date": projects.dates}
    columns_by_role |= {
        role: [column.name] for role, column in optional_columns.items() if column is not None
    }
    text_by_role = {
        role: ", ".join(_format_column_name(projects, name) for name in column_names)
        for role, column_names in columns_by_role.items()
    }
    summary = projects.account
    unit = projects.unit or "not stated"
    return [
        f"{projects.name}.",
        *(f"{role}: {text.removesuffix('.')}." for role, text in text_by_role.items() if text),
        f"Unit: {unit}.",
        f"Used {summary.used:,} of {counted(summary.read, 'row')}.",
        *filter(None, [describe_dropped_rows(summary)]),
        *summary.notes,
        *(_describe_backlog_rows(projects.backlog.account) if projects.backlog else []),
        *filter(None, [describe_corrections([projects])]),
    ]


def build_provenance_record(
    checksums: Sequence[str | None], seed: int = DEFAULT_SEED
) -> dict[str, Any]:
    """Return the `provenance` object of the JSON output.

    Parameters
    ----------
    checksums
        The SHA-256 of each input file, with None for a pipe.
    seed
        The seed of the result.

    Returns
    -------
    dict
        `version`, `seed` and `sha256`. The last is a string for one file, a list for several, and
        None for no file.
    """
    sha256 = list(checksums) if len(checksums) > 1 else next(iter(checksums), None)
    return {"version": version("mmre"), "seed": seed, "sha256": sha256}


def describe_provenance(checksums: Sequence[str | None], seed: int = DEFAULT_SEED) -> str:
    """Return the version, `seed` and `checksums` as text. A pipe's checksum is None."""
    text = f"Made with mmre {version('mmre')} and seed {seed}."
    if any(checksums):
        checksum_list = joined(checksum or "unknown" for checksum in checksums)
        text += f" The input's SHA-256 is {checksum_list}."
    return text
