"""Normalize names, and load the known terms from vocabulary.toml and trackers.toml."""

import re
import tomllib
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any


@lru_cache(maxsize=4096)
def split_name_tokens(name: str) -> tuple[str, ...]:
    """Split `name` into lowercase words, numbers and symbols, without accents or punctuation.

    >>> split_name_tokens(" HoursEstimate (réel), day(s)")
    ('hours', 'estimate', 'reel', 'days')
    """
    spaced_name = re.sub(r"(?<=[a-z])(?=[A-Z][a-z]|[A-Z]{2})", " ", name)
    casefolded = re.sub(
        r"(?<=day|our|eek|nth|ute|int)\(s\)|(?<=hr)\(s\)", "s", spaced_name.casefold()
    )
    decomposed = unicodedata.normalize("NFKD", casefolded.replace("∑", "σ"))
    unaccented = "".join(char for char in decomposed if not unicodedata.combining(char))
    normalized = re.sub("percentage|per ?cent|(?<![a-z])pct(?![a-z])", "%", unaccented)
    return tuple(re.findall(r"[^\W\d_]+|\d+|[%#$€£¥✓✔✅☑]", normalized))


def normalize_name(name: str) -> str:
    """Return the tokens of `name` joined by spaces: "Time_Spent" becomes "time spent"."""
    return " ".join(split_name_tokens(name))


def make_name_key(name: str) -> str:
    """Return a comparison key for `name`: "To Do", "to-do" and "TODO" all give "todo"."""
    return "".join(split_name_tokens(name))


class TermSet:
    """Words or phrases in order of preference, matched ignoring case, accents and punctuation."""

    def __init__(self, entries: Iterable[str]) -> None:
        self.entries = [normalize_name(entry) for entry in entries]
        self._keys = {entry.replace(" ", "") for entry in self.entries if entry}
        self._entry_set = frozenset(self.entries)
        self._padded_phrases = [f" {entry} " for entry in self.entries if " " in entry]

    def __iter__(self) -> Iterator[str]:
        return iter(self.entries)

    def __contains__(self, text: str) -> bool:
        """Return whether the whole of `text` equals one of the terms."""
        return make_name_key(text) in self._keys

    def has_match_in(self, text: str) -> bool:
        """Return whether any term occurs in `text` as a whole word or phrase."""
        if not self._entry_set.isdisjoint(split_name_tokens(text)):
            return True
        return any(phrase in f" {normalize_name(text)} " for phrase in self._padded_phrases)


@dataclass(frozen=True)
class TrackerLayout:
    """The export format of one issue tracker. The fields are documented in trackers.toml."""

    name: str
    source: str
    estimate: Sequence[str] = ()
    actual: Sequence[str] = ()
    marks: Sequence[str] = ()
    unit: str | None = None
    family_estimate: Sequence[str] = ()
    family_actual: Sequence[str] = ()
    size: Sequence[str] = ()
    group: Sequence[str] = ()
    reason: Sequence[str] = ()
    dated_when_done: bool = False
    parent_amounts: str | None = None
    cancelled: Sequence[str] = ()
    summary_flag: Sequence[str] = ()

    @property
    def origin(self) -> str:
        """The origin that a card shows for options inferred from this layout."""
        return f"the layout of {self.name}"


def _load_toml(file_name: str) -> dict[str, Any]:
    """Parse the TOML file `file_name` in the directory of this module."""
    return tomllib.loads(Path(__file__).with_name(file_name).read_text(encoding="utf-8"))


def _build_term_sets(table_name: str) -> dict[str, TermSet]:
    """Convert each comma-separated value in one table of vocabulary.toml to a `TermSet`."""
    return {key: TermSet(entries.split(",")) for key, entries in _VOCABULARY[table_name].items()}


_VOCABULARY = _load_toml("vocabulary.toml")
HEADER_KEYWORDS = _build_term_sets("words")
KNOWN_HEADERS = _build_term_sets("titles")
STATE_TERMS = _build_term_sets("states")
SUMMARY_ROW_LABELS = _build_term_sets("labels")
UNIT_BY_ALIAS = {
    alias: unit for unit, terms in _build_term_sets("units").items() for alias in terms.entries
}
KNOWN_WORDS = frozenset(
    word
    for terms in [*HEADER_KEYWORDS.values(), *KNOWN_HEADERS.values(), *STATE_TERMS.values()]
    for entry in terms.entries
    for word in entry.split()
).union(UNIT_BY_ALIAS)
_MONTH_PREFIXES = enumerate(_VOCABULARY["calendar"]["months"], start=1)
MONTH_BY_PREFIX = {
    prefix: month for month, prefixes in _MONTH_PREFIXES for prefix in TermSet(prefixes.split(","))
}
TRACKER_LAYOUTS = [TrackerLayout(**layout) for layout in _load_toml("trackers.toml")["tracker"]]
NO_TRACKER = TrackerLayout(name="", source="")

# The cell texts that denote a missing value, in lowercase.
MISSING_VALUE_TOKENS = frozenset(
    [
        *("", "?", "??", "-", "--", "---", "–", "—", ".", "n/a", "n.a.", "na", "#n/a", "nan"),
        *("null", "none", "nil", "tbd", "tbc", "unknown", "missing", "(blank)", "\\n"),
    ]
)


def format_truncated_list(
    names: Iterable[object], max_items: int = 40, formatter: Callable[[Any], str] = repr
) -> str:
    """Join the first `max_items` of `names` with commas, and append the count of the rest.

    >>> format_truncated_list("abc", max_items=2)
    "'a', 'b' and 1 more"
    """
    items = [formatter(name) for name in names]
    if len(items) <= max_items:
        return ", ".join(items)
    omitted_count = len(items) - max_items
    return ", ".join(items[:max_items]) + f" and {omitted_count:,} more"
