"""The plots that `leitai train terrain` keeps up to date."""

import io
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from leitai_agents.training.terrain.run import RunLog
from leitai_combat.files.outputs import replace_file

_CURVES = {"fit": "generator's loss", "track": "tracker's reward"}
_FIGURES = ("tracking success, %", "distance left, m", "penetration, mm", "high-jerk frames, %")


def plot_run(journal: RunLog, out: Path) -> None:
    """Draw the learning curves and each iteration's figures, all from the training ground."""
    laps = [
        (kind, int(at), lap)
        for name, lap in journal.laps.items()
        for kind, _, at in [name.partition(" ")]
        if at.isdecimal()
    ]
    figure = Figure(figsize=(10, 5), layout="constrained")
    panels = list(figure.subplots(2, 3, squeeze=False).T.flat)
    for panel, title in zip(panels, [*_CURVES.values(), *_FIGURES], strict=True):
        for kind, at, lap in laps:
            if _CURVES.get(kind) == title:
                panel.plot(np.linspace(at - 1, at, len(lap.curve)), lap.curve, color="C0")
        if points := [(at, lap.figures[title]) for _, at, lap in laps if title in lap.figures]:
            panel.plot(*zip(*points, strict=True), "o-")
            panel.set_ylim(bottom=0)
        panel.set(title=title, xlabel="iteration", xticks=range(journal.recipe.iterations + 1))
    figure.savefig(file := io.BytesIO(), format="png", dpi=90)
    replace_file(out, file.getvalue())
