"""`leitai serve` and `leitai watch`: bouts in a browser."""

import logging
import os
import zlib
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from leitai_combat.errors import InputError, check_range

if TYPE_CHECKING:
    from leitai_server.network.server import Server
    from leitai_server.protocol.tokens import Tokens

LOOPBACK = "127.0.0.1"
WATCH_PORTS = range(20_000, 30_000)


def serve(
    *,
    host: str = LOOPBACK,
    port: int = 8642,
    demo: bool = False,
    tokens: Path | None = None,
    bouts: int = 10,
    seats: int = 4,
    bodies: Literal["built_in", "any"] = "built_in",
    planning_steps: int = 32_000,
    replays: Path | None = None,
    replay_megabytes: int = 1000,
    verbose: bool = False,
) -> None:
    """Serve bouts to browsers and bots until Ctrl-C.

    Parameters
    ----------
    host
        The address to listen on. Anyone who can reach it may watch. Starting or controlling a
        bout takes a token.
    port
        The port to listen on, or 0 for any free one.
    demo
        Play one bout after another between built-in strategies, and open a browser.
    tokens
        A TOML file of the operator's and the players' tokens. LEITAI_TOKEN in the environment
        gives the operator's too. With neither, one is made up and printed in the URL.
    bouts
        Bouts fought at one time, each in a process of its own. Further ones queue.
    seats
        The most fighters in one bout, from 2 to 4. Each that plans wants a core or more.
    bodies
        Whether clients may upload bodies of their own. The body's maker decides how hard it is
        to hit, so allow any only among people who trust each other.
    planning_steps
        The most that a bout's rules may let each fighter simulate for a second of the bout.
        Below the default, it lowers the default rules' cap too. A whole-body fighter needs far more
        than the default.
    replays
        The folder that bouts are saved in, by default one in the user's data folder.
    replay_megabytes
        The size of the saved bouts past which new ones are refused. Only a demo's are deleted.
    verbose
        Log each bout as it starts and ends.
    """
    import asyncio

    import platformdirs

    from leitai.browser import open_privately
    from leitai_server.bout import MAX_SEATS, MIN_SEATS
    from leitai_server.limits import Limits
    from leitai_server.network.demo import play_demo
    from leitai_server.network.launch import run_server
    from leitai_server.network.server import open_server

    check_range("bouts", bouts, 1, 256)
    check_range("seats", seats, MIN_SEATS, MAX_SEATS)
    check_range("planning-steps", planning_steps, 16_000, 1_000_000)
    check_range("replay-megabytes", replay_megabytes, 1, 10**9)
    given = _read_tokens(tokens)
    folder = replays or platformdirs.user_data_path("leitai") / "replays"
    logging.basicConfig(format="%(asctime)s %(message)s" if verbose else "%(message)s")
    logging.getLogger("leitai.server").setLevel(logging.DEBUG if verbose else logging.INFO)

    async def on_start(server: "Server") -> None:
        made_up = given is None or given.operator is None
        url = _announce(server, with_token=made_up)
        print(f"Bouts are saved in {folder}", flush=True)
        server.lobby.pool.warm()
        if demo:
            await asyncio.gather(open_privately(url), play_demo(server.lobby))

    opening = open_server(
        host,
        port,
        tokens=given,
        limits=Limits(bouts=bouts, seats=seats, planning_steps=planning_steps),
        replays=folder,
        replay_megabytes=replay_megabytes,
        own_bodies=bodies == "any",
        checker="leitai.clips",
        featured=demo,
    )
    run_server(opening, on_start)


def watch(replay_or_url: str, /, *, native: bool = False) -> None:
    """Watch a replay, or a server's live bouts, in a browser.

    Parameters
    ----------
    replay_or_url
        A replay file, or the URL that `leitai serve` printed.
    native
        Show it in MuJoCo's window instead.
    """
    if native:
        from leitai.native import watch_native

        watch_native(replay_or_url)
    elif "://" in replay_or_url:
        from leitai.browser import open_browser
        from leitai.client.address import Address

        url = Address.parse(replay_or_url).page
        print(f"Watch at {url}", flush=True)
        open_browser(url)
    else:
        _watch_file(Path(replay_or_url))


def _watch_file(path: Path) -> None:
    from leitai.browser import open_privately
    from leitai_server.network.launch import run_server
    from leitai_server.network.server import listen, open_server

    async def on_start(server: "Server") -> None:
        server.lobby.add_replay(path)
        await open_privately(_announce(server, with_token=True))

    # A file has a port of its own, so that links to it work the next time too.
    port = WATCH_PORTS[zlib.crc32(os.fsencode(os.path.realpath(path))) % len(WATCH_PORTS)]
    try:
        listen(LOOPBACK, port).close()
    except InputError:
        port = 0
    run_server(open_server(LOOPBACK, port, read_only=True, featured=True), on_start)


def _read_tokens(path: Path | None) -> "Tokens | None":
    from leitai_server.protocol.tokens import Tokens, load_tokens

    tokens = None if path is None else load_tokens(path)
    if not (operator := os.environ.get("LEITAI_TOKEN")):
        return tokens
    try:
        return Tokens(operator=operator, players={} if tokens is None else tokens.players)
    except InputError as error:
        raise InputError(f"LEITAI_TOKEN: {error}") from None


def _announce(server: "Server", with_token: bool) -> str:
    """A token that the operator chose outlives the server, so it is never printed."""
    url = f"{server.url}#token={server.tokens.operator}" if with_token else server.url
    print(f"Watch at {url} (Ctrl-C stops the server)", flush=True)
    if with_token:
        print(f"That link makes you the operator. Give others {server.url}", flush=True)
    return url
