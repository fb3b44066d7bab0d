"""How many rollouts the planner makes, and how far they can be trusted."""

import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

import mujoco
import numpy as np

from leitai.bench.figure import Figure, Goal
from leitai.bench.series import IN_RANGE, Series
from leitai_agents.control.live import LiveControl
from leitai_agents.physics.fighters import capsules_of
from leitai_agents.planner.rollouts import Start
from leitai_agents.sampler.interface import register_sampler
from leitai_agents.sampler.smc import KdSampler
from leitai_agents.strategy.schema import load_strategy
from leitai_combat.arrays import Floats
from leitai_combat.world.arena import servo_slack, weaken
from leitai_combat.world.scene import STEP, TICK, compile_coarse, compose
from leitai_server.bout import Bout

SCENES = 12
"""Of each bout."""
EVERY = 24
"""Ticks between scenes: a whole number of replans."""
CHECKED = 6
"""Plans of each scene that are simulated in MuJoCo too."""
CHECKED_AT = (0.2, 0.4)


class _Scene(NamedTuple):
    start: Start
    plans: Floats
    """Those that the sampler tried."""
    diverged: int
    seconds: float
    """Of the whole replan, forecasts and sampler included."""


class _Recorder(KdSampler):
    tried: list[tuple[Floats, Floats]]

    def search(self, fitness: Callable[[Floats], Floats], guesses: Floats, budget: int) -> Floats:
        def noted(plans: Floats) -> Floats:
            self.tried.append((plans, fitness(plans)))
            return self.tried[-1][1]

        self.tried = []
        return super().search(noted, guesses, budget)


def measure_rollouts(series: Series) -> Iterator[Figure]:
    """At moments of real bouts with the fighters in range, on the ring and on steps."""
    register_sampler("bench_recorder", _Recorder)
    strategy = load_strategy().changed(sampler={"kind": "bench_recorder"})
    tried, diverged, arenas = 0, 0, ("ring", "steps")
    for done, arena in enumerate(arenas):
        scenes: list[_Scene] = []
        errors: list[Floats] = []
        for played, seed in enumerate(series.seeds, 1):
            bout = Bout([strategy] * 2, series.rules.changed(arena=arena).lasting(3600), seed)
            own = list(_find_scenes(bout))
            scenes, errors = scenes + own, errors + [_hand_errors(bout, scene) for scene in own]
            series.progress(done + played / len(series.seeds), len(arenas))
        pace = float(np.median([len(scene.plans) / scene.seconds for scene in scenes]))
        yield Figure(f"{arena}: rollouts", pace, "a core-second")
        for at, error in zip(CHECKED_AT, 100 * np.concatenate(errors).swapaxes(0, 1), strict=True):
            limit: Goal = ("<=", 1.5) if at == CHECKED_AT[0] else None
            yield Figure(
                f"{arena}: median hand error at {at} s", float(np.median(error)), "cm", limit
            )
            yield Figure(
                f"{arena}: 90th percentile at {at} s", float(np.percentile(error, 90)), "cm"
            )
        tried += sum(len(scene.plans) for scene in scenes)
        diverged += sum(scene.diverged for scene in scenes)
    yield Figure(f"diverged, of {tried} rollouts", 1000 * diverged / tried, "in 1,000", ("<", 1))


def _find_scenes(bout: Bout) -> Iterator[_Scene]:
    agent, found = bout.agents[0], 0
    while found < SCENES and not bout.over:
        for _ in range(EVERY):
            bout.tick()
        seen, saved = bout.observations[0], bout.save()
        if seen.me.distance_to(seen.opponent) < IN_RANGE and agent.prepare(seen):
            start = Start(seen.me.qpos.copy(), seen.me.qvel.copy(), agent.control.snapshot())
            began = time.process_time()
            agent.think(seen, None)
            seconds = time.process_time() - began
            assert agent.planner is not None
            assert isinstance(agent.planner.sampler, _Recorder)
            plans, fitness = map(np.concatenate, zip(*agent.planner.sampler.tried, strict=True))
            found += 1
            yield _Scene(
                start=start, plans=plans, diverged=np.isinf(fitness).sum(), seconds=seconds
            )
        bout.restore(saved)


def _hand_errors(bout: Bout, scene: _Scene) -> Floats:
    """(plan, time, hand): metres from the same fighter, alone, in MuJoCo at the bout's step."""
    agent, start = bout.agents[0], scene.start
    assert agent.planner is not None
    body, rollouts = agent.kind.spec.body, agent.planner.rollouts
    plans = scene.plans[np.linspace(0, len(scene.plans) - 1, CHECKED).astype(int)]
    rollouts.run([start], [plans])
    centres = rollouts.paths[0].parts["centre"][[round(at / TICK) for at in CHECKED_AT]]
    foreseen = np.moveaxis(centres[:, capsules_of(body, body.hands), :, : len(plans)], -1, 0)
    model = compile_coarse(compose([body], bout.rules.ring_size, bout.arena.ground), STEP)
    control, found = LiveControl(agent.kind, agent.control.controls.surface), []
    for plan in plans:
        data = mujoco.MjData(model)
        data.qpos, data.qvel = start.qpos, start.qvel
        control.restore(start.control)
        control.follow(plan)
        strength = float(control.controls.orders["strength"][0, 0])
        for _ in range(round(CHECKED_AT[-1] / STEP)):
            target = control.act(data.qpos, data.qvel)
            weaken(data.qpos, target, strength, servo_slack(body), data.ctrl)
            mujoco.mj_step(model, data)
            if round(data.time, 3) in CHECKED_AT:
                mujoco.mj_kinematics(model, data)
                found.append([data.geom(f"0/{hand}").xpos.copy() for hand in body.hands])
    errors: Floats = np.linalg.norm(foreseen - np.reshape(found, foreseen.shape), axis=3)
    return errors
