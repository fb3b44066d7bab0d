import numpy as np
import pytest

from leitai_agents.planner.objective import referee
from leitai_agents.planner.rollouts import Start
from leitai_combat.jit.kernels import kernel
from leitai_combat.jit.tables import Cell, store
from leitai_combat.refereeing.clean import Delivery, cleanness
from leitai_combat.refereeing.stamina import tire, vigour
from leitai_combat.rules import load_rules

RULES = load_rules()


@kernel
def apply(rules, given, out):
    speed, drive, alignment = given[0].value, given[1].value, given[2].value
    stamina, power = given[3].value, given[4].value
    clean = referee.cleanness(rules, speed, drive, alignment, stamina)
    store(out, 0, (clean, referee.tire(rules, stamina, power), referee.vigour(rules, stamina)))


def test_the_lanes_follow_the_referees_rules():
    given, out = Cell.table(5), Cell.table(3)
    given["value"] = np.random.default_rng(0).random((5, 16)) * np.c_[[9, 0.3, 1, 1, 20]]
    apply(referee.lane_rules(RULES), given, out)
    for (speed, drive, alignment, stamina, power), found in zip(
        given["value"].T.tolist(), out["value"].T, strict=True
    ):
        clean, _ = cleanness(Delivery(speed, drive, alignment, stamina, False, False), RULES.hits)
        wanted = (clean, tire(stamina, power, RULES.stamina), vigour(stamina, RULES.stamina))
        assert found == pytest.approx(wanted, abs=1e-5)


def test_a_rollout_foresees_what_a_cross_costs(new_bout, play):
    play(bout := new_bout("guard", "guard", start_distance=3), 0.6)
    agent, me = bout.agents[0], bout.observations[0].me
    rollouts = new_bout("balanced").agents[0].planner.rollouts
    bout.corners()[0].request("cross")
    start = Start(me.qpos, me.qvel, agent.control.snapshot())
    rollouts.run([start], [agent.control.plan[None]])
    foreseen = me.stamina
    for power in rollouts.paths[0].moments["power"][1:, 0].tolist():
        foreseen = tire(foreseen, power / me.body.mass, RULES.stamina)
    play(bout, 0.48)
    assert me.stamina - foreseen == pytest.approx(
        me.stamina - bout.observations[0].me.stamina, rel=0.3
    )
    assert me.stamina - foreseen > 0.03
