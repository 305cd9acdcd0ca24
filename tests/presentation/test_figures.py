import json
from xml.etree import ElementTree

import matplotlib.pyplot as plt
import pytest
from bs4 import BeautifulSoup

import mmre
from mmre.book.regression.baselines import compare_baselines
from mmre.execution.result_files import extract_figure_files
from mmre.presentation import show


@pytest.fixture
def outputs(monkeypatch):
    """The list of outputs that `show` displays, in the format of notebook outputs."""
    captured_outputs = []
    monkeypatch.setattr(
        show,
        "display_mime_bundle",
        lambda data, metadata: captured_outputs.append({"data": data, "metadata": metadata}),
    )
    with plt.style.context(show.STYLE):
        yield captured_outputs


def plot_line(slope=1):
    _, ax = plt.subplots()
    ax.plot([0, 1], [0, slope])
    return ax


def show_slider(slopes, **options):
    frames = {f"<{index}>": plot_line(slope) for index, slope in enumerate(slopes)}
    show.slider(frames, "Slopes", "Lines.", control="k", alt="A.", data=show.FORMULAS, **options)


def test_slider_renders_one_frame_and_no_control_without_javascript(outputs):
    show_slider([1, 2], start="<1>")
    page = BeautifulSoup(outputs[0]["data"]["text/html"], "html.parser")
    assert [image["alt"] for image in page.select("#slopes img")] == ["A. k: <1>."]
    assert not page.select("input, script")
    slider_data = json.loads(page.select_one(".slider")["data-slider"])
    assert [frame["label"] for frame in slider_data["frames"]] == ["<0>", "<1>"]
    assert plt.get_fignums() == []


def test_slider_summary_detects_change_in_hidden_frame(outputs):
    show_slider([1, 2])
    show_slider([1, 2.01])
    old, new = ({"page": {"Slopes": output["metadata"]["mmre"]["summary"]}} for output in outputs)
    assert compare_baselines(old, old)[0].status == "same"
    assert compare_baselines(old, new)[0].changes[0].startswith("k: <1>")


def test_slider_summary_is_same_without_rendering(outputs, monkeypatch):
    show_slider([1, 2])
    monkeypatch.setenv("MMRE_FIGURES", "")
    show_slider([1, 2])
    rendered, unrendered = outputs
    assert list(unrendered["data"]) == ["text/plain"] and plt.get_fignums() == []
    assert rendered["metadata"]["mmre"] == unrendered["metadata"]["mmre"] | {"files": {}}


def test_slider_rejects_unknown_start_label(outputs):
    with pytest.raises(ValueError, match="start must be one of"):
        show_slider([1], start="2")
    plt.close("all")


def test_figure_of_simulated_data_has_watermark_and_both_anchors(outputs):
    show.figure(plot_line(), "Figure 2", "A line.", alt="A.", data=mmre.load("accenture-erp"))
    page = BeautifulSoup(outputs[0]["data"]["text/html"], "html.parser")
    assert [element["id"] for element in page.select("[id]")] == [
        "in-place-of-figure-2",
        "figure-2",
    ]
    assert "SIMULATED DATA" in outputs[0]["data"]["image/svg+xml"]


def test_extract_figure_files_gives_each_figure_unique_names(outputs, monkeypatch):
    monkeypatch.setenv("MMRE_FIGURES", "svg pdf png")
    for name in ("../a b", "a-b"):
        show.figure([plot_line()], name, "A line.", alt="A.", data=show.FORMULAS)
    show.say("No figure.")
    files = extract_figure_files({"cells": [{"outputs": outputs}]})
    assert list(files) == [
        f"{stem}.{kind}" for stem in ("a-b", "a-b-2") for kind in ("svg", "pdf", "png")
    ]
    assert files["a-b.png"].startswith(b"\x89PNG")
    assert ElementTree.fromstring(files["a-b.svg"]).tag.endswith("svg")
