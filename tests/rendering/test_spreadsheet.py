import io

import numpy as np
import pandas as pd
import pytest

from mmre.rendering.spreadsheet import encode_row_status_csv, encode_table_csv


def encode_and_parse_csv(table):
    return pd.read_csv(io.BytesIO(encode_table_csv(table)), encoding="utf-8-sig")


@pytest.mark.parametrize("label", ["=1+1", "+44", "-x", "@home", " =1", "\t1"])
def test_encode_table_csv_escapes_formula_in_header_index_and_cells(label):
    table = pd.DataFrame({label: [label]}, pd.Index([label], name="Team"))
    parsed = encode_and_parse_csv(table)
    assert list(parsed) == ["Team", f"'{label}"]
    assert parsed.iloc[0].tolist() == [f"'{label}"] * 2


def test_encode_table_csv_keeps_numbers_and_plain_text():
    index = pd.MultiIndex.from_tuples([("Zoë", "a,b"), ("日本", 'c"d')], names=["Who", "What"])
    table = pd.DataFrame({"Change": [-0.25, np.nan], "Rows": [-3, 4]}, index)
    pd.testing.assert_frame_equal(encode_and_parse_csv(table), table.reset_index())


@pytest.mark.parametrize(
    ("label", "expected"),
    [
        ("a\x1b[31mb", "a [31mb"),
        ("\x1b=1", "' =1"),
        ("a\x00\x07\x9b\u202eb", "a    b"),
        ("Zoë\t日本\nb", "Zoë\t日本\nb"),
    ],
)
@pytest.mark.parametrize("dtype", ["str", "object", "category"])
def test_csv_encoders_replace_control_characters(label, expected, dtype):
    table = pd.DataFrame({label: [label]}, dtype=dtype)
    for content in (encode_table_csv(table), encode_row_status_csv(table, simulated=False)):
        parsed = pd.read_csv(io.BytesIO(content), encoding="utf-8-sig")
        assert parsed[expected].tolist() == [expected]
