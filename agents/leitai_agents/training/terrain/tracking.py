"""Following clips with the footwork tracker: as a task to train on, and to record what it does."""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import gaussian_filter1d

from leitai_agents.footwork.gait import MAX_SPEED, advance, clamp
from leitai_agents.footwork.limbs import locate_soles
from leitai_agents.footwork.tracker import LOOK_AHEAD, TrackerModel, describe
from leitai_agents.footwork.weights import Footwork
from leitai_agents.training.environment import WalkingEnvironment
from leitai_agents.training.tasks import CommandTask
from leitai_agents.training.terrain.cleanup import TerrainClip
from leitai_agents.training.terrain.course import Recorder, Runs
from leitai_agents.training.terrain.motions import CourseMotion, recorded
from leitai_combat.arrays import Bools, Floats, Ints, Record, Singles
from leitai_combat.body.body import ROOT_QPOS, ROOT_QVEL, Body
from leitai_combat.jit.kernels import kernel
from leitai_combat.world.heights import Terrain
from leitai_combat.world.scene import STEP, TICK

MAX_STRAY = 0.6
"""Metres from the clip's root at which a fighter has failed to track it."""
RETRIES = (0.0, 0.25, 0.5)
"""The shares of a clip at which one attempt after another begins."""

_CATCH_UP = 2.0  # m/s of velocity command for each metre from the clip's root
_FAILURE_MEMORY, _FAILURE_FLOOR = 0.1, 0.05


class Playback:
    """Feeds clips to the fighters of a drill whose grounds are those of the clips, in order."""

    def __init__(self, drill: WalkingEnvironment, clips: Sequence[TerrainClip]) -> None:
        self._drill, lengths = drill, np.array([len(clip.roots) for clip in clips])
        self._firsts, self._lasts = np.cumsum(lengths) - lengths, np.cumsum(lengths) - 1
        self._frames = np.concatenate([clip.frames for clip in clips])
        self._roots = np.concatenate([clip.roots for clip in clips])
        self._slowing = np.concatenate([clip.slowing for clip in clips])
        poses = [clip.poses(drill.body) for clip in clips]
        rates = [np.gradient(qpos, TICK, axis=0) for qpos in poses]
        self._poses, self.rates = np.concatenate(poses), np.concatenate(rates)
        self._pace = np.concatenate([gaussian_filter1d(rate[:, :2], 5, axis=0) for rate in rates])
        self.rows: Ints = np.zeros(len(drill.qpos), np.int64)

    def begin(self, who: Bools, clips: Ints, shares: float | Floats) -> None:
        """Put fighters in the state that their clips have `shares` of the way through."""
        drill, spans = self._drill, self._lasts[clips] - self._firsts[clips]
        rows = self.rows[who] = self._firsts[clips] + (shares * spans).astype(np.int64)
        drill.place(who, clips, self._poses[rows])
        drill.qvel[who, :3] = self.rates[rows, :3]
        drill.qvel[who, ROOT_QVEL:] = self.rates[rows, ROOT_QPOS:]
        drill.states["gait"]["drift"][who] = self._pace[rows]

    def look(self) -> Singles:
        """Go on to the next frame, and return the observations."""
        drill, lasts = self._drill, self._lasts[self._drill.sites]
        states, gait = drill.states, drill.states["gait"]
        for name, ahead in zip(("coming", "tracked"), LOOK_AHEAD, strict=True):
            states[name] = self._frames[np.minimum(self.rows + round(ahead / TICK), lasts)]
        states["stray"] = self.stray
        drill.commands["facing"], gait["slowing"] = (
            self._roots[self.rows, 2],
            self._slowing[self.rows],
        )
        wanted = (self._pace[self.rows] + _CATCH_UP * states["stray"]) * (
            1 + gait["slowing"][:, None]
        )
        grounds = (drill.heights, drill.cell, drill.sites)
        bodies = (drill.qpos, drill.qvel, drill.targets, drill.strength)
        _look(drill.senses, *grounds, states, drill.commands, wanted, *bodies)
        self.rows = np.minimum(self.rows + 1, lasts)
        return np.array(states["observation"])

    @property
    def stray(self) -> Floats:
        way: Floats = self._roots[self.rows, :2] - self._drill.qpos[:, :2]
        return way

    @property
    def failed(self) -> Bools:
        failed: Bools = self._drill.fallen | (np.linalg.norm(self.stray, axis=1) > MAX_STRAY)
        return failed

    @property
    def finished(self) -> Bools:
        finished: Bools = self.rows == self._lasts[self._drill.sites]
        return finished


class ClipTask(CommandTask):
    """The lesson with clips for commands. A clip is drawn as often as it has lately been failed."""

    def __init__(
        self, drill: WalkingEnvironment, clips: Sequence[TerrainClip], random: np.random.Generator
    ) -> None:
        self._playback, self._failures = Playback(drill, clips), np.full(len(clips), 0.5)
        super().__init__(drill, random)

    def look(self) -> Singles:
        return self._playback.look()

    def _merits(self, speed_error: Floats) -> Floats:
        """To the gait's pose, velocity and contact terms, add those that tie it to the clip."""
        drill, playback = self.drill, self._playback
        rates = playback.rates[playback.rows][:, ROOT_QPOS + self._legs]
        rate_error = np.square(drill.qvel[:, ROOT_QVEL + self._legs] - rates).sum(1)
        feet, soles = drill.foot_position[..., :2], drill.states["tracked"]["soles"][..., :2]
        merits: Floats = (
            0.7 * super()._merits(speed_error)
            + 0.1 * np.exp(-0.01 * rate_error)
            + 0.25 * np.exp(-np.linalg.norm(playback.stray, axis=1) / 0.15)
            + 0.25 * np.exp(-np.linalg.norm(feet - soles, axis=2) / 0.1).mean(1)
        )
        return merits

    def _endings(self) -> tuple[Bools, Bools]:
        failed, finished = self._playback.failed, self._playback.finished
        ended = self.drill.sites[failed | finished]
        self._failures[ended] += _FAILURE_MEMORY * (
            failed[failed | finished] - self._failures[ended]
        )
        return failed, finished

    def _find_starts(self) -> Floats:
        return np.empty(0)

    def _place(self, who: Bools) -> None:
        odds, count = np.maximum(self._failures, _FAILURE_FLOOR), int(who.sum())
        clips = self._random.choice(len(odds), count, p=odds / odds.sum())
        self._playback.begin(who, clips, self._sometimes(0.85, 0, 0.8, count))

    def _command(self, who: Bools) -> None:
        """The clip is the command."""


def track(
    body: Body, footwork: Footwork, clips: Sequence[TerrainClip], threads: int, share: float = 0.0
) -> Runs:
    """Follow each clip once, undisturbed and at the bout's step, from `share` of the way in."""
    grounds = [clip.course.ground for clip in clips]
    drill = WalkingEnvironment(body, footwork.gait, len(clips), STEP, threads, grounds)
    playback = Playback(drill, clips)
    playback.begin(drill.active, np.arange(len(clips)), share)
    recorder = Recorder(drill)
    while drill.active.any():
        playback.look()
        drill.act(footwork.network)
        recorder.note(playback.failed, playback.finished)
    return recorder.runs


def correct(
    body: Body, footwork: Footwork, clips: Sequence[TerrainClip], threads: int
) -> tuple[list[CourseMotion], float]:
    """The simulated motions of the clips that were tracked, and the share that needed no retry."""
    motions, successes = [], []
    for share in RETRIES:
        if clips:
            runs = track(body, footwork, clips, threads, share)
            motions += recorded(runs, [clip.course for clip in clips])
            successes.append(float(runs.finished.mean()))
            clips = [clip for clip, done in zip(clips, runs.finished, strict=True) if not done]
    return motions, successes[0]


@kernel
def _look(
    senses: TrackerModel,
    heights: Floats,
    cell: float,
    sites: Ints,
    states: Record,
    commands: Record,
    wanted: Floats,
    qpos: Floats,
    qvel: Floats,
    targets: Floats,
    strength: Floats,
) -> None:
    for at in range(len(states)):
        state, gait = states[at], states[at].gait
        advance(senses.gait, gait, commands[at], qpos[at], qvel[at])
        gait.stepping = True
        for axis in range(2):
            gait.velocity[axis] = clamp(wanted[at, axis], -MAX_SPEED, MAX_SPEED)
        locate_soles(senses.gait.limbs, qpos[at], state.soles)
        own = TrackerModel(
            senses.gait, Terrain(heights[sites[at]], cell), senses.legs, senses.upper
        )
        describe(own, state, qpos[at], qvel[at], targets[at], strength[at])
