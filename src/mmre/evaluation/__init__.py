"""Evaluate the estimates in a table, and describe the results for reports and `mmre score`.

- `analysis`: `Analysis`, the cached results for one table.
- `estimator`: `EstimatorEvaluation`, the cached results for one estimator.
- `questions`: one module per report question, with its answer, tables and figures.
- `answers`: the `Answer` and `Reply` types, and text that several questions share.
- `scatter_plots`: the error plots that the estimates and the size model share.
- `summary`: the headline answers.
- `sections`: the order of the report's sections, and the terminal and CSV outputs.
- `methods`: descriptions of the statistical methods.
- `serialization`: the JSON document.
"""

lazy from mmre.evaluation.analysis import Analysis, create_analysis
lazy from mmre.evaluation.methods import write_report_methods, write_study_methods
lazy from mmre.evaluation.questions.comparison import build_comparison_reply
lazy from mmre.evaluation.sections import (
    SECTIONS,
    list_report_notebooks,
    render_brief_text,
    render_full_text,
    render_table_files,
)
lazy from mmre.evaluation.summary import build_first_screen_blocks, build_input_blocks

__all__ = [
    "SECTIONS",
    "Analysis",
    "build_comparison_reply",
    "build_first_screen_blocks",
    "build_input_blocks",
    "create_analysis",
    "list_report_notebooks",
    "render_brief_text",
    "render_full_text",
    "render_table_files",
    "write_report_methods",
    "write_study_methods",
]
