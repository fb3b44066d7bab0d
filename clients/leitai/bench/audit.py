"""Whether bouts repeat exactly, and whether their traces are plain MuJoCo."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import mujoco
import numpy as np

from leitai.bench.figure import Figure
from leitai.bench.series import Series
from leitai.bouts import fight
from leitai_agents.strategy.schema import load_strategy


def measure_audit(series: Series) -> Iterator[Figure]:
    balanced = load_strategy("balanced")
    same, worst = 0, 0.0
    with tempfile.TemporaryDirectory() as folder:
        trace = Path(folder) / "trace.npz"
        for log in series.play(balanced, balanced):
            seed = log.result.seed
            again = fight(balanced, balanced, seed=seed, rules=series.rules, workers=2, trace=trace)
            same += again.digest == log.result.digest
            worst = max(worst, resimulate(trace))
    count = len(series.seeds)
    yield Figure("equal digests on one and two threads", same, f"of {count}", goal=(">=", count))
    yield Figure("largest error of a re-simulated step", worst, goal=("<=", 0))


def resimulate(path: Path) -> float:
    """The largest difference between any row of a trace and one step from the row before."""
    with np.load(path) as file:
        trace = dict(file)
    model = mujoco.MjModel.from_xml_string(str(trace["mjcf"]))
    data, worst = mujoco.MjData(model), 0.0
    for row in np.setdiff1d(np.arange(1, len(trace["time"])), trace["restarts"]):
        for field in ("qpos", "qvel", "qacc_warmstart", "ctrl"):
            getattr(data, field)[:] = trace[field][row - 1]
        mujoco.mj_step(model, data)
        for field in ("qpos", "qvel"):
            worst = max(worst, float(np.abs(getattr(data, field) - trace[field][row]).max()))
    return worst
