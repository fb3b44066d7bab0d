"""Pictures of a bout while it runs, from a camera that glides after the fighters."""

import copy
import dataclasses
import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from leitai.render.camera import Camera, place_cameras
from leitai.render.lineup import Lineup, absent_seats
from leitai.render.renderer import Renderer
from leitai.render.shots import Shot, burst
from leitai.render.style import PictureStyle
from leitai_combat.records.events import Blow, Event, Restart
from leitai_server.bout import Bout

STYLE = PictureStyle(height=360, width=480)
GLIDE_SECONDS = 0.4


class LiveRenderer:
    def __init__(self, bout: Bout) -> None:
        Lineup(bout.scene.seats).apply_kits(model := copy.copy(bout.arena.model))
        self._bout, self._renderer = bout, Renderer(model, STYLE.theme)
        self._camera: Camera | None = None
        self._time = 0.0

    def draw(self, events: Sequence[Event], *, glide: bool = True) -> NDArray[np.uint8]:
        """(height, width, 3): the present pose, with a burst for each blow among `events`."""
        arena, theme = self._bout.arena, STYLE.theme
        qpos = arena.data.qpos.copy()
        extents = self._renderer.extents([qpos], [absent_seats(self._bout.events)])
        (camera,) = place_cameras(*extents, STYLE, ground=self._renderer.ground)
        glide = glide and not any(isinstance(one, Restart) for one in events)
        if self._camera is not None and glide:
            share = 1 - math.exp((self._time - arena.time) / GLIDE_SECONDS)
            camera = _towards(self._camera, camera, share)
        self._camera, self._time = camera, arena.time
        bursts = [burst(blow, theme) for blow in events if isinstance(blow, Blow)]
        return np.array(self._renderer.draw(Shot(qpos, bursts), camera))


def _towards(start: Camera, end: Camera, share: float) -> Camera:
    return dataclasses.replace(
        start,
        target=start.target + share * (end.target - start.target),
        distance=start.distance + share * (end.distance - start.distance),
        azimuth=start.azimuth + share * math.remainder(end.azimuth - start.azimuth, math.tau),
        elevation=start.elevation + share * (end.elevation - start.elevation),
    )
