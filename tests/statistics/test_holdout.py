"""Out-of-sample predictions of the size model."""

import numpy as np
import pytest
import statsmodels.api as sm

import mmre
from mmre.statistics.size.holdout import predict_holdout

DATES = np.random.default_rng(0).permutation(60)
GROUPS = np.arange(60) % 3
IS_LATER = DATES >= 30
IN_FIRST_GROUP = GROUPS == 0


@pytest.fixture
def fit(simulate_estimates):
    actual, size = simulate_estimates(60).values()
    return mmre.fit_loglinear(actual=actual, size=size)


@pytest.mark.parametrize(
    ("options", "method", "train_mask", "test_mask", "missing_count"),
    [
        ({"dates": DATES}, "later rows", ~IS_LATER, IS_LATER, 30),
        ({"groups": GROUPS}, "other groups", ~IN_FIRST_GROUP, IN_FIRST_GROUP, 0),
        (
            {"dates": DATES, "groups": GROUPS},
            "later rows of other groups",
            ~IS_LATER & ~IN_FIRST_GROUP,
            IS_LATER & IN_FIRST_GROUP,
            30,
        ),
    ],
)
def test_predict_holdout_matches_statsmodels_refit(
    options, method, train_mask, test_mask, missing_count, fit
):
    design_matrix = sm.add_constant(np.log(fit.sizes.to_numpy()))
    refit = sm.OLS(np.log(fit.actual[train_mask]), design_matrix[train_mask]).fit()
    expected = np.exp(refit.predict(design_matrix[test_mask]))

    holdout = predict_holdout(fit, **options)

    assert holdout.method == method
    assert holdout.predicted[test_mask] == pytest.approx(expected)
    assert np.isnan(holdout.predicted).sum() == missing_count


def test_predict_holdout_single_date_and_group_uses_leave_one_out(fit):
    holdout = predict_holdout(fit, dates=np.ones(60), groups=np.zeros(60, dtype=int))
    assert holdout.method == "other rows"
    assert holdout.predicted == pytest.approx(fit.predict(leave_one_out=True))


def test_predict_holdout_skips_missing_date_and_unseen_category(fit):
    categories = ["a", "b"] * 29 + ["a", "new"]
    category_fit = mmre.fit_loglinear(actual=fit.actual, size=fit.sizes, categories=categories)
    dates = np.where(np.arange(60) == 50, np.nan, np.arange(60))
    predicted = predict_holdout(category_fit, dates=dates).predicted
    assert np.flatnonzero(np.isnan(predicted)).tolist() == [*range(30), 50, 59]


def simulate_model_advantage(rng, drift):
    """Return the z statistic of an expert's absolute log error minus the holdout model's.

    ln(effort per unit of size) rises by `drift` over 120 projects. Only the expert tracks it.
    """
    size = rng.lognormal(3, 1, 120)
    median_effort = size * np.exp(np.linspace(0, drift, 120))
    actual = median_effort * rng.lognormal(0, 0.2, 120)
    expert_estimate = median_effort * rng.lognormal(0, 0.55, 120)
    fit = mmre.fit_loglinear(actual=actual, size=size)
    model_estimate = predict_holdout(fit, dates=range(120)).predicted
    expert_loss = np.abs(np.log(actual / expert_estimate))
    model_loss = np.abs(np.log(actual / model_estimate))
    differences = (expert_loss - model_loss)[np.isfinite(model_estimate)]
    return differences.mean() / (differences.std() / np.sqrt(len(differences)))


def test_predict_holdout_beats_expert_only_without_drift():
    rng = np.random.default_rng(0)
    z_with_drift = np.array([simulate_model_advantage(rng, drift=1.2) for _ in range(50)])
    z_without_drift = np.array([simulate_model_advantage(rng, drift=0) for _ in range(50)])
    assert np.mean(z_with_drift > 2) <= 0.1
    assert np.mean(z_without_drift > 2) >= 0.9
