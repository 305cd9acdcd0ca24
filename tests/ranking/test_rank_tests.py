import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from statsmodels.stats.multitest import multipletests

from mmre.ranking import rank_tests


def run_wilcoxon_test(differences):
    return rank_tests.compute_wilcoxon_p_value(
        rank_tests.compute_signed_ranks(np.asarray(differences, float))
    )


@pytest.mark.parametrize("dataset_count", [6, 40, 300])
def test_compute_wilcoxon_p_value_matches_scipy(dataset_count):
    differences = np.random.default_rng(dataset_count).normal(0.2, 1, dataset_count)
    assert run_wilcoxon_test(differences) == pytest.approx(
        stats.wilcoxon(differences, method="exact").pvalue
    )


def test_compute_wilcoxon_p_value_with_ties_and_zeros_matches_scipy_enumeration():
    differences = [0, 1, 1, -1, 2, 2, 3, -3, 5, 5]
    exact_enumeration = stats.PermutationMethod(n_resamples=np.inf)
    expected = stats.wilcoxon(differences, method=exact_enumeration).pvalue
    assert run_wilcoxon_test(differences) == pytest.approx(expected)
    assert run_wilcoxon_test([0, 0]) == 1


def test_compute_signed_ranks_ties_values_within_rounding_error():
    assert rank_tests.compute_signed_ranks(np.array([0.3 - 0.2, 0.1 - 0.2])).tolist() == [1.5, -1.5]


def test_compute_paired_t_p_value_matches_scipy():
    differences = np.array([0.30, 0.31, 0.32])
    expected = stats.ttest_1samp(differences, 0).pvalue
    assert rank_tests.compute_paired_t_p_value(differences) == pytest.approx(expected)


def test_apply_holm_correction_matches_statsmodels():
    p_values = np.random.default_rng(0).random(15) ** 3
    assert_allclose(
        rank_tests.apply_holm_correction(p_values), multipletests(p_values, method="holm")[1]
    )


def test_run_friedman_test_matches_scipy():
    scores = np.random.default_rng(0).integers(0, 5, (40, 4)) + np.array([0, 0, 0, 1])
    statistic, p_value = rank_tests.run_friedman_test(stats.rankdata(scores, axis=1))
    expected = stats.friedmanchisquare(*scores.T)
    assert statistic == pytest.approx(expected.statistic)
    assert p_value == pytest.approx(expected.pvalue, abs=0.01)


def test_run_friedman_test_p_value_is_exact_for_few_datasets():
    # Under the null hypothesis, four data sets rank two models identically with probability 1/8.
    _, p_value = rank_tests.run_friedman_test(np.array([[1.0, 2]] * 4))
    assert p_value == pytest.approx(1 / 8, abs=0.01)


@pytest.mark.parametrize("seed", range(5))
def test_find_indistinguishable_groups_joins_exactly_the_non_different_pairs(seed):
    is_different = np.triu(np.random.default_rng(seed).random((9, 9)) < 0.5, k=1)
    is_different |= is_different.T
    shares_group = np.zeros_like(is_different)
    for group in rank_tests.find_indistinguishable_groups(is_different):
        shares_group[np.ix_(group, group)] = True
    assert (shares_group == ~is_different).all()
