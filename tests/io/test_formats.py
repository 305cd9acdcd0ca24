"""File formats: delimited text, archives, workbooks, Parquet, JSON and ARFF."""

import bz2
import datetime
import gzip
import json
import lzma
import sys
import zipfile
from compression import zstd

import openpyxl
import pandas as pd
import pytest

import mmre
from mmre.data.read_options import ReadOptions
from mmre.errors import InputError
from mmre.io import limits
from mmre.io.formats import delimited
from mmre.io.formats.files import read_table_file

CSV_TEXT = "Team,Estimate,Actual\nSøren,2,3.5\nJosé,1200,4\nNA,8,13.25\n"
SEMICOLON_CSV_TEXT = "Team;Estimate;Actual\nSøren;2;3,5\nJosé;1200;4\nNA;8;13,25\n"
# The same table as rows and as a DataFrame. The team "NA" must not become a missing value.
HEADER = ("Team", "Estimate", "Actual")
ROWS = [("Søren", 2, 3.5), ("José", 1200, 4), ("NA", 8, 13.25)]
FRAME = pd.DataFrame(ROWS, columns=HEADER)


def load_rows(source, **options):
    """Load `source` grouped by Team, and return the (team, estimate, actual) of each used row."""
    projects = mmre.load(source, group="Team", **options)
    return list(zip(projects.groups, projects.estimates.iloc[:, 0], projects.actual, strict=True))


def write_workbook(path, **rows_by_sheet):
    """Write an Excel workbook with one worksheet for each keyword, and return `path`."""
    workbook = openpyxl.Workbook()
    for sheet_name, rows in rows_by_sheet.items():
        sheet = workbook.create_sheet(sheet_name)
        for row in rows:
            sheet.append(row)
    workbook.save(path)
    return path


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(CSV_TEXT, id="comma"),
        pytest.param(SEMICOLON_CSV_TEXT, id="semicolon"),
        pytest.param("sep=;\n" + SEMICOLON_CSV_TEXT.replace("1200", "1.200"), id="sep line"),
        pytest.param(CSV_TEXT.replace(",", "\t"), id="tab"),
        pytest.param(CSV_TEXT.replace(",", " | "), id="pipe"),
        pytest.param(CSV_TEXT.replace("\n", "\r\n"), id="CRLF"),
        pytest.param(CSV_TEXT.replace("\n", "\r"), id="CR"),
        pytest.param(CSV_TEXT.replace("\n", "," * 16_000 + "\n"), id="16,000 empty columns"),
        pytest.param(CSV_TEXT.replace("1200", '"1,200"'), id="quoted thousands separator"),
        pytest.param(CSV_TEXT.replace("5\n", "5,\n"), id="trailing delimiter in some rows"),
        pytest.param(
            CSV_TEXT.replace("Estimate,Actual", '"ESTIMATE\n(h)",  actual '),
            id="newline and spaces in header",
        ),
        pytest.param(
            SEMICOLON_CSV_TEXT.replace("Estimate", "Estimate, hours"), id="comma in header"
        ),
        pytest.param(
            "Estimate vs actual; Q3\nExported,2024-03-01\n\n"
            + CSV_TEXT.replace("\nNA", "\n,,\n\nNA"),
            id="preamble and blank rows",
        ),
        pytest.param(
            CSV_TEXT.replace("NA", "Team,Estimate,Actual\nNA")
            + "Total,1210,20.75\nEnd of report\n",
            id="repeated header, total and footer",
        ),
    ],
)
def test_load_csv_dialect(text, write_file):
    assert load_rows(write_file(text)) == ROWS


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_load_detects_encoding(encoding, write_file):
    assert load_rows(write_file(CSV_TEXT, encoding=encoding)) == ROWS


def test_load_decodes_non_ascii_character_at_end_of_large_file(write_file):
    text = "Team,Estimate,Actual\n" + "a,1,2\n" * 100_000 + "José,1,2\n"
    assert mmre.load(write_file(text), group="Team").groups.iloc[-1] == "José"


@pytest.mark.parametrize(
    ("suffix", "codec"), [("gz", gzip), ("bz2", bz2), ("xz", lzma), ("zst", zstd)]
)
def test_load_reads_compressed_file_and_rejects_truncated_file(suffix, codec, tmp_path):
    path = tmp_path / f"t.csv.{suffix}"
    compressed_bytes = codec.compress(CSV_TEXT.encode())
    path.write_bytes(compressed_bytes)
    assert load_rows(path) == ROWS

    path.write_bytes(compressed_bytes[:-12])
    with pytest.raises(InputError, match="cannot be read"):
        mmre.load(path)


def test_load_zip_archive(tmp_path):
    path = tmp_path / "t.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("export/t.csv", CSV_TEXT)
    assert load_rows(path) == ROWS


def test_load_parquet(tmp_path):
    path = tmp_path / "t.parquet"
    FRAME.to_parquet(path)
    assert load_rows(path) == ROWS


def test_load_workbook_with_offset_table(tmp_path):
    path = tmp_path / "t.xlsx"
    FRAME.to_excel(path, startrow=2, startcol=1)
    assert load_rows(path) == ROWS


def test_load_dataframe_without_modifying_it():
    frame = FRAME.copy()
    assert load_rows(frame) == ROWS
    assert load_rows(frame.set_index("Team")) == ROWS
    assert load_rows(frame.convert_dtypes()) == ROWS
    pd.testing.assert_frame_equal(frame, FRAME)


def test_load_selects_only_sheet_with_tasks(tmp_path):
    path = write_workbook(tmp_path / "one.xlsx", Notes=[["Read me"]], Data=[HEADER, *ROWS])
    assert load_rows(path) == ROWS


def test_load_requires_sheet_option_if_two_sheets_have_tasks(tmp_path):
    path = write_workbook(tmp_path / "two.xlsx", Q1=[HEADER, ROWS[0]], Q2=[HEADER, *ROWS])
    with pytest.raises(InputError, match=r"--sheet Q1\n.*--sheet Q2"):
        mmre.load(path)
    assert load_rows(path, sheet="q2") == ROWS


def test_load_workbook_with_mixed_cell_types(tmp_path):
    rows = [
        ("Estimate", "Actual"),
        (1.234, datetime.time(3, 30)),
        ("2.5", datetime.timedelta(hours=58)),
        (1200, "1h 15m"),
    ]
    projects = mmre.load(write_workbook(tmp_path / "t.xlsx", Data=rows))
    assert projects.actual.tolist() == [3.5, 58, 1.25]
    assert projects.estimates["Estimate"].tolist() == [1.234, 2.5, 1200]


@pytest.mark.parametrize(
    ("file_name", "text", "error_pattern"),
    [
        ("t.csv", "", "no header"),
        ("t.csv", "1,2\n3,4\n", "no header"),
        ("t.csv", "Estimate,Actual\n", "no rows"),
        ("t.csv", "Estimate Actual\n1 2\n", "one column"),
        ("t.csv", CSV_TEXT + "a,b,1,2\n", "row 5.* more cells"),
        ("t.csv", CSV_TEXT + '"open,1,2\nb,1,2\n', "row 5.* stray quote"),
        ("t.csv", CSV_TEXT + "\nTeam,Actual,Estimate\na,1,2\n", "second header.* row 6"),
        ("t.xlsx", CSV_TEXT, "cannot be read"),
        ("t.parquet", CSV_TEXT, "cannot be read"),
        ("t.arff", "@relation r\n@attribute a real\n@data\n{0 1}", "sparse"),
    ],
)
def test_load_rejects_malformed_file(file_name, text, error_pattern, write_file):
    with pytest.raises(InputError, match=error_pattern):
        mmre.load(write_file(text, file_name))


@pytest.mark.parametrize("limit_name", ["MAX_TABLE_ROWS", "MAX_TABLE_BYTES"])
def test_load_applies_size_limit_after_decompression(limit_name, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, limit_name, 50_000)
    path = tmp_path / "t.csv.gz"
    path.write_bytes(gzip.compress(b"Estimate,Actual\n" + b"1,2\n" * 10**5))
    with pytest.raises(InputError, match="too large"):
        mmre.load(path)


def test_load_rejects_rows_joined_by_stray_quotes(write_file):
    path = write_file(CSV_TEXT + '"Save button,4,5\nb,8,7\nFit a 27" screen,2,3\n')
    with pytest.raises(InputError, match=r"row 5.* stray quote"):
        mmre.load(path)


def test_load_arff_with_tabs_and_trailing_comment(write_lines):
    path = write_lines(
        "@relation r",
        "@attribute Team string",
        "@attribute Estimate real",
        "@attribute Actual real",
        "@data",
        "Søren\t2\t3.5 % checked",
        "José\t1200\t4",
        "NA\t8\t13.25",
        name="t.arff",
    )
    assert load_rows(path) == ROWS


def test_load_counts_merged_estimate_once_and_repeats_merged_group(tmp_path):
    rows = [
        ["Team", "Task", "Estimate", "Actual"],
        ["Søren", "a", 2, 1.5],
        [None, "b", None, 2],
        ["José", "c", 1200, 4],
        ["NA", "d", 8, 13.25],
        [None, "e", 5, 6],
    ]
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    for cell_range in ("A2:A3", "C2:C3", "A5:A6"):
        workbook.active.merge_cells(cell_range)
    workbook.save(tmp_path / "t.xlsx")

    projects = mmre.load(tmp_path / "t.xlsx", group="Team")
    assert projects.actual.tolist() == [3.5, 4, 13.25, 6]
    assert projects.groups.tolist() == ["Søren", "José", "NA", "NA"]


def test_load_ignores_distant_empty_cell_and_rejects_distant_value(tmp_path):
    path = write_workbook(tmp_path / "t.xlsx", Data=[HEADER, *ROWS])
    workbook = openpyxl.load_workbook(path)
    workbook["Data"]["XFD5000"].number_format = "0.0"
    workbook.save(path)
    assert load_rows(path) == ROWS

    workbook["Data"]["XFD5000"] = "x"
    workbook.save(path)
    with pytest.raises(InputError, match=r"row 5,000 .*column 16,384"):
        mmre.load(path)


def test_load_applies_size_limit_to_decoded_parquet(tmp_path):
    notes = pd.Categorical.from_codes([0] * 2000, ["x" * 10**6])
    pd.DataFrame({"Estimate": 1, "Actual": 2, "Notes": notes}).to_parquet(tmp_path / "t.parquet")
    with pytest.raises(InputError, match="too large"):
        mmre.load(tmp_path / "t.parquet")


@pytest.mark.parametrize("cell", [["Done"], {"name": "Done"}])
@pytest.mark.parametrize("column_name", ["Status", "Team"])
def test_load_rejects_nested_values_in_used_column(cell, column_name, tmp_path):
    FRAME.assign(**{column_name: [cell] * 3}).to_parquet(tmp_path / "t.parquet")
    with pytest.raises(InputError, match=f"'{column_name}'.* lists"):
        mmre.load(tmp_path / "t.parquet", group="Team")


@pytest.mark.parametrize("cell", [["Done"], {"name": "Done"}])
def test_load_accepts_nested_values_in_unused_column(cell, tmp_path):
    FRAME.assign(Tags=[cell] * 3).to_parquet(tmp_path / "t.parquet")
    assert load_rows(tmp_path / "t.parquet") == ROWS


def test_load_json_with_nested_records(write_file):
    records = [
        {"Team": team, "time": {"Estimate": estimate, "Actual": float(actual)}}
        for team, estimate, actual in ROWS
    ]
    assert load_rows(write_file(json.dumps(records), "t.json")) == ROWS


@pytest.mark.skipif(sys.platform != "linux", reason="other systems reject these file names")
@pytest.mark.parametrize(
    ("file_name", "expected_name"), [("~tasks.csv", "~tasks.csv"), ("t\udce9.csv", "t?.csv")]
)
def test_load_file_name_with_tilde_or_invalid_utf8(
    file_name, expected_name, write_file, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match="no file"):
        mmre.load(file_name)
    write_file(CSV_TEXT, file_name)
    assert mmre.load(file_name).name == expected_name


def test_load_arff_uses_declared_date_format(write_lines):
    path = write_lines(
        "@relation r",
        '@attribute When date "yy/MM/dd"',
        "@attribute Estimate real",
        "@attribute Actual real",
        "@data",
        *["03/04/05,1,2"] * 3,
        name="t.arff",
    )
    assert mmre.load(path, date="When").dates.iloc[0] == pd.Timestamp("2003-04-05")


def test_read_table_file_skips_unused_columns_of_large_file(write_file, monkeypatch):
    monkeypatch.setattr(delimited, "_LARGE_BYTES", 0)
    wide_frame = FRAME.assign(**{f"f{index}": index for index in range(9)})
    path = write_file(wide_frame.to_csv(index=False))
    assert read_table_file(path, ReadOptions(), read_all_columns=False)["f5"].blank_mask.all()
    assert mmre.load(path, frame=False, by="f5").by["f5"].tolist() == ["5"] * 3
    assert mmre.load(path).frame["f7"].tolist() == [7] * 3
