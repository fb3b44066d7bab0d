"""A control graph as a picture: a row for each move, a grid of what may follow it, and the rules.

A fighter's graph is nearly complete, so arrows would be a tangle where a grid stays legible.
"""

import math
from functools import cache

import mujoco
from PIL import Image, ImageDraw

from leitai.render.camera import place_cameras
from leitai.render.lettering import Line, write
from leitai.render.renderer import Renderer
from leitai.render.shots import Shot
from leitai.render.style import Colour, PictureStyle, Theme
from leitai_agents.graphs.graph import ControlGraph, Move
from leitai_agents.graphs.rules import Rule
from leitai_combat.arrays import Floats
from leitai_combat.body.body import ROOT_QPOS
from leitai_combat.world.scene import TICK, compose

_MARGIN, _HEAD, _ROW, _LINE, _CELL = 28, 170, 96, 30, 26
_PICTURE, _NAMES, _TIMELINE = 130, 200, 500
_TIMELINE_LEFT = _MARGIN + _PICTURE + _NAMES
_GRID_LEFT = _TIMELINE_LEFT + _TIMELINE
_STAGES: dict[str, Colour] = {
    "wind-up": (214, 160, 60),
    "action": (214, 70, 60),
    "recovery": (70, 120, 200),
}
_CLOSE_UP = 1.7


def diagram(graph: ControlGraph, theme: Theme) -> Image.Image:
    bottom = _HEAD + len(graph.moves) * _ROW
    size = (_GRID_LEFT + len(graph.moves) * _CELL, bottom + (len(graph.rules) + 1) * _LINE)
    sheet = Image.new("RGB", (size[0] + _MARGIN, size[1]), theme.paper)
    _write_key(sheet, graph, theme)
    model, pen = compose([graph.body], None).compile(), ImageDraw.Draw(sheet)
    scale = (_TIMELINE - 90) / max(move.ticks for move in graph.moves)
    ruling = tuple((4 * a + b) // 5 for a, b in zip(theme.paper, theme.faint, strict=True))
    for row, move in enumerate(graph.moves):
        top, middle = _HEAD + row * _ROW, _HEAD + row * _ROW + _ROW // 2
        sheet.paste(_portrait(model, graph, move, theme), (_MARGIN, top))
        pen.line((_MARGIN, top, size[0], top), ruling)
        left, kind = _MARGIN + _PICTURE + 12, _kind(move)
        write(sheet, [(move.name, theme.ink)], (left, middle - 18 - 12 * bool(kind), 180, 36), 0)
        write(sheet, [(kind, theme.faint)], (left, middle + 4, 180, 26), 0)
        _draw_fragments(sheet, move, middle, scale, theme)
        for column, name in enumerate(graph.names):
            centre = (_GRID_LEFT + column * _CELL + _CELL // 2, middle)
            if name in move.next:
                _dot(sheet, centre, *((8, theme.hit) if name == move.next[0] else (5, theme.block)))
    pen.line((_MARGIN, bottom, size[0], bottom), ruling)
    for row, rule in enumerate(graph.rules):
        box = (_MARGIN, bottom + _LINE // 2 + row * _LINE, size[0] - _MARGIN, _LINE)
        write(sheet, _in_words(rule, theme), box, 0)
    return sheet


def _write_key(sheet: Image.Image, graph: ControlGraph, theme: Theme) -> None:
    ink, faint = theme.ink, theme.faint
    fragments = sum(len(move.cuts) for move in graph.moves)
    counts = f"    {len(graph.moves)} moves, {fragments} fragments, {len(graph.rules)} rules"
    write(sheet, [(graph.name, ink), (counts, faint)], (_MARGIN, 16, _GRID_LEFT - _MARGIN, 52), 0)
    stages = [(f"{name}   ", colour) for name, colour in _STAGES.items()]
    followers = [("by default   ", theme.hit), ("by choice", theme.block)]
    key: list[Line] = [
        [("A box is a fragment of a move's   ", faint), *stages],
        [("It is outlined if it has feedback. At a dot, another move may take over.", faint)],
        [("The grid shows what follows   ", faint), *followers],
    ]
    for row, line in enumerate(key):
        write(sheet, line, (_MARGIN, 72 + 28 * row, _GRID_LEFT - _MARGIN, 28), 0)
    for column, name in enumerate(graph.names):
        label = Image.new("RGB", (_HEAD - 16, _CELL), theme.paper)
        write(label, [(name, ink)], (0, 0, *label.size), 0)
        sheet.paste(label.rotate(90, expand=True), (_GRID_LEFT + column * _CELL, 6))


def _draw_fragments(
    sheet: Image.Image, move: Move, middle: int, scale: float, theme: Theme
) -> None:
    pen, outline = ImageDraw.Draw(sheet), None if move.feedback is None else theme.ink
    for start, end in zip((0, *move.cuts), move.cuts, strict=False):
        stage = sum((start + end) / 2 >= tick for tick in move.action)
        left, right = (_TIMELINE_LEFT + round(tick * scale) for tick in (start, end))
        box = (left, middle - 12, max(right - 3, left), middle + 12)
        pen.rectangle(box, list(_STAGES.values())[stage], outline, 2)
        if end >= move.leave_from:
            _dot(sheet, (right - 1, middle + 21), 3, theme.ink)
    length = [(f"{move.ticks * TICK:.2f} s", theme.faint)]
    write(sheet, length, (_TIMELINE_LEFT + round(move.ticks * scale) + 10, middle - 13, 70, 26), 0)


def _dot(sheet: Image.Image, centre: tuple[int, int], radius: int, colour: Colour) -> None:
    sheet.paste(colour, (centre[0] - radius, centre[1] - radius), _disc(radius))


@cache
def _disc(radius: int) -> Image.Image:
    large = Image.new("L", (16 * radius,) * 2)
    ImageDraw.Draw(large).ellipse((0, 0, 16 * radius - 1, 16 * radius - 1), 255)
    return large.reduce(8)


def _kind(move: Move) -> str:
    strike = [f"{move.striker} to {move.target}".replace("_", " ")] if move.striker else []
    return ", ".join(strike + ["whole body"] * move.whole_body)


def _in_words(rule: Rule, theme: Theme) -> Line:
    conditions = [
        f"{sense} {sign} {bound:g}"
        for sense, bounds in rule.when.items()
        for sign, bound in ((">", bounds.above), ("<", bounds.below))
        if math.isfinite(bound)
    ]
    clauses = [
        f"during {' or '.join(rule.during)}" if rule.during else "",
        f"when {' and '.join(conditions)}" if conditions else "",
        f"{rule.rate:g} times a second" if rule.rate else "",
    ]
    why = ", ".join(filter(None, clauses)) or "at once"
    return [(", ".join(rule.then), theme.ink), (f"    {why}", theme.faint)]


def _portrait(model: mujoco.MjModel, graph: ControlGraph, move: Move, theme: Theme) -> Image.Image:
    zoom = 1 if move.whole_body or move.carriage is not None else _CLOSE_UP
    style = PictureStyle(height=_ROW, width=_PICTURE, zoom=zoom, theme=theme)
    renderer, qpos = Renderer(model, theme), _key_pose(graph, move)
    return renderer.draw(Shot(qpos), *place_cameras(*renderer.extents([qpos]), style))


def _key_pose(graph: ControlGraph, move: Move) -> Floats:
    """The pose that is furthest from the guard."""
    angles = move.poses if move.reference is None else move.reference[:, ROOT_QPOS:]
    qpos = move.pose_at(graph.body, int(((angles - angles[0]) ** 2).sum(axis=1).argmax()))
    qpos[:2] = 0
    return qpos
