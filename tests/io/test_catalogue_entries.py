"""Catalogue entries that a user adds are loaded as declared, with no ambiguity error."""

from dataclasses import replace

import pytest

import mmre
from mmre.data import catalogue
from mmre.errors import InputError
from mmre.io.sources import compute_source_checksum

from .reference_tasks import (
    REFERENCE_EFFORTS,
    TASKS,
    count_unreported_rows,
    format_rows,
    get_efforts,
)

COLUMNS_TOML = 'columns = { actual = "Effort", size = "FP" }'

# The lines of a file, the number of used rows, and the sum of their actuals.
# The actuals of the twelve reference tasks sum to 157.
ENTRY_FILE_CASES = [
    pytest.param(
        [
            "Status,FP,Effort",
            *format_rows("A,{estimate},{actual}"),
            "B,9,1",
        ],
        13,
        158,
        id="unknown statuses are kept",
    ),
    pytest.param(
        [
            "Status,FP,Effort",
            *format_rows("Done,{estimate},{actual}"),
            "Archived,9,1",
            ",9,2",
            "In progress,9,4",
            "Cancelled,9,8",
        ],
        14,
        160,
        id="known unfinished statuses are dropped",
    ),
    pytest.param(
        [
            "Status,State,FP,Effort",
            *format_rows("Done,Open,{estimate},{actual}"),
            "Open,Closed,9,1",
        ],
        12,
        157,
        id="Status overrides State",
    ),
    pytest.param(
        [
            "Source,FP,Effort",
            *format_rows("Closed,{estimate},{actual}"),
            "Open,9,1",
        ],
        13,
        158,
        id="statuses under unknown header are kept",
    ),
    pytest.param(
        [
            "Done,FP,Effort",
            *format_rows("yes,{estimate},{actual}"),
            "no,9,1",
        ],
        12,
        157,
        id="done flag is applied",
    ),
    pytest.param(
        [
            "Complete,FP,Effort",
            *format_rows("yes,{estimate},{actual}"),
            "no,9,1",
        ],
        13,
        158,
        id="complete flag is ignored",
    ),
    pytest.param(
        [
            "Name,End date,FP,Effort",
            *format_rows("P{number},2020-01-{number:02},{estimate},{actual}"),
            "X,,9,1",
        ],
        13,
        158,
        id="blank end date is kept",
    ),
    pytest.param(
        [
            "Name,Completed on,FP,Effort",
            *format_rows("P{number},2020-01-{number:02},{estimate},{actual}"),
            "X,,9,1",
        ],
        13,
        158,
        id="blank completion date is kept",
    ),
    pytest.param(
        [
            "ID,FP,Effort",
            *format_rows("{number},{estimate},{actual}"),
            "1,2,3",
        ],
        13,
        160,
        id="repeated id is kept",
    ),
    pytest.param(
        [
            "ID,Parent,FP,Effort",
            *format_rows("{number},,{estimate},{actual}"),
            "13,1,,5",
        ],
        12,
        157,
        id="sub-task without size is dropped",
    ),
    pytest.param(
        [
            "Name,FP,Effort",
            *format_rows("P{number},{estimate},{actual}"),
            ",,5",
        ],
        12,
        157,
        id="row without name or size is dropped",
    ),
    pytest.param(
        [
            "Name,FP,Effort",
            *format_rows("P{number},{estimate},{actual}"),
            "Total,117,157",
        ],
        12,
        157,
        id="total row is dropped",
    ),
    pytest.param(
        [
            "Name,FP,Effort",
            *format_rows("P{number},{estimate},{actual}", TASKS[:6]),
            "Oil Total,70,90",
            *format_rows("P{number},{estimate},{actual}", TASKS[6:]),
        ],
        13,
        247,
        id="project name containing Total is kept",
    ),
    pytest.param(
        [
            "Name,FP,Estimate,Effort",
            *format_rows("P{number},5{number},{estimate},{actual_times_8}"),
        ],
        12,
        8 * 157,
        id="estimate on different scale is accepted",
    ),
]


@pytest.fixture
def write_catalogue(tmp_path, monkeypatch):
    """A function that replaces the catalogue with the given lines of TOML."""

    def write_catalogue(*lines):
        (tmp_path / "catalogue.toml").write_text("\n".join(lines), encoding="utf-8")
        catalogue.load_catalogue.cache_clear()

    monkeypatch.setattr(catalogue, "DATA_DIRECTORY", tmp_path)
    yield write_catalogue
    catalogue.load_catalogue.cache_clear()


@pytest.mark.parametrize(("lines", "expected_row_count", "expected_actual_sum"), ENTRY_FILE_CASES)
def test_load_entry_in_original_format_keeps_rows(
    lines, expected_row_count, expected_actual_sum, write_lines, write_catalogue, monkeypatch
):
    path = write_lines(*lines)
    checksum = catalogue.compute_file_checksum(path)
    write_catalogue(
        "[data.acme]",
        *[f'{key} = "acme"' for key in ("title", "kind", "about", "credit", "terms", "unit")],
        f'file = "{path.name}"',
        'url = "https://example.org/acme.csv"',
        f"rows = {expected_row_count}",
        f'sha256 = "{checksum}"',
        COLUMNS_TOML,
    )
    monkeypatch.setenv("MMRE_DATA", str(path.parent))
    projects = mmre.load("acme")
    assert projects.account.used == expected_row_count
    assert projects.actual.sum() == expected_actual_sum


@pytest.mark.parametrize("name", ["Acme", "acme"])
def test_load_minimal_entry_reads_file_in_catalogue_directory(name, write_lines, write_catalogue):
    path = write_lines(
        "FP,Effort (hours),Other", *format_rows("{estimate},{actual},1"), name="acme.csv"
    )
    write_catalogue(
        "[data.Acme]", 'file = "acme.csv"', 'columns = { actual = "Effort (hours)", size = "FP" }'
    )
    projects = mmre.load(name)
    assert (projects.name, projects.simulated, projects.unit) == ("Acme", False, "hours")
    assert projects.actual.sum() == 157
    assert compute_source_checksum(name) == catalogue.compute_file_checksum(path)


@pytest.mark.parametrize(
    ("entry_lines", "error_pattern"),
    [
        (['file = "absent.csv"', "rows = 40", COLUMNS_TOML], r"no url.*absent\.csv"),
        (['url = "https://example.org/a.csv"', COLUMNS_TOML], r"\[data.acme\].*sha256"),
        (['actual = "Effort"'], "key 'actual'.*`columns`"),
        (['columns = { effort = "Effort" }'], "option 'effort'"),
        (["columns = 3"], r"\[data.acme\]"),
        (["file = acme.csv"], "TOML.* line 2"),
        ([COLUMNS_TOML], "needs a file"),
    ],
)
def test_load_rejects_invalid_entry(entry_lines, error_pattern, write_catalogue):
    write_catalogue("[data.acme]", *entry_lines)
    with pytest.raises(InputError, match=error_pattern):
        mmre.load("acme")


@pytest.mark.parametrize(
    "name", [key for key, entry in catalogue.load_catalogue().items() if entry.complete]
)
def test_load_complete_entry_matches_inference(name, public_paths):
    declared = mmre.load(name)
    inferred = mmre.load(replace(catalogue.find_catalogue_entry(name), complete=False))
    assert declared.card != inferred.card
    assert declared.account == inferred.account
    for attribute in ("rows", "frame", "sizes", "estimates", "labels"):
        assert getattr(declared, attribute).equals(getattr(inferred, attribute))


def test_load_catalogue_option_replaces_bundled_catalogue(write_lines, write_file):
    write_lines(
        "Task,Estimate,Actual", *format_rows("T{number},{estimate},{actual}"), name="acme.csv"
    )
    catalogue_path = write_file(
        '[data.albrecht]\nfile = "acme.csv"\nkind = "projects"', "cards.toml"
    )
    projects = mmre.load("albrecht", catalogue=catalogue_path)
    assert get_efforts(projects) == REFERENCE_EFFORTS
    assert count_unreported_rows(projects) == 0
    assert projects.key is None
    assert projects.kind == "projects"
    with pytest.raises(InputError, match=r"cards\.toml.* albrecht"):
        mmre.load("acme", catalogue=catalogue_path)


@pytest.mark.parametrize(
    ("header", "expected_kind"),
    [
        ("Name,FP,Effort", "projects"),
        ("Project,Estimate,Actual", "projects"),
        ("Name,Estimate,Actual", "tasks"),
        ("Name,Story Points,Actual", "tasks"),
        ("Ticket,Size,Actual", "tasks"),
    ],
)
def test_load_infers_kind_from_header(header, expected_kind, write_lines):
    path = write_lines(header, *format_rows("T{number},{estimate},{actual}"))
    assert mmre.load(path).kind == expected_kind


def test_load_infers_kind_tasks_if_rows_share_project(write_lines):
    path = write_lines("Project,Size,Hours", *format_rows("Alpha,{estimate},{actual}"))
    assert mmre.load(path).kind == "tasks"
