"""What does size predict, and does the model's MRE depend on size?"""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import pandas as pd
lazy import matplotlib.pyplot as plt
lazy from matplotlib.axes import Axes

from mmre.evaluation.analysis import Analysis
from mmre.evaluation.answers import Answer, build_answer, build_answer_blocks
from mmre.evaluation.estimator import EstimatorEvaluation
from mmre.evaluation.questions.mmre_validity import (
    MMRE_DEFINITION,
    build_largest_error_table,
    build_size_dependence_reply,
)
from mmre.evaluation.scatter_plots import build_error_figure, plot_actual_against_estimate
from mmre.findings.verdicts import t_verdict
from mmre.findings.wording import (
    amount,
    get_column_caption,
    get_row_noun,
    join_sentences,
    joined,
    number,
    percent,
    with_unit,
)
from mmre.rendering import Blocks, Figure, Paragraph, Table, TableLimits
from mmre.statistics import LogLinearFit
lazy from mmre.rendering import (
    PAGE_WIDTH,
    RED,
    SHORT_HEIGHT,
    draw_scatter_or_density,
    format_plot_label,
)

# `math.exp` overflows a little above this.
_MAX_EXPONENT = 700


def describe_model(fit: LogLinearFit, captions: Mapping[str, str]) -> str:
    """State the fitted power law and its R². `captions` maps size columns to display names."""
    constant, *slopes = fit.coefficients.values()
    factor = number(math.exp(min(constant, _MAX_EXPONENT)))
    terms = " × ".join(
        f"({captions.get(size, size)} to the power {number(slope)})"
        for size, slope in zip(fit.sizes, slopes, strict=True)
    )
    variance_note = (
        "Effort does not vary."
        if math.isnan(fit.r_squared)
        else f"That explains {percent(fit.r_squared)} of the variance of ln(effort)."
    )
    return f"Median effort is about {factor} × {terms}. {variance_note}"


def _describe_paper_tests(fit: LogLinearFit) -> str:
    """Describe the slope test and Park's test of MRE against size (Stensrud et al. 2003)."""
    slope_t = fit.tests.ols_t
    park_t = fit.tests.park_t
    return (
        "Stensrud et al. test MRE against size in two ways, which take the rows as independent. "
        f"Their slope test: {t_verdict(slope_t)} (T = {number(slope_t, '.2f')}). "
        f"Park's test: {t_verdict(park_t)} (T = {number(park_t, '.2f')})."
    )


def answer_size_model(analysis: Analysis) -> Answer | None:
    """Answer with the predicted effort at the median size and at twice that size."""
    fit = analysis.model
    if fit is None:
        return None
    projects = analysis.projects
    median_sizes = fit.sizes.quantile([0.5], interpolation="lower")
    (median_prediction,) = fit.predict(size=median_sizes)
    sizes = joined(
        f"{get_column_caption(name, projects)} = {amount(size.iloc[0])}"
        for name, size in median_sizes.items()
    )
    (doubled_prediction,) = fit.predict(size=2 * median_sizes)
    typical_effort = amount(median_prediction, projects.unit)
    doubled_size_effort = amount(doubled_prediction, projects.unit)
    return build_answer(
        "What does size predict?",
        f"A {get_row_noun(projects)} with {sizes} typically takes {typical_effort}, "
        f"and one of twice that size {doubled_size_effort}.",
        describe_model(fit, projects.captions),
    )


def answer_model_size_dependence(analysis: Analysis) -> Answer | None:
    """Answer whether the MRE of the model's in-sample predictions depends on size."""
    if analysis.in_sample_evaluation is None:
        return None
    reply = build_size_dependence_reply(analysis.in_sample_evaluation)
    in_sample_note = (
        "This is on the rows that the model was fitted to, with its predictions as estimates."
    )
    return build_answer(
        "Is MMRE meaningful for the size model?",
        reply.headline,
        join_sentences(reply.details, in_sample_note),
    )


def _build_coefficient_table(fit: LogLinearFit, captions: Mapping[str, str]) -> Table:
    """Return the regression coefficients with their standard errors, T values and p-values."""
    terms = ["Constant", *(f"ln({captions.get(size, size)})" for size in fit.sizes)]
    frame = fit.regression.table.set_axis(["Coefficient", "Standard error", "T", "P"], axis=1)
    return Table(
        "coefficients",
        "The model of ln(effort). T is a coefficient over its standard error: beyond about 2, "
        "it is unlikely to be chance if the rows are independent.",
        frame.set_axis(pd.Index(terms, name="Term")),
        {"T": ".2f", "P": ".3f"},
    )


def plot_model(fit: LogLinearFit, evaluation: EstimatorEvaluation) -> Axes:
    """Plot effort against a single size with the fitted line, or else against the prediction."""
    _, ax = plt.subplots(figsize=(PAGE_WIDTH, SHORT_HEIGHT))
    projects = evaluation.projects
    rows = evaluation.rows
    actual_label = with_unit("Actual", projects)
    if fit.sizes.shape[1] > 1:
        plot_actual_against_estimate(ax, rows, with_unit("Prediction", projects), actual_label)
        return ax
    size = fit.sizes.iloc[:, 0]
    ax.set(
        xscale="log",
        yscale="log",
        xlabel=format_plot_label(get_column_caption(size.name, projects)),
        ylabel=actual_label,
    )
    draw_scatter_or_density(ax, size, rows.actual)
    endpoint_indices = [size.argmin(), size.argmax()]
    ax.plot(size.iloc[endpoint_indices], rows.estimate[endpoint_indices], color=RED)
    return ax


def build_model_figure(analysis: Analysis) -> Figure | None:
    """Return the figure of effort against size, or None if there is no size."""
    if analysis.model is None or analysis.in_sample_evaluation is None:
        return None
    return Figure(
        "effort against size",
        "The line is the typical effort that size predicts.",
        alt="A scatter plot of actual effort on log scales, with the size model's line.",
        plot=partial(plot_model, analysis.model, analysis.in_sample_evaluation),
    )


def build_blocks(analysis: Analysis, limits: TableLimits) -> Blocks:
    """Yield the fitted model, and the tests of its errors against size."""
    answer = answer_size_model(analysis)
    if answer is None or analysis.model is None or analysis.in_sample_evaluation is None:
        return
    yield Paragraph(join_sentences(*answer.lines))
    # Without estimates, the first screen shows this figure, and no earlier section defines MMRE.
    if analysis.evaluations:
        yield build_model_figure(analysis)
    yield _build_coefficient_table(analysis.model, analysis.projects.captions)
    definitions = "" if analysis.evaluations else MMRE_DEFINITION
    yield from build_answer_blocks(answer_model_size_dependence(analysis), definitions)
    yield build_error_figure(analysis.in_sample_evaluation)
    if not analysis.evaluations and (
        table := build_largest_error_table(analysis.in_sample_evaluation)
    ):
        yield replace(table, is_displayed=False)
    yield Paragraph(_describe_paper_tests(analysis.model))
