"""This package's test of whether the expected MRE depends on the size of the estimate.

It models the mean of MRE directly. A test of the log error's variance has slightly more power, but
cannot detect a bias that changes with size. The book's chapter on power derives the test.
"""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from mmre.statistics.bins import assign_quantile_bins, compute_bin_medians
from mmre.statistics.inputs import FloatArray, encode_groups, validate_positive_arrays
from mmre.statistics.intervals import Interval
from mmre.statistics.measures import compute_relative_error
from mmre.statistics.size.paper_tests import run_paper_tests
from mmre.statistics.size.size_verdicts import normalize_log_estimates, run_size_tests
from mmre.statistics.uncertainty.sampling_design import infer_sampling_design

type SizeVerdict = Literal["rises", "falls", "flat", "uneven", "undecided"]


@dataclass(frozen=True)
class SizeBin:
    """One quantile bin: its median `estimate`, and its `mean`, `median` and `fitted` MRE."""

    estimate: float
    rows: int
    mean: float
    median: float
    fitted: float


@dataclass(frozen=True)
class SizeDependence:
    """The result of ``size_dependence``.

    Attributes
    ----------
    verdict
        ``"rises"``, ``"falls"``, ``"flat"``, ``"uneven"`` or ``"undecided"``.
    ratio
        The fitted MRE at ``large`` divided by that at ``small``, with its confidence interval.
    p_value
        The p-value for a ratio of 1. It is below 0.05 exactly when the interval excludes 1.
    small
        The 10th percentile of the estimates.
    large
        The 90th percentile of the estimates.
    ols_t
        The t statistic of MRE regressed on the estimate, as in Stensrud et al. (2003). It assumes
        independent rows, and does not affect the verdict.
    park_t
        The t statistic of Park's test, from the same paper and with the same limits.
    rows
        The number of rows.
    small_mean
        The observed mean MRE in the lowest fifth of the estimates.
    large_mean
        The observed mean MRE in the highest fifth of the estimates.
    bend
        The curvature: the expected MRE at ``small`` and ``large`` divided by that midway.
    hinges_on
        The index of an outlier whose removal changes the verdict, or None.
    bins
        The observed and fitted MRE in each quantile bin of the estimates.
    """

    verdict: SizeVerdict
    ratio: Interval
    p_value: float
    small: float
    large: float
    ols_t: float
    park_t: float
    rows: int
    small_mean: float
    large_mean: float
    bend: Interval
    hinges_on: int | None
    bins: tuple[SizeBin, ...]

    def to_dict(self) -> dict[str, Any]:
        """Return every field, with intervals and bins as dictionaries."""
        return asdict(self)

    def to_frame(self) -> pd.DataFrame:
        """Return a row per bin: ``estimate``, ``rows``, ``mean``, ``median`` and ``fitted``."""
        return pd.DataFrame([asdict(size_bin) for size_bin in self.bins])


def _summarize_bins(
    errors: FloatArray,
    log_estimates: FloatArray,
    sorted_log_estimates: FloatArray,
    predict_mre: Callable[[FloatArray], FloatArray],
) -> tuple[SizeBin, ...]:
    """Summarize the MRE values in `errors` by quantile bin of `log_estimates`.

    `predict_mre` maps ln(estimate) to the fitted MRE.
    """
    bin_codes = assign_quantile_bins(log_estimates)
    row_counts = np.bincount(bin_codes)
    median_log_estimates = sorted_log_estimates[row_counts.cumsum() - (row_counts + 1) // 2]
    columns = [
        np.exp(median_log_estimates),
        row_counts,
        np.bincount(bin_codes, errors) / row_counts,
        compute_bin_medians(errors, bin_codes),
        predict_mre(median_log_estimates),
    ]
    return tuple(SizeBin(*(value.item() for value in row)) for row in zip(*columns, strict=True))


def size_dependence(
    *, actual: ArrayLike, estimate: ArrayLike, groups: ArrayLike | None = None
) -> SizeDependence:
    """Test whether the expected MRE is the same for small and large estimates.

    It fits ``ln E[MRE] = a + b ln(estimate)`` by gamma quasi-likelihood. The verdict is
    ``"uneven"`` when MRE is clearly higher, or lower, at both ends than in the middle. Otherwise it
    is ``"flat"`` when the ratio's whole interval lies between 2/3 and 3/2, else ``"rises"`` or
    ``"falls"`` when it excludes 1, else ``"undecided"``.

    Parameters
    ----------
    actual
        The positive actual effort of each project. At least three projects are required, and the
        verdict is ``"undecided"`` with fewer than ten.
    estimate
        The positive estimate of each project.
    groups
        A label for each row, if rows share a project or a person.

    Returns
    -------
    SizeDependence
        The verdict, and the ratio of the expected MRE at large estimates to that at small ones.

    Examples
    --------
    >>> estimate = np.arange(10, 50)
    >>> size_dependence(actual=estimate + 5, estimate=estimate).verdict
    'falls'
    """
    actual, estimate = validate_positive_arrays(
        {"actual": actual, "estimate": estimate}, 3, groups=groups
    )
    paper_tests = run_paper_tests(actual, estimate)
    design = infer_sampling_design(actual, encode_groups(groups))
    errors = design.aggregate_by_project(compute_relative_error(actual, estimate))
    log_errors = design.aggregate_by_project(np.log(actual / estimate))
    log_estimates = design.aggregate_by_project(np.log(estimate))
    clusters = None if design.has_repeats else design.clusters
    results = run_size_tests(errors[None], log_errors[None], log_estimates[None], clusters)

    ratio = Interval(*results.log_ratio[:, 0]).exp()
    sorted_log_estimates = np.sort(log_estimates)
    log_small, log_large = np.quantile(sorted_log_estimates, [0.1, 0.9])
    quintile_index = (len(sorted_log_estimates) - 1) // 5
    in_lowest_quintile = log_estimates <= sorted_log_estimates[quintile_index]
    in_highest_quintile = log_estimates >= sorted_log_estimates[-1 - quintile_index]

    def predict_mre(log_values: FloatArray) -> FloatArray:
        with np.errstate(divide="ignore", invalid="ignore"):
            positions = normalize_log_estimates(log_values, log_small, log_large)
            return results.fitted_mre_at_p10 * ratio.value**positions

    # `influential_row` indexes projects, which differ from the input rows if there are repeats.
    is_influential = np.arange(len(errors)) == results.influential_row
    influential_rows = np.flatnonzero(design.expand_to_rows(is_influential.astype(float)))
    return SizeDependence(
        verdict=results.verdict.item(),
        ratio=ratio,
        p_value=float(results.p_value[0]),
        small=float(np.exp(log_small)),
        large=float(np.exp(log_large)),
        ols_t=paper_tests.ols_t,
        park_t=paper_tests.park_t,
        rows=len(actual),
        small_mean=float(errors[in_lowest_quintile].mean()),
        large_mean=float(errors[in_highest_quintile].mean()),
        bend=Interval(*results.log_curvature[:, 0]).exp(),
        hinges_on=int(influential_rows[0]) if influential_rows.size else None,
        bins=_summarize_bins(errors, log_estimates, sorted_log_estimates, predict_mre),
    )
