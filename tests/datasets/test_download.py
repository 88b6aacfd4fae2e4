"""Downloads, against a server on loopback."""

import socket
import threading
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import platformdirs
import pytest

from adacost_bench.datasets import download
from adacost_bench.datasets.download import DataUnavailable, RemoteFile, at_hand, fetch
from adacost_bench.datasets.uci import Dis

ROW = "41,F," + "f," * 14 + "t,1.3,t,2.5,t,125,t,1.14,t,109,f,?,SVHC,"
CONTENT = {
    "dis.data": f"{ROW}negative.|1\n{ROW}discordant.|2\n".encode(),
    "dis.test": f"{ROW}discordant.|3\n".encode(),
}
SOUND = list(CONTENT.values())


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path.lstrip("/")
        self.server.asked.append(name)
        fault = self.server.faults.get(name)
        if isinstance(fault, int) and len(self.server.asked) <= fault:
            self.send_error(503)
            return
        if fault == "absent":
            self.send_error(404)
            return
        content = b"<html>Sign in</html>" if fault == "other content" else CONTENT[name]
        self.send_response(200)
        if fault != "cut off, no length":
            self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content[:20] if str(fault).startswith("cut off") else content)

    def log_message(self, *_):
        pass


def files_at(port):
    return tuple(
        RemoteFile(f"http://127.0.0.1:{port}/{name}", sha256(content).hexdigest())
        for name, content in CONTENT.items()
    )


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.delenv("ADACOST_BENCH_DATA", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "home" / "cache"))
    folder = platformdirs.user_cache_path("adacost-bench")
    assert folder.is_relative_to(tmp_path)
    return folder


@pytest.fixture
def own_folder(tmp_path, monkeypatch):
    folder = tmp_path / "own"
    folder.mkdir()
    monkeypatch.setenv("ADACOST_BENCH_DATA", str(folder))
    return folder


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.faults, server.files = [], {}, files_at(server.server_port)
        thread = threading.Thread(target=server.serve_forever, args=[0.01])
        thread.start()
        yield server
        server.shutdown()
        thread.join()


def test_a_set_is_downloaded_once_and_quietly(server, monkeypatch, capfd):
    monkeypatch.setattr(Dis, "downloads", server.files)
    assert not Dis().at_hand()
    assert server.asked == []
    for _ in range(2):
        dis = Dis().load()
        assert (dis.y.tolist(), dis.is_test.tolist()) == ([False, True, True], [False, False, True])
    assert Dis().at_hand()
    assert server.asked == ["dis.data", "dis.test"]
    assert capfd.readouterr() == ("", "")


def test_the_users_folder_comes_first_and_is_never_written(server, own_folder):
    (own_folder / "dis.data").write_bytes(CONTENT["dis.data"])
    assert fetch(server.files, "dis") == SOUND
    assert server.asked == ["dis.test"]
    assert [path.name for path in own_folder.iterdir()] == ["dis.data"]


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("absent", "answered 404"),
        ("other content", "wrong SHA-256"),
        ("cut off", "broke off"),
        ("cut off, no length", "wrong SHA-256"),
    ],
)
def test_a_bad_download_is_not_kept_and_the_next_try_resumes(server, cache, fault, cause):
    server.faults["dis.test"] = fault
    with pytest.raises(DataUnavailable, match=cause) as refusal:
        fetch(server.files, "dis")
    assert "dis.data" not in str(refusal.value)
    assert [path.name for path in cache.iterdir()] == ["dis.data"]
    server.faults.clear()
    assert fetch(server.files, "dis") == SOUND
    assert server.asked == ["dis.data", "dis.test", "dis.test"]


@pytest.mark.parametrize("listening", [False, True], ids=["refused", "silent"])
def test_with_no_answer_the_message_names_every_file_and_its_place(cache, monkeypatch, listening):
    monkeypatch.setattr(download, "TIMEOUT_SECONDS", 0.1)
    with socket.socket() as dead:
        dead.bind(("127.0.0.1", 0))
        if listening:
            dead.listen()
        files = files_at(dead.getsockname()[1])
        with pytest.raises(DataUnavailable) as refusal:
            fetch(files, "dis")
    for part in (files[0].url, files[1].url, str(cache), "ADACOST_BENCH_DATA", "connection"):
        assert part in str(refusal.value)


def test_a_damaged_copy_in_the_cache_is_replaced(server, cache):
    fetch(server.files, "dis")
    (cache / "dis.test").write_bytes(CONTENT["dis.test"][:-5])
    assert not at_hand(server.files)
    assert fetch(server.files, "dis") == SOUND
    assert (cache / "dis.test").read_bytes() == CONTENT["dis.test"]


def test_a_damaged_copy_of_the_users_is_named_and_left_alone(server, own_folder, caplog):
    (own_folder / "dis.data").write_bytes(b"edited")
    assert fetch(server.files, "dis") == SOUND
    assert f"{own_folder / 'dis.data'} is damaged" in caplog.text
    assert (own_folder / "dis.data").read_bytes() == b"edited"


def test_a_home_that_cannot_be_written_costs_only_the_cache(server, tmp_path, caplog):
    (tmp_path / "home").touch()  # A file in the way stops root too, as permissions would not.
    assert not at_hand(server.files)
    assert fetch(server.files, "dis") == SOUND
    assert "dis.data cannot be kept" in caplog.text


def test_a_user_with_no_home_gets_a_cache_among_the_temporary_files(server, tmp_path, monkeypatch):
    def no_such_user(uid):
        raise KeyError(uid)

    monkeypatch.delenv("HOME")
    monkeypatch.delenv("XDG_CACHE_HOME")
    monkeypatch.setattr("pwd.getpwuid", no_such_user)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    assert fetch(server.files, "dis") == SOUND
    assert (tmp_path / "adacost-bench" / "dis.data").read_bytes() == CONTENT["dis.data"]


def test_a_busy_server_is_asked_again_but_not_for_ever(server, monkeypatch):
    monkeypatch.setattr(download, "BACKOFF_SECONDS", 0)
    server.faults["dis.data"] = 7
    with pytest.raises(DataUnavailable, match="answered 503"):
        fetch(server.files, "dis")
    assert fetch(server.files, "dis") == SOUND
    assert server.asked == ["dis.data"] * 8 + ["dis.test"]
