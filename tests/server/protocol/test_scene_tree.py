import mujoco
import pytest

from leitai_combat.body.loading import boxer
from leitai_combat.world.scene import KIT_COLOURS, compose
from leitai_server.protocol.scene_tree import describe_scene_tree


@pytest.fixture(scope="module")
def scene_tree():
    mjcf = compose([boxer(), boxer()], 4.8).to_xml()
    return describe_scene_tree(mujoco.MjModel.from_xml_string(mjcf))


def test_gloves_wear_their_seats_colour(scene_tree):
    shapes = {shape.name: shape for link in scene_tree for shape in link.shapes}
    for seat in (0, 1):
        assert shapes[f"{seat}/left_hand"].rgba[:3] == pytest.approx(KIT_COLOURS[seat])


def test_hidden_geoms_and_planes_are_left_out(scene_tree):
    names = {shape.name for link in scene_tree for shape in link.shapes}
    assert "rope_0_0" in names
    assert not names & {"floor", "ropes_0", "0/thorax"}


def test_parents_come_before_their_children(scene_tree):
    assert all(link.parent < index for index, link in enumerate(scene_tree) if index)
