import threading

import msgpack
import pytest
from websockets.sync.server import serve

import leitai
from leitai_server.protocol.tokens import Tokens


@pytest.fixture
def token_files(monkeypatch, tmp_path):
    monkeypatch.setattr("platformdirs.user_state_path", lambda name: tmp_path)
    return lambda: [path for path in tmp_path.rglob("*") if path.is_file()]


def test_this_users_client_finds_the_token_and_no_other_can(token_files, open_site, monkeypatch):
    site = open_site()
    (path,) = token_files()
    assert (path.stat().st_mode | path.parent.stat().st_mode) & 0o077 == 0
    for url in (site.url, site.url.replace("127.0.0.1", "localhost")):
        with leitai.connect(url) as server:
            assert server.create("guard", "guard", remote=[0]).bout

    monkeypatch.setattr("platformdirs.user_state_path", lambda name: path.parent / "another")
    with leitai.connect(site.url) as server, pytest.raises(leitai.InputError, match="token"):
        server.create("guard", "guard", remote=[0])
    site.close()
    assert token_files() == []


def test_a_server_that_greets_as_ours_does_is_not_sent_its_token(token_files, site, join):
    hello, heard = join(site.url).hello, []

    def imitate(sock):
        sock.send(msgpack.packb(hello))
        for request in map(msgpack.unpackb, sock):
            heard.append(request["type"])
            sock.send(msgpack.packb({"type": "ok", "id": request["id"]}))

    with serve(imitate, "127.0.0.1", 0) as other:
        threading.Thread(target=other.serve_forever, daemon=True).start()
        with leitai.connect(f"http://127.0.0.1:{other.socket.getsockname()[1]}/"):
            assert heard == ["leave"]


def test_a_token_that_the_operator_chose_is_written_nowhere(token_files, open_site):
    open_site(tokens=Tokens(operator="a" * 16))
    assert token_files() == []


def test_a_server_with_nowhere_to_keep_its_token_still_serves(
    token_files, open_site, tmp_path, caplog
):
    (tmp_path / "tokens").touch()
    with leitai.connect(open_site().operator_url) as server:
        assert server.create("guard", "guard", remote=[0]).bout
    assert "will need the URL with its token" in caplog.text
