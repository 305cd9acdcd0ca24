import os
import shutil

import pytest

from mmre.paths import PROJECT_ROOT


class Checkout:
    """A copy of the project with a minimal book, in which a test edits files and runs commands.

    `plan_entries` maps each page name to the body of its table in `book/plan.toml`.
    """

    def __init__(self, root, run_command, plan_entries):
        self.root = root
        self._run_command = run_command
        for name in ("src", "notebooks", "data"):
            shutil.copytree(PROJECT_ROOT / name, root / name)
        shutil.copy(PROJECT_ROOT / "_config.yml", root)
        (root / "book").mkdir()
        shutil.copy(PROJECT_ROOT / "book" / "references.bib", root / "book")
        for directory in (PROJECT_ROOT / "book").glob("_*/"):
            shutil.copytree(directory, root / "book" / directory.name)
        baselines_directory = root / "data" / "baselines"
        for path in baselines_directory.rglob("*.json"):
            page_name = path.relative_to(baselines_directory).with_suffix("").as_posix()
            if page_name not in plan_entries:
                path.unlink()
        self.write_file("book/index.md", "# A short book\n")
        chapters = "".join(f"- file: {page_name}\n" for page_name in plan_entries)
        self.write_file("book/_toc.yml", f"format: jb-book\nroot: index\nchapters:\n{chapters}")
        tables = [f'["{page_name}"]\n{entry}\n' for page_name, entry in plan_entries.items()]
        self.write_file("book/plan.toml", "".join(tables))

    def read_file(self, relative_path):
        return (self.root / relative_path).read_text(encoding="utf-8")

    def write_file(self, relative_path, text):
        path = self.root / relative_path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")

    def replace_text(self, relative_path, old, new):
        text = self.read_file(relative_path)
        assert old in text
        self.write_file(relative_path, text.replace(old, new))

    def run_command(self, *arguments, **environment):
        """Run the checkout's own `mmre`, with its directory `extra` on the import path."""
        python_path = os.pathsep.join([str(self.root / "src"), str(self.root / "extra")])
        return self._run_command(*arguments, cwd=self.root, PYTHONPATH=python_path, **environment)


@pytest.fixture
def create_checkout(tmp_path, run_command):
    return lambda plan_entries: Checkout(tmp_path / "checkout", run_command, plan_entries)
