import numpy as np
import pytest
from matplotlib.figure import Figure

import mmre
from mmre.book.regression.baselines import compare_baselines
from mmre.evaluation.analysis import create_analysis
from mmre.rendering.figures import canvas
from mmre.rendering.summaries import summarize_figure


def compare_figures(before, after):
    """Return the baseline status, "same" or "changed", of the figures of two axes."""
    old, new = ({"page": {"figure": summarize_figure(ax.figure)}} for ax in (before, after))
    return compare_baselines(old, new)[0].status


@pytest.mark.parametrize("plot_name", ["residuals", "errors"])
def test_summarize_figure_detects_one_percent_change_of_any_point(plot_name, public_paths):
    fit = create_analysis(mmre.load("dmr")).model
    errors = mmre.mre(actual=fit.actual, estimate=fit.predict())
    x = fit.predict()
    y = errors
    if plot_name == "residuals":
        x = fit.results.fittedvalues
        y = fit.results.resid
    before = Figure().subplots()
    after = Figure().subplots()
    for ax in (before, after):
        canvas.draw_scatter_or_density(ax, x, y)
    points = np.array(before.collections[0].get_offsets())
    for index in np.ndindex(points.shape):
        moved = points.copy()
        moved[index] *= 1.01
        after.collections[0].set_offsets(moved)
        assert compare_figures(before, after) == "changed"


def draw_scatter(y=(1, 3, 2), **style):
    ax = Figure().subplots()
    canvas.draw_scatter_or_density(ax, [1, 2, 3], y, **style)
    return ax


def test_summarize_figure_ignores_style_and_rounding_error():
    assert (
        compare_figures(
            draw_scatter(), draw_scatter((1 + 1e-12, 3, 2), color="red", marker="s", s=90)
        )
        == "same"
    )


@pytest.mark.parametrize("change", [{"xlabel": "Size"}, {"yscale": "log"}, {"ylim": (0, 2)}])
def test_summarize_figure_detects_label_scale_and_limit_changes(change):
    changed = draw_scatter()
    changed.set(**change)
    assert compare_figures(draw_scatter(), changed) == "changed"


def test_summarize_figure_detects_swapped_points():
    assert compare_figures(draw_scatter(), draw_scatter((3, 1, 2))) == "changed"


def test_draw_scatter_or_density_counts_every_point(simulate_estimates):
    ax = Figure().subplots()
    canvas.draw_scatter_or_density(ax, *simulate_estimates(50_000).values())
    assert ax.collections[0].get_array().sum() == 50_000
    assert "density 1" in summarize_figure(ax.figure)["panel 1"]
