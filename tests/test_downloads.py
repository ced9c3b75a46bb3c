"""Benchmark downloads, against a server on loopback."""

import hashlib
import json
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread

import pytest

import relnb
from relnb.corpus.downloads import FILES, Download, _git_id

NAME = "fewrel/val_pubmed.json"
CONTENT = json.dumps(
    {"treats": [{"tokens": ["a", "cures", "b"], "h": ["a", "", [[0]]], "t": ["b", "", [[2]]]}]}
).encode()
CHECKSUMS = [hashlib.sha256(CONTENT).hexdigest(), _git_id(CONTENT)]


@pytest.fixture
def served(tmp_path, monkeypatch):
    """The file that the server offers, and its address."""
    (file := tmp_path / "file.json").write_bytes(CONTENT)
    monkeypatch.delenv("RELNB_DATA", raising=False)
    monkeypatch.setenv("RELNB_CACHE", str(tmp_path / "cache"))
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield file, f"http://127.0.0.1:{server.server_port}/file.json"
        server.shutdown()


@pytest.mark.parametrize("checksum", CHECKSUMS)
def test_downloaded_once(served, checksum, monkeypatch):
    monkeypatch.setitem(FILES, NAME, Download(served[1], checksum))
    first = relnb.load_dataset("fewrel-pubmed")
    served[0].unlink()
    assert first["label"].tolist() == ["treats"] and relnb.load_dataset("fewrel-pubmed").equals(first)


@pytest.mark.parametrize("checksum", CHECKSUMS)
def test_a_wrong_or_missing_file_says_what_to_put_where(served, checksum, monkeypatch, tmp_path):
    monkeypatch.setitem(FILES, NAME, Download(served[1], checksum))
    served[0].write_bytes(CONTENT + b" ")
    with pytest.raises(relnb.InputError, match=f"checksum is wrong.*{served[1]} and save it as .*{NAME}"):
        relnb.load_dataset("fewrel-pubmed")
    served[0].unlink()
    with pytest.raises(relnb.InputError, match="couldn't be downloaded"):
        relnb.load_dataset("fewrel-pubmed")
    assert not list((tmp_path / "cache").rglob("*.json"))
