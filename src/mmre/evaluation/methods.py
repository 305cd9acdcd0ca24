"""Descriptions of the statistical methods, for the JSON and for a paper's methods paragraph."""

from collections.abc import Iterable, Mapping, Sequence

from mmre.evaluation.analysis import Analysis
from mmre.findings.provenance import describe_provenance
from mmre.findings.wording import counted, format_methods_paragraph, join_sentences, joined
from mmre.forecasting import FORECAST_METHOD
from mmre.statistics import (
    BEST_MULTIPLIER_METHOD,
    MEASURES,
    META_ANALYSIS_METHOD,
    METHOD_OVERRIDE_SEPARATOR,
    TOTAL_RATIO_METHOD,
    TREND_METHOD,
    Scores,
    describe_wilson_method,
    infer_sampling_design,
)

_MODEL_METHOD = "ordinary least squares on logarithms, as in Stensrud et al. (2003)"
_PAPER_TESTS_METHOD = "the slope test of Stensrud et al. (2003), and the test of Park (1966)"
_SIZE_TEST_METHOD = (
    "a test of ours: a gamma quasi-likelihood fit (Wedderburn 1974) of MRE on the logarithm of the "
    "estimate, with a cap on each row's weight, and a likelihood-ratio interval and p-value"
)
_OPEN_RATIO_METHOD = "a method of ours, built on Kaplan and Meier (1958) and Tobin (1958)"
_DIFFERENCE_METHOD = (
    "a paired BCa bootstrap (Efron 1987), expanded on few rows (Hesterberg 2015), and by a rule "
    "of ours never narrower than a normal interval. The best must beat every rival (Berger 1982)"
)


def _group_measures_by_method(measure_methods: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Map each non-empty method in (measure key, method) pairs to its measures' joined labels."""
    labels_by_method: dict[str, dict[str, None]] = {}
    for name, method in measure_methods:
        if method:
            labels_by_method.setdefault(method, {})[MEASURES[name].label] = None
    return {method: joined(labels) for method, labels in labels_by_method.items()}


def describe_interval_methods(
    all_scores: Sequence[Scores], measures: Sequence[str] = tuple(MEASURES)
) -> str:
    """Describe the interval method of each of `measures`, over the estimators in `all_scores`.

    The text also names the measures whose upper limit is too high to be informative.
    """
    default_methods = []
    override_methods = []
    for name in measures:
        for scores in all_scores:
            method, _, override = scores.methods[name].partition(METHOD_OVERRIDE_SEPARATOR)
            default_methods.append((name, method))
            override_methods.append((name, override))
    labels_by_method = _group_measures_by_method(default_methods)
    labels_by_override = _group_measures_by_method(override_methods)
    sentences = [f"For {labels}: {method}." for method, labels in labels_by_method.items()]
    qualifier = " of at least one estimator" if len(all_scores) > 1 else ""
    sentences += [
        f"But for {labels}{qualifier}, {override}."
        for override, labels in labels_by_override.items()
    ]
    uninformative_labels = [
        MEASURES[name].label
        for name in measures
        if any(name in scores.loose for scores in all_scores)
    ]
    if uninformative_labels:
        sentences.append(
            f"An upper end of {joined(uninformative_labels)} is over five times the value, "
            "and says only that these rows set no useful limit."
        )
    return join_sentences(*sentences)


def _describe_measure_method(scores_by_estimator: Mapping[str, Scores], measure: str) -> str:
    """Return the interval method of `measure`, per estimator if the methods differ."""
    methods_by_estimator = {
        name: scores.methods[measure] for name, scores in scores_by_estimator.items()
    }
    if len(set(methods_by_estimator.values())) == 1:
        return next(iter(methods_by_estimator.values()))
    return " ".join(f"For {name}: {method}." for name, method in methods_by_estimator.items())


def _collect_other_methods(analysis: Analysis) -> dict[tuple[str, ...], tuple[str, str]]:
    """Map tuples of JSON keys to (subject, method), for each result other than the measures."""
    methods: dict[tuple[str, ...], tuple[str, str]] = {}
    evaluations = analysis.featured_evaluations
    if evaluations:
        methods["total_ratio",] = "The total ratio's interval", TOTAL_RATIO_METHOD
        methods["size_dependence",] = "The verdict on MRE against size", _SIZE_TEST_METHOD
        methods["safe_multipliers", "forecast"] = "Forecasts and safe multipliers", FORECAST_METHOD
    if analysis.evaluations:
        wilson_method = describe_wilson_method(
            infer_sampling_design(analysis.actual, analysis.group_codes)
        )
        methods["above", "tied", "below", "above_untied"] = "The intervals of shares", wilson_method
        methods["best_multiplier",] = (
            "The multiplier that minimises MMRE",
            BEST_MULTIPLIER_METHOD,
        )
    if any(evaluation.ratio_with_open for evaluation in evaluations):
        methods["total_ratio_with_open",] = "The total ratio with open tasks", _OPEN_RATIO_METHOD
    if any(evaluation.trend for evaluation in evaluations):
        methods["trend",] = "The verdict on change", TREND_METHOD
    if analysis.model:
        methods["coefficients", "r_squared"] = "The size model", _MODEL_METHOD
        methods["ols_t", "park_t"] = "The T values of its errors", _PAPER_TESTS_METHOD
    if analysis.comparison:
        methods["differences",] = "Differences between estimators", _DIFFERENCE_METHOD
    return methods


def describe_other_methods(analysis: Analysis) -> str:
    """Describe the method of each result other than the accuracy measures."""
    return join_sentences(
        *(
            f"{subject} came from {method}."
            for subject, method in _collect_other_methods(analysis).values()
        )
    )


def map_methods_by_key(analysis: Analysis) -> dict[str, str]:
    """Return the JSON document's `methods` object, which maps a result's key to its method."""
    scores = analysis.scores
    methods_by_key = {name: _describe_measure_method(scores, name) for name in MEASURES if scores}
    for keys, (_, method) in _collect_other_methods(analysis).items():
        methods_by_key |= dict.fromkeys(keys, method)
    return methods_by_key


def _describe_score_methods(all_scores: Sequence[Scores]) -> str:
    """Describe the baseline of standardised accuracy, and the measures' interval methods."""
    if not all_scores:
        return ""
    return join_sentences(
        "Standardised accuracy (Shepperd and MacDonell 2012) is against the exact mean error of "
        "guessing another row's effort; Langdon et al. (2016) also count a row's own.",
        f"The measures have 95% intervals, and a bootstrap drew {all_scores[0].method}.",
        describe_interval_methods(all_scores),
    )


def write_report_methods(analysis: Analysis) -> str:
    """Return a report's methods paragraph: the data, the methods and the provenance."""
    projects = analysis.projects
    load_summary = projects.account
    qualifier = ", which is simulated" if projects.simulated else ""
    row_counts = f"{load_summary.used:,} of the {counted(load_summary.read, 'row')}"
    return format_methods_paragraph(
        f"We analysed {row_counts} of {projects.name}{qualifier}.",
        _describe_score_methods(list(analysis.scores.values())),
        describe_other_methods(analysis),
        describe_provenance(projects.checksums),
    )


def write_study_methods(analyses: Sequence[Analysis], *, modelled: bool, pooled: bool) -> str:
    """Return the methods paragraph of a study of several data sets.

    Parameters
    ----------
    analyses
        The analysis of each data set.
    modelled
        Whether any data set has a size model.
    pooled
        Whether any data sets were pooled by meta-analysis.
    """
    datasets = [analysis.projects for analysis in analyses]
    names = []
    for projects in datasets:
        qualifier = "simulated, " if projects.simulated else ""
        row_count = len(projects.actual)
        names.append(f"{projects.name} ({qualifier}n = {row_count:,})")
    sentences = [f"We analysed {joined(names)}."]
    if modelled:
        sentences.append(f"Effort was modelled from size by {_MODEL_METHOD}.")
        sentences.append(f"Its errors were tested against size by {_PAPER_TESTS_METHOD}.")
    sentences.append(f"Whether MRE depends on size was judged by {_SIZE_TEST_METHOD}.")
    if pooled:
        sentences.append(f"Data sets of one kind were pooled by a {META_ANALYSIS_METHOD}.")
    all_scores = [
        evaluation.scores for analysis in analyses for evaluation in analysis.evaluations.values()
    ]
    sentences.append(_describe_score_methods(all_scores))
    if any(projects.tasks is not None for projects in datasets):
        sentences.append("Repeated tasks were scored as by Jørgensen et al. (2022).")
    return format_methods_paragraph(
        *sentences,
        describe_provenance([checksum for projects in datasets for checksum in projects.checksums]),
    )
