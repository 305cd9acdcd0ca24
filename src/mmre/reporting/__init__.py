"""`mmre report`: write the analysis of one table as an HTML page, with its tables and figures.

- `build` executes the report's notebooks and writes the output directory.
- `page` renders the executed notebooks as one self-contained HTML page.
"""

lazy from mmre.reporting.build import write_report

__all__ = ["write_report"]
