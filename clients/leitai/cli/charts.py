"""The plots that `leitai train terrain` keeps up to date."""

import io
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from leitai_agents.training.terrain.run import RunLog
from leitai_combat.files.outputs import replace_file

_CURVES = {"fit": "generator's loss", "track": "tracker's reward"}
_METRICS = ("tracking success, %", "distance left, m", "penetration, mm", "high-jerk frames, %")


def plot_run(log: RunLog, out: Path) -> None:
    """Draw the learning curves and each iteration's metrics, all from the training ground."""
    stages = [
        (kind, int(at), stage)
        for name, stage in log.stages.items()
        for kind, _, at in [name.partition(" ")]
        if at.isdecimal()
    ]
    figure = Figure(figsize=(10, 5))
    figure.subplots_adjust(left=0.06, right=0.98, bottom=0.1, top=0.94, wspace=0.25, hspace=0.5)
    panels = list(figure.subplots(2, 3, squeeze=False).T.flat)
    for panel, title in zip(panels, [*_CURVES.values(), *_METRICS], strict=True):
        for kind, at, stage in stages:
            if _CURVES.get(kind) == title:
                panel.plot(np.linspace(at - 1, at, len(stage.curve)), stage.curve, color="C0")
        if points := [
            (at, stage.metrics[title]) for _, at, stage in stages if title in stage.metrics
        ]:
            panel.plot(*zip(*points, strict=True), "o-")
            panel.set_ylim(bottom=0)
        panel.set(title=title, xlabel="iteration", xticks=range(log.recipe.iterations + 1))
    figure.savefig(file := io.BytesIO(), format="png", dpi=90)
    replace_file(out, file.getvalue())
