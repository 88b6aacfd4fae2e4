"""Files that cannot be shipped: found on disk or downloaded, and always checked by SHA-256."""

import hashlib
import logging
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import gettempdir

import platformdirs
import requests
from requests.adapters import HTTPAdapter, Retry

from adacost_bench.base.errors import InputError
from adacost_bench.base.files import atomic

logger = logging.getLogger(__name__)

FOLDER_VARIABLE = "ADACOST_BENCH_DATA"
TIMEOUT_SECONDS = 10.0  # To connect, and then for each silence of the server.
BACKOFF_SECONDS = 1.0  # A busy server is asked again at once, and then after 2, 4 and 8 times this.

_BUSY_STATUSES = (429, 500, 502, 503, 504)


class DataUnavailable(InputError):
    """A file is neither on disk nor to be had. The other data sets can still run."""


@dataclass(frozen=True)
class RemoteFile:
    url: str
    sha256: str

    @property
    def name(self) -> str:
        return self.url.rpartition("/")[2]


def at_hand(files: Sequence[RemoteFile]) -> bool:
    """Whether there is a sound copy of each file on disk."""
    return all(_from_disk(file) is not None for file in files)


def fetch(files: Sequence[RemoteFile], dataset: str) -> list[bytes]:
    """The content of each of a data set's files, from disk or else from its address."""
    found = {file: content for file in files if (content := _from_disk(file)) is not None}
    for file in files:
        if file not in found:
            try:
                found[file] = _download(file)
            except (OSError, ValueError) as error:
                # The rest are on the same server, so trying them would only add to the wait.
                missing = [file for file in files if file not in found]
                raise _unavailable(missing, error, dataset) from error
            _keep(file, found[file])
    return [found[file] for file in files]


def _cache() -> Path:
    try:
        return platformdirs.user_cache_path("adacost-bench")
    except RuntimeError:  # No home folder at all, as under a container's arbitrary user.
        return Path(gettempdir()) / "adacost-bench"


def _folders() -> list[Path]:
    own = os.environ.get(FOLDER_VARIABLE)
    return [Path(own).expanduser(), _cache()] if own else [_cache()]


def _from_disk(file: RemoteFile) -> bytes | None:
    for folder in _folders():
        try:
            content = (folder / file.name).read_bytes()
        except OSError:
            continue
        if hashlib.sha256(content).hexdigest() == file.sha256:
            return content
    return None


def _download(file: RemoteFile) -> bytes:
    for path in (folder / file.name for folder in _folders()):
        if os.path.exists(path):  # noqa: PTH110 (Path.exists raises in a forbidden folder)
            logger.warning("%s is damaged or unreadable, so it is not used.", path)
    logger.info("Downloading %s", file.url)
    retry = Retry(
        total=4,
        connect=0,
        read=0,
        status_forcelist=_BUSY_STATUSES,
        backoff_factor=BACKOFF_SECONDS,
        respect_retry_after_header=False,  # It may ask for hours.
        raise_on_status=False,
    )
    with requests.Session() as session:
        session.mount(file.url, HTTPAdapter(max_retries=retry))
        response = session.get(file.url, timeout=TIMEOUT_SECONDS)
    response.raise_for_status()
    if hashlib.sha256(response.content).hexdigest() != file.sha256:
        raise ValueError("The SHA-256 differs.")
    return response.content


def _keep(file: RemoteFile, content: bytes) -> None:
    try:
        _cache().mkdir(parents=True, exist_ok=True)
        with atomic(_cache() / file.name) as partial:
            partial.write_bytes(content)
    except OSError as error:
        logger.warning(
            "%s cannot be kept in %s (%s), so the next run downloads it again. "
            "To avoid that, save it in a folder and set %s to that folder.",
            file.name,
            _cache(),
            error.strerror,
            FOLDER_VARIABLE,
        )


def _unavailable(missing: list[RemoteFile], error: Exception, dataset: str) -> DataUnavailable:
    names = " and ".join(file.name for file in missing)
    addresses = " and ".join(file.url for file in missing)
    return DataUnavailable(
        f"There is no sound copy of {names} on disk, and the download failed: {_cause(error)}.",
        f"Save {addresses} unchanged in {_folders()[0]}, "
        f"or in another folder that you name in {FOLDER_VARIABLE}.",
        dataset,
    )


def _cause(error: Exception) -> str:
    if not isinstance(error, OSError):
        return "what arrived has the wrong SHA-256"
    if (response := getattr(error, "response", None)) is not None:
        return f"the server answered {response.status_code}"
    return error.strerror or "the connection could not be made, or broke off"
