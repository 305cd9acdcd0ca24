import tomllib

import yaml

from mmre.paths import PROJECT_ROOT

PROJECT = tomllib.loads((PROJECT_ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
PYPI_PREFIX_BY_CONDA_PREFIX = {"jupyter_": "jupyter-"}


def test_conda_environment_matches_pyproject():
    text = (PROJECT_ROOT / "environment.yml").read_text(encoding="utf-8")
    for conda_prefix, pypi_prefix in PYPI_PREFIX_BY_CONDA_PREFIX.items():
        text = text.replace(conda_prefix, pypi_prefix)
    environment = yaml.safe_load(text)
    python, pip, *conda_requirements, pip_section = environment["dependencies"]
    assert environment["channels"] == ["conda-forge", "nodefaults"]
    assert python.startswith("python" + PROJECT["requires-python"]) and pip == "pip"
    assert sorted(conda_requirements + pip_section["pip"]) == sorted(PROJECT["dependencies"])


def test_lock_file_matches_pyproject():
    packages = tomllib.loads((PROJECT_ROOT / "uv.lock").read_text(encoding="utf-8"))["package"]
    (mmre_package,) = [package for package in packages if package["name"] == "mmre"]
    locked_requirements = [
        requirement["name"] + requirement["specifier"]
        for requirement in mmre_package["metadata"]["requires-dist"]
    ]
    assert sorted(locked_requirements) == sorted(PROJECT["dependencies"])


def test_citation_and_changelog_versions_match_pyproject():
    citation = yaml.safe_load((PROJECT_ROOT / "CITATION.cff").read_text(encoding="utf-8"))
    assert citation["version"] == PROJECT["version"]
    assert f"## {PROJECT['version']}" in (PROJECT_ROOT / "CHANGELOG.md").read_text(encoding="utf-8")


def test_python_version_file_matches_pyproject():
    version = (PROJECT_ROOT / ".python-version").read_text(encoding="utf-8").strip()
    assert PROJECT["requires-python"] == f">={version}"
