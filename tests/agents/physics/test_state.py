import numpy as np
from numpy.testing import assert_array_equal

from leitai_agents.physics.fighters import body_model
from leitai_agents.physics.state import new_state
from leitai_combat.body.loading import load_body


def test_a_state_is_read_back_as_it_was_written_for_each_lane_or_for_all():
    state = new_state(body_model(load_body("boxer")))
    qpos, qvel = (np.arange(16.0 * size).reshape(16, size) for size in (32, 31))
    state.write(qpos, qvel[3])
    assert_array_equal(state.qpos, qpos)
    assert_array_equal(state.qvel, np.tile(qvel[3], (16, 1)))
