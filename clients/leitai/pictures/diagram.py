"""A control graph as a picture: a row for each move, and a grid of what may follow what.

A fighter's graph is nearly complete, so arrows would be a tangle where a grid stays legible.
"""

from PIL import Image, ImageDraw

from leitai.pictures.lettering import BLOCK, FAINT, HIT, INK, PAPER, Colour, write
from leitai.pictures.strips import filmstrip
from leitai_agents.graphs.graph import ControlGraph, Move
from leitai_combat.body import ROOT_QPOS
from leitai_combat.compiled import Floats
from leitai_combat.scene import TICK, compose

_ROW, _CELL, _NAMES, _TIMELINE, _HEAD, _MARGIN = 72, 24, 170, 460, 150, 16
_STAGES: dict[str, Colour] = {
    "wind-up": (214, 160, 60),
    "action": (214, 70, 60),
    "recovery": (70, 120, 200),
}
_GRID: Colour = (34, 38, 48)


def diagram(graph: ControlGraph) -> Image.Image:
    count = len(graph.moves)
    timeline = _MARGIN + _NAMES + _ROW
    grid = timeline + _TIMELINE + _MARGIN
    sheet = Image.new(
        "RGB", (grid + count * _CELL + _MARGIN, _HEAD + count * _ROW + _MARGIN), PAPER
    )
    _write_key(sheet, graph, grid)
    model, pen = compose([graph.body], None).compile(), ImageDraw.Draw(sheet)
    scale = (_TIMELINE - 70) / max(move.ticks for move in graph.moves)
    for row, move in enumerate(graph.moves):
        top, middle = _HEAD + row * _ROW, _HEAD + row * _ROW + _ROW // 2
        pen.line((_MARGIN, top, sheet.width - _MARGIN, top), _GRID)
        write(sheet, [(move.name, INK)], (_MARGIN, top + 8, _NAMES, 32))
        write(sheet, [(_kind(move), FAINT)], (_MARGIN, top + 38, _NAMES, 22))
        picture = filmstrip(model, [_key_pose(graph, move)], height=2 * _ROW, azimuth=110)
        picture.thumbnail((_ROW, _ROW))
        sheet.paste(picture, (_MARGIN + _NAMES, top + 1))
        _draw_fragments(pen, move, timeline + 8, middle, scale)
        length = (round(timeline + 8 + move.ticks * scale), middle - 12, 60, 24)
        write(sheet, [(f"{move.ticks * TICK:.2f} s", FAINT)], length)
        for column, name in enumerate(graph.names):
            colour = HIT if name == move.next[0] else BLOCK if name in move.next else _GRID
            pen.circle((grid + (column + 0.5) * _CELL, middle), 3 if colour == _GRID else 7, colour)
    return sheet


def _write_key(sheet: Image.Image, graph: ControlGraph, grid: int) -> None:
    fragments = sum(len(move.cuts) for move in graph.moves)
    counts = f"   {len(graph.moves)} moves, {fragments} fragments, {len(graph.rules)} rules"
    write(sheet, [(graph.name, INK), (counts, FAINT)], (0, 14, grid, 44))
    stages = [(f"{name}   ", colour) for name, colour in _STAGES.items()]
    marks = ("a dot: another move may take over   an outline: feedback", FAINT)
    write(sheet, [("Fragments:   ", FAINT), *stages, marks], (0, 72, grid, 26))
    write(
        sheet,
        [("Next:   ", FAINT), ("by default   ", HIT), ("by choice", BLOCK)],
        (0, 100, grid, 26),
    )
    for column, name in enumerate(graph.names):
        label = Image.new("RGB", (_HEAD - 8, _CELL), PAPER)
        write(label, [(name, INK)], (0, 0, *label.size))
        sheet.paste(label.rotate(90, expand=True), (grid + column * _CELL, 4))


def _draw_fragments(
    pen: ImageDraw.ImageDraw, move: Move, left: int, middle: int, scale: float
) -> None:
    for start, end in zip((0, *move.cuts), move.cuts, strict=False):
        stage = sum((start + end) / 2 >= tick for tick in move.action)
        box = (
            left + start * scale,
            middle - 10,
            left + max(end * scale - 2, start * scale),
            middle + 10,
        )
        outline = None if move.feedback is None else INK
        pen.rectangle(box, list(_STAGES.values())[stage], outline, 2)
        if end >= move.leave_from:
            pen.circle((left + end * scale - 1, middle + 19), 3, INK)


def _kind(move: Move) -> str:
    strike = [f"{move.striker} to {move.target}".replace("_", " ")] if move.striker else []
    return ", ".join(strike + ["whole body"] * move.whole_body)


def _key_pose(graph: ControlGraph, move: Move) -> Floats:
    """The pose that is furthest from the guard."""
    qpos = graph.body.standing()
    angles = move.poses if move.reference is None else move.reference[:, ROOT_QPOS:]
    tick = int(((angles - graph.body.guard) ** 2).sum(axis=1).argmax())
    if move.reference is not None:
        qpos[2:ROOT_QPOS] = move.reference[tick, 2:ROOT_QPOS]
    qpos[ROOT_QPOS:] = angles[tick]
    return qpos
