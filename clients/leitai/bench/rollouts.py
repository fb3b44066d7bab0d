"""Rollouts for each core-second, beside the baseline and its floor; and what they get wrong."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import mujoco
import numpy as np
from threadpoolctl import threadpool_limits

from leitai.bench.baseline import Baseline
from leitai.bench.figure import Figure, Goal
from leitai.bench.series import IN_RANGE, Series
from leitai_agents.control.step import build_control_model, control
from leitai_agents.graphs.feedback import Scratch
from leitai_agents.graphs.player import compile_graph
from leitai_agents.planner.rollouts import Start, part_names
from leitai_agents.sampler.interface import register_sampler
from leitai_agents.sampler.smc import KdSampler
from leitai_agents.strategy.schema import Strategy, load_strategy
from leitai_combat.arrays import Floats
from leitai_combat.body.body import Body
from leitai_combat.rules import Rules
from leitai_combat.world.arena import weaken
from leitai_combat.world.scene import STEP, TICK, compile_coarse, compose
from leitai_server.bout import Bout

BOUTS = 10
SCENES = 12
"""Of each bout."""
EVERY = 24
"""Ticks between scenes: a whole number of replans."""
CHECKED = 6
"""Plans of each scene that are simulated at the bout's step too."""
CHECKED_AT = (0.2, 0.4)


class _Scene(NamedTuple):
    saved: bytes
    starts: list[Start]
    plans: list[Floats]
    """Those that each fighter's sampler tried."""


class _Recorder(KdSampler):
    tried: list[Floats]

    def search(self, fitness: Callable[[Floats], Floats], guesses: Floats, budget: int) -> Floats:
        def noted(plans: Floats) -> Floats:
            self.tried.append(plans.copy())
            return fitness(plans)

        self.tried = []
        return super().search(noted, guesses, budget)


def measure_rollouts(series: Series) -> Iterator[Figure]:
    """Ours is charged for a whole replan, forecasts and sampler included, and credited only with
    the plans that it tried. The four take turns at each scene, so that noise falls on all."""
    balanced, rules = load_strategy(), series.rules.lasting(3600)
    scenes = [one for seed in series.seeds[:BOUTS] for one in _find_scenes(balanced, rules, seed)]
    ours, whole = (Bout([one, one], rules) for one in (balanced, unsimplified(balanced)))
    body, count = ours.arena.seats[0].body, len(scenes[0].plans[0])
    steps = round(balanced.planner.horizon / TICK)
    baseline = Baseline(body, balanced.load_graph(), rules.ring_size, count, steps)
    seconds = []
    with threadpool_limits(1):
        for scene in scenes[:1] + scenes:  # the first loads the compiled code
            row = [_replan(ours, scene), _replan(whole, scene)]
            row.append(_timed(partial(baseline.score, scene.starts, scene.plans)))
            seconds.append([*row, _timed(partial(baseline.floor, scene.starts))])
            series.progress(len(seconds), len(scenes) + 1)
    times = np.array(seconds[1:])
    names = ("ours", "ours, unsimplified", "the baseline", "the floor")
    for name, column in zip(names, times.T, strict=True):
        yield Figure(f"rollouts of {name}", count / float(column.mean()), "a core-second")
    for name, column, goal in (("baseline", 2, 3), ("floor", 3, 1)):
        low, median, high = np.percentile(times[:, column] / times[:, 0], [10, 50, 90]).tolist()
        yield Figure(f"ours over the {name}", median, "x", (">=", goal))
        yield Figure(f"over the {name}, 10th percentile of scenes", low, "x")
        yield Figure(f"over the {name}, 90th percentile of scenes", high, "x")
    errors = 100 * np.concatenate([_hand_errors(ours, body, scene) for scene in scenes])
    for at, error in zip(CHECKED_AT, np.moveaxis(errors, 1, 0), strict=True):
        limit: Goal = ("<", 3.0) if at == CHECKED_AT[0] else None
        yield Figure(f"median hand error at {at} s", float(np.median(error)), "cm", limit)
        yield Figure(f"90th percentile at {at} s", float(np.percentile(error, 90)), "cm")


def unsimplified(strategy: Strategy) -> Strategy:
    """With legs and contacts through the whole of each rollout."""
    return strategy.changed(planner={"detail": strategy.planner.horizon})


def _find_scenes(strategy: Strategy, rules: Rules, seed: int) -> list[_Scene]:
    """Moments of a real bout at which the fighters are in range and about to replan."""
    register_sampler("bench_recorder", _Recorder)
    bout = Bout([strategy.changed(sampler={"kind": "bench_recorder"})] * 2, rules, seed)
    scenes: list[_Scene] = []
    while len(scenes) < SCENES:
        seen, saved = bout.observations[0], bout.save()
        states = zip(seen.fighters, bout.agents, strict=True)
        starts = [
            Start(one.qpos.copy(), one.qvel.copy(), agent.intent().motor) for one, agent in states
        ]
        bout.tick()
        if seen.boxing and seen.me.distance_to(seen.opponent) < IN_RANGE:
            samplers = [agent.planner and agent.planner.sampler for agent in bout.agents]
            plans = [np.concatenate(one.tried) for one in samplers if isinstance(one, _Recorder)]
            scenes.append(_Scene(saved, starts, plans))
        for _ in range(EVERY - 1):
            bout.tick()
    return scenes


def _timed(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def _replan(bout: Bout, scene: _Scene) -> float:
    bout.restore(scene.saved)
    agent, seen = bout.agents[0], bout.observations[0]
    if not agent.prepare(seen):
        raise RuntimeError("no replan is due in this scene")
    return _timed(partial(agent.think, seen, None))


def _hand_errors(bout: Bout, body: Body, scene: _Scene) -> Floats:
    """(plan, time, hand): metres from the same fighter, alone, simulated in full at 5 ms."""
    agent, start = bout.agents[0], scene.starts[0]
    assert agent.planner is not None
    plans = scene.plans[0][np.linspace(0, len(scene.plans[0]) - 1, CHECKED).astype(int)]
    (paths,) = agent.planner.rollouts.run([start], [plans])
    hands = [part_names(body).index(hand) for hand in body.hands]
    foreseen = paths.centres[:, [round(at / TICK) for at in CHECKED_AT]][:, :, hands]
    model, scratch = compile_coarse(compose([body], bout.rules.ring_size), STEP), Scratch(body)
    rig, found = build_control_model(body, compile_graph(agent.graph), scratch), []
    for plan in plans:
        data, motors = mujoco.MjData(model), start.motors.copy()
        data.qpos, data.qvel = start.qpos, start.qvel
        for step in range(round(CHECKED_AT[-1] / STEP)):
            control(rig, motors, plan, step * STEP, STEP, data.qpos, data.qvel)
            weaken(data.qpos, motors["targets"][0], motors["strength"][0], data.ctrl)
            mujoco.mj_step(model, data)
            if round(data.time, 3) in CHECKED_AT:
                mujoco.mj_kinematics(model, data)
                found.append([data.geom(f"0/{hand}").xpos.copy() for hand in body.hands])
    errors: Floats = np.linalg.norm(foreseen - np.reshape(found, foreseen.shape), axis=3)
    return errors
