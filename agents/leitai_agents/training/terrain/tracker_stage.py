"""The tracker's stage of the loop: PPO on clips, and on commands over level and uneven ground."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from leitai_agents.footwork.observation import SIDES
from leitai_agents.footwork.tracker import Network
from leitai_agents.footwork.weights import Footwork, save_footwork
from leitai_agents.training.environment import WalkingEnvironment
from leitai_agents.training.ppo import CHECKPOINT_EVERY, Trainer, Update
from leitai_agents.training.runs import CRITIC_FIRST, command_task, max_rate, spread
from leitai_agents.training.simulators import LaneSimulator
from leitai_agents.training.tasks import tracking_credit
from leitai_agents.training.terrain.cleanup import TerrainClip
from leitai_agents.training.terrain.course import mixed_grounds
from leitai_agents.training.terrain.tracking import ClipTask
from leitai_combat.body.body import Body

ON_CLIPS = 0.14
"""The share of the fighters that follow clips."""

_CLIP_DIFFICULTY = 0.4
_RAMP = 0.2  # the share of the whole training over which disturbances grow to full size
_WARMTH = 0.55  # its rate and its exploration start at those of a new tracker with this share left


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

    All the heights around a foot were equal, so it has learnt their mean and nothing of their
    differences.
    """
    weights = network.layers[0].copy()
    for side in SIDES:
        samples = [name.startswith(f"rise/{side}/") for name in network.inputs]
        weights[samples] = weights[samples].mean(0)
    return network._replace(layers=(weights, *network.layers[1:]))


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
    """Train with the stepper of `start`, from `checkpoint` if it exists; then write `out`.

    With no clips, their fighters follow commands too.
    """
    on_clips, threads = math.ceil(ON_CLIPS * fighters) if clips else 0, machine.threads
    tasks = [
        command_task(
            body, start, fighters - on_clips, threads, random, mixed_grounds(fighters, random)
        )
    ]
    if clips:
        under_clips = [clip.course.ground for clip in clips]
        env = WalkingEnvironment(body, start, on_clips, LaneSimulator, threads, under_clips)
        tasks.append(ClipTask(env, clips, random))
        tasks[-1].difficulty = _CLIP_DIFFICULTY
    trainer = Trainer(tasks, start.network, tracking_credit(body), machine.device)
    resumed = trainer.load(checkpoint) if checkpoint.exists() else updates.first
    for done in range(resumed + 1, updates.last + 1):
        tasks[0].difficulty = min(1.0, 0.7 + 0.3 * done / (_RAMP * updates.total))
        left, waits = _WARMTH * (1 - done / updates.total), min(CRITIC_FIRST, updates.total // 4)
        update = trainer.update(done, max_rate(left), spread(body, left), critic_only=done <= waits)
        if done % CHECKPOINT_EVERY == 0 or done == updates.last:
            trainer.save(checkpoint, done)
        yield update
    save_footwork(out, body, start._replace(network=trainer.network))
