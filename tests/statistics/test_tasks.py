import numpy as np
import pytest
from scipy import stats

import mmre
from mmre.evaluation.analysis import create_analysis
from mmre.statistics.lognormal import expected_mre, lognormal_points
from mmre.statistics.tasks import repeated_tasks, score_tasks


def test_score_tasks_matches_scipy_fit_on_unbalanced_shuffled_tasks():
    rng = np.random.default_rng(0)
    task = rng.choice(list("abc"), 60)
    actual = rng.lognormal(4, 0.5, 60)
    table = score_tasks(task=task, actual=actual).table
    for name in "abc":
        efforts = actual[task == name]
        sigma, _, scale = stats.lognorm.fit(efforts, floc=0)
        points = [scale * np.exp(-(sigma**2)), np.median(efforts), efforts.mean()]
        assert table.loc[name, "estimate"].tolist() == pytest.approx(points)
        errors = [np.mean(np.abs(efforts - point) / efforts) for point in points]
        assert table.loc[name, "mmre"].tolist() == pytest.approx(errors)
        assert table.loc[(name, "mean"), "rmse"] == pytest.approx(efforts.std())


def test_repeated_tasks_median_and_mean_win_their_measures():
    win_rates = repeated_tasks(5, 0.5, people=20, samples=500, seed=0).win_rates
    assert win_rates.loc["median", "mae"] == 1
    assert win_rates.loc["median", "marl"] == 1
    assert win_rates.loc["mean", "rmse"] == 1


def test_task_scores_mode_wins_mmre_on_every_psp_assignment(public_paths):
    scores = create_analysis(mmre.load("psp", estimate=[])).task_scores
    assert scores.win_rates.loc["mode", "mmre"] == 1
    assert scores.table.loc["1", "mmre"].round(3).tolist() == [0.479, 0.589, 0.729]


@pytest.mark.parametrize("sigma", [0.2, 0.6, 1.2])
def test_expected_mre_matches_scipy_integration(sigma):
    distribution = stats.lognorm(sigma, scale=np.exp(2))
    points = lognormal_points(2, sigma)
    for point in points.values():
        integral = distribution.expect(lambda y, point=point: abs(y - point) / y)
        assert expected_mre(point, 2, sigma) == pytest.approx(integral, rel=1e-6)
    assert 2 * stats.norm.cdf(sigma) - 1 == pytest.approx(expected_mre(points["mode"], 2, sigma))
