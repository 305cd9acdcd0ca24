import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

import mmre
from mmre.cli import app
from mmre.data.read_options import ReadOptions
from mmre.errors import InputError


@pytest.mark.parametrize(
    ("arguments", "option_name", "repetition"),
    [
        ("score example --group Team --group=Status", "--group", "2 times"),
        ("score example --day-first --month-first", "--day-first/--month-first", "2 times"),
        ("score example --by Team --by Team", "--by", "twice"),
        ("report example --out a --out b", "--out", "2 times"),
        ("check --json --json", "--json", "2 times"),
    ],
)
def test_cli_rejects_repeated_option(arguments, option_name, repetition):
    result = CliRunner().invoke(app, arguments.split())
    assert result.exit_code == 2
    assert option_name in result.stderr
    assert repetition in result.stderr


def test_boolean_options_accept_strings(public_paths):
    assert mmre.load("finnish", corrections="false").corrections == ()
    assert mmre.load("finnish", corrections="True").corrections != ()
    assert ReadOptions.from_mapping({"day_first": "false"}).day_first is False
    with pytest.raises(InputError, match="true or false"):
        mmre.load("finnish", corrections="off")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_cli_full_stdout_exits_1_without_traceback():
    with Path("/dev/full").open("w") as full_device:
        command = [sys.executable, "-m", "mmre", "score", "--help"]
        result = subprocess.run(command, stdout=full_device, stderr=subprocess.PIPE, text=True)
    assert (result.returncode, result.stderr) == (1, "Error: No space left on device\n")
