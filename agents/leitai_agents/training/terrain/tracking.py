"""Following clips with the footwork tracker: as a task to train on, and to record what it does."""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import gaussian_filter1d

from leitai_agents.footwork.gait import MAX_SPEED
from leitai_agents.footwork.state import LOOK_AHEAD
from leitai_agents.footwork.weights import Footwork
from leitai_agents.training.environment import WalkingEnvironment
from leitai_agents.training.experience import sometimes
from leitai_agents.training.simulators import Engine
from leitai_agents.training.tasks import CommandTask
from leitai_agents.training.terrain.cleanup import TerrainClip
from leitai_agents.training.terrain.course import Recorder, Runs
from leitai_agents.training.terrain.motions import CourseMotion, recorded
from leitai_combat.arrays import Bools, Floats, Ints, Singles, fieldwise
from leitai_combat.body.body import ROOT_QPOS, ROOT_QVEL, Body
from leitai_combat.world.scene import TICK

MAX_STRAY = 0.6
"""Metres from the clip's root at which a fighter has failed to track it."""
RETRIES = (0.0, 0.25, 0.5)
"""The shares of a clip at which one attempt after another begins."""

_CATCH_UP = 2.0  # m/s of velocity command for each metre from the clip's root
_FAILURE_MEMORY, _FAILURE_FLOOR = 0.1, 0.05


class Playback:
    """Feeds clips to an environment whose grounds are those of the clips, in order."""

    def __init__(self, env: WalkingEnvironment, clips: Sequence[TerrainClip]) -> None:
        self._env, lengths = env, np.array([len(clip.roots) for clip in clips])
        self._firsts, self._lasts = np.cumsum(lengths) - lengths, np.cumsum(lengths) - 1
        self._frames = fieldwise(lambda *parts: np.concatenate(parts), *(c.frames for c in clips))
        self._roots = np.concatenate([clip.roots for clip in clips])
        self._slowing = np.concatenate([clip.slowing for clip in clips])
        poses = [clip.poses(env.body) for clip in clips]
        rates = [np.gradient(qpos, TICK, axis=0) for qpos in poses]
        self._poses, self._rates = np.concatenate(poses), np.concatenate(rates)
        self._pace = np.concatenate([gaussian_filter1d(rate[:, :2], 5, axis=0) for rate in rates])
        self.rows: Ints = np.zeros(env.count, np.int64)

    def begin(self, who: Bools, clips: Ints, shares: float | Floats) -> None:
        """Put fighters in the state that their clips have `shares` of the way through."""
        env, spans = self._env, self._lasts[clips] - self._firsts[clips]
        rows = self.rows[who] = self._firsts[clips] + (shares * spans).astype(np.int64)
        env.place(who, clips, self._poses[rows])
        env.qvel[who, :3] = self._rates[rows, :3]
        env.qvel[who, ROOT_QVEL:] = self._rates[rows, ROOT_QPOS:]
        env.crowd.gait["drift"][who] = self._pace[rows]

    def look(self) -> Singles:
        """Go on to the next frame, and return the observations."""
        env, gait, rows = self._env, self._env.crowd.gait, self.rows
        lasts = self._lasts[env.crowd.sites]
        env.commands.facing[:] = self._roots[rows, 2]
        env.walk()
        ahead = np.minimum(rows[:, None] + LOOK_AHEAD, lasts[:, None])
        for reference, frames in zip(env.crowd.reference, self._frames, strict=True):
            reference[:] = frames[ahead]
        gait["stepping"][:], gait["stray"][:] = True, self.stray
        gait["slowing"][:], gait["sway"][:], gait["coming_sway"][:] = self._slowing[rows], 0, 0
        wanted = (self._pace[rows] + _CATCH_UP * gait["stray"]) * (1 + gait["slowing"][:, None])
        gait["velocity"][:] = wanted.clip(-MAX_SPEED, MAX_SPEED)
        self.rows = np.minimum(rows + 1, lasts)
        env.crowd.observe()
        return env.crowd.inputs

    @property
    def stray(self) -> Floats:
        way: Floats = self._roots[self.rows, :2] - self._env.qpos[:, :2]
        return way

    @property
    def failed(self) -> Bools:
        failed: Bools = self._env.fallen | (np.linalg.norm(self.stray, axis=1) > MAX_STRAY)
        return failed

    @property
    def finished(self) -> Bools:
        finished: Bools = self.rows == self._lasts[self._env.crowd.sites]
        return finished


class ClipTask(CommandTask):
    """The task with clips for commands. A clip is drawn as often as it has lately been failed."""

    def __init__(
        self, env: WalkingEnvironment, clips: Sequence[TerrainClip], random: np.random.Generator
    ) -> None:
        self._playback, self._failures = Playback(env, clips), np.full(len(clips), 0.5)
        super().__init__(env, random)

    def look(self) -> Singles:
        return self._playback.look()

    def _bonuses(self, errors: dict[str, Floats]) -> Floats:
        """The clip's own steps count for more, since its path leaves no other place for them."""
        steps: Floats = np.exp(-errors["places"] / 0.1).mean(1)
        return 0.9 * super()._bonuses(errors) + 0.2 * steps

    def _endings(self) -> tuple[Bools, Bools]:
        failed, finished = self._playback.failed, self._playback.finished
        ended = self.env.crowd.sites[failed | finished]
        self._failures[ended] += _FAILURE_MEMORY * (
            failed[failed | finished] - self._failures[ended]
        )
        return failed, finished

    def _find_starts(self) -> Floats:
        return np.empty(0)

    def _place(self, who: Bools) -> None:
        odds, count = np.maximum(self._failures, _FAILURE_FLOOR), int(who.sum())
        clips = self._random.choice(len(odds), count, p=odds / odds.sum())
        self._playback.begin(who, clips, sometimes(self._random, 0.85, 0, 0.8, count))

    def _command(self, who: Bools) -> None:
        """The clip is the command."""

    def _choose_moves(self) -> None:
        """It keeps the body's stance."""


def track(
    body: Body,
    footwork: Footwork,
    clips: Sequence[TerrainClip],
    engine: Engine,
    threads: int,
    share: float = 0.0,
) -> Runs:
    """Follow each clip once, undisturbed, from `share` of the way in."""
    grounds = [clip.course.ground for clip in clips]
    env = WalkingEnvironment(body, footwork, len(clips), engine, threads, grounds)
    playback = Playback(env, clips)
    playback.begin(env.active, np.arange(len(clips)), share)
    recorder = Recorder(env)
    while env.active.any():
        playback.look()
        env.move(env.crowd.decide())
        recorder.note(playback.failed, playback.finished)
    return recorder.runs


def correct(
    body: Body, footwork: Footwork, clips: Sequence[TerrainClip], engine: Engine, threads: int
) -> tuple[list[CourseMotion], float]:
    """The simulated motions of the clips that were tracked, and the share that needed no retry."""
    motions, successes = [], []
    for share in RETRIES:
        if clips:
            runs = track(body, footwork, clips, engine, threads, share)
            motions += recorded(runs, [clip.course for clip in clips])
            successes.append(float(runs.finished.mean()))
            clips = [clip for clip, done in zip(clips, runs.finished, strict=True) if not done]
    return motions, successes[0]
