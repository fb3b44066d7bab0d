"""A made-up bout of five seconds. The red fighter jabs twice: one is blocked, and one lands."""

import numpy as np
import pytest

from leitai.render.footage import replay_footage
from leitai_agents.mocap.reference import ReferenceMotion, save_reference
from leitai_combat.body.body import ROOT_QPOS
from leitai_combat.body.loading import boxer
from leitai_combat.records.events import Block, Hit, Restart
from leitai_combat.records.replay import Entrant, Events, Pose, ReplayWriter, Scene, load_replay
from leitai_combat.world.scene import compose

BLOCKED = Block(0.595, 0, 1, "left_hand", "right_hand", 7.0, 9.0, 900.0, (0.2, 0.0, 1.45))
LANDED = Hit(1.995, 0, 1, "left_hand", "head", 5.0, 11.0, 1400.0, (0.3, 0.0, 1.55), 3.0)
RESTART = Restart(3.0, "break", 1)


@pytest.fixture(scope="session")
def write_bout():
    """Write the bout, with other events, more entries, another scene or each pose changed."""
    body = boxer()
    kits = ("#cc1a1f", "#1a4cd1")
    seats = tuple(
        Entrant(strategy=name, body=body.name, strikers=body.hands, team=team, colour=kits[team])
        for team, name in enumerate(("balanced", "guard"))
    )
    ring = compose([body, body], 4.8).to_xml()
    arm = ROOT_QPOS + body.indices(["left_shoulder_flex", "left_elbow"])

    def write(path, events=(BLOCKED, LANDED), entries=(), mjcf=ring, change=lambda qpos: qpos):
        poses = []
        for time in np.arange(251) / 50:
            apart = 0.45 if time < RESTART.time else 1.0
            red = body.standing(-apart, 0, 0)
            reach = sum(np.exp(-(((time - at) / 0.12) ** 2)) for at in (0.6, 2.0))
            red[arm] += reach * (np.radians([105, 5]) - red[arm])
            qpos = change(np.concatenate([red, body.standing(apart, 0, np.pi)])).astype("<f4")
            score = 3.0 * float(time >= 2)
            poses.append(Pose(float(time), qpos.tobytes(), 1, 0.0, (score, 0.0), (1.0, 1.0)))
        with ReplayWriter(path) as writer:
            writer.write([Scene(mjcf, seats, {}, 0, "test"), *poses, Events((*events, RESTART))])
            writer.write(list(entries))
        return path

    return write


@pytest.fixture(scope="session")
def bout(write_bout, tmp_path_factory):
    return write_bout(tmp_path_factory.mktemp("bout") / "bout.leitai")


@pytest.fixture(scope="session")
def footage(bout):
    return replay_footage(load_replay(bout))


@pytest.fixture
def reference(tmp_path):
    """A reference motion in which the boxer glides forward."""
    body = boxer()
    qpos, mjcf = np.array([body.standing(), body.standing(0.2)]), compose([body], None).to_xml()
    motion = ReferenceMotion(body.name, body.joints, mjcf, np.array([0, 0.1]), qpos)
    save_reference(tmp_path / "step.npz", motion)
    return tmp_path / "step.npz"
