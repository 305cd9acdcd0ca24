import pytest

import mmre
from mmre.data.catalogue import load_catalogue
from mmre.data.read_options import ReadOptions
from mmre.errors import InputError
from mmre.io.formats.files import read_table_file


@pytest.mark.parametrize("name", load_catalogue())
def test_load_without_file_returns_deterministic_synthetic_data(name, empty_data_directories):
    first = mmre.load(name)
    second = mmre.load(name)
    assert first.simulated and not first.corrections
    assert first.actual.equals(second.actual)


def test_load_catalogue_entries_match_public_files(public_paths):
    assert len(public_paths) == 13
    for name, path in public_paths.items():
        entry = load_catalogue()[name]
        projects = mmre.load(name)
        assert (projects.account.read, projects.simulated) == (entry.rows, False)
        assert projects.account.warnings == ()
        for correction in entry.corrections:
            column = read_table_file(path, ReadOptions())[correction.column].cells
            assert float(column.iloc[correction.row - 1]) == correction.public


def test_load_without_corrections_returns_public_values(public_paths):
    corrected = mmre.load("finnish", corrections=True)
    uncorrected = mmre.load("finnish", corrections=False)
    assert (corrected.actual.iloc[2], uncorrected.actual.iloc[2]) == (22670, 26670)
    assert (corrected.actual != uncorrected.actual).sum() == 1


def test_load_suggests_name_for_misspelling():
    with pytest.raises(InputError, match="Did you mean albrecht"):
        mmre.load("albrech")
