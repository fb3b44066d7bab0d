import numpy as np
import pytest
from numpy.testing import assert_allclose

TARGETS = np.linspace(-1.5, 1.5, 16)[:, None]
ALOFT = [0, 0, 50, 1, 0, 0, 0, 0]


@pytest.fixture
def arm(twins, custom):
    """Two links in free fall, by the attributes of their hinge and its servo."""

    def make(joint="", servo='kp="100" forcerange="-500 500"', limits="-170 170"):
        links = f"""<body><freejoint/><geom name="trunk" size=".2" mass="30"/><body pos=".3 0 0">
            <joint name="hinge" axis="0 1 0" range="{limits}" {joint}/>
            <geom type="capsule" fromto="0 0 0 .4 0 0" size=".04" mass="2"/></body></body>"""
        return twins(custom(links, f'<position joint="hinge" {servo}/>'))

    return make


@pytest.mark.parametrize(
    ("joint", "servo"),
    [
        ("", 'kp="100" forcerange="-500 500"'),
        ("", 'kp="10000" kv="200" forcerange="-2000 2000"'),
        ("", 'kp="100" kv="4" forcerange="-5 12"'),
        ("", 'kp="100" dampratio="1" forcerange="-500 500" ctrlrange="-.2 .6"'),
        ('damping="2" actuatorfrcrange="-9 4"', 'kp="100" kv="3" forcerange="-6 50"'),
        ('damping="500" armature="5"', 'kp="2000" forcerange="-2000 2000"'),
        ('stiffness="60" springref="40" ref="-20" damping="1"', 'kp="20" forcerange="-50 50"'),
        ('stiffness="2000" springref="-30"', 'kp="0" forcerange="-1 1"'),
    ],
)
def test_servos_springs_and_dampers_turn_a_hinge_as_in_mujoco(arm, joint, servo):
    both = arm(joint, servo).load(ALOFT, ctrl=TARGETS).run(0.2)
    assert np.abs(both.theirs("qpos")[:, 7]).max() > 0.1
    assert both.error("qpos").max() < 1e-3


@pytest.mark.parametrize(
    ("friction", "radians"), [(0.5, 0.004), (5, 0.025), (40, 0.05), (100, 0.15)]
)
def test_dry_friction_stops_a_hinge_where_it_does_in_mujoco(arm, friction, radians):
    """A hinge may stick for a step too long as it turns back, or start a step early."""
    both = arm(f'frictionloss="{friction}" damping="2"')
    both.load(ALOFT, np.eye(7)[6] * 4 * TARGETS[::-1] ** 3, TARGETS)
    for _ in range(8):
        assert both.run(0.05).error("qpos").max() < radians


@pytest.mark.parametrize(
    "softness",
    ["", 'solreflimit=".001 1"', 'solreflimit=".05 .5"', 'solimplimit=".2 .8 .03"'],
)
def test_a_limit_stops_a_hinge_as_softly_as_in_mujoco(arm, softness):
    both = arm(f'damping="2" {softness}', limits="-20 35").load(ALOFT, ctrl=TARGETS)
    for _ in range(8):
        assert both.run(0.05).error("qpos").max() < 2e-3
    if not softness:
        assert_allclose(both.ours("qpos")[[0, -1], 7], np.radians([-20, 35]), atol=0.05)


def test_many_limits_at_once_hold_as_in_mujoco(twins, body):
    both = twins(body, collide=False)
    qpos, qvel, _ = both.scatter(spread=1.0)
    both.load(qpos, qvel, both.scatter(spread=2.0)[2]).run(0.2)
    assert both.theirs("nl").any()
    assert np.median(both.error("qpos")) < 0.025
