import hashlib
import os
import tarfile
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from support.proxy import mock_proxy, only_loopback
from wdw_core import weights
from wdw_core.downloads import Download
from wdw_core.errors import WdwError
from wdw_core.ingest.checks import choose_faces

CONTENT = b"weights" * 1000


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """A model hub on loopback, which serves the folder that this yields."""
    folder = tmp_path / "hub" / "maker" / "model" / "resolve" / "main"
    folder.mkdir(parents=True)
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "hub")
    ) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.delenv("WDW_MODELS", raising=False)
        yield folder
        server.shutdown()


@pytest.fixture
def model(hub, tmp_path, monkeypatch):
    (hub / "net.onnx").write_bytes(CONTENT)
    digest = hashlib.sha256(CONTENT).hexdigest()
    file = weights.PublishedFile(
        "net.onnx", Download("huggingface", "maker/model", "net.onnx", digest), "", digest, ""
    )
    monkeypatch.setattr(weights, "MODELS", (file,))
    monkeypatch.setenv("WDW_CACHE", str(tmp_path / "cache"))
    return file


def test_a_file_is_fetched_once(model, hub):
    model.fetch()
    (hub / "net.onnx").unlink()
    assert model.fetch().read_bytes() == CONTENT


@pytest.mark.parametrize("damaged", [CONTENT[:100], CONTENT.upper()], ids=["truncated", "tampered"])
def test_a_damaged_file_is_fetched_again(model, damaged):
    model.fetch().write_bytes(damaged)
    assert model.fetch().read_bytes() == CONTENT


def test_a_large_file_is_hashed_again_only_when_it_changes(model, monkeypatch):
    monkeypatch.setattr(weights, "_LARGEST_HASHED_AT_EVERY_START", 10)
    path = model.fetch()
    model.fetch()
    with monkeypatch.context() as patch:
        patch.delattr(weights, "_sha256_of")
        assert model.fetch() == path
    path.write_bytes(CONTENT.upper())
    os.utime(path, (1, 1))
    assert model.fetch().read_bytes() == CONTENT


def test_a_download_with_the_wrong_checksum_is_refused(model, hub):
    (hub / "net.onnx").write_bytes(b"other")
    with pytest.raises(WdwError, match=r"net\.onnx could not be fetched.*SHA256"):
        model.fetch()
    assert model.at_hand() is None


def test_a_tar_archive_is_unpacked_by_a_python_without_extraction_filters(hub, tmp_path, monkeypatch):
    (hub / "net.onnx").write_bytes(CONTENT)
    with tarfile.open(hub / "net.tar.gz", "w:gz") as archive:
        archive.add(hub / "net.onnx", "inner/net.onnx")
    digest = hashlib.sha256((hub / "net.tar.gz").read_bytes()).hexdigest()
    extract = tarfile.TarFile.extractall
    monkeypatch.setattr(tarfile.TarFile, "extractall", lambda archive, path: extract(archive, path))
    Download("huggingface", "maker/model", "net.tar.gz", digest).unpack_into(tmp_path / "out")
    assert (tmp_path / "out" / "inner" / "net.onnx").read_bytes() == CONTENT


@pytest.mark.parametrize("is_local", [True, False], ids=["mirror on loopback", "outside hub"])
def test_downloads_use_the_proxy_except_on_loopback(model, monkeypatch, is_local):
    only_loopback(monkeypatch, {})
    with mock_proxy(int(os.environ["HF_ENDPOINT"].rpartition(":")[2])) as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        if not is_local:
            monkeypatch.setenv("HF_ENDPOINT", "http://hub.example")
        assert model.fetch().read_bytes() == CONTENT
    assert len(proxy.requests) == (0 if is_local else 1)


def test_the_users_own_copy_is_used_as_it_is(model, tmp_path, monkeypatch):
    (tmp_path / "net.onnx").write_bytes(b"own")
    monkeypatch.setenv("WDW_MODELS", str(tmp_path))
    assert model.fetch().read_bytes() == b"own"


def test_only_a_new_workspace_falls_back_to_dlib(hub):
    if weights.SFACE.at_hand():
        pytest.skip("sface is in this machine's cache")
    faces, why = choose_faces(asked=None, kept=None)
    assert faces == "dlib"
    assert "404" in why
    with pytest.raises(WdwError, match="WDW_MODELS"):
        choose_faces(asked=None, kept="sface")
