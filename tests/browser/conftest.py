import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import sync_playwright

from mmre.book.site.pdf import CHROMIUM_OFFLINE_FLAGS, find_chromium_executable
from mmre.errors import InputError


class SilentRequestHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def browser(skip_or_fail):
    try:
        executable_path = find_chromium_executable()
    except InputError:
        skip_or_fail("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=executable_path, args=list(CHROMIUM_OFFLINE_FLAGS)
        )


@pytest.fixture(scope="module")
def site_url(site):
    """The root URL of a local HTTP server for the built book, with a trailing slash."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(SilentRequestHandler, directory=site))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield f"http://127.0.0.1:{server.server_port}/"
    server.shutdown()
    server.server_close()


@pytest.fixture
def tab(browser):
    """A browser tab that blocks external requests.

    The test fails on an external request, an HTTP error, a JavaScript error or a dialog.
    """
    context = browser.new_context()
    errors = []

    def on_external_request(route):
        errors.append(route.request.url)
        route.abort()

    def on_dialog(dialog):
        errors.append(dialog.message)
        dialog.dismiss()

    def on_response(response):
        if response.status >= 400:
            errors.append(response.url)

    context.route(re.compile(r"^(?!http://127\.0\.0\.1:|file:)"), on_external_request)
    tab = context.new_page()
    tab.on("pageerror", lambda error: errors.append(f"{tab.url}: {error}"))
    tab.on("dialog", on_dialog)
    tab.on("response", on_response)
    yield tab
    context.close()
    assert errors == []


@pytest.fixture
def phone_tab(tab):
    tab.set_viewport_size({"width": 390, "height": 760})
    return tab


@pytest.fixture(scope="session")
def html_by_path(site):
    """The HTML of every page of the built book, by its path relative to the site's root."""
    paths = sorted(path.relative_to(site).as_posix() for path in site.rglob("*.html"))
    return {path: (site / path).read_text("utf-8") for path in paths if not path.startswith("_")}
