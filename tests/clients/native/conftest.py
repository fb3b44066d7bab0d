"""A made-up bout of four seconds, in which the red fighter glides forward at 0.1 m/s."""

import numpy as np
import pytest

from leitai.native.buffer import BoutBuffer
from leitai_combat.body.loading import boxer
from leitai_combat.records.events import Block, Hit, Restart, Verdict
from leitai_combat.records.replay import Entrant, Events, Pose, ReplayWriter, Scene
from leitai_combat.world.scene import compose

EVENTS = (
    Hit(0.3, 0, 1, "left_hand", "head", 5.0, 4.0, 900.0, (0.3, 0.0, 1.55), 1.0),
    Block(1.0, 0, 1, "left_hand", "right_hand", 7.0, 9.0, 900.0, (0.2, 0.0, 1.45)),
    Hit(2.0, 1, 0, "right_hand", "head", 6.0, 25.0, 1400.0, (-0.3, 0.0, 1.55), 3.0, move="cross"),
    Restart(3.0, "break", 1),
    Verdict(4.0, 1, "points", (1,)),
)


@pytest.fixture(scope="package")
def scene():
    body = boxer()
    kits = ("#cc1a1f", "#1a4cd1")
    seats = tuple(
        Entrant(strategy=name, body=body.name, strikers=body.hands, team=team, colour=kits[team])
        for team, name in enumerate(("ann", "Zoë\n"))
    )
    return Scene(compose([body, body], 4.8).to_xml(), seats, {}, 0, "test")


@pytest.fixture(scope="package")
def poses():
    """At the restart, the fighters change corners."""

    def pose(time):
        turn, side = (0, 1) if time < 3 else (np.pi, -1)
        red = boxer().standing(side * (0.1 * time - 0.8), 0, turn)
        qpos = np.concatenate([red, boxer().standing(side * 0.5, 0, np.pi - turn)]).astype("<f4")
        return Pose(
            time, qpos.tobytes(), 1, 4 - time, (1.0, 3.0 * (time >= 2)), (0.9, 1.0), (0.4, 1.0)
        )

    return [pose(tick / 50) for tick in range(201)]


@pytest.fixture
def record(scene, poses):
    def buffer(frames=None, live=False, scene=scene):
        made = BoutBuffer(scene, live)
        made.add_events(EVENTS)
        made.add_poses(poses[:frames])
        return made

    return buffer


@pytest.fixture
def replay(scene, poses, tmp_path):
    with ReplayWriter(tmp_path / "bout.leitai") as writer:
        writer.write([scene, *poses, Events(EVENTS)])
    return tmp_path / "bout.leitai"
