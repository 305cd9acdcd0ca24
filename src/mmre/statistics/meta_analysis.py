"""Pool the ratios of several studies by random-effects meta-analysis."""

import numpy as np
from scipy.special import ndtri
lazy from statsmodels.stats.meta_analysis import combine_effects

from mmre.statistics.inputs import FloatArray
from mmre.statistics.intervals import CONFIDENCE_LEVEL, Interval

META_ANALYSIS_METHOD = (
    "random-effects meta-analysis of log ratios, with the variance of Paule and Mandel (1982), "
    "and the interval of Hartung and Knapp (2001) or the plain normal one, whichever is wider"
)


def pool_ratios(value: FloatArray, low: FloatArray, high: FloatArray) -> Interval:
    """Compute the average ratio of several studies, by `META_ANALYSIS_METHOD`.

    Parameters
    ----------
    value : array of shape (n_studies,)
        Each study's ratio.
    low, high : array of shape (n_studies,)
        The bounds of each study's 95% interval, from which its standard error is derived.

    Returns
    -------
    Interval
        The pooled ratio.
    """
    standard_errors = np.log(high / low) / (2 * ndtri((1 + CONFIDENCE_LEVEL) / 2))
    result = combine_effects(np.log(value), standard_errors**2, method_re="pm", use_t=True)
    *_, hartung_knapp_bounds = result.conf_int(alpha=1 - CONFIDENCE_LEVEL)
    # The Hartung-Knapp interval shrinks to zero width if a few studies happen to agree, however
    # large their standard errors are. So it is never allowed to be narrower than the normal one.
    _, normal_bounds, *_ = result.conf_int(alpha=1 - CONFIDENCE_LEVEL, use_t=False)
    log_interval = Interval(result.mean_effect_re, *hartung_knapp_bounds)
    return log_interval.expand_to_include(*normal_bounds).exp()
