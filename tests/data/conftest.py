import pytest


@pytest.fixture
def empty_data_directories(tmp_path, monkeypatch):
    """Point `MMRE_DATA` at an empty mirror and `MMRE_CACHE` at an empty cache."""
    (tmp_path / "mirror").mkdir()
    monkeypatch.setenv("MMRE_DATA", str(tmp_path / "mirror"))
    monkeypatch.setenv("MMRE_CACHE", str(tmp_path / "cache"))
