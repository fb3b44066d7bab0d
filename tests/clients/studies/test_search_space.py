import numpy as np
import pytest

import leitai
from leitai.studies.editing import Editor
from leitai.studies.search_space import find_dimensions, values_at


def ranges(strategy, *wishes):
    return {one.names: (one.low, one.high) for one in find_dimensions(Editor(strategy), wishes)}


def test_a_usual_range_holds_the_value_and_the_default_and_only_valid_values():
    usual = leitai.load_strategy()
    strategy = usual.changed(weights={"attack": 0.001, "defence": 0}, style={"caution": 0.8})
    found = ranges(strategy, "Weights.Attack", "weights.defence", "style.caution")
    for (low, high), value in zip(found.values(), (0.001, 0, 0.8), strict=True):
        assert low <= value < high
    assert found["weights.attack",][1] > usual.weights["attack"]
    assert 0.85 < found["style.caution",][1] <= 0.9


def test_a_pattern_passes_over_what_cannot_vary_and_whole_numbers_stay_whole():
    editor = Editor(leitai.load_strategy())
    dimensions = find_dimensions(editor, ["planner.*"])
    values = values_at(dimensions, np.full(len(dimensions), 0.37))
    assert "planner.step" not in values
    assert isinstance(values["planner.rollouts_per_second"], int)
    assert editor.edited(values).planner.temperature == values["planner.temperature"]


def test_a_repeated_pose_moves_as_one_within_its_joints_limits(keyed):
    strategy = leitai.load_strategy(keyed / "strategy.toml")
    found = ranges(strategy, "moves.*.keys.*")
    repeated = ("moves.wait.keys.1.left_elbow", "moves.poke.keys.1.left_elbow")
    assert list(found) == [repeated, ("moves.poke.keys.2.left_elbow",)]
    least = np.degrees(strategy.body.limits[strategy.body.joints.index("left_elbow"), 0])
    assert found["moves.poke.keys.2.left_elbow",] == pytest.approx((least, 55), abs=1)


def test_a_name_in_a_key_that_is_no_joint_is_a_length_or_an_angle_by_its_size(keyed):
    (keyed / "moves.toml").write_text(
        "[moves.sway]\nwhole_body = true\ntimes = [0.1, 0.2]\n"
        "keys = [{ root_left = 0.02, root_turn = 10 }, {}]"
    )
    length, angle = ranges(leitai.load_strategy(keyed / "strategy.toml"), "moves.*.keys.*").values()
    assert -0.2 < length[0] < 0.02 < length[1] <= 0.22
    assert angle[1] - angle[0] > 20


@pytest.mark.parametrize(
    ("wish", "cause"),
    [
        ("weights.defense", "did you mean 'weights.defence'"),
        ("graph.rules", "unknown number"),
        ("planner.step", "takes no value near its own"),
        ("style.distance=2:1", "a range is LOW:HIGH"),
        ("style.distance=nan:1", "a range is LOW:HIGH"),
        ("style.caution=0:5", "cannot be 5"),
    ],
)
def test_a_setting_that_cannot_be_searched_is_refused(wish, cause):
    with pytest.raises(leitai.InputError, match=cause):
        ranges(leitai.load_strategy(), wish)
