"""Who is down, who is upright, and who has left the platform."""

import numpy as np

from leitai_combat.arrays import Ints
from leitai_combat.world.arena import Arena

DOWN_HEIGHT = 0.5
"""Of the hips' height in the stance."""
UPRIGHT_HEIGHT = 0.85
"""Of the hips' height in the stance, and of the head's."""

_NOBODY = -1


class Postures:
    """Make it while the fighters stand on their marks."""

    def __init__(self, arena: Arena) -> None:
        self._arena, self._floor = arena, arena.model.geom("floor").id
        self._fallers = _find_fallers(arena)
        self._hip_heights = [seat.body.roles.stance.height for seat in arena.seats]
        self._heads = [int(seat.geoms([seat.body.roles.head])[0]) for seat in arena.seats]
        self._head_heights = [
            arena.data.geom_xpos[head, 2] - qpos[2] + hips
            for head, qpos, hips in zip(self._heads, arena.qpos, self._hip_heights, strict=True)
        ]

    def grounded(self) -> list[bool]:
        """For each seat, whether anything but a foot meets the ground, or the hips are low."""
        arena = self._arena
        pairs = arena.data.contact.geom
        touching = self._fallers[pairs[:, 0], pairs[:, 1]].tolist()
        return [
            seat in touching or qpos[2] - arena.height_at(qpos) < DOWN_HEIGHT * hips
            for seat, (qpos, hips) in enumerate(zip(arena.qpos, self._hip_heights, strict=True))
        ]

    def is_upright(self, seat: int) -> bool:
        arena, under = self._arena, self._arena.footing(seat)
        hips, head = arena.qpos[seat][2], arena.data.geom_xpos[self._heads[seat], 2]
        return bool(
            hips - under > UPRIGHT_HEIGHT * self._hip_heights[seat]
            and head - under > UPRIGHT_HEIGHT * self._head_heights[seat]
        )

    def is_off(self, seat: int) -> bool:
        """Whether a fighter that is grounded has left the platform."""
        arena = self._arena
        if arena.ground.name != "platform":
            return False
        pairs = arena.data.contact.geom
        on_floor = self._fallers[self._floor, pairs[pairs[:, 0] == self._floor, 1]]
        return arena.height_at(arena.qpos[seat]) == 0 or seat in on_floor


def _find_fallers(arena: Arena) -> Ints:
    """For each pair of geoms, whose fall their contact is.

    Feet may touch the ground, unless it is the floor below a platform; shins may knock on a step.
    """
    model, platform = arena.model, arena.ground.name == "platform"
    fallers = np.full((model.ngeom, model.ngeom), _NOBODY)
    slabs = [model.geom(f"floor_{index}").id for index in range(len(arena.ground.slabs))]
    floor = model.geom("floor").id
    for seat in arena.seats:
        legs = seat.body.roles.legs
        feet = set(model.geom_bodyid[seat.geoms([leg.foot for leg in legs])].tolist())
        for link, parent in enumerate(model.body_parentid.tolist()):
            feet |= {link} if parent in feet else set()
        roots = model.body_rootid[model.geom_bodyid]
        own = roots == model.body_rootid[min(feet)]
        above = own & ~np.isin(model.geom_bodyid, list(feet))
        fallers[floor, own if platform else above] = seat.index
        above[seat.geoms([leg.shin for leg in legs])] = platform
        fallers[np.ix_(slabs, np.flatnonzero(above))] = seat.index
    return np.maximum(fallers, fallers.T)
