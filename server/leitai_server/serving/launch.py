"""A server as a program: its event loop and its signals."""

import asyncio
import signal
from collections.abc import Callable

import mujoco

from leitai_combat.replay import Replay
from leitai_server.serving.demo import play_demo
from leitai_server.serving.limits import Limits
from leitai_server.serving.lobby import Lobby
from leitai_server.serving.server import Server, listen


def run_server(
    host: str,
    port: int,
    on_ready: Callable[[str], None],
    *,
    demo: bool = False,
    recording: tuple[Replay, mujoco.MjModel] | None = None,
) -> None:
    """Serve until SIGINT or SIGTERM. `on_ready` gets the viewer's URL once it answers.

    A `recording` is a replay to show, with the model that `compile_replay_scene` gave for it.
    """
    lobby = Lobby(Limits())
    if recording is not None:
        lobby.add_replay(*recording)

    async def main(server: Server) -> None:
        stop = asyncio.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
        async with server.running(), asyncio.TaskGroup() as group:
            programme = group.create_task(play_demo(lobby)) if demo else None
            on_ready(server.url)
            await stop.wait()
            if programme is not None:
                programme.cancel()

    with listen(host, port) as listener, asyncio.Runner(loop_factory=_new_loop) as runner:
        runner.run(main(Server(listener, lobby, read_only=demo or recording is not None)))


def _new_loop() -> asyncio.AbstractEventLoop:
    try:
        import uvloop
    except ImportError:
        return asyncio.new_event_loop()
    return uvloop.new_event_loop()
