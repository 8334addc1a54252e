"""The public files, fetched once into a cache and checked against their hashes."""

import hashlib
import os
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

import platformdirs

from softgrade.errors import SoftgradeError
from softgrade.text.files import read_lines


class PublicFile(NamedTuple):
    sha256: str
    url: str


@cache
def public_files() -> dict[str, PublicFile]:
    rows = (line.split("\t") for line in read_lines(Path(__file__).with_name("files.tsv"))[1:])
    return {name: PublicFile(sha256, url) for name, sha256, url in rows}


def cache_folder() -> Path:
    return Path(os.environ.get("SOFTGRADE_DATA") or platformdirs.user_cache_path("softgrade") / "data").expanduser()


def fetch(name: str, files: Mapping[str, PublicFile] | None = None) -> Path:
    """The file's path in the cache. Nothing is written if it is already there, so the cache may be read-only."""
    path, wanted = cache_folder() / name, (files or public_files())[name]
    if path.exists():
        if hashlib.sha256(path.read_bytes()).hexdigest() != wanted.sha256:
            raise SoftgradeError(f"{path} does not have the expected SHA-256: remove it to download it again")
        return path
    try:
        import pooch
    except ImportError:
        raise SoftgradeError('downloading the public corpora needs Pooch: pip install ".[data]"') from None
    try:
        download = pooch.HTTPDownloader(timeout=60)
        pooch.retrieve(wanted.url, wanted.sha256, fname=path.name, path=path.parent, downloader=download)
    except ValueError:
        raise SoftgradeError(f"{wanted.url} does not have the expected SHA-256, so it was not kept") from None
    except OSError as error:  # The errors of `requests` are among these.
        raise SoftgradeError(
            f"cannot download {wanted.url} to {path.parent} ({type(error).__name__}): "
            "check the network, or set SOFTGRADE_DATA to a folder that has the files"
        ) from None
    return path


def fetch_lines(name: str) -> list[str]:
    return read_lines(fetch(name))
