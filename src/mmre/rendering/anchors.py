"""HTML anchor ids and file names for tables and figures."""

import re
from collections.abc import Container
from itertools import count


def make_anchor_id(name: str) -> str:
    """Return the HTML `id` for the table or figure called `name`.

    >>> make_anchor_id("Table 5"), make_anchor_id("In place of Figure 2")
    ('table-5', 'in-place-of-figure-2')
    >>> make_anchor_id("<σ> & MMRE")
    'σ-mmre'
    """
    return "-".join(re.findall(r"[^\W_]+", name.lower())) or "unnamed"


def make_unique_slug(name: str, used_slugs: Container[str], max_length: int = 50) -> str:
    """Return a file or directory name for `name` that is not in `used_slugs`.

    The slug is truncated to `max_length` characters before any numeric suffix is added, because
    file systems limit a name to 255 bytes.

    >>> make_unique_slug("Table 5", {"table-5"})
    'table-5-2'
    """
    base_slug = make_anchor_id(name)[:max_length]
    candidates = (base_slug if number == 1 else f"{base_slug}-{number}" for number in count(1))
    return next(slug for slug in candidates if slug not in used_slugs)
