import pytest
from msgspec.structs import replace

from leitai_combat.body.loading import boxer
from leitai_combat.refereeing.arms import find_arm
from leitai_combat.refereeing.clean import Delivery, cleanness
from leitai_combat.rules import load_rules

HITS = load_rules().hits
CROSS = Delivery(speed=8, drive=0.25, alignment=0.9, stamina=0.8, two_handed=False, spoiled=False)


def test_a_fast_straight_punch_with_weight_behind_it_counts_whole():
    assert cleanness(CROSS, HITS) == (1, None)


@pytest.mark.parametrize(
    ("change", "share", "flaw"),
    [
        ({"speed": 3.5}, 0.25, "soft"),
        ({"drive": 0.05}, HITS.arm_punch, "arm_punch"),
        ({"alignment": 0.0}, HITS.slap, "slap"),
        ({"stamina": 0.1}, 0.2, "tired"),
        ({"two_handed": True}, 0, "two_handed"),
        ({"spoiled": True}, HITS.spoiled, "spoiled"),
        ({"spoiled": True, "speed": 3.5}, HITS.spoiled / 4, "soft"),
        ({"speed": 6.3}, 0.81, None),
    ],
)
def test_each_flaw_takes_its_share_and_the_worst_is_named(change, share, flaw):
    assert cleanness(replace(CROSS, **change), HITS) == (pytest.approx(share), flaw)


def test_the_rules_can_turn_every_flaw_off():
    off = {"full_speed": 0, "full_stamina": 0, "arm_punch": 1, "slap": 1, "two_handed": 1}
    worst = Delivery(speed=1, drive=0, alignment=-1, stamina=0, two_handed=True, spoiled=True)
    assert cleanness(worst, load_rules().changed(hits=off | {"spoiled": 1}).hits) == (1, None)


def test_shoulder_and_elbow_are_found_from_the_lengths():
    shoulder, elbow = (boxer().joints[joint] for joint in find_arm(boxer(), "right_hand"))
    assert (shoulder.startswith("right_shoulder"), elbow) == (True, "right_elbow")
