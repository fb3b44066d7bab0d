import numpy as np
import pytest

from leitai_agents.control.live import LiveControl
from leitai_agents.control.spline_plans import SplinePlans
from leitai_agents.control.step import drive
from leitai_agents.physics.fighters import arena_surface
from leitai_agents.physics.forces import timestep
from leitai_agents.shadows.coordinator import PLANNER
from leitai_combat.body.loading import boxer
from leitai_combat.world.scene import RING, STEP

KIND = SplinePlans(boxer(), 4, 0.6)


def random_plan(seed):
    plan = np.random.default_rng(seed).uniform(KIND.low, KIND.high)
    KIND.knots_of(plan)[:, 0] = (0.06, 0.1, 0.2, 0.14)
    return plan


def offsets_after(*stretches, step=STEP):
    """Follow each (plan, seconds) in turn."""
    control = LiveControl(KIND, arena_surface(RING, None))
    for plan, seconds in stretches:
        control.follow(plan)
        for count in range(round(seconds / step)):
            drive(control.controls, timestep(step), 0.0, count * step)
    return pytest.approx(control.controls.shadows["value"][PLANNER, :, 0], abs=1e-4)


def test_the_spline_passes_through_its_knots_and_holds_the_last():
    knots = KIND.knots_of(plan := random_plan(0))
    for time, knot in zip([*knots[:, 0].cumsum(), 1], [*knots, knots[-1]], strict=True):
        assert knot[1:] == offsets_after((plan, time))


@pytest.mark.parametrize("seconds", [0.04, 0.06, 0.2])
def test_a_shifted_plan_carries_on_as_the_old_one_would_have(seconds):
    shifted = (plan := random_plan(1)).copy()
    KIND.shift(shifted[None], 0, seconds)
    unbroken = offsets_after((plan, seconds + 0.1)).expected
    assert unbroken == offsets_after((plan, seconds), (shifted, 0.1))


def test_a_coarse_step_comes_to_the_same_knots():
    plan = random_plan(2)
    assert KIND.knots_of(plan)[1, 1:] == offsets_after((plan, 0.16), step=0.02)
