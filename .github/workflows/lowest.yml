name: Lowest dependencies

on:
  schedule:
    - cron: "47 4 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
      - run: bash .ci/install
      - run: make .venv/.has-uv && .venv/bin/uv lock --upgrade --resolution lowest-direct
      # No linters: their verdicts depend on their own versions.
      - run: make check pdf test test-slow
        env:
          CI: "true"
