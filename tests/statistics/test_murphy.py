import numpy as np
import pytest
import xarray as xr
from numpy.testing import assert_allclose
from scores.continuous import murphy_score

import mmre


@pytest.mark.parametrize(
    ("target", "functional", "factor"), [("mean", "expectile", 4), ("median", "quantile", 2)]
)
def test_murphy_curve_matches_scores_library(target, functional, factor, simulate_estimates):
    data = {name: np.ceil(values) for name, values in simulate_estimates(60).items()}
    thresholds = np.arange(0, 300, 0.5)
    expected = murphy_score(
        xr.DataArray(data["estimate"]),
        xr.DataArray(data["actual"]),
        list(thresholds),
        functional=functional,
        alpha=0.5,
    )["total"]
    curve = mmre.murphy_curve(**data, target=target)
    assert_allclose(curve(thresholds), factor * expected, atol=1e-9)


def test_murphy_curve_area_equals_measure(simulate_estimates):
    data = simulate_estimates(100)
    data["estimate"][:3] = [0, -5, -40]
    areas = [mmre.murphy_curve(**data, target=target).area for target in ("mean", "median", "mre")]
    measures = mmre.score(**data).to_frame()["value"]
    assert areas == pytest.approx([measures["rmse"] ** 2, measures["mae"], measures["mmre"]])
