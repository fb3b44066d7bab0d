"""Training the generator: reconstruction, velocity, consistency, penetration and heading losses.

A tenth of the windows get a random terrain and target. Nobody knows the right motion for those, so
only their penetration and heading are charged.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from leitai_agents.training.terrain.course import LENGTH, training_courses
from leitai_agents.training.terrain.frames import (
    ANGLES,
    CONTACTS,
    MAP_SIDE,
    PLACES,
    PREVIOUS,
    ROOT_PLACE,
    ROOT_TURN,
    Conditions,
    LegChains,
    cut_windows,
    singles,
)
from leitai_agents.training.terrain.generator import NOISE_STEPS, Generator, add_noise
from leitai_agents.training.terrain.motions import CourseMotion
from leitai_combat.world.heights import ground_heights

BATCH = 64
RANDOM_TERRAIN = 0.1
DROPOUT = (0.15, 0.025, 0.025)
"""How often the previous frames, the heightmap and the target are withheld."""

_RATE = 2e-3
_MAX_WINDOWS = 40_000
_UNIT = 0.05  # metres: the scale of the geometric losses
_LEAST_SPREAD = 0.04
_PARTS = ((ROOT_PLACE, 1.0), (ROOT_TURN, 0.3), (CONTACTS, 0.7), (PLACES, 1.0), (ANGLES, 1.0))


class Losses(NamedTuple):
    """One number for each window."""

    reconstruction: Tensor
    velocity: Tensor
    consistency: Tensor
    penetration: Tensor
    heading: Tensor


_WEIGHTS = (1.0, 2.0, 0.5, 2.0, 0.6)  # with less for heading, it walks along slopes and steps


def penetration(skeleton: LegChains, points: Tensor, heightmap: Tensor) -> Tensor:
    depths = skeleton.clearances(points[:, PREVIOUS:], heightmap).clamp(max=0)
    return (depths / _UNIT).square().mean((1, 2))


def misdirection(frames: Tensor, target: Tensor) -> Tensor:
    """0 for a window that travels along its target, and 2 for one that travels against it."""
    travel = frames[:, -1, ROOT_PLACE][:, :2]
    return 1 - (travel * target).sum(1) / (travel.square().sum(1) + _UNIT**2).sqrt()


def losses(generator: Generator, predicted: Tensor, truth: Tensor, given: Conditions) -> Losses:
    """Of standardised predictions against the true frames."""
    error, frames = predicted - generator.standardise(truth), generator.restore(predicted)
    points = generator.skeleton(frames)

    def by_parts(error: Tensor) -> Tensor:
        squares = error.square().mean(1)
        return torch.stack([weight * squares[:, part].mean(1) for part, weight in _PARTS]).sum(0)

    def apart(places: Tensor) -> Tensor:
        return torch.square((points.flatten(2) - places) / _UNIT).mean((1, 2))

    return Losses(
        reconstruction=by_parts(error) + apart(truth[..., PLACES]),
        velocity=by_parts(error.diff(dim=1)),
        consistency=apart(frames[..., PLACES]),
        penetration=penetration(generator.skeleton, points, given.heightmap),
        heading=misdirection(frames, given.target),
    )


def total_loss(parts: Losses, known: Tensor) -> Tensor:
    """`known` tells the windows that are on their own terrain."""
    weighted = [weight * part for weight, part in zip(_WEIGHTS, parts, strict=True)]
    return (known * sum(weighted[:3]) + sum(weighted[3:])).mean()


def fit_generator(
    generator: Generator, motions: Sequence[CourseMotion], steps: int, random: np.random.Generator
) -> Iterator[float]:
    """Train in place, yielding each step's loss. A new generator takes the data's scales first."""
    count = min(_MAX_WINDOWS, steps * BATCH)
    frames, given = cut_windows(generator.skeleton, motions, count, random)
    strange = _random_heightmaps(generator.skeleton, count // 8 + 1, random).to(frames)
    if not generator.mean.any():
        generator.mean[:] = frames.mean((0, 1))
        generator.spread[:] = frames.std((0, 1)).clamp(min=_LEAST_SPREAD)
    optimiser = torch.optim.AdamW(generator.parameters(), _RATE, (0.9, 0.98), fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min(20 * (step + 1) / steps, 1 - step / steps)
    )
    device, middle = frames.device, MAP_SIDE // 2
    generator.train()
    for _ in range(steps):
        rows = torch.randint(len(frames), (BATCH,), device=device)
        truth, (previous, heightmap, target) = frames[rows], (part[rows] for part in given)
        known = torch.rand(BATCH, device=device) >= RANDOM_TERRAIN
        other = strange[torch.randint(len(strange), (BATCH,), device=device)]
        other = other + heightmap[:, middle, middle, None, None]
        turned = torch.nn.functional.normalize(torch.randn_like(target))
        batch = Conditions(
            previous,
            heightmap.where(known[:, None, None], other),
            target.where(known[:, None], turned),
        )
        seen = torch.rand(BATCH, 3, device=device) >= torch.tensor(DROPOUT, device=device)
        noise = torch.randint(1, NOISE_STEPS + 1, (BATCH,), device=device)
        predicted = generator(add_noise(generator.standardise(truth), noise), noise, batch, seen)
        loss = total_loss(losses(generator, predicted, truth, batch), known)
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(generator.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        yield loss.item()


def _random_heightmaps(skeleton: LegChains, count: int, random: np.random.Generator) -> Tensor:
    """Views of fresh ground at its full severity, each level with zero at its middle."""
    maps, each = [], 100
    for course in training_courses(count // each + 1, 1, 1, random):
        reach = np.array([0.4 * LENGTH, 0.4 * LENGTH, 0, np.pi])
        origins, terrain = random.uniform(-reach, reach, (each, 4)), course.ground.terrain
        origins[:, 2] = skeleton.height + ground_heights(terrain, origins[:, 0], origins[:, 1])
        maps.append(skeleton.heightmaps(terrain, origins))
    return singles(np.concatenate(maps))
