"""A controller of your own: it sways the trunk from side to side, to be a harder target.

The coordinator needs no change. Register the class, and name it in the blend tree.
"""

import math

import leitai


class Weave(leitai.Controller):
    modifies = True  # it adds to the pose that it is given

    def update(self, observation: leitai.Observation, shadow: leitai.Shadow) -> None:
        self.active = observation.me.health > 0.2  # too hurt to weave: fade out
        near = observation.me.distance_to(observation.opponent) < 1.3
        size = self.memory["size"] = 0.9 * self.memory.get("size", 0.0) + 0.1 * near
        shadow["spine_side"] += 0.35 * size * math.sin(2 * math.pi * observation.time / 1.1)


leitai.register_controller("weave", Weave)

still = leitai.load_strategy("guard")
weaver = still.changed(
    name="weaver", blend={"weave": {"input": "planner"}, "gaze": {"input": "weave"}}
)

for fighter in (still, weaver):
    result = leitai.fight(fighter, "scripted", seconds=60)
    attacker = result.fighters[1]
    print(f"{fighter.name} took {attacker.landed} of {attacker.thrown} punches")
