import secrets
from functools import partial
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest

import mmre
from mmre.statistics.power import simulate
from mmre.statistics.tasks import repeated_tasks
from mmre.statistics.uncertainty.resampled_units import MAX_RESAMPLING_UNITS

VALID_EFFORTS = [1.0, 2.0, 4.0, 8.0]
FUNCTIONS = [
    mmre.mre,
    mmre.score,
    mmre.aims,
    mmre.best_multiplier,
    mmre.size_dependence,
    mmre.safe_multipliers,
    partial(mmre.murphy_curve, target="mean"),
]
INVALID_ARRAYS = [
    ([1, np.nan, 3, 2], "missing.*position 1"),
    ([1, 2, 3, None], "missing.*position 3"),
    (pd.array([1, pd.NA, 3, 2], dtype="Int64"), "missing.*position 1"),
    (np.ma.array(VALID_EFFORTS, mask=[0, 0, 1, 0]), "missing.*position 2"),
    ([np.inf, 2, 3, 2], "finite.*position 0.*inf"),
    ([1, "2", 3, 2], "numbers.*position 1.*'2'"),
    ([True] * 4, "numbers.*position 0"),
    (pd.to_timedelta(VALID_EFFORTS, "h"), "numbers.*position 0"),
    (np.ones((4, 1)), r"one-dimensional.*\(4, 1\)"),
    (3.0, "one-dimensional"),
    ({1, 2, 3, 4}, "one-dimensional"),
    ([1, 2, 3], "same length"),
    (None, "is None"),
]


@pytest.mark.parametrize("function", FUNCTIONS)
@pytest.mark.parametrize("argument", ["actual", "estimate"])
def test_validation_reports_argument_rule_and_position(function, argument):
    for values, message in INVALID_ARRAYS:
        with pytest.raises(ValueError, match=f"{argument}.*{message}"):
            function(**{"actual": VALID_EFFORTS, "estimate": VALID_EFFORTS, argument: values})


@pytest.mark.parametrize("function", FUNCTIONS)
def test_validation_rejects_non_positive_actual(function):
    with pytest.raises(ValueError, match=r"actual.*above zero.*position 1\b.* 0"):
        function(actual=[1, 0, -1, 2], estimate=VALID_EFFORTS)
    with pytest.raises(ValueError, match=r"actual.*above zero.*position 2\b.* -3"):
        function(actual=[1, 2, -3, 2], estimate=VALID_EFFORTS)


@pytest.mark.parametrize("function", FUNCTIONS)
def test_validation_rejects_positional_arguments(function):
    with pytest.raises(TypeError):
        function(VALID_EFFORTS, VALID_EFFORTS)


@pytest.mark.parametrize("function", FUNCTIONS)
def test_validation_rejects_empty_arrays(function):
    with pytest.raises(ValueError, match=r"actual.*at least \d rows.* 0"):
        function(actual=[], estimate=[])


@pytest.mark.parametrize("sequence_type", [list, tuple, np.array, partial(pd.Series, index=[9, 4])])
def test_mre_accepts_any_sequence(sequence_type):
    errors = mmre.mre(actual=sequence_type([100, 4]), estimate=sequence_type([200, 3]))
    assert errors.tolist() == [1, 0.25]


def test_score_rejects_mismatched_series_indexes():
    actual = pd.Series(VALID_EFFORTS)
    with pytest.raises(ValueError, match=r"actual and estimate.*index.*position 0"):
        mmre.score(actual=actual, estimate=actual[::-1])
    with pytest.raises(ValueError, match=r"actual and groups.*index"):
        mmre.score(actual=actual, estimate=VALID_EFFORTS, groups=actual[::-1])


@pytest.mark.parametrize(
    ("groups", "message"),
    [("aab", "same length"), ("aaaa", "at least 2 labels"), (["a", None, "b", "b"], "missing")],
)
def test_score_rejects_invalid_groups(groups, message):
    with pytest.raises(ValueError, match=f"groups.*{message}"):
        mmre.score(actual=VALID_EFFORTS, estimate=VALID_EFFORTS, groups=list(groups))


def compare_with_partial_estimator(*, actual, estimate, **options):
    """Compare `estimate` with an estimator that is NaN in row 0, to force an unpaired pass."""
    partial_estimate = np.append(np.nan, 2 * estimate[1:])
    return mmre.compare(actual=actual, estimates={"a": estimate, "b": partial_estimate}, **options)


@pytest.mark.parametrize("function", [mmre.score, mmre.aims, compare_with_partial_estimator])
@pytest.mark.parametrize(
    ("row_count", "groups"),
    [(20, None), (60, np.arange(60) % 6), (MAX_RESAMPLING_UNITS + 2, None)],
    ids=["tail model", "random effects", "batches"],
)
def test_seed_none_is_resolved_once(function, row_count, groups, simulate_estimates, monkeypatch):
    arguments = simulate_estimates(row_count) | {"groups": groups, "resamples": 99}
    entropy = 2**127 + 1
    expected = function(**arguments, seed=entropy)
    randbits = Mock(return_value=entropy)
    monkeypatch.setattr(secrets, "randbits", randbits)
    assert function(**arguments, seed=None) == expected
    randbits.assert_called_once()


@pytest.mark.parametrize("method", ["auto", "bca"])
@pytest.mark.parametrize("function", [mmre.score, compare_with_partial_estimator])
def test_seed_none_gives_different_intervals_on_each_call(function, method, simulate_estimates):
    arguments = simulate_estimates(40) | {"method": method, "resamples": 99}
    first = function(**arguments, seed=None).to_frame()
    second = function(**arguments, seed=None).to_frame()
    assert first["value"].tolist() == pytest.approx(second["value"].tolist())
    assert not first["low"].equals(second["low"])


def test_simulate_seed_none_gives_different_samples():
    first = simulate(10, samples=2, seed=None)
    second = simulate(10, samples=2, seed=None)
    assert not np.array_equal(first.actual, second.actual)


def test_repeated_tasks_seed_none_gives_different_samples():
    first = repeated_tasks(5, 0.5, people=10, samples=2, seed=None)
    second = repeated_tasks(5, 0.5, people=10, samples=2, seed=None)
    assert not first.fits.equals(second.fits)
