"""Turning to a new opponent, in a bout of three or four."""

import numpy as np
import pytest

from leitai_agents.control.turning import Turn
from leitai_agents.footwork.gait import MAX_TURN_RATE
from leitai_combat.world.scene import TICK


def bearing(seen, point):
    return np.angle(complex(*(point - seen.me.position)))


def seen_against(bout, opponent):
    bout.referee.standing.cards[0].opponent = opponent
    return bout.referee.observe()[0]


@pytest.mark.parametrize(("old", "new"), [(1, 3), (3, 1), (2, 1)])
def test_the_focus_sweeps_the_short_way_to_a_new_opponent(new_bout, old, new):
    bout, turn = new_bout(*["guard"] * 4), Turn()
    before, after = seen_against(bout, old), seen_against(bout, new)
    foci = [turn.focus(before), *(turn.focus(after) for _ in range(100))]
    assert np.array_equal(foci[0], before.opponent.position)
    assert np.array_equal(foci[-1], after.opponent.position)
    steps = np.abs(np.diff(np.unwrap([bearing(after, focus) for focus in foci])))
    assert steps.max() == pytest.approx(MAX_TURN_RATE * TICK)
    assert 0.5 < steps.sum() < np.pi


def test_an_agent_turns_gradually_and_goes_on_with_its_turn_once_restored(new_bout):
    bout, twin = new_bout(*["guard"] * 4), new_bout(*["guard"] * 4).agents[0]
    agent, before, after = bout.agents[0], seen_against(bout, 1), seen_against(bout, 3)
    agent.prepare(before)
    agent.prepare(after)
    twin.restore(agent.save())
    for one in (agent, twin):
        one.prepare(after)
        turned = bearing(after, one.control.controls.orders["focus"][0, :, 0])
        turned -= bearing(after, before.opponent.position)
        assert abs(np.sin(turned)) == pytest.approx(np.sin(2 * MAX_TURN_RATE * TICK), abs=1e-4)
