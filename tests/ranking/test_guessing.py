from itertools import product

import numpy as np
import pytest

from mmre.ranking import guessing
from mmre.ranking.guessing import compute_guessing_baseline


def test_compute_guessing_baseline_matches_enumeration_of_all_runs():
    actual = np.array([1.0, 2, 4, 8, 8, 30])
    possible_guesses = [np.delete(actual, index) for index in range(len(actual))]
    errors = np.abs(np.array(list(product(*possible_guesses))) - actual)
    run_maes = errors.mean(axis=1)
    baseline = compute_guessing_baseline(actual)
    assert (baseline.mae, baseline.sd, baseline.sd_runs) == pytest.approx(
        (run_maes.mean(), errors.std(), run_maes.std())
    )
    assert np.mean(run_maes < baseline.mae_5) < 0.06 and np.mean(run_maes <= baseline.mae_5) > 0.04
    mae_reduction = run_maes.mean() - 3
    assert baseline.compute_effect_sizes(3) == pytest.approx(
        (mae_reduction / errors.std(), mae_reduction / run_maes.std())
    )


def test_compute_effect_sizes_is_nan_for_constant_actuals():
    assert np.isnan(compute_guessing_baseline(np.full(7, 0.1)).compute_effect_sizes(1)).all()


def test_compute_guessing_baseline_normal_quantile_matches_simulation(monkeypatch):
    actual = np.random.default_rng(0).lognormal(3, 1, guessing.MAX_PROJECTS_FOR_GUESSING_SIMULATION)
    simulated = compute_guessing_baseline(actual)
    monkeypatch.setattr(guessing, "MAX_PROJECTS_FOR_GUESSING_SIMULATION", 10)
    assert compute_guessing_baseline(actual).mae_5 == pytest.approx(
        simulated.mae_5, abs=simulated.sd_runs / 5
    )
