import numpy as np
import pytest

from leitai_combat.records.replay import load_replay

REDONE = {
    "focus",
    "strength",
    "player.seam",
    "footwork.stray",
    "footwork.reference",
    "footwork.lifts",
    *(f"command.{name}" for name in ("forward", "left", "facing", "crouch")),
}
"""Stored fields that are worked out afresh before they are read."""


def test_a_checkpoint_carries_a_fighter_on_in_mid_stride(new_bout, play):
    play(bout := new_bout("scripted", "scripted", arena="steps"), 0.3)
    bout.corners()[0].request("cross")
    play(bout, 0.2)
    first, second = bout.agents[0], new_bout("scripted", "scripted", arena="steps").agents[0]
    second.adopt(first.checkpoint())
    assert second.move.name == first.move.name == "cross"
    for agent in (first, second):
        agent.prepare(bout.observations[0])
    state = bout.arena.qpos[0], bout.arena.qvel[0]
    assert second.act(*state) == pytest.approx(first.act(*state), abs=1e-4)


def test_every_field_of_a_released_checkpoint_is_taken_up(new_bout, samples):
    stored = load_replay(samples / "checkpoints-1.leitai").checkpoints[-1].seats[0]
    (agent := new_bout().agents[0]).adopt(stored)
    again = agent.checkpoint()["motor"]
    kept = {name: value for name, value in stored["motor"].items() if name not in REDONE}
    assert kept == {name: again.get(name) for name in kept}
    assert np.frombuffer(again["footwork.action"], "<f4").any()
