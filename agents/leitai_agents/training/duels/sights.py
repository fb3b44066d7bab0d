"""The fields of `policies/observations.py`, for every duel at once."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from leitai_agents.physics.spatial import at_point
from leitai_agents.physics.state import BodyState
from leitai_agents.physics.surface import height_at
from leitai_agents.physics.vectors import (
    Planar,
    Vector,
    flatten,
    norm,
    rotate,
    seen_from,
    turn,
    turn_back,
)
from leitai_agents.policies.observations import BOUND, ObservationEncoder
from leitai_agents.training.duels.state import DuelPack, LaneFighter, Seen, Tables
from leitai_combat.arrays import Singles
from leitai_combat.jit.kernels import inline, kernel
from leitai_combat.jit.lanes import WIDTH, Lanes, maximum
from leitai_combat.world.scene import STEP

_CARD = {name: name for name in ("health", "stamina", "fouls", "rounds_lost")}
_CARD["falls"] = "round_falls"
_TRUNK = ("position", "velocity", "spin", "head", "chest", "head_velocity")


@kernel
def look(pack: DuelPack, seat: int) -> None:
    me, other, surface = pack.fighters[seat], pack.fighters[1 - seat], pack.worlds.surface
    body, root = me.forces.body, me.forces.body.root[0]
    here, footing = flatten(root.position), Lanes(0.0)
    way = flatten(other.forces.body.root[0].position) - here
    heading = way * (1 / maximum(norm(way), 1e-9))
    for foot in me.build.extremities[-2:]:
        footing += height_at(surface, root.site, here + flatten(body.capsules[foot].centre)) * 0.5
    origin = Vector(here.x, here.y, footing)
    _see(me, origin, heading, me.itself)
    _see(other, origin, heading, me.opponent)
    me.ring[0].centre = turn_back(-here, heading)
    me.ring[0].ropes = pack.limits.half_ring - maximum(abs(here.x), abs(here.y))
    for index, cell in enumerate(me.ground):
        place = here + turn(Planar(pack.grid[index, 0], pack.grid[index, 1]), heading)
        cell.value = height_at(surface, root.site, place) - footing
    for index, joint in enumerate(me.joints):
        joint.angles, joint.rates = body.joints[index].angle, body.joints[index].rate
        joint.targets = me.controls.targets[index].value


@kernel
def _see(fighter: LaneFighter, origin: Vector, heading: Planar, seen: Seen) -> None:
    body, build, trunk = fighter.forces.body, fighter.build, seen.trunk[0]
    root = body.root[0]
    hips = root.position - origin
    trunk.position, trunk.velocity = seen_from(heading, hips), seen_from(heading, root.velocity)
    trunk.forward = seen_from(heading, rotate(root.orientation, Vector(1.0, 0.0, 0.0)))
    trunk.up = seen_from(heading, rotate(root.orientation, Vector(0.0, 0.0, 1.0)))
    trunk.spin = root.spin
    trunk.head = seen_from(heading, hips + body.capsules[build.head].centre)
    trunk.chest = seen_from(heading, hips + body.capsules[build.chest].centre)
    trunk.head_velocity = seen_from(heading, _velocity(body, build.head))
    for index, part in enumerate(seen.parts):
        capsule = build.extremities[index]
        part.place = seen_from(heading, hips + body.capsules[capsule].centre)
        part.velocity = seen_from(heading, _velocity(body, capsule))


@inline
def _velocity(body: BodyState, capsule: int) -> Vector:
    link = body.links[body.model.capsules[capsule].link]
    return at_point(link.velocity, body.capsules[capsule].centre)


class Sights:
    """One seat's. Each field is (packs, ..., 16), and most are views of what `look` writes."""

    def __init__(self, clocks: Any, own: Tables, other: Tables, moves: Sequence[str]) -> None:
        self._clocks, self._own, self._other, self._moves = clocks, own, other, tuple(moves)
        self.views: dict[str, Any] = {
            "bout.centre": own["ring"]["centre"],
            "bout.ropes": own["ring"]["ropes"],
            "bout.ground": own["ground"]["value"],
            "me.targets": own["joints"]["targets"],
        }
        for slot, tables in (("me", own), ("opponent", other)):
            trunk, parts = own[f"{slot}.trunk"], own[f"{slot}.parts"]
            fields = {name: tables["account"][column] for name, column in _CARD.items()}
            fields |= {name: trunk[name] for name in _TRUNK}
            fields |= {name: tables["joints"][name] for name in ("angles", "rates")}
            fields |= {
                "strength": tables["condition"]["strength"],
                "orientation": trunk.view(np.float32).reshape(len(trunk), -1, WIDTH)[:, 3:9],
                "hands": parts["place"][:, :-2],
                "feet": parts["place"][:, -2:],
                "hand_velocities": parts["velocity"][:, :-2],
                "foot_velocities": parts["velocity"][:, -2:],
            }
            self.views |= {f"{slot}.{name}": view for name, view in fields.items()}

    def encode(self, encoder: ObservationEncoder) -> Singles:
        """A row for each lane of each pack."""
        packs = len(self._clocks)
        columns = np.zeros((packs, encoder.size, WIDTH), np.float32)
        for name, place in encoder.layout.items():
            values = self._field(name, encoder.moves).reshape(packs, -1, WIDTH)
            size = min(values.shape[1], encoder.sizes[name])
            columns[:, place.start : place.start + size] = values[:, :size]
        columns[np.isnan(columns)] = 0
        np.clip(columns, -BOUND, BOUND, out=columns)
        return columns.swapaxes(1, 2).reshape(packs * WIDTH, -1)

    def _field(self, name: str, moves: Sequence[str]) -> Any:
        clocks, own = self._clocks, self._own
        match name:
            case "bout.clock":
                return (clocks["bell"] - clocks["steps"]) * STEP + clocks["later_rounds"]
            case "bout.boxing":
                return (own["condition"]["grounded"] + self._other["condition"]["grounded"]) == 0
            case "bout.lead":
                return own["account"]["score"] - self._other["account"]["score"]
            case "me.move":
                return own["condition"]["move"] == np.c_[[*map(self._index, moves)]]
            case _ if name.endswith(".out") or name.startswith("other_"):
                return np.zeros_like(clocks["steps"])
        return self.views[name]

    def _index(self, move: str) -> int:
        return self._moves.index(move) if move in self._moves else -1
