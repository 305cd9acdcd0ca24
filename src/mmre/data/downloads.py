"""Download of one file, with checksum verification and retries of transient failures."""

import time
from http import HTTPStatus
from pathlib import Path
from urllib.parse import urlsplit

import pooch
import requests

from mmre.errors import RunError

# All in seconds. `RETRY_DELAYS` has one delay per retry. A Retry-After header above
# `MAX_RETRY_DELAY` ends the retries.
CONNECT_TIMEOUT = 3.0
READ_TIMEOUT = 10.0
RETRY_DELAYS = (1.0, 2.0)
MAX_RETRY_DELAY = 10.0


class DownloadError(Exception):
    """A download failed. The message is the cause.

    `retry_delay` is the minimum delay before a retry in seconds, or None if a retry cannot help.
    """

    def __init__(self, cause: str, retry_delay: float | None = None) -> None:
        super().__init__(cause)
        self.retry_delay = retry_delay


def _convert_http_error(response: requests.Response, host: str) -> DownloadError:
    """Return the `DownloadError` for an HTTP error status. 408, 429 and 5xx are retryable."""
    status = response.status_code
    cause = f"{host} answered {status} {response.reason}".rstrip()
    if status < 500 and status not in (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS):
        return DownloadError(cause)
    retry_after = response.headers.get("Retry-After", "")
    retry_delay = float(retry_after) if retry_after.isdecimal() else 0.0
    if retry_delay > MAX_RETRY_DELAY:
        return DownloadError(f"{cause}, and asked for a wait of {retry_after} seconds")
    return DownloadError(cause, retry_delay)


def _find_root_cause(error: BaseException) -> BaseException:
    """Return the innermost exception in the chain of `error`."""
    cause = error.__cause__ or error.__context__
    return _find_root_cause(cause) if cause else error


def _convert_request_error(error: requests.RequestException, host: str) -> DownloadError:
    """Return the `DownloadError` for `error`. Read timeouts and lost connections are retryable."""
    if error.response is not None:
        return _convert_http_error(error.response, host)
    if isinstance(error, requests.ConnectTimeout):
        return DownloadError(f"{host} could not be reached (the connection timed out)")
    root_cause = _find_root_cause(error)
    if isinstance(root_cause, TimeoutError):
        return DownloadError(f"{host} timed out, silent for {READ_TIMEOUT:g} seconds", 0.0)
    is_disconnected = isinstance(
        root_cause, ConnectionResetError | ConnectionAbortedError | BrokenPipeError
    )
    if is_disconnected or isinstance(error, requests.exceptions.ChunkedEncodingError):
        return DownloadError(f"{host} broke off the connection", 0.0)
    # Not retryable, so that a machine with no network fails without delay.
    reason = getattr(root_cause, "strerror", None) or root_cause
    return DownloadError(f"{host} could not be reached ({reason})")


def _download_once(url: str, sha256: str, path: Path) -> None:
    """Make one attempt of `download_file`."""
    downloader = pooch.HTTPDownloader(timeout=(CONNECT_TIMEOUT, READ_TIMEOUT))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        pooch.retrieve(url, f"sha256:{sha256}", path.name, path.parent, downloader=downloader)
    except requests.RequestException as error:
        raise _convert_request_error(error, urlsplit(url).hostname or url) from error
    except OSError as error:
        reason = error.strerror or error
        raise DownloadError(f"the cache {path.parent} cannot be written ({reason})") from error
    except ValueError as error:
        raise RunError(f"The download of {url} has the wrong checksum. {error}") from error


def download_file(url: str, sha256: str, path: Path) -> None:
    """Download `url` to `path`, retrying transient failures.

    Parameters
    ----------
    url
        The HTTP or HTTPS URL.
    sha256
        The expected checksum, in hexadecimal.
    path
        The destination. It is written only if the download is complete and matches `sha256`.

    Raises
    ------
    DownloadError
        If the failure is not retryable, or persists after all `RETRY_DELAYS`.
    RunError
        If the checksum differs from `sha256`.
    """
    pooch.get_logger().setLevel("WARNING")
    for delay in RETRY_DELAYS:
        try:
            return _download_once(url, sha256, path)
        except DownloadError as error:
            if error.retry_delay is None:
                raise
            time.sleep(max(delay, error.retry_delay))
    return _download_once(url, sha256, path)
