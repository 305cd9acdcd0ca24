"""Formulas and downloads in Firefox, via Marionette, because Playwright needs a patched build."""

import json
import shutil
import socket
import subprocess
import time

import pytest

TIMEOUT_SECONDS = 60
FIREFOX_PREFERENCES = {
    "marionette.port": 0,
    "browser.download.folderList": 2,
    "browser.download.alwaysOpenPanel": False,
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
}
# Firefox's window cannot be as narrow as a phone, but an iframe can.
MEASURE_FORMULAS_SCRIPT = """
const [url, resolve] = arguments;
const frame = Object.assign(document.createElement("iframe"), { src: url });
frame.style = "width: 390px; height: 700px; position: fixed";
frame.onload = () => {
    const selectAll = selector => [...frame.contentDocument.querySelectorAll(selector)];
    const selectVisible = selector => selectAll(selector).filter(node => node.checkVisibility());
    const getRect = node => node.getBoundingClientRect();
    resolve({
        isFractionStacked: selectVisible("mfrac")
            .map(({ children }) => getRect(children[0]).bottom <= getRect(children[1]).top + 1),
        overflowingFormulas: selectVisible("div.math")
            .filter(formula => formula.scrollWidth > formula.clientWidth + 1)
            .map(formula => formula.textContent),
    });
    frame.remove();
};
document.body.append(frame);
"""


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        assert time.monotonic() < deadline, f"Timed out after {TIMEOUT_SECONDS} s."
        time.sleep(0.1)


class MarionetteClient:
    """A client for Marionette's protocol, in which a message is its length, a colon and JSON."""

    def __init__(self, stream):
        self.stream = stream
        self.read_message()
        self.send_command("NewSession")

    def read_message(self):
        length = b"".join(iter(lambda: self.stream.read(1).strip(b":"), b""))
        return json.loads(self.stream.read(int(length)))

    def send_command(self, command, **arguments):
        """Send a WebDriver command, and return the value in its response."""
        message = json.dumps([0, 0, f"WebDriver:{command}", arguments]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        *_, error, result = self.read_message()
        assert error is None, error
        return result.get("value")

    def click_element(self, selector):
        reference = self.send_command("FindElement", using="css selector", value=selector)
        [element_id] = reference.values()
        self.send_command("ElementClick", id=element_id)


@pytest.fixture(scope="module")
def download_directory(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module")
def firefox(skip_or_fail, tmp_path_factory, download_directory):
    """A `MarionetteClient` that is connected to a new headless Firefox."""
    executable = shutil.which("firefox-esr") or shutil.which("firefox")
    if not executable:
        skip_or_fail("Firefox is not on the PATH")
    profile_directory = tmp_path_factory.mktemp("firefox")
    preferences = FIREFOX_PREFERENCES | {"browser.download.dir": str(download_directory)}
    literals = {name: json.dumps(value) for name, value in preferences.items()}
    lines = [f'user_pref("{name}", {literal});' for name, literal in literals.items()]
    (profile_directory / "user.js").write_text("\n".join(lines), encoding="utf-8")
    flags = ["--headless", "--marionette", "--no-remote", "--profile", profile_directory]
    with subprocess.Popen(
        [executable, *flags], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        try:
            port_path = profile_directory / "MarionetteActivePort"
            wait_until(lambda: port_path.is_file() and port_path.read_text())
            port = int(port_path.read_text())
            with socket.create_connection(("127.0.0.1", port), TIMEOUT_SECONDS) as connection:
                yield MarionetteClient(connection.makefile("rwb"))
        finally:
            process.terminate()


def test_formulas_render_and_fit_phone_viewport(firefox, site_url, html_by_path):
    firefox.send_command("Navigate", url=site_url + "references.html")
    is_fraction_stacked = []
    for path in (path for path, html in html_by_path.items() if '<div class="math"' in html):
        measurements = firefox.send_command(
            "ExecuteAsyncScript", script=MEASURE_FORMULAS_SCRIPT, args=[site_url + path]
        )
        assert measurements["overflowingFormulas"] == [], path
        is_fraction_stacked += measurements["isFractionStacked"]
    assert is_fraction_stacked
    assert all(is_fraction_stacked)


@pytest.mark.parametrize(("scheme", "page_name"), [("file", "mre"), ("http", "method")])
def test_download_button_saves_page_notebook(
    firefox, site_url, site, download_directory, scheme, page_name
):
    root_url = site_url if scheme == "http" else site.as_uri() + "/"
    firefox.send_command("Navigate", url=f"{root_url}stensrud2003/{page_name}.html")
    firefox.click_element(".dropdown-download-buttons > button")
    firefox.click_element("a.btn-download-source-button")
    expected = (site / "_sources" / "stensrud2003" / f"{page_name}.ipynb").read_bytes()
    download_path = download_directory / f"{page_name}.ipynb"
    wait_until(lambda: download_path.is_file() and download_path.read_bytes() == expected)
