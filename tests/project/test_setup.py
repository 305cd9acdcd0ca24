"""The Makefile and the CI scripts, run in a temporary directory with stub executables."""

import shutil
import subprocess
import sys

import pytest

from mmre.paths import PROJECT_ROOT

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")


def write_shell_script(path, script):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return path


def write_outdated_python(path):
    """Write a stub that runs `-c CODE` as Python 3.14, and otherwise creates the file `trace`."""
    version_patch = "import sys; sys.version_info = (3, 14, 8)"
    return write_shell_script(
        path, f'[ "$1" = -c ] && exec "{sys.executable}" -c "{version_patch}; $2"\ntouch trace'
    )


@pytest.fixture
def run_make(tmp_path, skip_or_fail):
    """A function that runs `make` on a copy of the Makefile in `tmp_path`."""
    if not shutil.which("make"):
        skip_or_fail("make is not installed")
    for name in ("Makefile", "pyproject.toml", "uv.lock"):
        shutil.copy(PROJECT_ROOT / name, tmp_path)
    return lambda *arguments: subprocess.run(
        ["make", *arguments], cwd=tmp_path, capture_output=True, text=True
    )


def test_make_rejects_outdated_python_before_creating_venv(run_make, tmp_path):
    python = write_outdated_python(tmp_path / "python3")
    process = run_make("book", f"PYTHON={python}")
    assert process.returncode and "needs Python 3.15" in process.stderr
    assert not (tmp_path / "trace").exists() and not (tmp_path / ".venv").exists()


def test_make_rejects_outdated_venv_without_modifying_it(run_make, tmp_path):
    write_outdated_python(tmp_path / ".venv" / "bin" / "python")
    (tmp_path / ".venv" / "pyvenv.cfg").write_text("original")
    process = run_make("book", f"PYTHON={sys.executable}")
    assert process.returncode and "Delete .venv" in process.stderr
    assert not (tmp_path / "trace").exists()
    assert (tmp_path / ".venv" / "pyvenv.cfg").read_text() == "original"


def test_make_public_includes_pdf_and_excludes_cache_and_manifest(run_make, tmp_path):
    expected_files = {"index.html", "mmre.pdf", "_static/book.css"}
    for name in expected_files | {
        ".mmre.json",
        ".buildinfo",
        ".executed/index.json",
        "_static/.cache",
    }:
        write_shell_script(tmp_path / "_build" / "html" / name, "")
    write_shell_script(tmp_path / "_build" / "public" / "stale.html", "")
    assert run_make("public", "--assume-old=pdf").returncode == 0
    public_directory = tmp_path / "_build" / "public"
    files = [path for path in public_directory.rglob("*") if path.is_file()]
    assert {path.relative_to(public_directory).as_posix() for path in files} == expected_files


def run_install_script(bin_directory):
    """Run `.ci/install` with only `bin_directory` on the PATH."""
    return subprocess.run(
        [shutil.which("bash"), PROJECT_ROOT / ".ci" / "install"],
        env={"PATH": str(bin_directory)},
        capture_output=True,
        text=True,
    )


def test_install_script_without_apt_get_lists_missing_packages(tmp_path):
    write_shell_script(tmp_path / "google-chrome", "")
    write_shell_script(tmp_path / "pdflatex", "")
    process = run_install_script(tmp_path)
    assert process.returncode == 0 and process.stderr.endswith(": firefox-esr.\n")


def test_install_script_installs_only_missing_packages(tmp_path):
    scripts = {"apt-get": 'echo "$@" >&2', "id": "echo 0", "dpkg": "exit 1", "firefox": ""}
    for name, script in scripts.items():
        write_shell_script(tmp_path / name, script)
    install_command = run_install_script(tmp_path).stderr.splitlines()[-1]
    packages = [
        argument for argument in install_command.split()[1:] if not argument.startswith("-")
    ]
    latex_packages = ["texlive-latex-base", "texlive-latex-recommended"]
    assert packages == ["chromium", *latex_packages, "fonts-dejavu-extra"]
