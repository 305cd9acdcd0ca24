"""Format read options as a card: a TOML file whose comments give the origin of each option."""

import json
import re
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

from mmre.data import (
    ROW_OPTION_NAMES,
    CatalogueEntry,
    ReadOptions,
    find_catalogue_entry,
    normalize_options,
)
from mmre.io.inference.state import ORIGIN_UNRESOLVED, InferenceState


def _format_value(value: Any) -> str:
    """Format `value` as TOML. Strings, numbers and booleans use JSON syntax, which TOML shares."""
    if isinstance(value, dict):
        pairs = (f"{_format_key(key)} = {_format_value(item)}" for key, item in value.items())
        return "{ " + ", ".join(pairs) + " }"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_format_value, value)) + "]"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def _format_key(key: str) -> str:
    """Quote `key` unless it is a valid bare key in TOML."""
    return key if re.fullmatch("[A-Za-z0-9_-]+", key) else _format_value(key)


def _format_comment(text: str) -> str:
    """Format `text` as a one-line TOML comment, with control characters replaced by spaces."""
    return "# " + re.sub("[\x00-\x1f\x7f-\x9f]", " ", text)


def _replace_row_numbers_with_names(state: InferenceState, selectors: tuple[str, ...]) -> list[str]:
    """Rewrite row-number `selectors` as row names, because row numbers change between exports.

    A name is used only if it matches no row outside the selector. Other rows keep their numbers.
    """
    table = state.table
    stable_selectors = []
    for selector in selectors:
        selected_mask = table.match_row_selectors(state.options, [selector])
        remaining_mask = selected_mask.copy()
        is_row_number = table.is_row_number_selector(selector)
        name_columns = state.get_option_columns("names") if is_row_number else []
        for column in name_columns:
            for name in column.text[remaining_mask].unique():
                name_mask = table.match_row_selectors(state.options, [name])
                if (
                    name
                    and not table.is_row_number_selector(name)
                    and not (name_mask & ~selected_mask).any()
                ):
                    stable_selectors.append(name)
                    remaining_mask &= ~name_mask
        if (remaining_mask == selected_mask).all():
            stable_selectors.append(selector)
        else:
            stable_selectors += table.format_row_selectors(remaining_mask)
    return stable_selectors


def _format_option(state: InferenceState, option_name: str, value: Any) -> str:
    """Format one option as a TOML assignment, with row names for row numbers where possible."""
    if option_name in ROW_OPTION_NAMES and hasattr(state, "table"):
        value = _replace_row_numbers_with_names(state, value)
    return f"{option_name} = {_format_value(value)}"


def _format_card_lines(key: str, metadata: dict[str, Any], state: InferenceState) -> list[str]:
    """Return the lines of the table `[data.<key>]`: `metadata`, the options and the ambiguities.

    Each ambiguity is a block of commented-out resolutions, one of which the user uncomments.
    """
    key = _format_key(key)
    lines = [f"[data.{key}]"]
    lines += [f"{name} = {_format_value(value)}" for name, value in metadata.items()]
    lines += ["", f"[data.{key}.columns]"]
    source_file = state.table.source_files[0] if hasattr(state, "table") else None
    for option_name in (field.name for field in fields(ReadOptions)):
        value = getattr(state.options, option_name)
        origin = state.origins.get(option_name, "")
        # A value that is detected again in each file, or is unresolved, is written as a comment.
        commented_value = None
        if option_name in ("sheet", "header") and not value:
            commented_value = getattr(source_file, option_name, None)
        if option_name in ROW_OPTION_NAMES:
            explicit_selectors = getattr(state.explicit_options, option_name)
            commented_value = [selector for selector in value if selector not in explicit_selectors]
            value = explicit_selectors
        elif origin == ORIGIN_UNRESOLVED:
            commented_value = value
            value = None
        if value not in (None, ()):
            lines.append(f"{_format_option(state, option_name, value)}  {_format_comment(origin)}")
        if commented_value:
            assignment = f"{option_name} = {_format_value(commented_value)}"
            origin_label = origin or "found"
            lines.append(_format_comment(f"{assignment}  # in this file: {origin_label}"))

    for ambiguity in state.ambiguities:
        lines += ["", _format_comment(ambiguity.message)]
        if ambiguity.resolutions:
            lines.append(f"[[data.{key}.answers]]")
        for condition, resolution in ambiguity.resolutions.items():
            lines.append(_format_comment(f"  {condition}:"))
            for option_name, value in normalize_options(resolution).items():
                lines.append(f"# {_format_option(state, option_name, value)}")
    return lines


def format_card_toml(source: str, state: InferenceState) -> str:
    """Format the options and ambiguities of `state` as a TOML file for `--card`.

    Parameters
    ----------
    source
        The file path or catalogue name that was read. The card's key is derived from it.
    state
        The result of `infer_read_options` for `source`.

    Returns
    -------
    str
        The text of the card file.
    """
    entry = None if Path(source).is_file() else find_catalogue_entry(source)
    key = re.sub(r"[^A-Za-z0-9_-]+", "-", Path(source).name.partition(".")[0]).strip("-") or "table"
    heading = f"How {source} is read. Edit it, and give it to a command with --card."
    metadata = {"file": entry.file if entry else Path(source).as_posix()}
    lines = [_format_comment(heading), "", *_format_card_lines(key, metadata, state)]
    return "\n".join(lines) + "\n"


def format_entry_toml(entry: CatalogueEntry, state: InferenceState, **overrides: str) -> str:
    """Format `entry` as one table of a card file, with the read options of `state`.

    Parameters
    ----------
    entry
        The entry. Fields that have their default value are omitted.
    state
        Its options are written instead of `entry.columns`.
    **overrides
        Values that replace fields of `entry`, by field name.

    Returns
    -------
    str
        The text of the TOML table.
    """
    defaults = asdict(CatalogueEntry(entry.key, entry.directory, "", entry.columns))
    field_values = asdict(entry) | overrides
    metadata = {name: value for name, value in field_values.items() if value != defaults[name]}
    return "\n".join(_format_card_lines(entry.key, metadata, state)) + "\n"
