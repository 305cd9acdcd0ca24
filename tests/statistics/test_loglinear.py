"""The log-linear size model, against scikit-learn and statsmodels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from sklearn.linear_model import LinearRegression
from statsmodels.stats.outliers_influence import variance_inflation_factor

import mmre
from mmre.errors import InputError


@pytest.fixture
def actual_and_sizes():
    """The actuals of 25 projects, and two correlated size columns."""
    rng = np.random.default_rng(0)
    sizes = pd.DataFrame(rng.lognormal(2, 1, (25, 2)).cumprod(axis=1), columns=["fp", "screens"])
    actual = sizes["fp"] * sizes["screens"] ** 0.3 * rng.lognormal(1, 0.5, 25)
    return actual, sizes


@pytest.fixture
def categorized_projects(actual_and_sizes):
    """The same projects in one DataFrame, with a category column `kind` that affects effort."""
    actual, sizes = actual_and_sizes
    labels = np.resize(["web", "batch", "embedded"], 25)
    return sizes.assign(kind=labels, actual=actual * np.where(labels == "web", 1, 2))


def test_fit_loglinear_coefficients_match_scikit_learn(actual_and_sizes):
    actual, sizes = actual_and_sizes
    fit = mmre.fit_loglinear(actual=actual, size=sizes)
    expected = LinearRegression().fit(np.log(sizes), np.log(actual))
    assert list(fit.coefficients) == ["const", "fp", "screens"]
    assert list(fit.coefficients.values()) == pytest.approx([expected.intercept_, *expected.coef_])


def test_fit_loglinear_inflation_matches_statsmodels(actual_and_sizes):
    actual, sizes = actual_and_sizes
    fit = mmre.fit_loglinear(actual=actual, size=sizes)
    design_matrix = sm.add_constant(np.log(sizes.to_numpy()))
    assert fit.inflation["fp"] == pytest.approx(variance_inflation_factor(design_matrix, 1))


@pytest.mark.parametrize(
    ("point", "variance_coefficient"), [("mode", -1), ("median", 0), ("mean", 0.5)]
)
def test_predict_matches_statsmodels_refit(point, variance_coefficient, actual_and_sizes):
    actual, sizes = actual_and_sizes
    x = sm.add_constant(np.log(sizes.to_numpy()))
    y = np.log(actual.to_numpy())
    full_fit = sm.OLS(y, x).fit()
    expected_in_sample = np.exp(full_fit.fittedvalues + variance_coefficient * full_fit.scale)
    expected_leave_one_out = []
    for index in range(25):
        refit = sm.OLS(np.delete(y, index), np.delete(x, index, axis=0)).fit()
        log_prediction = x[index] @ refit.params + variance_coefficient * refit.scale
        expected_leave_one_out.append(np.exp(log_prediction))

    fit = mmre.fit_loglinear(actual=actual, size=sizes)

    assert fit.predict(point) == pytest.approx(expected_in_sample)
    assert fit.predict(point, leave_one_out=True) == pytest.approx(expected_leave_one_out)


@pytest.mark.parametrize(
    ("size", "pattern"),
    [
        pytest.param([3] * 5, "'size'", id="constant"),
        pytest.param({"a": [1, 2, 3, 4, 5], "b": [2, 4, 6, 8, 10]}, "'b'", id="collinear"),
        pytest.param([1, 2, 0, 4, 5], r"^size .*\b2\b", id="zero at index 2"),
        pytest.param(dict.fromkeys("abc", (1, 2, 3, 4, 5)), "6 rows", id="too few rows"),
    ],
)
def test_fit_loglinear_rejects_invalid_size(size, pattern):
    with pytest.raises(InputError, match=pattern):
        mmre.fit_loglinear(actual=[1, 3, 2, 5, 9], size=size)


def test_predict_with_categories_matches_statsmodels_formula(categorized_projects):
    train = categorized_projects[:20]
    test = categorized_projects[20:22]
    reference = smf.ols("np.log(actual) ~ np.log(fp) + np.log(screens) + kind", train).fit()
    expected_medians = np.exp(reference.predict(test).to_numpy())

    fit = mmre.fit_loglinear(
        actual=train.actual, size=train[["fp", "screens"]], categories=train.kind
    )

    assert list(fit.coefficients) == ["const", "fp", "screens", "kind=embedded", "kind=web"]
    assert fit.coefficients["kind=web"] == pytest.approx(reference.params["kind[T.web]"])
    assert fit.regression.table.loc["fp", "se"] == pytest.approx(reference.bse["np.log(fp)"])
    assert fit.predict(size=test[["screens", "kind", "fp"]]) == pytest.approx(expected_medians)
    means = fit.predict("mean", size=test[["fp", "screens"]].to_numpy(), categories=list(test.kind))
    assert means == pytest.approx(expected_medians * np.exp(reference.scale / 2))


@pytest.mark.parametrize(
    ("arguments", "pattern"),
    [
        ({"size": {"fp": [9], "kind": ["game"]}}, "^kind .*'batch', 'embedded'.*'game'"),
        ({"size": [9]}, "^categories .*'kind'"),
        ({"size": {"kloc": [9], "kind": ["web"]}}, "^size .*'fp'"),
        ({"size": [0], "categories": ["web"]}, r"^size .*\b0\b"),
        ({"size": [9, 9], "categories": ["web"]}, "size and categories .*length"),
        ({"size": [9], "categories": ["web"], "leave_one_out": True}, "^leave_one_out .*size"),
        ({"categories": ["web"]}, "^size .*categories"),
        ({"point": [9]}, r"predict\(size=...\)"),
    ],
)
def test_predict_rejects_invalid_arguments(arguments, pattern, categorized_projects):
    projects = categorized_projects
    fit = mmre.fit_loglinear(actual=projects.actual, size=projects.fp, categories=projects.kind)
    with pytest.raises(InputError, match=pattern):
        fit.predict(**arguments)
