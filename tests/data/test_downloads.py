"""Downloads from an HTTP server that each test starts on loopback."""

import hashlib
import socket
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from mmre.data import catalogue, downloads
from mmre.data.catalogue import fetch_dataset, fetch_public_data, find_local_file
from mmre.errors import RunError

CONTENT = b"effort,size\n1,2\n"


class ScriptedRequestHandler(BaseHTTPRequestHandler):
    """Send the next item of `server.responses`, and repeat the last item once they run out.

    An item is an HTTP status, or a failure: "disconnect" and "timeout" send nothing, and
    "truncated body" and "body timeout" send the headers and part of the body.
    """

    def do_GET(self):
        server = self.server
        response = server.responses[min(server.request_count, len(server.responses) - 1)]
        server.request_count += 1
        if response not in ("timeout", "disconnect"):
            self.send_response(response if isinstance(response, int) else 200)
            self.send_header("Content-Length", len(CONTENT))
            self.send_header("Retry-After", server.retry_after)
            self.end_headers()
            self.wfile.write(CONTENT if isinstance(response, int) else CONTENT[:5])
        if response in ("timeout", "body timeout"):
            server.shutdown_event.wait()

    def log_message(self, *_):
        pass


@pytest.fixture
def retry_delays(monkeypatch):
    """The retry delays in seconds, recorded instead of slept."""
    delays = []
    monkeypatch.setattr(downloads, "time", SimpleNamespace(sleep=delays.append))
    return delays


@pytest.fixture
def server(empty_data_directories, retry_delays):
    with ThreadingHTTPServer(("127.0.0.1", 0), ScriptedRequestHandler) as server:
        server.responses = [200]
        server.request_count = 0
        server.retry_after = "0"
        server.shutdown_event = threading.Event()
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown_event.set()
        server.shutdown()


@pytest.fixture
def entry(server, monkeypatch):
    """An entry whose `url` points at `server`. It replaces all entries of the catalogue."""
    served_entry = replace(
        catalogue.load_catalogue()["kemerer"],
        url=f"http://127.0.0.1:{server.server_port}/t.csv",
        file="t.csv",
        sha256=hashlib.sha256(CONTENT).hexdigest(),
    )
    entries = catalogue.load_catalogue()
    for key in list(entries):
        monkeypatch.delitem(entries, key)
    monkeypatch.setitem(entries, "kemerer", served_entry)
    monkeypatch.delenv("MMRE_OFFLINE")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield served_entry
    catalogue.load_catalogue.cache_clear()


def test_fetch_dataset_downloads_once(entry, server, tmp_path):
    assert find_local_file(entry) is None and server.request_count == 0
    assert fetch_dataset(entry).path.read_bytes() == CONTENT
    assert fetch_dataset(entry).path == find_local_file(entry) == tmp_path / "cache" / "t.csv"
    assert server.request_count == 1


def test_fetch_dataset_prefers_mirror_and_verifies_checksum(entry, tmp_path):
    mirror_path = tmp_path / "mirror" / "t.csv"
    mirror_path.write_bytes(CONTENT)
    assert fetch_dataset(entry).path == mirror_path
    mirror_path.write_bytes(CONTENT + b"3,4\n")
    with pytest.raises(RunError, match="wrong checksum"):
        fetch_dataset(entry)


def test_fetch_dataset_discards_download_with_wrong_checksum(entry, tmp_path):
    with pytest.raises(RunError, match="wrong checksum"):
        fetch_dataset(replace(entry, sha256="0" * 64))
    assert not list((tmp_path / "cache").iterdir())


@pytest.mark.parametrize("failure", [429, 503, "disconnect", "truncated body"])
def test_fetch_dataset_retries_transient_failure(failure, entry, server, retry_delays):
    server.responses = [failure, failure, 200]
    assert fetch_dataset(entry).path.read_bytes() == CONTENT
    assert retry_delays == [1, 2]


@pytest.mark.parametrize(
    ("response", "retry_count", "cause"),
    [
        (404, 0, "answered 404 Not Found"),
        (429, 2, "answered 429 Too Many Requests"),
        ("truncated body", 2, "broke off the connection"),
        ("timeout", 2, "timed out, silent for 0.1 seconds"),
        ("body timeout", 2, "timed out, silent for 0.1 seconds"),
    ],
)
def test_fetch_public_data_reports_persistent_failure(
    response, retry_count, cause, entry, server, retry_delays, monkeypatch
):
    if "timed out" in cause:
        monkeypatch.setattr(downloads, "READ_TIMEOUT", 0.1)
    server.responses = [response]
    assert fetch_public_data() == [f"Kemerer could not be downloaded: 127.0.0.1 {cause}."]
    assert len(retry_delays) == retry_count and find_local_file(entry) is None


def test_fetch_dataset_honours_retry_after_up_to_limit(entry, server, retry_delays):
    server.responses = [429, 429, 429, 429]
    server.retry_after = "4"
    fetch_dataset(entry)
    server.retry_after = "3600"
    assert "3600 seconds" in fetch_dataset(entry).error_message
    assert retry_delays == [4, 4]


def test_fetch_dataset_does_not_retry_refused_connection(entry, retry_delays):
    with socket.socket() as unlistening_socket:
        unlistening_socket.bind(("127.0.0.1", 0))
        _, port = unlistening_socket.getsockname()
        result = fetch_dataset(replace(entry, url=f"http://127.0.0.1:{port}/t.csv"))
    assert "127.0.0.1 could not be reached" in result.error_message and retry_delays == []


def test_fetch_dataset_reports_unwritable_cache(entry, tmp_path):
    (tmp_path / "cache").write_text("a file")
    assert "cache cannot be written" in fetch_dataset(entry).error_message


def test_fetch_public_data_offline_sends_no_request(entry, server, monkeypatch):
    monkeypatch.setenv("MMRE_OFFLINE", "1")
    assert fetch_public_data() == ["Kemerer could not be downloaded: MMRE_OFFLINE is set."]
    assert server.request_count == 0
