"""Hypothesis tests across data sets, with one score or difference per data set.

SciPy and statsmodels have these tests, but importing either doubles the startup time of
`mmre rank`. With ties, SciPy's signed-rank test is also slow up to 13 data sets, and inexact above.
"""

import math

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import stdtr

from mmre.statistics import FloatArray

SIGNIFICANCE_LEVEL = 0.05
# The default of SciPy's permutation test.
_PERMUTATION_COUNT = 9999
# Differences are rounded before ranking, so that 0.3 - 0.2 ties with 0.2 - 0.1.
_TIE_DECIMALS = 9


def compute_signed_ranks(differences: FloatArray) -> FloatArray:
    """Rank the absolute values of `differences`, and give each rank the sign of its difference.

    Parameters
    ----------
    differences : shape (n_datasets,)
        Zeros are dropped. Infinite values get the highest rank.

    Returns
    -------
    ndarray of shape (n_nonzero,)
        The signed ranks. Ties get their mean rank.

    Examples
    --------
    >>> compute_signed_ranks(np.array([0.0, -np.inf, 2.0, -2.0])).tolist()
    [-3.0, 1.5, -1.5]
    """
    differences = differences[differences != 0]
    magnitudes = pd.Series(np.abs(differences).round(_TIE_DECIMALS))
    return np.sign(differences) * magnitudes.rank().to_numpy()


def compute_wilcoxon_p_value(signed_ranks: FloatArray) -> float:
    """Compute the exact two-sided p-value of the Wilcoxon signed-rank test, with or without ties.

    Parameters
    ----------
    signed_ranks : shape (n_nonzero,)
        The result of `compute_signed_ranks`.

    Returns
    -------
    float
        The p-value, which is 1 if `signed_ranks` is empty.

    Examples
    --------
    >>> compute_wilcoxon_p_value(np.array([1.0, 2.0, 3.0, 4.0, 5.0]))
    0.0625
    """
    # Tied ranks can be half-integers, so all ranks are doubled to make them integers.
    ranks = (2 * np.abs(signed_ranks)).astype(int)
    statistic = min(ranks[signed_ranks > 0].sum(), ranks[signed_ranks < 0].sum())
    # The null distribution of the rank sum up to `statistic`: each rank is added with
    # probability 1/2.
    probabilities = np.zeros(statistic + 1)
    probabilities[0] = 1
    for rank in ranks:
        probabilities[rank:] += probabilities[:-rank].copy()
        probabilities /= 2
    return min(1.0, float(2 * probabilities.sum()))


def compute_min_datasets_for_wilcoxon(pair_count: int) -> int:
    """Return the minimum number of data sets with which the Wilcoxon test can be significant.

    That is the number that one model must win, with no losses, for its p-value to stay
    significant after Holm's correction for `pair_count` pairs.

    Examples
    --------
    >>> compute_min_datasets_for_wilcoxon(1), compute_min_datasets_for_wilcoxon(15)
    (6, 10)
    """
    return math.ceil(math.log2(2 * pair_count / SIGNIFICANCE_LEVEL))


def compute_paired_t_p_value(differences: FloatArray) -> float:
    """Compute the two-sided p-value of the paired t test.

    Parameters
    ----------
    differences : shape (n_datasets,)
        At least two values, with non-zero variance.

    Returns
    -------
    float
        The p-value for the null hypothesis that the mean difference is zero.
    """
    count = len(differences)
    t_statistic = differences.mean() / np.sqrt(differences.var(ddof=1) / count)
    return float(2 * stdtr(count - 1, -abs(t_statistic)))


def apply_holm_correction(p_values: FloatArray) -> FloatArray:
    """Adjust `p_values` for multiple comparisons by the method of Holm (1979).

    Parameters
    ----------
    p_values : shape (n_tests,)
        The unadjusted p-values.

    Returns
    -------
    ndarray of shape (n_tests,)
        The adjusted p-values. Rejecting those up to 0.05 limits the family-wise error rate to 5%.

    Examples
    --------
    >>> apply_holm_correction(np.array([0.04, 0.01, 0.03])).tolist()
    [0.06, 0.03, 0.06]
    """
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return adjusted.clip(max=1)


def run_friedman_test(ranks: FloatArray, seed: int = 0) -> tuple[float, float]:
    """Run the test of Friedman (1937), with a p-value from permuting each row of `ranks`.

    The χ² approximation would give 13% false positives for two models on four data sets.

    Parameters
    ----------
    ranks : shape (n_datasets, n_models)
        The rank of each model within each data set.
    seed
        The seed of the permutations.

    Returns
    -------
    statistic
        Friedman's χ², corrected for ties.
    p_value
        The permutation p-value.
    """
    centred_ranks = ranks - ranks.mean()
    if not centred_ranks.any():
        return 0.0, 1.0
    rng = np.random.default_rng(seed)
    permuted_sums = np.zeros((_PERMUTATION_COUNT, ranks.shape[1]))
    for row in centred_ranks:
        permuted_sums += rng.permuted(np.broadcast_to(np.sort(row), permuted_sums.shape), axis=1)
    observed = np.square(centred_ranks.sum(axis=0)).sum()
    exceedance_count = np.count_nonzero(np.square(permuted_sums).sum(axis=1) >= observed)
    statistic = (ranks.shape[1] - 1) * observed / np.square(centred_ranks).sum()
    return float(statistic), float(exceedance_count + 1) / (_PERMUTATION_COUNT + 1)


def find_indistinguishable_groups(is_different: NDArray[np.bool_]) -> list[list[int]]:
    """Group the models so that two share a group if and only if they do not differ significantly.

    Parameters
    ----------
    is_different : shape (n_models, n_models)
        A symmetric matrix that is True for each pair with a significant difference.

    Returns
    -------
    list of list of int
        The model indices of each group, sorted. Groups may overlap.

    Examples
    --------
    >>> find_indistinguishable_groups(np.array([[0, 0, 1], [0, 0, 0], [1, 0, 0]], dtype=bool))
    [[0, 1], [1, 2]]
    """
    # A pair is resolved once it is known to differ or is contained in a group.
    is_resolved = is_different.copy()
    groups = []
    for first, second in zip(*np.triu_indices(len(is_different)), strict=True):
        if is_resolved[first, second]:
            continue
        members = {int(first), int(second)}
        for candidate in range(len(is_different)):
            if not is_different[candidate, list(members)].any():
                members.add(candidate)
        group = sorted(members)
        is_resolved[np.ix_(group, group)] = True
        groups.append(group)
    return sorted(groups)
