import numpy as np
import pytest

from leitai.bench import measure
from leitai.bench.series import Series
from leitai.bench.training import tracking
from leitai_agents.graphs.authoring import load_graph
from leitai_agents.graphs.carriage import motion_of
from leitai_agents.mocap.reference import ReferenceMotion, save_reference
from leitai_combat.body.loading import boxer
from leitai_combat.errors import InputError
from leitai_combat.world.scene import TICK

SERIES = Series(range(1), 1, 1, lambda *_: None)


def test_shipped_moves_and_each_kind_of_clip_are_reported_apart(tmp_path, monkeypatch):
    monkeypatch.setattr(tracking, "AFTER", 10)
    body, graph = boxer(), load_graph("boxing")
    cross = graph.moves[graph.index("cross")]
    for name, count in (("Boxing", 2), ("karate", 1)):
        qpos = np.tile(motion_of(body, cross.poses, cross.carriage), (count, 1))
        motion = ReferenceMotion(body.name, body.joints, "", TICK * np.arange(len(qpos)), qpos)
        save_reference(tmp_path / f"{name}.npz", motion)
    figures = {figure.name: figure.value for figure in measure("tracking", SERIES, None, tmp_path)}
    assert figures["boxing clips: strikes and combinations"] == 2
    assert figures["other clips: strikes and combinations"] == 1
    for group in ("kickboxing", "southpaw", "boxing clips", "other clips"):
        assert 0 < figures[f"{group}: hand error"] < 20
    assert figures["boxing clips: end upright"] == 100


def test_a_folder_with_no_clips_is_refused(tmp_path):
    with pytest.raises(InputError, match="is not a folder with"):
        measure("tracking", SERIES, None, tmp_path)
