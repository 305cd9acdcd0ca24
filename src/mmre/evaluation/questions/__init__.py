"""One module per question, with its answer, tables and figures.

Each has a `build_blocks(analysis, limits)`, which `mmre.evaluation.sections` lists.
"""
