import numpy as np

import leitai
from leitai_agents.graphs.carriage import motion_of
from leitai_agents.mocap.reference import save_reference
from leitai_agents.mocap.retargeting import retarget
from leitai_combat.body.loading import boxer


def performed(dialect, name):
    graph = leitai.load_graph("boxing")
    move = graph.moves[graph.index(name)]
    return dialect(fps=50, heading=70).text(motion_of(boxer(), move.poses, move.carriage))


def made(clip, **given):
    return leitai.make_graph("test", moves={"mine": {"clip": clip} | given}).moves[0]


def test_a_bvh_file_gives_the_same_move_as_its_reference_motion(dialect, save, tmp_path):
    path = save(performed(dialect, "cross"), "Punch.BVH")
    save_reference(tmp_path / "punch.npz", retarget(path, boxer()).motion)
    direct, retargeted = (
        made(tmp_path / f"punch.{kind}", frames=[2, 25]) for kind in ("bvh", "npz")
    )
    assert (direct.striker, direct.target, direct.ticks) == ("right_hand", "head", 23)
    np.testing.assert_allclose(direct.carriage, retargeted.carriage, atol=0.01)
    np.testing.assert_allclose(direct.poses, retargeted.poses, atol=0.01)


def test_a_file_that_changes_is_retargeted_again(dialect, save):
    strikers = [made(save(performed(dialect, name))).striker for name in ("jab", "cross")]
    assert strikers == ["left_hand", "right_hand"]
