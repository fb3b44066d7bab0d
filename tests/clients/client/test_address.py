import pytest

from leitai import InputError
from leitai.client.address import Address


@pytest.mark.parametrize(
    ("url", "socket", "token"),
    [
        ("http://127.0.0.1:8642/", "ws://127.0.0.1:8642/ws", None),
        (" HTTP://localhost:1\n", "ws://localhost:1/ws", None),
        ("ws://[::1]:1/ws", "ws://[::1]:1/ws", None),
        ("https://gym.test/ring/#token=secret", "wss://gym.test/ring/ws", "secret"),
    ],
)
def test_any_of_a_servers_urls_leads_to_its_websocket(url, socket, token):
    address = Address.parse(url)
    assert (address.socket, address.token) == (socket, token)


@pytest.mark.parametrize("url", ["", "localhost:8642", "ftp://a.test/#token=secret", "http://a:b"])
def test_another_url_is_refused_without_its_token(url):
    with pytest.raises(InputError, match="URL") as caught:
        Address.parse(url)
    assert "secret" not in str(caught.value)
