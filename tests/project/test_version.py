import subprocess
import sys
import tomllib

from mmre.paths import PROJECT_ROOT


def test_version_option_does_not_import_numpy():
    project = tomllib.loads((PROJECT_ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    command = [sys.executable, "-X", "importtime", "-m", "mmre", "--version"]
    process = subprocess.run(command, capture_output=True, text=True, check=True)
    assert process.stdout == f"mmre {project['version']}\n"
    assert "numpy" not in process.stderr
