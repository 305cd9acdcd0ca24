import re
from itertools import combinations

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import seaborn as sns
from matplotlib.text import Text

from mmre.rendering.figures import canvas, export

LONG_LABEL = "A label that goes on for far longer than any phone could show in one line of text"
SIZES = np.geomspace(30, 400_000, 40)


def draw_shared_grid():
    _, grid = plt.subplots(2, 3, sharex=True, sharey=True, figsize=(7.2, 4.5))
    for index, ax in enumerate(grid.flat):
        ax.plot(SIZES, SIZES / (index + 1), label="Effort")
        ax.set(title=f"Panel {index}")
    grid[0, 0].set(ylabel="Hours")
    grid[1, 0].set(ylabel="Hours", xlabel="Points")
    grid[1, 2].set_visible(False)
    canvas.add_figure_legend(grid[0, 0])
    return grid[0, 0]


def draw_long_labels():
    _, (left, right) = plt.subplots(1, 2)
    for index in range(3):
        left.plot(SIZES, SIZES + index, label=f"{LONG_LABEL[:36]} {index}")
    left.set(title=LONG_LABEL, xlabel=LONG_LABEL, ylabel=LONG_LABEL, xscale="log", yscale="log")
    left.legend(fontsize=6)
    right.set_title(LONG_LABEL, loc="center")
    right.annotate("A small note", (0.2, 0.5), fontsize=6)
    return left


def draw_colour_bars():
    _, axes = plt.subplots(1, 2)
    for ax in axes:
        ax.set(xscale="log", yscale="log", xlabel="Estimate", ylabel="Actual")
        canvas.draw_scatter_or_density(ax, *np.random.default_rng(0).lognormal(3, 2, (2, 5000)))
        ax.plot([1, 100], [1, 100], label="Actual = estimate")
        ax.legend()
    return axes[0]


def draw_categories():
    _, (left, right) = plt.subplots(1, 2, figsize=(7.2, 4))
    teams = pd.DataFrame({"team": [f"Department {n}" for n in range(7)], "hours": range(7)})
    sns.barplot(teams, x="team", y="hours", ax=left)
    right.scatter(range(10), range(10))
    right.set_yticks(range(10), [f"{n} {LONG_LABEL[:38]}" for n in range(10)])
    return left


def draw_twin_date_axes():
    _, ax = plt.subplots()
    days = pd.date_range("2020-01-01", periods=40, freq="W")
    sns.lineplot(x=days, y=SIZES, hue=np.arange(40) % 2, ax=ax)
    sns.move_legend(ax, "upper left", bbox_to_anchor=(1.15, 1), title="Team")
    twin = ax.twinx()
    twin.plot(days, 1 / SIZES, label="Share")
    twin.legend()
    return ax


def draw_heat_map():
    _, ax = plt.subplots()
    return sns.heatmap(np.arange(30).reshape(5, 6), annot=True, ax=ax)


def draw_nested_and_square_axes():
    figure = plt.figure()
    left, right = figure.add_gridspec(1, 2)
    for cell in right.subgridspec(2, 1):
        figure.add_subplot(cell).plot(SIZES)
    square = figure.add_subplot(left, aspect="equal")
    square.plot([1, 1.5, 2], [1, 2, 3])
    return square


FIGURE_BUILDERS = [
    draw_shared_grid,
    draw_long_labels,
    draw_colour_bars,
    draw_categories,
    draw_twin_date_axes,
    draw_heat_map,
    draw_nested_and_square_axes,
]


@pytest.fixture(autouse=True)
def figure_style():
    with plt.style.context(canvas.MATPLOTLIB_STYLE):
        yield
    plt.close("all")


def extract_svg_texts(image):
    """Return the content of each <text> element in the SVG `image`."""
    return re.findall(r">([^<]+)</text>", image.svg)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("draw_figure", FIGURE_BUILDERS)
def test_render_figure_text_is_legible_unclipped_and_disjoint_at_both_widths(
    draw_figure, monkeypatch
):
    texts_by_width = {}
    original_draw = Text.draw

    def draw_and_record(text, renderer):
        original_draw(text, renderer)
        if text.get_visible() and text.get_text():
            figure = text.get_figure(root=True)
            box = text.get_window_extent(renderer).transformed(figure.transFigure.inverted())
            texts_by_width.setdefault(figure.get_figwidth(), {})[text] = (box, text.get_size())

    monkeypatch.setattr(Text, "draw", draw_and_record)
    export.render_figure(draw_figure().figure, "Simulated data for Albrecht and Kemerer")
    assert set(texts_by_width) == {7.2, 4.0}
    for texts in texts_by_width.values():
        for text, (box, font_size) in texts.items():
            assert font_size / (4.0 * 72) * 330 >= 10, text
            assert box.min.min() >= -0.003 and box.max.max() <= 1.003, text
        for (text, (box, _)), (other_text, (other_box, _)) in combinations(texts.items(), 2):
            assert not box.padded(-0.001).overlaps(other_box), (text, other_text)


def test_render_figure_copies_shared_labels_to_stacked_axes():
    narrow_texts = extract_svg_texts(export.render_figure(draw_shared_grid().figure).narrow)
    assert narrow_texts.count("Hours") == narrow_texts.count("Points") == 5
    assert narrow_texts.count("0") == 10 and narrow_texts.count("Effort") == 1


@pytest.mark.parametrize(
    ("scale", "limits", "expected"),
    [
        ("log", (0.3, 4), {"0.5", "1", "2"}),
        ("log", (50, 200_000), {"100", "10,000"}),
        ("log", (0.9, 1.3), {"1", "1.2"}),
        ("log", (1.1, 2.9), {"1.5", "2"}),
        ("linear", (-2e6, 2e6), {"−2,000,000", "0"}),
    ],
)
def test_render_figure_formats_ticks_as_plain_numbers(scale, limits, expected):
    _, ax = plt.subplots()
    ax.set(xscale=scale, xlim=limits, yticks=[])
    rendered = export.render_figure(ax.figure)
    for image in (rendered.wide, rendered.narrow):
        assert expected <= set(extract_svg_texts(image))
        assert all(re.fullmatch(r"−?[\d,.]+", tick) for tick in extract_svg_texts(image))


def test_render_figure_is_deterministic():
    first, second = (
        export.render_figure(draw_colour_bars().figure, "", ["pdf", "png"]) for _ in range(2)
    )
    assert first == second
    assert b"/Type3" not in first.files["pdf"]
