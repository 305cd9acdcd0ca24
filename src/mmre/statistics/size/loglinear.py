"""The model of Stensrud et al. (2003): a linear regression of ln(effort) on each ln(size)."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

# statsmodels takes a second to import, and scoring estimates does not need it.
lazy from statsmodels.regression.linear_model import OLS
lazy from statsmodels.stats.diagnostic import normal_ad

from mmre.errors import InputError
from mmre.statistics.inputs import ROUNDING_TOLERANCE, FloatArray, validate_positive_arrays
from mmre.statistics.lognormal import LOGNORMAL_POINT_COEFFICIENTS, lognormal_points
from mmre.statistics.measures import MEASURES
from mmre.statistics.size.design import ColumnsLike, DesignSpec
from mmre.statistics.size.paper_tests import PaperTests, run_paper_tests
from mmre.statistics.size.regression import Regression

# Log predictions are clipped to this, so an extreme extrapolation scores badly without overflow.
MAX_ABS_LOG_PREDICTION = 100


@dataclass(frozen=True)
class LogLinearFit:
    """A fitted log-linear effort model, as ``fit_loglinear`` returns it.

    Attributes
    ----------
    actual
        The actual effort of each training project.
    sizes
        The size columns of the training projects.
    regression
        The least-squares fit. ``regression.table`` holds each coefficient with its standard error,
        t statistic and p-value.
    """

    actual: FloatArray
    sizes: pd.DataFrame
    regression: Regression
    _design: DesignSpec

    @property
    def results(self) -> Any:
        """The statsmodels results object, with ``resid``, ``summary()`` and its other members."""
        return self.regression.results

    @property
    def coefficients(self) -> dict[str, float]:
        """``const``, each size's exponent, then each category's offset, as ``"column=value"``."""
        return self.results.params.to_dict()

    @property
    def r_squared(self) -> float:
        """The share of the variance of ln(effort) that is explained. NaN if effort is constant."""
        return float(self.results.rsquared) if np.ptp(self.actual) else np.nan

    @property
    def sigma(self) -> float:
        """The standard deviation of the residuals of ln(effort)."""
        return float(np.sqrt(self.results.scale))

    @property
    def mmre(self) -> float:
        """The MMRE of the median predictions on the training projects."""
        return float(MEASURES["mmre"](self.actual, self.predict()))

    def predict(
        self,
        point: str = "median",
        *,
        leave_one_out: bool = False,
        size: ColumnsLike | None = None,
        categories: ColumnsLike | None = None,
    ) -> FloatArray:
        """Predict the effort of the training projects, or of new projects if ``size`` is given.

        Parameters
        ----------
        point
            ``"mode"``, ``"median"`` or ``"mean"``. The median, exp(fitted value), is the paper's
            prediction. The other two assume lognormal errors.
        leave_one_out
            If true, predict each training project from a model fitted to all the others.
        size
            The sizes of new projects, or one DataFrame with all the model's columns.
        categories
            The category labels of the new projects, unless ``size`` holds them.

        Returns
        -------
        array
            One prediction for each project.

        Raises
        ------
        ValueError
            If a new project has a label that the model was not fitted with, or ``leave_one_out``
            is true and one project alone determines a coefficient.
        """
        if not isinstance(point, str):
            raise InputError("new projects must be given by keyword, as in predict(size=...)")
        if point not in LOGNORMAL_POINT_COEFFICIENTS:
            raise InputError(f"point must be mode, median or mean, but is {point!r}")
        if size is not None:
            if leave_one_out:
                raise InputError("leave_one_out must be False when size is given, but is True")
            design_matrix = self._design.build_design_matrix(size, categories)
            log_predictions = design_matrix @ self.results.params
            return lognormal_points(log_predictions.to_numpy(), self.sigma)[point]
        if categories is not None:
            raise InputError("size is required when categories is given, but is None")
        if not leave_one_out:
            fitted = self.results.fittedvalues.to_numpy()
            return remove_rounding_error(lognormal_points(fitted, self.sigma)[point], self.actual)
        predicted = predict_leave_one_out(self, point)
        if np.isnan(predicted).any():
            row_index = np.isnan(predicted).argmax()
            raise InputError(
                "leave_one_out requires each size and category to vary with any one project "
                f"left out, but one does not without position {row_index}"
            )
        return predicted

    @cached_property
    def tests(self) -> PaperTests:
        """The paper's tests of MRE against size, which are ``ols_t`` and ``park_t``."""
        size = self.sizes.to_numpy()[:, 0] if self.sizes.shape[1] == 1 else None
        return run_paper_tests(self.actual, self.predict(), size)

    @cached_property
    def normality_p(self) -> float:
        """The Anderson-Darling p-value for normality of the residuals. NaN if the fit is exact."""
        if self.sigma < ROUNDING_TOLERANCE:
            return np.nan
        with np.errstate(divide="ignore"):
            return float(normal_ad(self.results.resid.to_numpy())[1])

    @property
    def inflation(self) -> dict[str, float]:
        """Each size's variance inflation factor (VIF). It is 1 where size is the only predictor."""
        # The VIF is a coefficient's variance divided by its variance with no other predictor.
        variances = np.diag(self.results.normalized_cov_params)[1 : self.sizes.shape[1] + 1]
        univariate_variances = 1 / (np.log(self.sizes).var(ddof=0) * len(self.sizes))
        return (variances / univariate_variances).to_dict()


def remove_rounding_error(predicted: FloatArray, actual: FloatArray) -> FloatArray:
    """Replace each prediction that is within `ROUNDING_TOLERANCE` of its actual by that actual.

    An exact fit then has errors of zero, instead of the floating-point error of exp and log.
    """
    return np.where(np.abs(predicted / actual - 1) < ROUNDING_TOLERANCE, actual, predicted)


def predict_leave_one_out(fit: LogLinearFit, point: str) -> FloatArray:
    """Predict each training row from all the others, in closed form from its leverage.

    Parameters
    ----------
    fit
        The model, fitted to all the rows.
    point
        "mode", "median" or "mean".

    Returns
    -------
    array of shape (n_rows,)
        NaN for a row with a leverage of 1, which alone determines a coefficient.
    """
    one_minus_leverage = 1 - fit.results.get_influence().hat_matrix_diag
    one_minus_leverage[one_minus_leverage < ROUNDING_TOLERANCE] = np.nan
    residuals = fit.results.resid.to_numpy()
    sums_of_squares = np.maximum(fit.results.ssr - residuals**2 / one_minus_leverage, 0)
    sigma = np.sqrt(sums_of_squares / (fit.results.df_resid - 1))
    log_predictions = np.log(fit.actual) - residuals / one_minus_leverage
    log_predictions = log_predictions.clip(-MAX_ABS_LOG_PREDICTION, MAX_ABS_LOG_PREDICTION)
    predicted = lognormal_points(log_predictions, sigma)[point]
    return remove_rounding_error(predicted, fit.actual)


def fit_loglinear(
    *, actual: ArrayLike, size: ColumnsLike, categories: ColumnsLike | None = None
) -> LogLinearFit:
    """Fit ``ln(actual) = const + Σ b ln(size)`` by least squares, as Stensrud et al. (2003) do.

    Parameters
    ----------
    actual
        The actual effort of each project. It must be positive.
    size
        One positive column, or several as a DataFrame, mapping or 2-D array.
    categories
        Columns of labels, in the same forms as ``size``. Each label except a column's first gets a
        dummy variable, which offsets the constant.

    Returns
    -------
    LogLinearFit
        The fitted model.

    Raises
    ------
    ValueError
        If a value is not positive, a predictor is constant or collinear with the others, or there
        are not at least two more projects than coefficients.

    Examples
    --------
    >>> fit = fit_loglinear(actual=[3, 12, 27, 48], size=[1, 2, 3, 4])
    >>> round(fit.coefficients["size"], 6)
    2.0
    >>> fit.predict(size=[10]).round(6).tolist()
    [300.0]
    """
    spec, sizes, design_matrix = DesignSpec.from_training_data(actual, size, categories)
    (effort,) = validate_positive_arrays({"actual": actual})
    results = OLS(np.log(effort), design_matrix, hasconst=True).fit()
    return LogLinearFit(effort, sizes, Regression(results), spec)
