"""Functions with which the papers' notebooks compare results with the published values."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from mmre.data import LoadSummary, Projects, ReadOptions, load_catalogue
from mmre.data.printed import load_published_values
from mmre.errors import InputError
from mmre.findings import get_unmet_model_requirement
from mmre.findings.wording import get_column_caption, join_sentences, number, with_unit
from mmre.presentation import show
from mmre.presentation.published_cells import SUSPECTED_MISPRINT_MARK, CheckedValue
from mmre.rendering import format_plot_label
from mmre.statistics import MIN_TASK_ATTEMPTS

# Stensrud et al. order their data sets this way in each series of tables and figures.
SETS = ("accenture-erp", "albrecht", "kemerer", "finnish", "dmr")
_SERIES_OFFSETS = {key: index for index, key in enumerate(SETS)} | {"developers": 0}
_NUMBER_FORMATS = {"N": ",.0f", "P": ".3f", "R-Sq": ".1f", "R-Sq(adj)": ".1f"}
_NUMBER_FORMATS |= dict.fromkeys(["T", "MMRE", "MARL"], ".2f")


def _list_size_column_names(data: Projects) -> list[str]:
    """Return "size", "size2" and so on, one name for each size column of `data`."""
    size_count = data.sizes.shape[1]
    return ["size", *(f"size{suffix}" for suffix in range(2, size_count + 1))][:size_count]


def frame(data: Projects, *, to_fit: bool = True, with_group: bool = False) -> pd.DataFrame:
    """Return the sizes and efforts of `data` under standard column names.

    Parameters
    ----------
    data
        The result of `mmre.load`.
    to_fit
        Whether to reject data on which the paper's model and tests would report rounding error as
        a finding.
    with_group
        Whether to add a `group` column, if `data` has groups.

    Returns
    -------
    DataFrame
        One row per project, with the columns `size` (then `size2` and so on) and `effort`.

    Raises
    ------
    InputError
        If `data` has no size column, or if `to_fit` is true and the model cannot be fitted.
    """
    if data.sizes.empty:
        raise InputError(f"This needs a size: set `size` to a column of {data.name}.")
    if to_fit and (unmet_requirement := get_unmet_model_requirement(data)):
        raise InputError(f"The paper's method cannot be run on {data.name}: {unmet_requirement}.")
    sizes = data.sizes.set_axis(_list_size_column_names(data), axis="columns")
    projects = sizes.assign(effort=data.actual)
    if with_group and data.groups is not None:
        projects["group"] = data.groups
    return projects


def attempts(data: Projects) -> pd.DataFrame:
    """Return the columns `task` and `effort`, for tasks with at least `MIN_TASK_ATTEMPTS` rows.

    Raises
    ------
    InputError
        If `data` has no task column, or no task has enough rows.
    """
    if data.tasks is None:
        raise InputError(f"{data.name} has no repeated tasks: set `task` to its column of tasks.")
    rows = pd.DataFrame({"task": data.tasks, "effort": data.actual})
    rows = rows[rows.groupby("task")["effort"].transform("size") >= MIN_TASK_ATTEMPTS]
    if rows.empty:
        raise InputError(
            f"This needs a task with at least {MIN_TASK_ATTEMPTS} rows, but {data.name} has none."
        )
    return rows


def described(rows: pd.DataFrame, data: Projects | None) -> Projects:
    """Return the data set that captions should name as the source of `rows`.

    Parameters
    ----------
    rows
        The result of `frame` or `attempts`, or a reader's replacement with the same columns.
    data
        The data set that the notebook loaded, if any.

    Returns
    -------
    Projects
        `data` if `rows` is unchanged, and otherwise a new data set named "your data". Rows that
        were selected from simulated data stay marked as simulated.
    """
    sizes = rows.filter(regex=r"^size\d*$")
    column_names = [*sizes, "effort"] if len(sizes.columns) else ["task", "effort"]
    if data is not None:
        loaded_rows = frame(data, to_fit=False) if len(sizes.columns) else attempts(data)
        if rows[column_names].equals(loaded_rows):
            return data
    return Projects(
        name="your data",
        actual=rows["effort"],
        estimates=rows[[]],
        sizes=sizes,
        labels=rows.index.to_series(name="Row"),
        account=LoadSummary(read=len(rows), used=len(rows), dropped={}),
        groups=rows.get("group"),
        tasks=rows.get("task"),
        simulated=data is not None and data.simulated and rows["effort"].isin(data.actual).all(),
    )


def estimated(data: Projects) -> pd.DataFrame:
    """Return the columns `actual` and `estimate`, for the rows whose first estimate is positive.

    Raises
    ------
    InputError
        If `data` has no estimate column.
    """
    if data.estimates.empty:
        raise InputError(f"This needs an estimate: set `estimate` to a column of {data.name}.")
    rows = pd.DataFrame({"actual": data.actual, "estimate": data.estimates.iloc[:, 0]})
    return rows[rows["estimate"] > 0]


def labels(data: Projects) -> dict[str, str]:
    """Return an axis label for each size column of `frame(data)`, `effort` and `predicted`."""
    size_labels = [format_plot_label(get_column_caption(column, data)) for column in data.sizes]
    effort_labels = {
        "effort": with_unit("Effort", data),
        "predicted": with_unit("Predicted effort", data),
    }
    return dict(zip(_list_size_column_names(data), size_labels, strict=True)) | effort_labels


def _has_catalogue_columns(data: Projects) -> bool:
    """Return whether `data` is a catalogue data set with its default actual and size columns."""
    if data.key is None:
        return False
    default_options = ReadOptions.from_mapping(dict(load_catalogue()[data.key].columns))
    return data.actual.name == default_options.actual and tuple(data.sizes) == default_options.size


def name(kind: str, first: int, data: Projects) -> str | None:
    """Return the paper's name for the table or figure of `data` in a series.

    Parameters
    ----------
    kind
        "Table" or "Figure".
    first
        The number of the first item in the series.
    data
        The result of `mmre.load`.

    Returns
    -------
    str or None
        For example, "Table 8" for "Table", 6 and Kemerer. None if `data` is not one of the papers'
        data sets with its default columns.
    """
    if data.key not in _SERIES_OFFSETS or not _has_catalogue_columns(data):
        return None
    item_number = first + _SERIES_OFFSETS[data.key]
    return f"{kind} {item_number}"


def _build_checked_value(
    published_record: Any, value: float, data: Projects | None
) -> CheckedValue:
    """Pair `value` with `published_record`. A value from simulated data is discarded."""
    if data is None:
        return CheckedValue(published_record, float(value))
    computed_value = None if data.simulated else float(value)
    return CheckedValue(published_record, computed_value, bool(data.corrections))


def _compare_with_published_table(
    values: pd.DataFrame, table_name: str, data: Projects
) -> pd.DataFrame | None:
    """Pair each cell of `values` with the cell at the same position in the published table.

    Returns a `CheckedValue` for each published cell and "" elsewhere, or None if the shapes differ.
    """
    published = load_published_values()
    published = published[(published["dataset"] == data.key) & (published["where"] == table_name)]
    row_labels = list(published["row"].unique())
    column_labels = list(published["column"].unique())
    if values.shape != (len(row_labels), len(column_labels)):
        return None
    cells = pd.DataFrame("", values.index, values.columns, dtype=object)
    for record in published.to_dict("records"):
        position = row_labels.index(record["row"]), column_labels.index(record["column"])
        cells.iloc[position] = _build_checked_value(record, values.iloc[position], data)
    return cells


def _list_checked_values(cells: pd.DataFrame) -> list[CheckedValue]:
    return [cell for cell in cells.to_numpy().ravel() if isinstance(cell, CheckedValue)]


def _describe_errata_links(cells: pd.DataFrame) -> str:
    """Return the sentence that explains the marks and links in `cells`, or "" if there are none."""
    errata_cells = [
        cell for cell in _list_checked_values(cells) if cell.published_record["evidence"]
    ]
    if any(cell.is_suspected_misprint for cell in errata_cells):
        return (
            f"{SUSPECTED_MISPRINT_MARK} marks a suspected misprint, "
            "and links to our reason in the errata."
        )
    if any(cell.computed_value is None for cell in errata_cells):
        return "A linked value has a note in the errata."
    if errata_cells:
        return "Where the print differs, its value is in brackets, and links to the errata."
    return ""


def _describe_match_count(cells: pd.DataFrame) -> str:
    """Return the sentence that says how many checkable `cells` match the published values."""
    checkable_cells = [cell for cell in _list_checked_values(cells) if cell.is_checkable]
    checkable_count = len(checkable_cells)
    match_count = sum(cell.is_match for cell in checkable_cells)
    if match_count == checkable_count:
        return f"All {match_count} checkable figures match the print."
    return f"{match_count} of {checkable_count} checkable figures match the print."


def table(
    frame: pd.DataFrame,
    name: str | None,
    caption: str,
    *,
    data: Projects,
    bold: Callable[[pd.DataFrame], pd.DataFrame] = pd.DataFrame.isna,
) -> None:
    """Display a table, and compare each cell with the published value.

    For simulated data, the published table is displayed first, and then the computed one.

    Parameters
    ----------
    frame
        The computed values, with rows and columns in the order of the published table.
    name
        The published table's name, such as "Table 8". If it is None, or the shapes differ, the
        values are displayed without a comparison.
    caption
        Plain text.
    data
        The data set from which the values were computed.
    bold
        A function from a table to a boolean mask of the cells to emphasize.
    """
    checked_cells = None if name is None else _compare_with_published_table(frame, name, data)
    computed_cells = frame.astype(object).where(frame.notna(), "")
    bold_mask = bold(frame) & frame.notna()
    if name is None or checked_cells is None:
        show.table(
            computed_cells, caption, caption, data=data, styles=_NUMBER_FORMATS, bold=bold_mask
        )
    elif data.simulated:
        published_values = checked_cells.map(
            lambda cell: float(cell.published_record["printed"]) if cell else 0.0
        )
        full_caption = join_sentences("As printed.", caption, _describe_errata_links(checked_cells))
        show.table(checked_cells, name, full_caption, data=show.PRINT, bold=bold(published_values))
        show.table(
            computed_cells,
            f"In place of {name}",
            "The same on the stand-in.",
            data=data,
            styles=_NUMBER_FORMATS,
            bold=bold_mask,
        )
    else:
        full_caption = join_sentences(
            caption, _describe_match_count(checked_cells), _describe_errata_links(checked_cells)
        )
        show.table(checked_cells, name, full_caption, data=data, bold=bold_mask)


def beside(
    value: float, row: str, column: str, *, data: Projects | None = None, style: str | None = None
) -> list[str | CheckedValue]:
    """Compare `value` with a value that is published in a paper's text.

    Parameters
    ----------
    value
        The computed value.
    row, column
        The keys of the published value in `data/printed.csv`.
    data
        The data set from which `value` was computed, or None if it depends on none.
    style
        The format specification for `value`, where it cannot be compared.

    Returns
    -------
    list
        Parts for `show.say`. If the paper has no value for `data`, only the formatted `value`.
    """
    published = load_published_values().query(
        "kind != 'table' and row == @row and column == @column"
    )
    published = published[published["dataset"] == ("" if data is None else data.key)]
    if published.empty or (data is not None and not _has_catalogue_columns(data)):
        return [number(value, style)]
    checked_value = _build_checked_value(published.iloc[0].to_dict(), value, data)
    if checked_value.computed_value is None:
        return [number(value, style) + "; on the real data the paper has", checked_value]
    return [checked_value, ", as printed"] if checked_value.is_match else [checked_value]
