"""How fast a bout runs, where planning spends its time, and how much memory it takes."""

import multiprocessing
import resource
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import mujoco
import numpy as np

from leitai.bench.figure import Figure
from leitai.bench.series import Series
from leitai.bouts import fight
from leitai_agents.agent import Agent
from leitai_agents.planner.budget import budget
from leitai_agents.planner.rollouts import Paths, Rollouts, Start
from leitai_agents.strategy import load_strategy
from leitai_combat.compiled import Floats, kernel, mj_kinematics, mj_step
from leitai_combat.rules import load_rules
from leitai_combat.scene import TICK
from leitai_server.bout import Bout

LONG = 4
"""How many times longer the bout is that memory is checked on."""


def measure_speed(series: Series) -> Iterator[Figure]:
    balanced = load_strategy("balanced")
    fight(balanced, balanced, seconds=0.2)  # so that no bout below waits for the compiler
    results = []
    for seed in series.seeds:
        results.append(fight(balanced, balanced, seed=seed, rules=series.rules, workers=2))
        series.progress(len(results), len(series.seeds) + 1 + LONG)
    seconds = sum(result.seconds for result in results)
    rollouts = sum(card.rollouts for result in results for card in result.fighters)
    yield Figure("rollouts by each fighter", rollouts / 2 / seconds, "a second", (">=", 480))
    yield Figure("horizon", budget(balanced, series.rules).steps * TICK, "s", (">=", 0.4))
    pace = seconds / sum(result.wall_seconds for result in results)
    yield Figure("pace on two threads", pace, "x real time", (">=", 1))
    slowest = min(result.seconds / result.wall_seconds for result in results)
    yield Figure("pace of the slowest bout", slowest, "x real time", (">=", 1))
    yield Figure("planning time inside MuJoCo", _share_inside_mujoco(series), "%", (">=", 80))

    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
        peaks = fresh.submit(_peak_memory, series.seconds, series.seeds[0]).result()
    yield Figure(f"peak memory after {series.seconds:g} s", peaks[0], "MB", ("<", 500))
    yield Figure(f"peak memory after {LONG * series.seconds:g} s", peaks[1], "MB", ("<", 500))


class _Stopwatch:
    """Times an agent's thinking, and the very same steps again in bare MuJoCo."""

    def __init__(self, agent: Agent) -> None:
        assert agent.planner is not None
        self.thinking = self.bare = 0.0
        self._runs: list[tuple[Rollouts, Start, Floats]] = []
        self._copying = 0.0
        self._think = agent.think
        vars(agent)["think"] = self._timed_think
        self._data = {}
        for rollouts in (agent.planner.rollouts, agent.planner.forecaster.rollouts):
            self._data[rollouts] = mujoco.MjData(rollouts.model)
            self._listen(rollouts)

    def _listen(self, rollouts: Rollouts) -> None:
        run = rollouts.run

        def recorded(starts: Sequence[Start], plans: Sequence[Floats]) -> list[Paths]:
            paths = run(starts, plans)
            began = time.perf_counter()
            self._runs.append((rollouts, starts[0], paths[0].ctrl[:, :-1].copy()))
            self._copying += time.perf_counter() - began
            return paths

        vars(rollouts)["run"] = recorded

    def _timed_think(self, *arguments: Any) -> dict[str, Any]:
        self._runs, self._copying, began = [], 0.0, time.perf_counter()
        notes = self._think(*arguments)
        self.thinking += time.perf_counter() - began - self._copying
        for rollouts, start, controls in self._runs:
            data = self._data[rollouts]
            live = (data.qpos, data.qvel, data.qacc_warmstart, data.ctrl)
            addresses = (rollouts.model._address, data._address)
            began = time.perf_counter()
            _step_bare(*addresses, *live, start.qpos, start.qvel, controls)
            self.bare += time.perf_counter() - began
        return notes


@kernel
def _step_bare(
    model: int,
    data: int,
    qpos: Floats,
    qvel: Floats,
    warmstart: Floats,
    ctrl: Floats,
    first_qpos: Floats,
    first_qvel: Floats,
    controls: Floats,
) -> None:
    for rollout in controls:
        for index in range(len(qpos)):
            qpos[index] = first_qpos[index]
        for index in range(len(qvel)):
            qvel[index], warmstart[index] = first_qvel[index], 0.0
        for step in rollout:
            for index in range(len(ctrl)):
                ctrl[index] = step[index]
            mj_step(model, data)
        mj_kinematics(model, data)


def _share_inside_mujoco(series: Series) -> float:
    bout = Bout([load_strategy("balanced")] * 2, series.rules, series.seeds[0])
    watches = [_Stopwatch(agent) for agent in bout.agents]
    bout.tick()
    for watch in watches:
        watch.thinking = watch.bare = 0.0
    while not bout.over:
        bout.tick()
    return 100 * sum(watch.bare for watch in watches) / sum(watch.thinking for watch in watches)


def _peak_memory(seconds: float, seed: int) -> tuple[float, float]:
    """The process's peak at `seconds` and at the end of a long bout that no knockout cuts short."""
    peaks = []
    unit = 1 if sys.platform == "darwin" else 1024

    def note(played: float, total: float) -> None:
        if np.isclose(played, seconds, atol=TICK / 2) or played >= total - TICK / 2:
            peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6)

    rules = load_rules()
    harmless = rules.changed(
        hits={"damage": dict.fromkeys(rules.hits.damage, 0)}, falls={"limit": 100}
    )
    fight("balanced", "balanced", seed=seed, seconds=LONG * seconds, rules=harmless, progress=note)
    return peaks[0], peaks[-1]
