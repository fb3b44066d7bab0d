"""Setting up packs of duels from bodies, graphs and rules."""

import math
from collections.abc import Sequence
from typing import Any

import msgspec
import numpy as np

from leitai_agents.control.plans import PlanKind
from leitai_agents.control.state import make_controls
from leitai_agents.physics.body_contacts import Collider
from leitai_agents.physics.fighters import body_model, capsules_of, compiled_model
from leitai_agents.physics.forces import Forces, new_forces
from leitai_agents.physics.model import Frames
from leitai_agents.physics.surface import Surface
from leitai_agents.physics.worlds import make_worlds
from leitai_agents.planner.objective.referee import lane_rules
from leitai_agents.policies.observations import GRID
from leitai_agents.shadows.coordinator import plain_mix
from leitai_agents.shadows.pose import leads
from leitai_agents.shadows.tree import joint_weights
from leitai_agents.strategy.schema import load_strategy
from leitai_agents.training.duels import state
from leitai_agents.training.duels.state import ABOVE, BETWEEN, FOOT, NECK, SHIN, TRUNK, Tables
from leitai_combat.arrays import Ints
from leitai_combat.body.body import Body
from leitai_combat.jit.tables import Cell, Table
from leitai_combat.refereeing.arms import find_arm
from leitai_combat.refereeing.clean import DRIVE_TICKS
from leitai_combat.refereeing.postures import DOWN_HEIGHT
from leitai_combat.refereeing.reactions import covering_joints, giving_joints, wobble_rates
from leitai_combat.rules import Rules
from leitai_combat.world.scene import STEP, TICK


def target_parts(body: Body) -> list[str]:
    """The geoms that a blow can meet, the critical ones first."""
    return list(dict.fromkeys([*body.roles.critical.values(), *body.roles.blockers]))


def make_packs(
    kinds: Sequence[PlanKind], surface: Surface, rules: Rules, count: int
) -> tuple[list[state.DuelPack], Any, list[Tables]]:
    """`count` packs, their clocks, and each seat's tables."""
    bodies = [kind.spec.body for kind in kinds]
    clocks: Any = state.Clock.table(count, 1)
    all_worlds = [
        make_worlds([new_forces(body_model(body)) for body in bodies], surface, STEP)
        for _ in range(count)
    ]
    between = all_worlds[0].colliders[BETWEEN]
    builds = [_build(kinds[seat], bodies[1 - seat], between, seat) for seat in range(2)]
    tables = [_tables(builds[seat], builds[1 - seat], count) for seat in range(2)]
    limits, grid = _limits(rules), np.array(GRID, np.float32)

    def fighter(pack: int, seat: int, forces: Forces) -> state.LaneFighter:
        own = {name: table[pack] for name, table in tables[seat].items()}
        return state.LaneFighter(
            build=builds[seat],
            forces=forces,
            controls=make_controls(kinds[seat].spec, forces.body, surface),
            motions=state.Motion.table(len(forces.links)),
            itself=state.Seen(trunk=own.pop("me.trunk"), parts=own.pop("me.parts")),
            opponent=state.Seen(trunk=own.pop("opponent.trunk"), parts=own.pop("opponent.parts")),
            **own,
        )

    packs = [
        state.DuelPack(
            worlds=worlds,
            fighters=tuple(fighter(at, *pair) for pair in enumerate(worlds.bodies)),
            clock=clocks[at],
            limits=limits,
            grid=grid,
        )
        for at, worlds in enumerate(all_worlds)
    ]
    return packs, clocks, tables


def _tables(build: state.Build, other: state.Build, count: int) -> Tables:
    joints, limbs = len(build.joints), len(build.limbs)
    return {
        "account": state.Account.table(count, 1),
        "command": state.Command.table(count, 1),
        "goals": state.JointGoal.table(count, joints),
        "condition": state.Condition.table(count, 1),
        "flinches": state.LaneFlinch.table(count, 2),
        "reactions": state.JointReaction.table(count, joints),
        "strokes": state.Stroke.table(count, limbs),
        "thrown": Cell.table(count, limbs),
        "shoulders": state.Spot.table(count, limbs, DRIVE_TICKS),
        "impacts": state.LaneImpact.table(count, limbs, len(build.targets)),
        "me.trunk": state.SeenTrunk.table(count, 1),
        "me.parts": state.SeenPart.table(count, len(build.extremities)),
        "opponent.trunk": state.SeenTrunk.table(count, 1),
        "opponent.parts": state.SeenPart.table(count, len(other.extremities)),
        "ring": state.SeenRing.table(count, 1),
        "ground": Cell.table(count, len(GRID)),
        "joints": state.SeenJoint.table(count, joints),
    }


def _limits(rules: Rules) -> state.Limits:
    named = msgspec.structs.asdict(rules.reactions) | msgspec.structs.asdict(rules.fouls)
    taken: dict[str, Any] = {k: float(v) for k, v in named.items() if k not in ("points", "limit")}
    return state.Limits(
        lanes=lane_rules(rules),
        half_ring=rules.ring_size / 2,
        platform=rules.arena == "platform",
        min_speed=rules.hits.min_speed,
        weakest=rules.damage.weakest,
        daze=math.exp(-TICK / rules.damage.recovery_seconds),
        **taken,
    )


def _build(kind: PlanKind, opponent: Body, between: Collider, seat: int) -> state.Build:
    body = kind.spec.body
    roles, feet = body.roles, [leg.foot for leg in body.roles.legs]
    limbs, targets = _limbs(body), _targets(opponent)
    pairs = np.c_[between.pairs["one"], between.pairs["other"]][:, :: 1 - 2 * seat].tolist()
    known = {(own, theirs): at for at, (own, theirs) in enumerate(pairs)}
    meetings = [[known.get((a, b), -1) for b in targets["capsule"]] for a in limbs["capsule"]]
    head, chest = capsules_of(body, [roles.head, roles.chest]).tolist()
    return state.Build(
        joints=_joints(body),
        neck=body.indices(roles.neck),
        head=head,
        chest=chest,
        face=_face(body),
        extremities=capsules_of(body, [*body.hands, *feet]),
        limbs=limbs,
        targets=targets,
        pairs=np.array(meetings, np.int64).reshape(len(limbs), len(targets)),
        probes=_probes(body),
        down_height=DOWN_HEIGHT * roles.stance.height,
        mass=float(body.mass),
        steps=np.array([move.step for move in kind.graph.moves], np.float32),
        strikes=np.array([bool(move.striker) for move in kind.graph.moves], np.float32),
        mix=plain_mix(body).astype(np.float32),
    )


def _joints(body: Body) -> Table[state.JointSpec]:
    joints, giving = state.JointSpec.table(len(body.joints)), giving_joints(body)
    joints["low"], joints["high"] = body.limits.T
    joints["limpness"] = joint_weights(load_strategy().blend["hit_reaction"], body)
    joints["lead"], joints["wobble_rate"], joints["gives"] = leads(body), wobble_rates(body), -1
    joints["gives"][giving["neck"]], joints["gives"][giving["trunk"]] = NECK, TRUNK
    joints["covers"][covering_joints(body)], joints["guard"] = True, body.guard
    return joints


def _limbs(body: Body) -> Table[state.Limb]:
    strikers, limbs = body.roles.strikers, state.Limb.table(len(body.roles.strikers))
    limbs["capsule"] = capsules_of(body, strikers)
    limbs["is_foot"] = [name not in body.hands for name in strikers]
    limbs["shoulder"] = [1 + find_arm(body, name).shoulder for name in strikers]
    limbs["elbow"] = [1 + find_arm(body, name).elbow for name in strikers]
    return limbs


def _targets(body: Body) -> Table[state.Target]:
    critical = body.roles.critical.items()
    gives = {geom: NECK if part in ("head", "neck") else TRUNK for part, geom in critical}
    targets = state.Target.table(len(parts := target_parts(body)))
    targets["capsule"] = capsules_of(body, parts)
    targets["gives"] = [gives.get(part, -1) for part in parts]
    return targets


def _face(body: Body) -> Table[state.Face]:
    model = compiled_model(body)
    head, chest = (model.geom(f"0/{name}") for name in (body.roles.head, body.roles.chest))
    data = Frames(model).data
    nose = head.rbound * data.xmat[head.bodyid[0], ::3]
    return state.Face.rows([{"chest_axes": data.xquat[chest.bodyid[0]], "nose": nose}])


def _probes(body: Body) -> Ints:
    model, legs = body_model(body), body.roles.legs
    links, places = model.links, np.full(len(model.links), ABOVE)
    places[model.capsules["link"][capsules_of(body, [leg.foot for leg in legs])]] = FOOT
    for link, parent in enumerate(links["parent"][1:], 1):
        places[link] = FOOT if places[parent] == FOOT else places[link]
    frames = Frames(compiled_model(body))
    for leg in legs:
        shin = frames.link_of[frames.model.geom(f"0/{leg.shin}").bodyid[0]]
        places[shin] = min(places[shin], SHIN)
    return np.repeat(places, links["end_probe"] - links["first_probe"]).astype(np.int64)
