"""Distilling the generator's clips into the stepper that bouts run."""

import math
from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from leitai_agents.footwork.gait import LIFT, PERIOD, SWING
from leitai_agents.footwork.stepper import HIDDEN, KNOTS, PROFILE, STEPPER, UNDER
from leitai_agents.physics.surface import make_surface
from leitai_agents.training.terrain.cleanup import Footstep, TerrainClip
from leitai_agents.training.terrain.frames import singles
from leitai_agents.training.terrain.sensing import sense_holds, sense_swings
from leitai_combat.arrays import Floats, Record
from leitai_combat.body.body import Body
from leitai_combat.body.limbs import measure_limbs

_ELSEWHERE = 0.25  # metres around a foothold from which a place that was not chosen is drawn
_SHARES = np.arange(1, KNOTS + 1) / (KNOTS + 1)
_BLEND = (1 - np.cos(np.pi * _SHARES)) / 2
_SCALES = np.array([0.3, *[0.03] * KNOTS, *[0.15] * KNOTS])  # of a swing's entries
_SHORTEST = 0.08  # metres: a shorter step tells nothing of its way along


def distil(
    clips: Sequence[TerrainClip], body: Body, steps: int, random: np.random.Generator
) -> Record:
    """Learn where the clips' feet land, against places nearby, and how their swings are shaped.

    Both networks are then shifted to give zero on level ground, where the gait needs no help.
    """
    holds: list[Floats] = []
    profiles: list[Floats] = []
    swings: list[Floats] = []
    for clip in clips:
        surface = make_surface([clip.course.ground])
        for leg, sole in enumerate(measure_limbs(body).soles):
            if own := [step for step in clip.steps if step.leg == leg]:
                starts, ends = (np.array([step.path[at] for step in own]) for at in (0, -1))
                yaws = np.array([step.yaw for step in own])
                nearby = ends[:, :2] + random.uniform(-_ELSEWHERE, _ELSEWHERE, (len(own), 2))
                places = (np.column_stack([spots, yaws]) for spots in (ends[:, :2], nearby))
                holds.extend(np.stack([sense_holds(surface, sole, at) for at in places], axis=1))
                profiles.extend(sense_swings(surface, sole, starts, ends, yaws))
                swings.extend(map(describe_swing, own))

    stepper = np.zeros(1, STEPPER)
    if holds:
        chosen = torch.tensor([[1.0], [0.0]]).expand(len(holds), -1, -1)
        judge = _fit(singles(np.array(holds)), chosen, nn.BCEWithLogitsLoss(), steps)
        _export(judge, torch.zeros(len(UNDER)), np.ones(1), stepper, "hold")
        seen = singles(np.array(profiles))
        shaper = _fit(seen, singles(np.array(swings) / _SCALES), nn.HuberLoss(), steps)
        level = torch.cat([torch.zeros(PROFILE + 1), seen[:, -1:].median(0).values])
        _export(shaper, level, _SCALES, stepper, "swing")
    return stepper


def describe_swing(step: Footstep) -> Floats:
    """A step in the stepper's terms: how it differs from the level gait's swing."""
    seconds, travel = np.ptp(step.times), step.path[-1] - step.path[0]
    times = step.times[0] + _SHARES * seconds
    gone = np.column_stack([np.interp(times, step.times, axis) for axis in step.path.T])
    gone -= step.path[0]
    lifts = gone[:, 2] - _BLEND * travel[2] - LIFT * np.sin(np.pi * _SHARES)
    length = math.hypot(*travel[:2])
    ways = gone[:, :2] @ travel[:2] / length**2 if length > _SHORTEST else _BLEND
    return np.array([seconds / (SWING * PERIOD) - 1, *lifts, *(ways - _BLEND)])


def _fit(
    inputs: Tensor, outputs: Tensor, loss: Callable[[Tensor, Tensor], Tensor], steps: int
) -> nn.Sequential:
    network = nn.Sequential(
        nn.Linear(inputs.shape[-1], HIDDEN), nn.ELU(), nn.Linear(HIDDEN, outputs.shape[-1])
    )
    optimiser = torch.optim.AdamW(network.parameters(), 2e-2, weight_decay=0.01)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, 0.02, steps)
    for _ in range(steps):
        rows = torch.randint(len(inputs), (512,))
        optimiser.zero_grad()
        torch.autograd.backward(loss(network(inputs[rows]), outputs[rows]))
        optimiser.step()
        schedule.step()
    return network.requires_grad_(False)


def _export(
    network: nn.Sequential, level: Tensor, scales: Floats, stepper: Record, name: str
) -> None:
    weights0, bias0, weights1, bias1 = (part.numpy() for part in network.parameters())
    stepper[f"{name}_weights0"], stepper[f"{name}_bias0"] = weights0.T, bias0
    stepper[f"{name}_weights1"] = weights1.T * scales
    stepper[f"{name}_bias1"] = (bias1 - network(level).numpy()) * scales
