"""Bouts as episodes: all that the two environments share, by seat."""

import math
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from leitai.arguments import as_path
from leitai.recording import record_replay
from leitai.rl.learners import Learner, model_bout
from leitai.rl.options import RENDER_MODES, EnvOptions, check_whole
from leitai.rl.rendering import LiveRenderer
from leitai.rl.reward import EnvStep, Reward
from leitai_combat.arrays import Singles
from leitai_combat.errors import InputError, unknown
from leitai_combat.files.kinds import FileKind
from leitai_combat.files.outputs import check_writable
from leitai_combat.records.events import Event
from leitai_combat.records.replay import ReplayWriter
from leitai_server.bout import MAX_SEED, Bout

_PROBE = "options"  # the option with which PettingZoo's checker tries `reset`


class SeatStep(NamedTuple):
    """What a step returns for one seat."""

    observation: Singles
    reward: float
    terminated: bool
    truncated: bool
    info: dict[str, Any]


class Episodes:
    """Call `reset`, then `step` with an action for each of the `live` seats until none is left."""

    def __init__(self, options: EnvOptions) -> None:
        self.options, model = options, model_bout(options)
        self._strategies = [agent.strategy for agent in model.agents]
        self.learners = {seat: Learner(options, model, seat) for seat in options.learners}
        self.live: list[int] = []
        self._bout: Bout | None = None
        self._events: tuple[Event, ...] = ()
        self._steps = 0
        self._files = ExitStack()
        self._writer: ReplayWriter | None = None
        self._renderer: LiveRenderer | None = None

    def __reduce__(self) -> tuple[type[Self], tuple[EnvOptions]]:
        """A copy, as vector environments make, has the options and no episode."""
        return type(self), (self.options,)

    @property
    def metadata(self) -> dict[str, Any]:
        return {"render_modes": list(RENDER_MODES), "render_fps": 1 / self.options.step_seconds}

    @property
    def bout(self) -> Bout:
        if self._bout is None:
            raise InputError("no episode has begun: call reset first")
        return self._bout

    def reset(
        self, seed: int | None, random: np.random.Generator, options: Mapping[str, Any] | None
    ) -> None:
        """Begin the bout of `seed`, or of one drawn from `random`."""
        replay = _replay_path(options or {})
        self.close()
        seed = int(random.integers(MAX_SEED) if seed is None else seed)
        self._bout = bout = Bout(self._strategies, self.options.rules, seed)
        if replay is not None:
            self._writer = self._files.enter_context(record_replay(replay))
            self._writer.write([bout.scene, bout.pose()])
        self.live, self._events, self._steps = list(self.options.learners), (), 0

    def step(self, actions: Mapping[int, Any]) -> dict[int, SeatStep]:
        bout = self.bout
        if not self.live:
            raise InputError("the episode is over: call reset")
        checked = {seat: self.learners[seat].check(actions[seat]) for seat in self.live}
        before, corners = bout.observations, bout.corners()
        leads = {seat: bout.sight(seat).lead for seat in self.live}
        for seat, action in checked.items():
            self.learners[seat].decoder.order(corners[seat], action, self.options.step_seconds)
        try:
            self._play()
        except BaseException:
            self._writer = None
            with self._files:  # which keeps an earlier replay, and says where this one is
                raise

        steps = {}
        for seat, action in checked.items():
            step = EnvStep(
                before=before[seat],
                action=action,
                after=bout.observations[seat],
                events=self._events,
                points=bout.sight(seat).lead - leads[seat],
                outcome=self._outcome(seat),
            )
            terminated, truncated = self._end(seat)
            steps[seat] = SeatStep(
                observation=self.observe(seat),
                reward=check_reward(self.options.reward, step),
                terminated=terminated,
                truncated=truncated,
                info=self.info(seat),
            )
        self.live = [seat for seat, one in steps.items() if not (one.terminated or one.truncated)]
        if not self.live:
            self._stop_recording()
        return steps

    def observe(self, seat: int) -> Singles:
        return self.learners[seat].encoder.encode(self.bout.sight(seat))

    def info(self, seat: int) -> dict[str, Any]:
        """A result has no `wall_seconds`, so that equal episodes give equal infos."""
        bout = self.bout
        info = {"seed": bout.scene.seed, "time": bout.arena.time, "lead": bout.sight(seat).lead}
        return info | {"events": self._events} | ({"result": bout.result(0.0)} if bout.over else {})

    def render(self) -> NDArray[np.uint8] | None:
        if self.options.render_mode is None:
            return None
        self._renderer = self._renderer or LiveRenderer(self.bout)
        return self._renderer.draw(self._events)

    def close(self) -> None:
        self._stop_recording()
        self.live, self._bout, self._renderer = [], None, None

    def _play(self) -> None:
        bout, known = self.bout, len(self.bout.events)
        for _ in range(self.options.action_repeat):
            entries = bout.tick()
            if self._writer is not None:
                self._writer.write(entries)
            if bout.over:
                break
        self._events, self._steps = tuple(bout.events[known:]), self._steps + 1

    def _outcome(self, seat: int) -> int:
        verdict = self.bout.referee.standing.verdict
        if verdict is None:
            return -int(self.bout.referee.standing.cards[seat].stopped)
        return 0 if not verdict.winners else 1 if seat in verdict.winners else -1

    def _end(self, seat: int) -> tuple[bool, bool]:
        """Terminated by the rules, or truncated by anything else."""
        verdict = self.bout.referee.standing.verdict
        if verdict is not None and verdict.reason == "no_contest":
            return False, True
        terminated = verdict is not None or self.bout.referee.standing.cards[seat].stopped
        return terminated, not terminated and self._steps == self.options.max_steps

    def _stop_recording(self) -> None:
        self._files.close()
        self._writer = None


def check_reward(reward: Reward | None, step: EnvStep) -> float:
    value = step.reward if reward is None else reward(step)
    try:
        if math.isfinite(value):
            return float(value)
    except TypeError:
        pass
    raise InputError(f"reward: must return one finite number, not {value!r:.60}")


def check_seed(seed: int | None) -> int | None:
    if seed is None:
        return None
    check_whole("seed", seed, 0, MAX_SEED)
    return int(seed)


def _replay_path(options: Mapping[str, Any]) -> Path | None:
    for name in options.keys() - {"replay", _PROBE}:
        raise InputError(f"options: {unknown('option', str(name), ['replay'])}")
    if (replay := options.get("replay")) is None:
        return None
    check_writable(path := as_path("options: replay", replay), FileKind.REPLAY)
    return path
