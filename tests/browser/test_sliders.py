import json

import pytest
from playwright.sync_api import expect


@pytest.fixture
def slider_page_urls(site, html_by_path):
    """The file:// URL of each page that has a slider."""
    urls = [(site / path).as_uri() for path, html in html_by_path.items() if "data-slider" in html]
    assert urls
    return urls


def test_slider_keyboard_reaches_every_frame(tab, slider_page_urls):
    for url in slider_page_urls:
        tab.goto(url)
        for slider in tab.locator(".slider").all():
            frames = json.loads(slider.get_attribute("data-slider"))["frames"]
            control = slider.get_by_role("slider")
            control.press("Home")
            image_sources = set()
            for frame in frames:
                expect(slider.locator(".setting")).to_have_text(frame["setting"])
                expect(control).to_have_attribute("aria-valuetext", frame["label"])
                image = slider.get_by_alt_text(frame["setting"] + ".")
                image_sources.add(image.get_attribute("src"))
                control.press("ArrowRight")
            assert len(image_sources) == len(frames) > 1


def test_slider_prints_one_frame_without_control(tab, slider_page_urls):
    tab.goto(slider_page_urls[0])
    tab.emulate_media(media="print")
    slider = tab.locator(".slider").first
    expect(slider.locator("input")).to_be_hidden()
    expect(slider.locator("img")).to_be_visible()
    expect(slider.locator(".setting")).to_be_visible()


def test_slider_value_matches_frame_after_back_navigation(tab, slider_page_urls):
    tab.goto(slider_page_urls[0])
    slider = tab.locator(".slider").first
    frames = json.loads(slider.get_attribute("data-slider"))["frames"]
    slider.get_by_role("slider").press("End")
    tab.goto(slider_page_urls[-1])
    tab.go_back()
    tab.wait_for_timeout(200)
    expected_frame = frames[int(slider.get_by_role("slider").input_value())]
    expect(slider.locator(".setting")).to_have_text(expected_frame["setting"])
