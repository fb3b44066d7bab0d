"""From a file's name or a server's address to an open window, or to the reason why not."""

import os
import shutil
import sys
import sysconfig
import warnings
from pathlib import Path

from leitai.native.buffer import BoutBuffer
from leitai.native.subscriber import Subscriber
from leitai.native.window import show
from leitai_combat.errors import InputError
from leitai_combat.records.replay import load_replay

_INSTEAD = "Leave out --native to watch in a browser, or use `leitai export` for a video"


def watch_native(source: str) -> None:
    """Show a replay file, or the bouts of the server at a URL, until the window is closed."""
    if "://" in source:
        subscriber = Subscriber(source)
        _prepare_display(source)
        with subscriber:
            show(lambda: subscriber.newest)
    else:
        buffer = _load(Path(source))
        _prepare_display(source)
        show(lambda: buffer)


def _load(path: Path) -> BoutBuffer:
    replay = load_replay(path)
    try:
        buffer = BoutBuffer(replay.scene)
        buffer.add_events(replay.events)
        buffer.add_poses(replay.poses)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return buffer


def _prepare_display(source: str) -> None:
    """On macOS the window needs the main thread, which only `mjpython` keeps free for it."""
    try:
        import mujoco.viewer
    except ImportError as error:
        raise InputError(f"MuJoCo's window cannot be loaded: {error}. {_INSTEAD}") from None
    if mujoco.viewer._MJPYTHON is not None:
        return
    _check_display()
    if sys.platform == "darwin":
        launcher = shutil.which("mjpython", path=sysconfig.get_path("scripts"))
        if not (launcher := launcher or shutil.which("mjpython")):
            raise InputError(f"on macOS the window needs mjpython, which is missing. {_INSTEAD}")
        os.execv(launcher, [launcher, "-m", "leitai", "watch", "--native", "--", source])


def _check_display() -> None:
    """Try a hidden window: if MuJoCo's cannot open, it waits for ever or ends the process."""
    import glfw

    with warnings.catch_warnings(record=True) as complaints:
        warnings.simplefilter("always")
        opened = glfw.init()
        if opened:
            glfw.window_hint(glfw.VISIBLE, False)
            opened = bool(glfw.create_window(64, 64, "", None, None))
            glfw.terminate()
    if not opened:
        reason = f" ({complaints[-1].message})" if complaints else ""
        raise InputError(f"there is no display with OpenGL for MuJoCo's window{reason}. {_INSTEAD}")
