"""The tracker's stage of the loop: PPO on clips, and on commands over level and uneven ground."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from leitai_agents.footwork.tracker import HEIGHT_SAMPLES, TERRAIN_INPUTS, Network
from leitai_agents.footwork.weights import Footwork, save_footwork
from leitai_agents.training.environment import WalkingEnvironment
from leitai_agents.training.ppo import CHECKPOINT_EVERY, Trainer, Update
from leitai_agents.training.simulators import LaneSimulator
from leitai_agents.training.tasks import CommandTask
from leitai_agents.training.terrain.cleanup import TerrainClip
from leitai_agents.training.terrain.course import KINDS, training_courses
from leitai_agents.training.terrain.tracking import ClipTask
from leitai_combat.body.body import Body
from leitai_combat.world.ground import Ground
from leitai_combat.world.scene import RING

ON_CLIPS = 0.22
"""The share of the fighters that follow clips."""

_CLIP_DIFFICULTY = 0.4
_CRITIC_FIRST = 8  # updates in which a new critic learns before it may move the policy
_RAMP = 0.2  # the share of the whole training over which disturbances grow to full size
_CONSTANT = 1e3  # an input with a larger scale than this has never varied


class UpdateRange(NamedTuple):
    """Which updates of the whole training one stage does."""

    first: int
    last: int
    total: int


class Machine(NamedTuple):
    threads: int
    device: str


def open_to_terrain(network: Network) -> Network:
    """A flat-ring network that acts as before on the level, and is less upset by other ground.

    All its height samples were equal, so it has learnt their mean and nothing of their differences.
    """
    weights, scale = network.weights0.copy(), network.scale.copy()
    samples = slice(-TERRAIN_INPUTS - len(HEIGHT_SAMPLES), -TERRAIN_INPUTS)
    weights[samples] = weights[samples].mean(0)
    weights[scale > _CONSTANT], scale[scale > _CONSTANT] = 0, 1
    return network._replace(weights0=weights, scale=scale)


def train_tracker(
    body: Body,
    start: Footwork,
    clips: Sequence[TerrainClip],
    fighters: int,
    updates: UpdateRange,
    checkpoint: Path,
    out: Path,
    machine: Machine,
    random: np.random.Generator,
) -> Iterator[Update]:
    """Train with the gait of `start`, from `checkpoint` if it exists, and write `out` at the end.

    With no clips, their fighters follow commands too.
    """

    def environment(count: int, grounds: list[Ground]) -> WalkingEnvironment:
        return WalkingEnvironment(body, start, count, LaneSimulator, machine.threads, grounds)

    on_clips = math.ceil(ON_CLIPS * fighters) if clips else 0
    tasks = [CommandTask(environment(fighters - on_clips, _grounds(fighters, random)), random)]
    if clips:
        under_clips = [clip.course.ground for clip in clips]
        tasks.append(ClipTask(environment(on_clips, under_clips), clips, random))
        tasks[-1].difficulty = _CLIP_DIFFICULTY
    trainer = Trainer(tasks, start.network, machine.device)
    resumed = trainer.load(checkpoint) if checkpoint.exists() else updates.first
    for done in range(resumed + 1, updates.last + 1):
        tasks[0].difficulty = min(1.0, 0.5 + 0.5 * done / (_RAMP * updates.total))
        rate = 2e-5 + 8e-4 * (1 - done / updates.total)
        update = trainer.update(
            done, rate, critic_only=done <= min(_CRITIC_FIRST, updates.total // 4)
        )
        if done % CHECKPOINT_EVERY == 0 or done == updates.last:
            trainer.save(checkpoint, done)
        yield update
    save_footwork(out, body, Footwork(start.gait, trainer.network))


def _grounds(fighters: int, random: np.random.Generator) -> list[Ground]:
    """For every six of steps, about three of slopes, three flat rings and two of rough ground."""
    grounds = [course.ground for course in training_courses(fighters // 4 + 9, 0.5, 1.6, random)]
    slopes, steps, rough = ([one for one in grounds if one.name == kind] for kind in KINDS)
    half = len(steps) // 2
    return [*steps, *slopes[:half], *[RING] * (half + 1), *rough[: len(steps) // 3 + 1]]
