"""A replay as a web page, which the browser viewer plays without a server.

The page carries the replay as base64 of zlib of msgpack. `clients/web/src/bout/packed.ts` reads it.
"""

import base64
import hashlib
import html
import re
import zlib
from urllib.parse import quote

import msgspec
import numpy as np

from leitai.render.lineup import Lineup
from leitai_combat.records.replay import Replay
from leitai_combat.records.replay_scene import compile_replay_scene
from leitai_server.network.pages import read_viewer
from leitai_server.protocol.scene_tree import describe_scene_tree
from leitai_server.public_moves import for_spectators

PACKING = 2
"""Raised whenever a script could not read the pages of another version."""
STEPS_PER_UNIT = 2000
"""Motion is kept to half a millimetre, milliradian or millisecond."""

_PAGE = """\
<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
{head}
<script id="replay" type="application/octet-stream">{replay}</script>
<body>
<noscript>This replay needs JavaScript.</noscript>
{foot}
"""


def standalone_page(replay: Replay, *, plans: bool = True) -> bytes:
    """One HTML file with the viewer inside. Without `plans` it holds only what a spectator saw."""
    files = viewer_files()
    styles = files["viewer.css"].decode()
    # Either sequence would change where an HTML parser ends the script.
    script = re.sub(r"(?i)<(?=/script|!--)", r"\\x3C", files["viewer.js"].decode())
    policy = f"default-src 'none'; img-src data:; script-src {_hash(script)}; "
    policy += f"style-src {_hash(styles)}"
    icon = f"data:image/svg+xml;base64,{base64.b64encode(files['icon.svg']).decode()}"
    head = f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
    head += f'<link rel="icon" href="{icon}">\n<style>{styles}</style>'
    licences = f'<template id="licences">{html.escape(files["licences.txt"].decode())}</template>'
    return _page(replay, plans, head, f"<script>{script}</script>\n{licences}")


def linked_page(
    replay: Replay, viewer_url: str, *, plans: bool = False, results_url: str | None = None
) -> bytes:
    """A small HTML file that loads `viewer_files` from the relative folder `viewer_url`.

    With the relative `results_url`, it has a link back to that page.
    """
    folder = quote(viewer_url.rstrip("/") or ".")
    head = f'<link rel="icon" href="{folder}/icon.svg">\n'
    head += f'<link rel="stylesheet" href="{folder}/viewer.css">'
    if results_url is not None:
        head += f'\n<link rel="up" href="{quote(results_url)}">'
    return _page(replay, plans, head, f'<script src="{folder}/viewer.js"></script>')


def viewer_files() -> dict[str, bytes]:
    """The files that linked pages share, by name."""
    return {name: file for name, file in read_viewer().items() if name != "index.html"}


def _page(replay: Replay, plans: bool, head: str, foot: str) -> bytes:
    title = html.escape(Lineup(replay.scene.seats).title())
    packed = base64.b64encode(zlib.compress(_pack(replay, plans))).decode()
    return _PAGE.format(title=f"{title} · Leitai", head=head, replay=packed, foot=foot).encode()


def _pack(replay: Replay, plans: bool) -> bytes:
    """Fields are picked by name, so that nothing private comes along with a scene."""
    shown = ("strategy", "strikers", "chest", "team", "colour")
    seats = [{field: getattr(seat, field) for field in shown} for seat in replay.scene.seats]
    return msgspec.msgpack.encode(
        {
            "packing": PACKING,
            "scene": {"seats": seats, "rules": replay.scene.rules},
            "stage": describe_scene_tree(compile_replay_scene(replay)),
            "events": replay.events if plans else list(map(for_spectators, replay.events)),
            "boards": [
                (pose.round, pose.scores, pose.health, pose.stamina) for pose in replay.poses
            ],
            "steps_per_unit": STEPS_PER_UNIT,
            "motion": _motion(replay),
            "notes": replay.inspector if plans else (),
            "commands": replay.commands if plans else (),
        }
    )


def _motion(replay: Replay) -> list[list[int]]:
    """Time, clock and each of `qpos` as second differences, which mostly take a byte or less."""
    table = np.column_stack([replay.times, [pose.clock for pose in replay.poses], replay.qpos])
    steps = np.rint(np.nan_to_num(table).clip(-1e9, 1e9) * STEPS_PER_UNIT).astype(np.int64)
    rows: list[list[int]] = np.diff(np.pad(steps.T, ((0, 0), (2, 0))), 2).tolist()
    return rows


def _hash(text: str) -> str:
    """The source by which a content security policy allows an inline script or style."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
