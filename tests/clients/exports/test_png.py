"""Filmstrips and diagrams."""

import os
import subprocess
import sys

import numpy as np
from PIL import Image

from leitai import export, load_graph, load_replay
from leitai.cli import main
from leitai.render.style import DARK, LIGHT


def pixels(path):
    with Image.open(path) as picture:
        return np.asarray(picture.convert("RGB")).astype(int)


def showing(colour, path):
    return np.abs(pixels(path) - colour).max(axis=2) < 25


def cells_showing(colour, path, count):
    """Which of a one-row strip's frames have `colour` in their upper half."""
    found = np.array_split(showing(colour, path), 2)[0].any(axis=0)
    return [index for index, cell in enumerate(np.array_split(found, count)) if cell.any()]


def test_the_default_strip_marks_the_hit_in_its_impact_frame_alone(bout, tmp_path):
    assert cells_showing(DARK.hit, export(bout, tmp_path / "a.png", height=200), 6) == [3]


def test_given_times_are_drawn_in_order_and_a_block_has_its_own_colour(bout, tmp_path):
    path = export(load_replay(bout), str(tmp_path / "a.PNG"), times=[2.0, 1.0, 0.6], height=200)
    assert (cells_showing(DARK.hit, path, 3), cells_showing(DARK.block, path, 3)) == ([0], [2])


def test_a_bout_without_a_blow_is_shown_whole(write_bout, tmp_path):
    quiet = write_bout(tmp_path / "quiet.leitai", ())
    default = export(quiet, tmp_path / "a.png", frames=3, height=96)
    whole = export(quiet, tmp_path / "b.png", times=[0, 2.5, 5], height=96)
    assert default.read_bytes() == whole.read_bytes()


def test_a_figure_for_print_is_white_bare_and_of_the_size_asked(bout, tmp_path):
    path = tmp_path / "a.png"
    look = ["--theme", "light", "--no-labels", "--no-marks", "--elevation", "-20"]
    main(
        ["export", str(bout), str(path), "--times", "1", "2", "--width=150", "--height=200", *look]
    )
    assert pixels(path).shape == (200 + 2 * 4, 2 * 150 + 3 * 4, 3)
    assert (pixels(path)[:8] == 255).mean() > 0.9
    assert not showing(LIGHT.hit, path).any()


def test_a_trail_is_drawn_where_the_jab_has_been(bout, tmp_path):
    plain, trailed = (
        pixels(export(bout, tmp_path / "a.png", times=[2.3], height=200, labels=False, trails=span))
        for span in (0, 0.4)
    )
    rows, columns = np.nonzero((trailed - plain)[..., 0] > 60)
    assert np.ptp(columns) > 15
    assert rows.max() < 80


def test_a_diagram_has_a_mark_for_each_edge_of_the_graph(tmp_path):
    graph, path = load_graph("templates"), tmp_path / "a.png"
    main(["export", "templates", str(path)])
    grid = showing(DARK.block, path)[170:, 850:]
    rows = np.diff(grid.any(axis=1).astype(int)).clip(0).nonzero()[0] + 3
    dots = [np.diff(grid[row].astype(int)).clip(0).sum() for row in rows]
    assert dots == [len(move.next) - 1 for move in graph.moves if len(move.next) > 1]


def test_no_graphics_library_is_needed(bout, tmp_path):
    script = "import sys; from leitai import export; export(*sys.argv[1:], frames=1)"
    command = [sys.executable, "-c", script, bout, tmp_path / "a.png"]
    subprocess.run(command, env=os.environ | {"MUJOCO_GL": "disable", "DISPLAY": ""}, check=True)
    assert cells_showing(DARK.hit, tmp_path / "a.png", 1) == [0]
