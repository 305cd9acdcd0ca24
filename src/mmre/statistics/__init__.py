"""Statistics of effort estimates: arrays in, frozen results out, with no I/O or report text.

| Module | Contents |
| --- | --- |
| `measures` | The formulas of the eleven error measures |
| `scoring` | One estimator's measures, with confidence intervals |
| `comparison`, `murphy` | Paired comparison of estimators, and Murphy diagrams |
| `sklearn_scorer` | The measures as scikit-learn scorers |
| `estimate_aims`, `modes` | Whether estimates are modes, medians or means |
| `tasks`, `lognormal` | The procedure and the closed forms of Jørgensen et al. (2022) |
| `size`, `power` | Whether the error depends on size, and the power of those tests |
| `breakdown`, `time_trend` | Bias by row, label, estimate and date |
| `ranges` | The coverage of estimated ranges |
| `meta_analysis` | Pooling of several studies' ratios |
| `uncertainty`, `intervals` | The interval methods, and the `Interval` type |
| `inputs`, `bins` | Argument validation, and quantile bins |
"""

lazy from mmre.statistics.bins import assign_quantile_bins, sort_indices_by_code
lazy from mmre.statistics.breakdown import (
    InfluentialRows,
    compute_bias_by_estimate_bin,
    compute_bias_by_label,
    compute_effort_by_story_points,
    find_influential_rows,
    find_largest_overruns,
)
lazy from mmre.statistics.comparison import (
    DEFAULT_MEASURE,
    Comparison,
    compare,
    compute_paired_difference_interval,
)
lazy from mmre.statistics.estimate_aims import Aims, aims, best_multiplier
lazy from mmre.statistics.inputs import (
    ROUNDING_TOLERANCE,
    FloatArray,
    IntArray,
    convert_dates_to_sort_keys,
    encode_groups,
    encode_labels,
    validate_positive_arrays,
    validate_predictions,
)
lazy from mmre.statistics.intervals import (
    MIN_PROJECTS_FOR_VERDICT,
    MIN_TASK_ATTEMPTS,
    UNDEFINED_INTERVAL,
    Interval,
)
lazy from mmre.statistics.measures import (
    MEASURES,
    compute_absolute_error,
    compute_mean_absolute_differences,
    compute_relative_error,
    compute_standardised_accuracy,
    get_measure,
    mre,
)
lazy from mmre.statistics.meta_analysis import META_ANALYSIS_METHOD, pool_ratios
lazy from mmre.statistics.murphy import MurphyCurve, compute_murphy_curves, murphy_curve
lazy from mmre.statistics.ranges import RangeCoverage, compute_range_coverage
lazy from mmre.statistics.scoring import Scores, bootstrap_measures, build_scores, score
lazy from mmre.statistics.size.holdout import HoldoutMethod, HoldoutPredictions, predict_holdout
lazy from mmre.statistics.size.loglinear import LogLinearFit, fit_loglinear
lazy from mmre.statistics.size.paper_tests import CRITICAL_T
lazy from mmre.statistics.size.regression import subtract_mean
lazy from mmre.statistics.size.size_trend import SizeDependence, size_dependence
lazy from mmre.statistics.sklearn_scorer import scorer
lazy from mmre.statistics.time_trend import TREND_METHOD, TimeTrend, compute_time_trend
lazy from mmre.statistics.uncertainty.bootstrap import DEFAULT_RESAMPLES, BootstrapResult
lazy from mmre.statistics.uncertainty.draws import BootstrapDraws
lazy from mmre.statistics.uncertainty.method_names import (
    BEST_MULTIPLIER_METHOD,
    METHOD_OVERRIDE_SEPARATOR,
    describe_wilson_method,
)
lazy from mmre.statistics.uncertainty.ratios import (
    MIN_ROWS_FOR_RATIO_INTERVAL,
    TOTAL_RATIO_METHOD,
    compute_total_ratio,
    compute_total_ratios,
)
lazy from mmre.statistics.uncertainty.resampled_units import (
    MAX_RESAMPLING_UNITS,
    build_resampling_units,
)
lazy from mmre.statistics.uncertainty.sampling_design import (
    MIN_CLUSTER_COUNT,
    SamplingDesign,
    infer_sampling_design,
)
lazy from mmre.statistics.uncertainty.scipy_bca import validate_interval_method

__all__ = [
    "BEST_MULTIPLIER_METHOD",
    "CRITICAL_T",
    "DEFAULT_MEASURE",
    "DEFAULT_RESAMPLES",
    "MAX_RESAMPLING_UNITS",
    "MEASURES",
    "META_ANALYSIS_METHOD",
    "METHOD_OVERRIDE_SEPARATOR",
    "MIN_CLUSTER_COUNT",
    "MIN_PROJECTS_FOR_VERDICT",
    "MIN_ROWS_FOR_RATIO_INTERVAL",
    "MIN_TASK_ATTEMPTS",
    "ROUNDING_TOLERANCE",
    "TOTAL_RATIO_METHOD",
    "TREND_METHOD",
    "UNDEFINED_INTERVAL",
    "Aims",
    "BootstrapDraws",
    "BootstrapResult",
    "Comparison",
    "FloatArray",
    "HoldoutMethod",
    "HoldoutPredictions",
    "InfluentialRows",
    "IntArray",
    "Interval",
    "LogLinearFit",
    "MurphyCurve",
    "RangeCoverage",
    "SamplingDesign",
    "Scores",
    "SizeDependence",
    "TimeTrend",
    "aims",
    "assign_quantile_bins",
    "best_multiplier",
    "bootstrap_measures",
    "build_resampling_units",
    "build_scores",
    "compare",
    "compute_absolute_error",
    "compute_bias_by_estimate_bin",
    "compute_bias_by_label",
    "compute_effort_by_story_points",
    "compute_mean_absolute_differences",
    "compute_murphy_curves",
    "compute_paired_difference_interval",
    "compute_range_coverage",
    "compute_relative_error",
    "compute_standardised_accuracy",
    "compute_time_trend",
    "compute_total_ratio",
    "compute_total_ratios",
    "convert_dates_to_sort_keys",
    "describe_wilson_method",
    "encode_groups",
    "encode_labels",
    "find_influential_rows",
    "find_largest_overruns",
    "fit_loglinear",
    "get_measure",
    "infer_sampling_design",
    "mre",
    "murphy_curve",
    "pool_ratios",
    "predict_holdout",
    "score",
    "scorer",
    "size_dependence",
    "sort_indices_by_code",
    "subtract_mean",
    "validate_interval_method",
    "validate_positive_arrays",
    "validate_predictions",
]
