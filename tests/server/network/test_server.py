import http.client
import socket
import subprocess
import sys
from contextlib import suppress
from urllib.parse import urlsplit

import pytest
from websockets.datastructures import Headers
from websockets.exceptions import ConnectionClosed, InvalidStatus

from leitai_combat.errors import InputError
from leitai_server.limits import Limits
from leitai_server.network.access import is_foreign
from leitai_server.network.pages import Pages
from leitai_server.network.server import listen


def fetch(site, path, method="GET", **headers):
    connection = http.client.HTTPConnection(urlsplit(site.url).netloc, timeout=30)
    try:
        connection.request(method, path, headers=headers)
        response = connection.getresponse()
        return response.status, response.read()
    finally:
        connection.close()


def test_the_viewer_and_the_health_check_are_served(site):
    assert fetch(site, "/healthz") == (200, b"ok\n")
    assert b"viewer.js" in fetch(site, "/?from=chat")[1]
    assert b"three" in fetch(site, "/licences.txt")[1]
    assert fetch(site, "/", "POST")[0] == 405


def test_head_gets_no_body(site):
    address = urlsplit(site.url)
    with socket.create_connection((address.hostname, address.port)) as sock:
        sock.sendall(f"HEAD /viewer.js HTTP/1.1\r\nHost: {address.netloc}\r\n\r\n".encode())
        reply = sock.makefile("rb").read()
    assert reply.startswith(b"HTTP/1.1 200")
    assert reply.endswith(b"\r\n\r\n")


@pytest.mark.parametrize("path", ["/../__init__.py", "/%2e%2e/bout.py", "/viewer.js/"])
def test_no_path_reaches_another_file(site, path):
    assert fetch(site, path)[0] == 404


def test_a_foreign_page_is_refused_and_the_servers_own_is_not(site, join):
    with pytest.raises(InvalidStatus, match="403"):
        join(site.url, origin="http://elsewhere.test")
    assert fetch(site, "/", Origin="http://elsewhere.test")[0] == 403
    assert fetch(site, "/", Host="elsewhere.test")[0] == 403
    assert join(site.url, origin=site.url.rstrip("/")).hello["version"] == 1


@pytest.mark.parametrize(
    ("host", "origin", "on_loopback", "foreign"),
    [
        ("localhost:80", "http://localhost:80", True, False),
        ("[::1]:80", "http://[::1]:80", True, False),
        ("localhost:80", "http://localhost:81", True, True),
        ("localhost:80", "null", True, True),
        ("[oops", "http://[oops", True, True),
        ("rebound.test:80", "http://rebound.test:80", True, True),
        ("warm_site.test", "https://warm_site.test", False, False),
        ("warm_site.test", "https://elsewhere.test", False, True),
    ],
)
def test_an_origin_must_be_the_host(host, origin, on_loopback, foreign):
    assert is_foreign(Headers(Host=host, Origin=origin), on_loopback) == foreign


def test_bad_messages_earn_typed_errors_and_the_client_stays(site, join):
    client = join(site.operator_url)
    for data in ("text", b"", b"\xc1", b"\x93\x01"):
        client.socket.send(data)
        assert client.next("error")["code"] == "malformed"
    assert client.ask("dance")["code"] == "malformed"
    assert client.ask("watch", bout="none")["code"] == "unknown_bout"
    assert client.create(seconds=float("inf"))["code"] == "malformed"
    assert client.ask("create", seats=[{}] * 3, rules={"teams": "2v2"})["code"] == "invalid"
    assert client.ask("watch", bout=site.fake_bout().listing.bout)["type"] == "ok"


def test_a_flood_is_slowed_and_costs_others_nothing(open_site, join):
    site = open_site(limits=Limits(messages_per_second=5))
    client = join(site.url)
    for _ in range(100):
        client.send("stop", bout="none")
    codes = [client.next("error")["code"] for _ in range(100)]
    assert codes[:5] == ["forbidden"] * 5
    assert codes.count("too_fast") > 50
    other = join(site.url)
    other.send("list", id=1)
    assert other.until(lambda message: "id" in message)["type"] == "replays"


def test_an_oversized_message_closes_only_its_own_connection(open_site, join):
    site = open_site(limits=Limits(upload_bytes=5000))
    loud, quiet = join(site.url), join(site.url)
    with suppress(ConnectionClosed):
        loud.socket.send(bytes(5001))
    with pytest.raises(ConnectionClosed, match="1009"):
        loud.next("error")
    assert quiet.socket.ping().wait(30)


def test_a_full_server_turns_viewers_away_but_stays_healthy(open_site, join):
    site = open_site(limits=Limits(connections=2))
    first, _ = join(site.url), join(site.url)
    with pytest.raises(InvalidStatus, match="503"):
        join(site.url)
    first.socket.close()
    assert fetch(site, "/healthz")[0] == 200
    site.wait_until(lambda: len(site.server._websockets) < 2)
    assert join(site.url).hello


@pytest.mark.skipif(sys.platform != "linux", reason="loopback has one address elsewhere")
def test_one_address_cannot_keep_every_connection(open_site, join):
    site = open_site(limits=Limits(connections=2))
    first, last = (join(site.url, source_address=("127.0.0.2", 0)) for _ in range(2))
    assert join(site.url).ask("list")["type"] == "replays"
    with pytest.raises(ConnectionClosed):
        last.next("error")
    with pytest.raises(InvalidStatus, match="503"):
        join(site.url, source_address=("127.0.0.2", 0))
    assert first.ask("list")["type"] == "replays"


def test_the_server_imports_without_the_modules_that_windows_lacks():
    code = """
import sys, filelock, psutil, mujoco, numba
sys.modules.update(dict.fromkeys(["resource", "fcntl", "pwd", "uvloop"]))
import leitai_server.network.launch, leitai_server.matches.following
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_compression_is_off(site, join):
    assert join(site.url).socket.protocol.extensions == []


def test_small_messages_are_not_held_back(site, join):
    join(site.url)
    (connection,) = site.server._websockets
    sock = connection.transport.get_extra_info("socket")
    assert sock.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


def test_a_server_restarts_twenty_times_on_one_port(open_site, join):
    port = 0
    for _ in range(20):
        site = open_site(port=port)
        port = urlsplit(site.url).port
        client = join(site.url)
        site.close()
        with pytest.raises(ConnectionClosed, match="1001"):
            client.next("error")


@pytest.mark.parametrize("port", [-1, 65536])
def test_a_port_out_of_range_is_bad_input(port):
    with pytest.raises(InputError, match="0 to 65535"):
        listen("127.0.0.1", port)


def test_an_install_without_the_viewer_says_so(monkeypatch, tmp_path, caplog):
    monkeypatch.setattr("leitai_server.network.pages.VIEWER", tmp_path)
    (tmp_path / "missing.txt").write_text("there was no npm registry")
    pages = Pages()
    assert (pages.get("/").status_code, pages.get("/healthz").status_code) == (503, 200)
    assert "no npm registry" in caplog.text
