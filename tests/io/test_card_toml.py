"""Cards, which are read options saved as TOML: `mmre card` prints one, and --card reads it."""

import tomllib
from pathlib import Path

import pytest

import mmre
from mmre.errors import AmbiguousInputError, InputError

from .reference_tasks import (
    REFERENCE_EFFORTS,
    TASKS,
    count_open_tasks,
    count_unreported_rows,
    format_rows,
    get_efforts,
)

SAMPLES_DIRECTORY = Path(__file__).parent / "samples"
SAMPLE_PATHS = [path for path in sorted(SAMPLES_DIRECTORY.rglob("*.*")) if path.suffix != ".tsv"]


@pytest.mark.parametrize("path", SAMPLE_PATHS, ids=lambda path: path.name)
def test_card_command_round_trip_matches_inference(path, run_cli, write_file):
    result = run_cli("card", path)
    try:
        inferred = mmre.load(path)
    except InputError:
        assert result.exit_code == 2
        tomllib.loads(result.stdout)  # The output must be valid TOML even on failure.
        return
    assert result.exit_code == 0
    option_lines = result.stdout.partition(".columns]\n")[2].splitlines()
    assert all(" # " in line for line in option_lines)

    from_card = mmre.load(path, card=write_file(result.stdout, "card.toml"))
    assert from_card.rows.equals(inferred.rows)
    assert from_card.labels.equals(inferred.labels)
    assert from_card.unit == inferred.unit
    assert from_card.account.dropped == inferred.account.dropped


def test_card_command_comments_origin_of_each_option(run_cli):
    card_text = run_cli("card", SAMPLES_DIRECTORY / "jira.csv", "--label", "Summary").stdout
    assert 'actual = "Time Spent"  # the layout of Jira\n' in card_text
    assert 'status = "Status"  # the title\n' in card_text
    assert 'label = "Summary"  # an option\n' in card_text


def test_load_card_resolutions_apply_to_later_export(write_lines, write_file, run_cli):
    first_path = write_lines(
        "Task,Status,Estimate,Actual",
        *format_rows("Job {number},Live,{estimate},{actual}", TASKS[:4]),
        "Backend,,30,32",
    )
    result = run_cli("card", first_path)
    assert result.exit_code == 2

    # Uncomment the suggested resolutions, as a user would.
    card_text = result.stdout
    for resolution in ['total_row = ["Backend"]', 'finished = ["Live"]']:
        assert f"\n# {resolution}\n" in card_text
        card_text = card_text.replace(f"\n# {resolution}\n", f"\n{resolution}\n")

    # The total row has moved and no longer equals the sum, and "To do" is a new status.
    later_path = write_lines(
        "Q2,,,",
        "Task,Status,Estimate,Actual",
        *format_rows("Job {number},Live,{estimate},{actual}"),
        "Backend,,99,99",
        "X,To do,4,",
    )
    projects = mmre.load(later_path, card=write_file(card_text, "card.toml"))
    assert get_efforts(projects) == REFERENCE_EFFORTS
    assert count_unreported_rows(projects) == 0
    assert count_open_tasks(projects) == 1


def test_load_ignores_columns_absent_from_card(write_lines, write_file, run_cli):
    first_path = write_lines(
        "Task,Estimate,Actual", *format_rows("Job {number},{estimate},{actual}")
    )
    card_path = write_file(run_cli("card", first_path).stdout, "card.toml")
    later_path = write_lines(
        "Key,Task,Status,Resolution,Parent,Team,Closed,Estimate,Original estimate,Actual",
        *format_rows("1,Job {number},Open,Duplicate,Job 1,A{estimate},,{estimate},7,{actual}"),
    )
    projects = mmre.load(later_path, card=card_path)
    assert get_efforts(projects) == REFERENCE_EFFORTS
    assert count_unreported_rows(projects) == 0
    assert projects.groups is None


def test_load_rejects_card_total_row_that_selects_ordinary_task(write_lines, write_file):
    card_path = write_file("[data.x]\ncolumns = { total_row = [6], status = 'none' }", "card.toml")
    path_with_total = write_lines(
        "Task,Status,Estimate,Actual",
        *format_rows("Job {number},Live,{estimate},{actual}", TASKS[:4]),
        "Backend,,30,32",
        *format_rows("Job {number},Live,{estimate},{actual}", TASKS[4:]),
    )
    projects = mmre.load(path_with_total, card=card_path)
    assert get_efforts(projects) == REFERENCE_EFFORTS
    assert count_unreported_rows(projects) == 0

    path_without_total = write_lines(
        "Task,Status,Estimate,Actual", *format_rows("Job {number},Live,{estimate},{actual}")
    )
    with pytest.raises(InputError, match=r"total_row.* row 6"):
        mmre.load(path_without_total, card=card_path)
    # The same row number is accepted as an explicit option.
    assert mmre.load(path_without_total, total_row=6, status="none").account.used == 11


def test_load_merges_options_into_card(write_lines, write_file):
    card_text = '[data.x.columns]\nfinished = ["A", "B"]\nwhere = "Estimate>2"'
    card_path = write_file(card_text, "card.toml")
    path = write_lines(
        "Status,Estimate,Actual",
        *format_rows("A,{estimate},{actual}", TASKS[:6]),
        *format_rows("B,{estimate},{actual}", TASKS[6:]),
    )
    projects = mmre.load(path, card=card_path, cancelled="b", where="Estimate<16")
    assert projects.actual.tolist() == [4, 13, 5, 6]


def test_load_selects_card_by_file_name(write_lines, write_file):
    card_text = """
        [data.a]
        file = "a.csv"
        columns = { actual = "Y", estimate = "X" }
        [data.b]
        file = "elsewhere/b.csv"
        columns = { actual = "X", estimate = "Y" }
    """
    card_path = write_file(card_text, "study.toml")
    lines = ["Y,X", *format_rows("{estimate},{actual}")]
    projects = mmre.load(write_lines(*lines, name="b.csv"), card=card_path)
    assert get_efforts(projects) == REFERENCE_EFFORTS
    assert count_unreported_rows(projects) == 0
    with pytest.raises(InputError, match="2 cards"):
        mmre.load(write_lines(*lines, name="c.csv"), card=card_path)


def test_card_command_escapes_column_and_file_names(write_lines, write_file, run_cli):
    column_name = 'a "b" \\ # ] \x7f 日本'
    csv_escaped_name = column_name.replace('"', '""')
    path = write_lines(
        f'Estimate,"{csv_escaped_name}"', *format_rows("{estimate},{actual}"), name="a\nb = 1.csv"
    )
    card_text = run_cli("card", path, "--actual", column_name).stdout
    projects = mmre.load(path, card=write_file(card_text, "card.toml"))
    assert projects.actual.name == column_name
    assert get_efforts(projects) == REFERENCE_EFFORTS
    assert count_unreported_rows(projects) == 0


def test_card_command_exports_catalogue_entry(public_paths, write_file, run_cli):
    card_text = run_cli("card", "sip").stdout
    assert 'id = "TaskNumber"  # its entry' in card_text
    from_card = mmre.load(public_paths["sip"], card=write_file(card_text, "card.toml"))
    assert from_card.rows.equals(mmre.load("sip").rows)


def test_load_infers_status_that_was_blank_when_card_was_saved(write_lines, write_file, run_cli):
    first_path = write_lines(
        "Task,Status,Estimate,Actual", *format_rows("Job {number},,{estimate},{actual}")
    )
    card_path = write_file(run_cli("card", first_path).stdout, "card.toml")
    later_path = write_lines(
        "Task,Status,Estimate,Actual",
        *format_rows("Job {number},Done,{estimate},{actual}"),
        "X,In progress,8,9",
    )
    projects = mmre.load(later_path, card=card_path)
    assert get_efforts(projects) == REFERENCE_EFFORTS
    assert count_unreported_rows(projects) == 0


def test_load_reports_card_decimal_that_conflicts_with_file(write_lines, write_file):
    card_path = write_file('[data.x.columns]\ndecimal = "."', "card.toml")
    path = write_lines("Estimate;Actual", *format_rows("{estimate},5;{actual}"), "1.200;1.300")
    with pytest.raises(AmbiguousInputError, match=": --decimal ,\n"):
        mmre.load(path, card=card_path)
    assert mmre.load(path, card=card_path, decimal=",").actual.iloc[-1] == 1300
