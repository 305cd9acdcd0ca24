import numpy as np
import pytest

from mmre.presentation import show


@pytest.mark.parametrize(
    ("part", "expected"),
    [
        (0, "0"),
        (0.0, "0.0"),
        (np.int64(0), "0"),
        ([0], "0"),
        (False, "False"),
        (np.False_, "False"),
    ],
)
def test_say_displays_zero_and_false(part, expected, capsys):
    show.say("The count is", part, ".")
    assert capsys.readouterr().out == f"The count is {expected}.\n"


@pytest.mark.parametrize("part", [None, "", [], (), [None, ""]])
def test_say_skips_empty_part(part, capsys):
    show.say("First.", part, "Second.")
    assert capsys.readouterr().out == "First. Second.\n"
