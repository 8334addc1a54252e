import hashlib
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from data_prep.downloads import PublicFile, fetch, public_files
from softgrade import SoftgradeError

CONTENT = b"a corpus\n"


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A loopback server with one file, and an empty cache."""
    (tmp_path / "a file.txt").write_bytes(CONTENT)
    monkeypatch.setenv("SOFTGRADE_DATA", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield PublicFile(hashlib.sha256(CONTENT).hexdigest(), f"http://127.0.0.1:{server.server_port}/a%20file.txt")
        server.shutdown()


def test_a_file_is_downloaded_once(served, tmp_path):
    assert fetch("corpus/a.txt", {"corpus/a.txt": served}).read_bytes() == CONTENT
    (tmp_path / "a file.txt").unlink()
    assert fetch("corpus/a.txt", {"corpus/a.txt": served}) == tmp_path / "cache" / "corpus" / "a.txt"


def test_a_download_with_another_hash_is_not_kept(served, tmp_path):
    (tmp_path / "a file.txt").write_bytes(CONTENT[:-2])
    with pytest.raises(SoftgradeError, match="SHA-256"):
        fetch("a.txt", {"a.txt": served})
    assert list((tmp_path / "cache").iterdir()) == []


def test_a_changed_file_in_the_cache_is_refused(served):
    fetch("a.txt", {"a.txt": served}).write_text("edited")
    with pytest.raises(SoftgradeError, match="remove it"):
        fetch("a.txt", {"a.txt": served})


def test_a_failed_download_says_what_to_do(served):
    with pytest.raises(SoftgradeError, match="SOFTGRADE_DATA"):
        fetch("a.txt", {"a.txt": served._replace(url=served.url + ".gone")})


def test_only_a_download_needs_the_extra(served, monkeypatch):
    fetch("a.txt", {"a.txt": served})
    monkeypatch.setitem(sys.modules, "pooch", None)
    assert fetch("a.txt", {"a.txt": served}).read_bytes() == CONTENT
    with pytest.raises(SoftgradeError, match=r"\[data\]"):
        fetch("b.txt", {"b.txt": served})


def test_every_address_is_pinned_to_a_commit():
    assert {(len(file.url.split("/")[5]), len(file.sha256)) for file in public_files().values()} == {(40, 64)}
