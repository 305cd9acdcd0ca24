"""Checks of whether a data set meets the requirements of the papers' methods."""

from mmre.data import Projects
from mmre.errors import InputError
from mmre.statistics import ROUNDING_TOLERANCE, fit_loglinear


def get_unmet_size_requirement(projects: Projects) -> str:
    """Return a reason if `projects` has no size column, or else ""."""
    return "it has no column of size" if projects.sizes.empty else ""


def get_unmet_model_requirement(projects: Projects) -> str:
    """Return the reason why the tests of Stensrud et al. do not apply to `projects`, or else "".

    They need a log-linear model of effort on size. An exact fit or constant predictions are
    rejected too, because the tests would then measure rounding error.
    """
    if reason := get_unmet_size_requirement(projects):
        return reason
    try:
        predicted = fit_loglinear(actual=projects.actual, size=projects.sizes).predict()
    except InputError as error:
        return str(error)
    if exact_fit_count := (predicted == projects.actual).sum():
        return (
            f"the model fits {exact_fit_count:,} of its {len(predicted):,} rows exactly, "
            "and the method needs an error in every row"
        )
    if predicted.max() / predicted.min() < 1 + ROUNDING_TOLERANCE:
        return "the model predicts the same effort at every size"
    return ""
