"""The interface that notebooks import. Its documented names are stable across releases.

`show` displays text, tables and figures. `paper` compares results with the papers' published
values, through `published_cells`. `report` displays the sections of a report. `beyond` and `tables`
provide results for the later chapters.
"""
