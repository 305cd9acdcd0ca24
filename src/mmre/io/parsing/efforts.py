"""Parse the effort and size columns of a table, and convert the efforts to a common unit."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from mmre.data import NO_COLUMN, ReadOptions
from mmre.io.limits import MAX_AMOUNT
from mmre.io.parsing.amounts import ParsedAmounts, get_hours_per_unit, parse_amount_column
from mmre.io.parsing.column import BoolArray, NumericArray, TableColumn
from mmre.io.parsing.vocabulary import UNIT_BY_ALIAS, normalize_name
from mmre.io.table import SourceTable


@dataclass(frozen=True)
class ParsedEfforts:
    """The amounts that the read options name. Every array has shape (row_count,).

    Attributes
    ----------
    actual_name, estimate_names, size_names
        The columns of `values` that have each role.
    forecast_size_names
        `size_names`, plus the story points column, which only a forecast uses.
    values
        One column per amount, with NaN where a row has no value.
    unparsable_masks
        By amount name, the cells that are neither missing nor a valid amount.
    unit
        The unit of the efforts in `values`, or None if it is unknown.
    source_amounts
        By column name, each effort column before its conversion to `unit`.
    rollup_amounts
        By amount name, the tracker's totals over each task and its subtasks.
    continuation_mask
        The rows that continue the task above. Their amounts are added to that task's row.
    """

    actual_name: str
    estimate_names: list[str]
    size_names: list[str]
    forecast_size_names: list[str]
    values: pd.DataFrame
    unparsable_masks: Mapping[str, BoolArray]
    unit: str | None
    source_amounts: Mapping[str, ParsedAmounts]
    rollup_amounts: Mapping[str, NumericArray]
    continuation_mask: BoolArray

    def build_actual_estimate_pairs(self, values: pd.DataFrame | None = None) -> NumericArray:
        """Return the actual and the first estimate or size, as an array of shape (row_count, 2).

        `values` defaults to `self.values`. An amount that is missing or outside the open interval
        (0, `MAX_AMOUNT`) becomes 0.
        """
        values = self.values if values is None else values
        pairs = np.zeros((len(values), 2), order="F")
        names = [self.actual_name, *self.estimate_names, *self.size_names][:2]
        for index, name in enumerate(names):
            column = values[name].to_numpy()
            np.copyto(pairs[:, index], column, where=(column > 0) & (column < MAX_AMOUNT))
        return pairs


def _get_rollup_names(table: SourceTable, options: ReadOptions) -> dict[str, str]:
    """Map the actual and each estimate to its rollup column, where `options.family` names one."""
    pairs = (pair.partition("=") for pair in options.family if pair != NO_COLUMN)
    rollup_names = {
        table.resolve_amount_name(name, "--family"): rollup_name for name, _, rollup_name in pairs
    }
    return {
        name: rollup_name
        for name, rollup_name in rollup_names.items()
        if name in (options.actual, *options.estimate)
    }


def get_effort_columns(table: SourceTable, options: ReadOptions) -> list[TableColumn]:
    """Return the amount columns other than sizes and story points, including rollup columns."""
    rollup_names = tuple(_get_rollup_names(table, options).values())
    return table.get_amount_columns(
        replace(options, estimate=options.estimate + rollup_names, size=(), points=None)
    )


def get_declared_units(table: SourceTable, options: ReadOptions) -> dict[str, str]:
    """Return the units in `options.unit` by column name, with the default unit under "".

    If a column is declared more than once, the last declaration applies.
    """
    units = {}
    for declaration in options.unit:
        name, _, unit = declaration.rpartition("=")
        column_name = table.resolve_column(name, "--unit").name if name else ""
        units[column_name] = unit.strip()
    return units


def _parse_column_with_unit(
    table: SourceTable, options: ReadOptions, column: TableColumn, unit: str | None
) -> ParsedAmounts:
    """Parse `column`. `unit` is a unit, or the name of a column that holds each row's unit."""
    if unit and unit in table.columns and table[unit].has_unit_names:
        unitless_mask = column.text.str[-1:].str.isdigit()
        column = replace(column, cells=column.text + table[unit].text.where(unitless_mask, ""))
        unit = None
    if unit:
        unit = UNIT_BY_ALIAS.get(normalize_name(unit), unit)
    amounts = parse_amount_column(column, unit, options)
    if column.merged_mask is None:
        return amounts
    # The amount in a merged cell counts once, in its first row.
    return replace(amounts, values=np.where(column.merged_mask, np.nan, amounts.values))


def find_unnamed_time_rows(
    table: SourceTable, options: ReadOptions, values: pd.DataFrame
) -> BoolArray:
    """Return the mask of rows with a positive actual in `values`, but no name or other amount.

    Exporting merged cells as text produces such rows. Rows in `options.total_row` are excluded.
    """
    has_actual = values[options.actual] > 0
    has_only_actual = has_actual & values.drop(columns=options.actual).isna().all(axis="columns")
    total_mask = table.match_option_rows(options, "total_row")
    return table.find_unnamed_rows(options, has_only_actual.to_numpy() & ~total_mask)


def parse_efforts(
    table: SourceTable, options: ReadOptions, target_unit: str | None = None
) -> ParsedEfforts:
    """Parse every amount that `options` names, and convert the efforts to one unit.

    Parameters
    ----------
    table
        The unparsed cells.
    options
        The amount columns, their units and the number format.
    target_unit
        The time unit to convert to. By default the efforts keep a shared unit. Mixed time units,
        seconds, milliseconds and calendar days are converted to hours.

    Returns
    -------
    ParsedEfforts
        The amounts of every row. No conversion occurs unless all known units are time units.
    """
    declared_units = get_declared_units(table, options)
    default_unit = declared_units.get("")
    effort_columns = get_effort_columns(table, options)
    source_amounts = {
        column.name: _parse_column_with_unit(
            table, options, column, declared_units.get(column.name, default_unit)
        )
        for column in effort_columns
    }
    size_amounts = {
        column.name: _parse_column_with_unit(table, options, column, None)
        for column in table.get_amount_columns(options)
        if column not in effort_columns
    }
    amounts_by_column = size_amounts | source_amounts

    hours_per_unit = get_hours_per_unit(options)
    known_units = [amounts.unit for amounts in source_amounts.values() if amounts.unit]
    unit = known_units[0] if known_units else None
    if known_units and set(known_units) <= hours_per_unit.keys():
        if len(set(known_units)) > 1 or unit in ("seconds", "milliseconds", "calendar days"):
            unit = "hours"
        if target_unit in hours_per_unit:
            unit = target_unit
        for name, amounts in source_amounts.items():
            # A column without a unit has the unit of the first column that has one.
            source_unit = amounts.unit or known_units[0]
            if source_unit != unit:
                converted = amounts.values * hours_per_unit[source_unit] / hours_per_unit[str(unit)]
                amounts_by_column[name] = replace(amounts, values=converted.round(12))

    def sum_columns(name: str) -> ParsedAmounts:
        """Return the amount `name`, which may be a sum of columns such as "Dev + Test"."""
        terms = [amounts_by_column[column.name] for column in table.resolve_summed_columns(name)]
        if len(terms) == 1:
            return terms[0]
        unparsable_mask = np.any([term.unparsable_mask for term in terms], axis=0)
        sums = pd.DataFrame([term.values for term in terms]).sum(min_count=1)
        return ParsedAmounts(sums.mask(unparsable_mask).to_numpy(), unparsable_mask)

    amounts_by_name = {
        name: sum_columns(name)
        for name in options.amount_column_names
        if not table.is_no_column_sentinel(name)
    }
    values = pd.DataFrame(
        {name: amounts.values for name, amounts in amounts_by_name.items()}, table.index
    )
    continuation_mask = np.zeros(len(table), dtype=bool)
    if options.unnamed == "parts":
        continuation_mask |= find_unnamed_time_rows(table, options, values)
    for column in table.get_amount_columns(options):
        if column.merged_mask is not None:
            continuation_mask |= column.merged_mask
    if continuation_mask.any():
        task_numbers = (~continuation_mask).cumsum()
        values.loc[~continuation_mask] = values.groupby(task_numbers).transform("sum", min_count=1)
    size_and_point_names = dict.fromkeys([*options.size, options.points or ""])
    return ParsedEfforts(
        actual_name=str(options.actual),
        estimate_names=[name for name in options.estimate if name in amounts_by_name],
        size_names=[name for name in options.size if name in amounts_by_name],
        forecast_size_names=[name for name in size_and_point_names if name in amounts_by_name],
        values=values,
        continuation_mask=continuation_mask,
        unparsable_masks={
            name: amounts.unparsable_mask
            for name, amounts in amounts_by_name.items()
            if name != options.points or name in options.size
        },
        unit=unit,
        source_amounts=source_amounts,
        rollup_amounts={
            name: sum_columns(rollup_name).values
            for name, rollup_name in _get_rollup_names(table, options).items()
        },
    )
