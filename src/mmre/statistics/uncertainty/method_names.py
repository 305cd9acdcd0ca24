"""The description of each interval method in results, with its citation or a note of its origin."""

from mmre.statistics.intervals import Interval
from mmre.statistics.uncertainty.sampling_design import SamplingDesign

# Separates an interval's main method from the method that replaced one of its limits.
METHOD_OVERRIDE_SEPARATOR = "; but "
BCA_METHOD = "the BCa bootstrap (Efron 1987), published"
ORDER_STATISTICS_METHOD = "order statistics (Thompson 1936), published"
WOODRUFF_METHOD = "order statistics for rows in groups (Woodruff 1952), published"
_EXPANDED_BCA_METHOD = "the expanded BCa bootstrap (Efron 1987; Hesterberg 2015), published"
_WIDENED_BCA_METHOD = f"{_EXPANDED_BCA_METHOD}, with a widening of ours for few rows or groups"
_LOGNORMAL_METHOD = "a lognormal model of ours, after Krishnamoorthy and Mathew (2003)"
BEST_MULTIPLIER_METHOD = (
    f"a weighted median, resampled by the method of Woodruff (1952), with {_EXPANDED_BCA_METHOD}, "
    f"or with {_LOGNORMAL_METHOD}, where that is wider"
)


def describe_wilson_method(sampling_design: SamplingDesign) -> str:
    """Describe the method that `compute_share_interval` uses under `sampling_design`."""
    if sampling_design.target_population == "other groups":
        return "Wilson's (1927) interval, for rows in groups (Korn and Graubard 1998), published"
    return "Wilson's (1927) interval, published"


def describe_bootstrap_method(
    bootstrap_interval: Interval, final_interval: Interval, *, has_small_sample_widening: bool
) -> str:
    """Describe a bootstrap interval's method, and name any limit that the lognormal model set.

    Parameters
    ----------
    bootstrap_interval, final_interval
        The interval before and after `TailModel.expand_interval`.
    has_small_sample_widening
        The value of `BootstrapDraws.is_widened`.
    """
    method = _WIDENED_BCA_METHOD if has_small_sample_widening else _EXPANDED_BCA_METHOD
    is_lower_expanded = final_interval.low < bootstrap_interval.low
    is_upper_expanded = final_interval.high > bootstrap_interval.high
    if is_lower_expanded and is_upper_expanded:
        subject = "both ends are"
    elif is_lower_expanded:
        subject = "the lower end is"
    elif is_upper_expanded:
        subject = "the upper end is"
    else:
        return method
    return f"{method}{METHOD_OVERRIDE_SEPARATOR}{subject} from {_LOGNORMAL_METHOD}"
