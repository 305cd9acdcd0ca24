import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn import clone, config_context
from sklearn.compose import TransformedTargetRegressor
from sklearn.dummy import DummyRegressor
from sklearn.exceptions import UnsetMetadataPassedError
from sklearn.linear_model import LinearRegression
from sklearn.metrics import get_scorer
from sklearn.model_selection import (
    GridSearchCV,
    LeaveOneOut,
    cross_val_predict,
    cross_val_score,
    cross_validate,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import mmre
from mmre.statistics.measures import MEASURES

RNG = np.random.default_rng(0)
SIZE = RNG.lognormal(5, 0.8, (30, 1))
EFFORT = 10 * SIZE[:, 0] * RNG.lognormal(0, 0.5, 30)
MODEL = TransformedTargetRegressor(
    make_pipeline(FunctionTransformer(np.log), LinearRegression()), func=np.log, inverse_func=np.exp
)
SKLEARN_SCORER_NAMES = {
    "mmre": "neg_mean_absolute_percentage_error",
    "mae": "neg_mean_absolute_error",
    "mdae": "neg_median_absolute_error",
    "rmse": "neg_root_mean_squared_error",
}


class IdentityModel:
    """A model that returns its input, so that a test passes the predictions as X."""

    def predict(self, predictions):
        return predictions


def test_scorer_matches_sklearn_scorers():
    scorers = {f"mmre_{name}": mmre.scorer(name) for name in SKLEARN_SCORER_NAMES}
    results = cross_validate(MODEL, SIZE, EFFORT, scoring=scorers | SKLEARN_SCORER_NAMES)
    for name in SKLEARN_SCORER_NAMES:
        assert_allclose(results[f"test_mmre_{name}"], results[f"test_{name}"])


@pytest.mark.parametrize("name", MEASURES)
def test_scorer_matches_score_and_greater_is_better(name):
    estimate = 9 * SIZE[:, 0]
    value = mmre.score(actual=EFFORT, estimate=estimate, resamples=9)[name].value
    scorer = mmre.scorer(name)
    assert abs(scorer(IdentityModel(), estimate, EFFORT)) == pytest.approx(value)
    assert scorer(IdentityModel(), estimate, EFFORT) < scorer(IdentityModel(), EFFORT, EFFORT)
    for actual in (EFFORT[:, None], pd.DataFrame(EFFORT), EFFORT.tolist()):
        assert scorer(IdentityModel(), estimate, actual) == scorer(
            IdentityModel(), estimate[:, None], EFFORT
        )


@pytest.mark.parametrize(
    ("fold_measure", "pooled_measure"),
    [("marl", "marl"), ("pred25", "pred25"), ("mdmre", "mmre"), ("rmse", "mae")],
)
def test_scorer_leave_one_out_mean_equals_pooled_measure(fold_measure, pooled_measure):
    fold_scores = cross_val_score(
        MODEL, SIZE, EFFORT, cv=LeaveOneOut(), scoring=mmre.scorer(fold_measure)
    )
    predicted = cross_val_predict(MODEL, SIZE, EFFORT, cv=LeaveOneOut())
    assert abs(fold_scores.mean()) == pytest.approx(MEASURES[pooled_measure](EFFORT, predicted))


def test_scorer_sa_rejects_single_row_fold():
    with pytest.raises(ValueError, match="leave-one-out"):
        mmre.scorer("sa")(IdentityModel(), [3], [4])


@pytest.mark.filterwarnings("ignore")
def test_scorer_parallel_search_never_selects_undefined_model():
    grid = {"constant": [-1, 0, 1500, 1e6]}
    search = GridSearchCV(
        DummyRegressor(strategy="constant"), grid, scoring=mmre.scorer("marl"), n_jobs=2
    )
    assert search.fit(SIZE, EFFORT).best_params_ == {"constant": 1500}
    assert search.cv_results_["mean_test_score"].argmax() == 2


def test_scorer_invalid_prediction_is_scored_or_warns():
    assert mmre.scorer("mmre")(IdentityModel(), [-2, 4], [2, 4]) == -1
    for name, prediction in (("mmer", -2), ("mae", np.nan), ("pred25", np.inf)):
        with pytest.warns(UserWarning, match="undefined"):
            assert mmre.scorer(name)(IdentityModel(), [prediction, 4], [2, 4]) == -np.inf


def test_scorer_sample_weight_equals_repeated_rows():
    weights = np.arange(30) % 3 + 1
    for name in ("marl", "mdae", "rmse"):
        expected = mmre.scorer(name)(IdentityModel(), SIZE.repeat(weights), EFFORT.repeat(weights))
        assert mmre.scorer(name)(IdentityModel(), SIZE, EFFORT, weights) == pytest.approx(expected)


def test_scorer_receives_sample_weight_in_search():
    weights = np.arange(30) % 3 + 1
    scoring = {"mmre": mmre.scorer("mae"), "sklearn": SKLEARN_SCORER_NAMES["mae"]}
    search = GridSearchCV(LinearRegression(), {}, scoring=scoring, refit="mmre")
    results = search.fit(SIZE, EFFORT, sample_weight=weights).cv_results_
    assert_allclose(results["mean_test_mmre"], results["mean_test_sklearn"])


@pytest.mark.parametrize("weight_request", [True, False, "importance"])
@config_context(enable_metadata_routing=True)
def test_set_score_request_matches_sklearn(weight_request):
    weights = {"sample_weight": np.arange(30) % 3 + 1}
    if weight_request == "importance":
        weights["importance"] = np.arange(30) + 1
    model = LinearRegression().set_fit_request(sample_weight=True)
    mmre_scorer = mmre.scorer("mae").set_score_request(sample_weight=weight_request)
    sklearn_scorer = get_scorer(SKLEARN_SCORER_NAMES["mae"]).set_score_request(
        sample_weight=weight_request
    )
    expected = cross_val_score(model, SIZE, EFFORT, scoring=sklearn_scorer, params=weights)
    assert_allclose(
        cross_val_score(model, SIZE, EFFORT, scoring=mmre_scorer, params=weights), expected
    )
    search = clone(GridSearchCV(model, {}, scoring={"mmre": mmre_scorer}, refit="mmre"))
    search = pickle.loads(pickle.dumps(search))
    assert search.fit(SIZE, EFFORT, **weights).best_score_ == pytest.approx(expected.mean())


@pytest.mark.parametrize(
    "create_scorer", [mmre.scorer, lambda name: get_scorer(SKLEARN_SCORER_NAMES[name])]
)
def test_set_score_request_raises_same_errors_as_sklearn(create_scorer):
    with pytest.raises(RuntimeError, match="enable_metadata_routing"):
        create_scorer("mae").set_score_request(sample_weight=True)
    with config_context(enable_metadata_routing=True):
        with pytest.raises(ValueError, match="alias"):
            create_scorer("mae").set_score_request(sample_weight="not a name")
        model = LinearRegression().set_fit_request(sample_weight=True)
        scoring = create_scorer("mae").set_score_request(sample_weight=None)
        with pytest.raises(UnsetMetadataPassedError, match="set_score_request"):
            cross_val_score(model, SIZE, EFFORT, scoring=scoring, params={"sample_weight": EFFORT})


@config_context(enable_metadata_routing=True)
def test_scorer_requests_sample_weight_automatically():
    model = LinearRegression().set_fit_request(sample_weight=True)
    params = {"sample_weight": np.arange(30) % 3 + 1}
    expected = cross_val_score(
        model, SIZE, EFFORT, scoring=SKLEARN_SCORER_NAMES["mae"], params=params
    )
    scores = cross_val_score(model, SIZE, EFFORT, scoring=mmre.scorer("mae"), params=params)
    assert_allclose(scores, expected)


@pytest.mark.parametrize(
    ("estimate", "actual", "message"),
    [([1, 2], [1, 0], "above zero"), ([1], [1, 2], "2 rows"), ([[1, 2]], [1], "one column")],
)
def test_scorer_rejects_invalid_arrays(estimate, actual, message):
    with pytest.raises(ValueError, match=message):
        mmre.scorer("mae")(IdentityModel(), estimate, actual)


def test_scorer_rejects_unknown_measure():
    with pytest.raises(ValueError, match=r"measure.*mmre.*'r2'"):
        mmre.scorer("r2")


def test_scorer_does_not_import_sklearn():
    code = "import sys, mmre; mmre.scorer('marl'); assert 'sklearn' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
