"""Whole runs of training, which write a footwork file: of the tracker, and of getting up."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
import torch

from leitai_agents.footwork.rising import Rising
from leitai_agents.footwork.weights import Footwork, save_footwork
from leitai_agents.graphs.graph import ControlGraph
from leitai_agents.training.environment import WalkingEnvironment
from leitai_agents.training.networks import new_riser, new_tracker, shares_legs, transfer
from leitai_agents.training.ppo import CHECKPOINT_EVERY, Trainer, Update
from leitai_agents.training.repertoire import training_moves
from leitai_agents.training.rising_task import RisingTask, rising_credit, rising_reference
from leitai_agents.training.simulators import LaneSimulator
from leitai_agents.training.tasks import CommandTask, tracking_credit
from leitai_agents.training.terrain.course import mixed_grounds
from leitai_combat.arrays import Floats
from leitai_combat.body.body import Body
from leitai_combat.world.ground import Ground
from leitai_combat.world.scene import RING

CRITIC_FIRST = 12
"""Updates in which a new critic learns, before it may move a network that is trained already."""

_RAMP = 0.35  # the share of the run over which disturbances grow to full size
_WEANING = 0.55  # and over which a fighter that learns to get up loses its lift
_FIGHTERS_PER_FAMILY = 16


def spread(body: Body, left: float) -> Floats:
    """The deviation of each action, when the share `left` of a whole training is left."""
    balances = np.isin(range(len(body.joints)), body.legs)
    deviations: Floats = np.where(balances, 0.16 + 0.2 * left, 0.12 + 0.12 * left)
    return deviations


def max_rate(left: float) -> float:
    """A falling ceiling on the adaptive rate lets the policy settle by the end."""
    return 3e-5 + 1.5e-3 * left


def command_task(
    body: Body,
    footwork: Footwork,
    fighters: int,
    threads: int,
    random: np.random.Generator,
    grounds: Sequence[Ground] = (RING,),
    graph: ControlGraph | None = None,
) -> CommandTask:
    moves = training_moves(body, -(-fighters // _FIGHTERS_PER_FAMILY), random, graph)
    env = WalkingEnvironment(body, footwork, fighters, LaneSimulator, threads, grounds, moves)
    return CommandTask(env, random)


def _starting_from(start: Footwork | None, body: Body, random: np.random.Generator) -> Footwork:
    """A new tracker of the whole body, which has what it can use of `start`."""
    network = new_tracker(body, random)
    if start is None:
        return Footwork(network)
    if start.network.tracks_carriage:
        network = transfer(start.network, network)
    rises = start.rising is not None and start.rising.network.joints == body.joints
    return Footwork(network, start.stepper, start.rising if rises else None)


def usual_updates(body: Body, source: Body | None) -> int:
    """For a run that starts from the tracker of `source`, or from nothing."""
    return 500 if source is not None and shares_legs(source, body) else 1400


def train_footwork(
    body: Body,
    out: Path,
    updates: int,
    seed: int,
    threads: int,
    fighters: int = 2000,
    start: Footwork | None = None,
    graph: ControlGraph | None = None,
) -> Iterator[Update]:
    """Yield after each update. `graph` is practised beside the shipped moves. The floor is level,
    unless `start` has learnt uneven ground, which it would otherwise forget.

    A new `out` holds the latest weights; an earlier one is replaced only when training ends.
    A run that was interrupted goes on from the checkpoint beside `out`.
    """
    random = _seeded(seed, threads)
    footwork, trained = (
        _starting_from(start, body, random),
        bool(start and start.network.tracks_carriage),
    )
    grounds = mixed_grounds(fighters, random) if trained and len(footwork.stepper) else [RING]
    task = command_task(body, footwork, fighters, threads, random, grounds, graph)
    trainer = Trainer([task], footwork.network, tracking_credit(body))

    def update(done: int) -> Update:
        task.difficulty = min(1.0, (0.6 if trained else 0.15) + done / (_RAMP * updates))
        left = (1 - done / updates) * (0.4 if trained else 1.0)
        critic_only = trained and done <= min(CRITIC_FIRST, updates // 4)
        return trainer.update(done, max_rate(left), spread(body, left), critic_only=critic_only)

    def write() -> None:
        save_footwork(out, body, footwork._replace(network=trainer.network))

    return _resumed(
        trainer, out.with_suffix(".checkpoint"), updates, update, write, not out.exists()
    )


def train_rising(
    body: Body,
    footwork: Footwork,
    out: Path,
    updates: int,
    seed: int,
    threads: int,
    fighters: int = 2000,
    start: Rising | None = None,
) -> Iterator[Update]:
    """Write `footwork` with the new skill to `out`, in the manner of `train_footwork`."""
    random = _seeded(seed, threads)
    network = new_riser(body, random)
    rising = rising_reference(body, transfer(start.network, network) if start else network)
    task = RisingTask(body, rising, fighters, threads, random)
    trainer = Trainer([task], rising.network, rising_credit(body))

    def update(done: int) -> Update:
        task.difficulty = min(1.0, (0.6 if start else 0.0) + done / (_WEANING * updates))
        left = (1 - done / updates) * (0.5 if start else 1.0)
        deviations = np.full(len(body.joints), 0.25 + 0.3 * left)
        critic_only = start is not None and done <= min(CRITIC_FIRST, updates // 4)
        return trainer.update(done, max_rate(left), deviations, critic_only=critic_only)

    def write() -> None:
        save_footwork(out, body, footwork._replace(rising=rising._replace(network=trainer.network)))

    return _resumed(
        trainer, out.with_suffix(".rising.checkpoint"), updates, update, write, not out.exists()
    )


def _seeded(seed: int, threads: int) -> np.random.Generator:
    torch.set_num_threads(threads)
    torch.manual_seed(seed)
    return np.random.default_rng(seed)


def _resumed(
    trainer: Trainer,
    checkpoint: Path,
    updates: int,
    update: Callable[[int], Update],
    write: Callable[[], None],
    drafts: bool,
) -> Iterator[Update]:
    """Go on from `checkpoint`, and `write` at the end, or with `drafts` at every checkpoint."""
    for done in range(1 + (trainer.load(checkpoint) if checkpoint.exists() else 0), updates + 1):
        latest = update(done)
        if done % CHECKPOINT_EVERY == 0 or done == updates:
            trainer.save(checkpoint, done)
            if drafts:
                write()
        yield latest
    write()
    checkpoint.unlink(missing_ok=True)
