"""Which requests a server answers, judged by where it listens and where they come from."""

import ipaddress
from urllib.parse import urlsplit

from websockets.datastructures import Headers


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def is_foreign(headers: Headers, loopback_only: bool) -> bool:
    """Whether a page that this server did not send could be behind a request.

    Browsers name the page in `Origin`; other clients send none. A foreign site can make its own
    name resolve to loopback, and then the two headers agree, so a server that is meant for this
    machine alone checks `Host` too.
    """
    hosts = [host.lower() for host in headers.get_all("Host")]
    if len(hosts) != 1:
        return True
    try:
        if loopback_only and not is_loopback(urlsplit(f"//{hosts[0]}").hostname or ""):
            return True
    except ValueError:
        return True
    own = (f"http://{hosts[0]}", f"https://{hosts[0]}")
    return any(origin.lower() not in own for origin in headers.get_all("Origin"))
