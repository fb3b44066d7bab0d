"""Showing what was learned: the robustness report, and a filmstrip of reference and simulation."""

import io
from pathlib import Path

import numpy as np
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from leitai.render import filmstrip
from leitai_agents.training.samcon.robustness import SECONDS, WALKS, RobustnessReport
from leitai_agents.training.samcon.trials import PUSH_SECONDS
from leitai_combat.body.body import Body
from leitai_combat.body.kinematics import carried
from leitai_combat.files.outputs import replace_file
from leitai_combat.world.scene import TICK, compose

COLUMNS, MOVES, HEIGHT = 8, 4, 240
"""The filmstrip shows this many of the longest moves, in frames this many pixels high."""


def print_report(report: RobustnessReport) -> None:
    table = Table("move", "upright", "hand and foot error", box=box.SIMPLE_HEAD)
    for move in report.moves:
        error = f"{100 * move.error:.1f} cm" if move.plays else "never reached"
        table.add_row(Text(move.name), f"{move.upright} of {move.plays}", error)
    Console().print(table)
    print(f"Of {WALKS} random walks of {SECONDS:g} s from perturbed starts, these stay upright:")
    print(f"  {report.calm:4.0%} left alone")
    for newtons, share in report.pushed.items():
        print(f"  {share:4.0%} pushed with {newtons:g} N for {PUSH_SECONDS:g} s, in any move")
    print(f"  {report.without_feedback:4.0%} with the feedback off")


def draw_report(report: RobustnessReport, body: Body, path: Path) -> None:
    plays = {move.name: move.typical for move in report.moves if move.typical}
    longest = sorted(plays, key=lambda name: -len(plays[name].reference))[:MOVES]
    frames, captions = [], []
    for name in (name for name in plays if name in longest):
        reference, simulated, _ = plays[name]
        ticks = np.linspace(0, len(simulated) - 1, COLUMNS).round().astype(int)
        for label, motion in ((name, reference), ("simulated", simulated)):
            frames += list(carried(motion[ticks], reference[0], body.standing()))
            captions += [label, *(f"{tick * TICK:.2f} s" for tick in ticks[1:])]
    model = compose([body], None).compile()
    file = io.BytesIO()
    filmstrip(model, frames, captions, columns=COLUMNS, height=HEIGHT, azimuth=90).save(file, "PNG")
    replace_file(path, file.getvalue())
