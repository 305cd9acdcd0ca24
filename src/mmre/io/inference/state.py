"""The mutable state of option inference: the options, their origins and the ambiguities."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from mmre.data import NO_COLUMN, ROW_OPTION_NAMES, ReadOptions, normalize_options
from mmre.errors import Ambiguity, AmbiguityResolutions
from mmre.io.parsing.column import BoolArray, TableColumn
from mmre.io.parsing.vocabulary import NO_TRACKER
from mmre.io.table import SourceTable

# The origin of an option's value. `mmre card` prints it as a comment.
ORIGIN_OPTION = "an option"
ORIGIN_SAVED_CARD = "a saved card"
ORIGIN_CATALOGUE = "its entry among the cards"
ORIGIN_HEADER = "the title"
# A provisional value, which is not saved. It lets inference continue and find further ambiguities.
ORIGIN_UNRESOLVED = "not settled"


class InferenceState:
    """The read options of one table, as the inference steps complete them.

    Parameters
    ----------
    options : ReadOptions
        The explicit options, from the command line, a saved card or the catalogue.
    origins : mapping of str to str
        The origin of each explicit option, by option name.
    checksum_verified : bool
        Whether the table is the exact file that the options were written for. If so,
        `report_ambiguity` does nothing.
    """

    # Assigned by the caller, after it has read the file with the explicit options.
    table: SourceTable

    def __init__(
        self, options: ReadOptions, origins: Mapping[str, str], checksum_verified: bool = False
    ) -> None:
        self.explicit_options = options
        self.options = options
        self.origins = dict(origins)
        self.checksum_verified = checksum_verified
        # The subset of `explicit_options` that comes from a saved card.
        self.saved_options = ReadOptions()
        self.tracker = NO_TRACKER
        self.ambiguities: list[Ambiguity] = []
        self.notes: list[str] = []
        # Whether too few finished rows raise an error. A forecast reports that case itself.
        self.requires_min_rows = True
        # The indices of the rows that a heuristic flagged, even if an option already lists them.
        self.suspect_row_indices: set[int] = set()

    @property
    def is_tracker_export(self) -> bool:
        """Whether the table has a tracker-specific column, beyond the two effort headers."""
        return bool(
            self.table.find_columns_by_header([*self.tracker.marks, *self.tracker.family_actual])
        )

    def get_option_columns(self, option_name: str) -> list[TableColumn]:
        """Return the columns that the current value of an option names."""
        return self.table.get_option_columns(self.options, option_name)

    def set_option(self, option_name: str, value: Any, origin: str) -> None:
        """Set an option and record its origin, overriding any explicit value."""
        self.options = replace(self.options, **normalize_options({option_name: value}))
        self.origins[option_name] = origin

    def set_inferred_option(self, option_name: str, value: Any, origin: str) -> None:
        """Set an option and record its origin, unless it has an explicit value."""
        if getattr(self.explicit_options, option_name) in (None, ()):
            self.set_option(option_name, value, origin)

    def set_inferred_columns(self, option_name: str, columns: Sequence[TableColumn]) -> None:
        """Set a column option to `columns`, unless it has an explicit value.

        A single-valued option gets the first column. An empty `columns` sets `NO_COLUMN`.
        """
        column_names = [column.name for column in columns] or [NO_COLUMN]
        is_single_valued = getattr(ReadOptions(), option_name) is None
        value = column_names[0] if is_single_valued else column_names
        origin = ORIGIN_HEADER if columns else "no such title"
        self.set_inferred_option(option_name, value, origin)

    def append_option_values(self, option_name: str, values: Sequence[str], origin: str) -> None:
        """Append `values` and `origin` to a multi-valued option, unless it has all the values."""
        current_values = getattr(self.options, option_name)
        if set(values) - set(current_values):
            current_origins = self.origins[option_name].split("; ") if current_values else []
            combined_origin = "; ".join(dict.fromkeys([*current_origins, origin]))
            self.set_option(option_name, [*current_values, *values], combined_origin)

    def report_blocking_ambiguity(
        self, message: str, resolutions: AmbiguityResolutions | None = None
    ) -> None:
        """Record an ambiguity that prevents parsing, even if `checksum_verified` is true."""
        self.ambiguities.append(Ambiguity(message, resolutions or {}))

    def report_ambiguity(
        self, message: str, resolutions: AmbiguityResolutions | None = None
    ) -> None:
        """Record an ambiguity that a heuristic detected, unless `checksum_verified` is true."""
        if not self.checksum_verified:
            self.report_blocking_ambiguity(message, resolutions)

    def report_ambiguous_rows(
        self, row_mask: BoolArray, message_template: str, option_by_label: Mapping[str, str]
    ) -> BoolArray:
        """Record an ambiguity for the rows in `row_mask` that no row option lists.

        Parameters
        ----------
        row_mask : bool array of shape (row_count,)
            The suspect rows. All of them are added to `suspect_row_indices`.
        message_template : str
            The message. Its first ``{rows}`` is replaced by the unlisted rows' numbers.
        option_by_label : mapping of str to str
            Maps each resolution's label to a row option, as in ``{"If so": "total_row"}``.

        Returns
        -------
        bool array of shape (row_count,)
            The suspect rows that no option in `ROW_OPTION_NAMES` lists.
        """
        self.suspect_row_indices.update(np.flatnonzero(row_mask).tolist())
        unlisted_mask = row_mask
        for option_name in ROW_OPTION_NAMES:
            unlisted_mask = unlisted_mask & ~self.table.match_option_rows(self.options, option_name)
        if unlisted_mask.any():
            resolutions = {
                label: {option_name: self.table.format_row_selectors(unlisted_mask)}
                for label, option_name in option_by_label.items()
            }
            message = message_template.replace("{rows}", self.table.describe_rows(unlisted_mask), 1)
            self.report_ambiguity(message, resolutions)
        return unlisted_mask
