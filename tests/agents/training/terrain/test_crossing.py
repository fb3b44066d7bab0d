import numpy as np
import pytest

from leitai_agents.footwork.weights import flat_ring_footwork, footwork_of
from leitai_agents.training.simulators import LaneSimulator, MujocoSimulator
from leitai_agents.training.terrain.cleanup import clean_up
from leitai_agents.training.terrain.course import Course, cross, training_courses
from leitai_agents.training.terrain.motions import load_motions, recorded, save_motions
from leitai_agents.training.terrain.run import SHIPPED
from leitai_agents.training.terrain.sensing import locate_soles
from leitai_agents.training.terrain.tracking import correct
from leitai_combat.body.loading import boxer, load_body
from leitai_combat.errors import InputError
from leitai_combat.world.heights import ground_heights

BODY = boxer()
STEPS = [Course(seed) for seed in range(1, 36, 3)]


@pytest.fixture(scope="module")
def runs():
    return cross(BODY, footwork_of(BODY), STEPS, 0.5, MujocoSimulator, 1)


@pytest.fixture(scope="module")
def motions(runs):
    return recorded(runs, STEPS)[:8]


def test_the_shipped_footwork_crosses_steps_that_stop_the_flat_ring_footwork(runs):
    assert {course.kind for course in STEPS} == {"steps"}
    assert runs.finished.sum() >= 8
    assert cross(BODY, flat_ring_footwork(BODY), STEPS, 0.5, MujocoSimulator, 1).finished.sum() <= 3


def test_soles_go_on_the_steps_and_not_through_them(motions):
    for course, qpos, _ in motions:
        soles = locate_soles(BODY, qpos)
        ground = ground_heights(course.ground.terrain, soles[..., 0], soles[..., 1])
        assert np.ptp(ground) > 0.1
        assert np.percentile(soles[..., 2] - ground, 1) > -0.01


def test_no_seed_of_a_bout_or_a_benchmark_gives_training_ground():
    courses = training_courses(200, 0.5, 1.6, np.random.default_rng(0))
    assert min(course.seed for course in courses) >= 2**63
    assert max(course.severity for course in courses) == 1


def test_cleaning_up_pins_planted_feet_to_the_ground_and_lifts_a_sunken_motion(motions):
    sunken = motions[0]._replace(qpos=motions[0].qpos.copy())
    sunken.qpos[:, 2] -= 0.05
    clip = clean_up(sunken, BODY, footwork_of(BODY))
    soles, planted = clip.frames.soles, clip.frames.lifts == 0
    ground = ground_heights(clip.course.ground.terrain, soles[..., 0], soles[..., 1])
    assert (soles[..., 2] - ground).min() > -0.002
    assert np.abs(soles[..., 2] - ground)[planted].max() < 0.002
    slides = np.linalg.norm(np.diff(soles, axis=0), axis=2)[planted[1:] & planted[:-1]]
    assert slides.max() < 1e-9


def test_only_clips_that_physics_can_follow_are_kept(motions):
    footwork = footwork_of(BODY)
    clips = [clean_up(motion, BODY, footwork) for motion in motions]
    racing = clips[0]._replace(roots=clips[0].roots * (12, 12, 1))
    kept, success = correct(BODY, footwork, [racing, *clips[1:]], LaneSimulator, 1)
    assert 0 < success <= 7 / 8
    assert {motion.course for motion in kept} <= {clip.course for clip in clips[1:]}
    assert all(motion.distance_left < 0.8 for motion in kept)


def test_motions_survive_a_file_and_another_body_is_refused(motions, tmp_path):
    save_motions(path := tmp_path / "motions.npz", BODY, motions)
    for one, other in zip(motions, load_motions(path, BODY), strict=True):
        assert one.course == other.course
        assert np.allclose(one.qpos, other.qpos, atol=1e-5)
    with pytest.raises(InputError, match="of the body 'boxer', not of 'giant'"):
        load_motions(path, load_body("giant"))
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(InputError, match="cannot be read as motions"):
        load_motions(path, BODY)


def test_the_shipped_run_ends_in_the_boxers_footwork_and_all_weights_are_small_and_distinct():
    agents = SHIPPED.folder.parents[2]
    *earlier, last = map(SHIPPED.footwork, SHIPPED.iterations())
    assert last == agents / "footwork" / "boxer.npz"
    assert all(path.exists() for path in earlier)
    weights = [path.read_bytes() for path in agents.rglob("*.npz")]
    assert len(set(weights)) == len(weights)
    assert sum(map(len, weights)) < 10e6


@pytest.mark.parametrize("arena", ["slope", "steps", "rough"])
def test_planners_box_on_uneven_ground(new_bout, play, arena):
    cards = []
    for seed in range(3):
        play(bout := new_bout("balanced", "balanced", arena=arena, seed=seed, round_seconds=2.5))
        cards += bout.result(0).fighters
    assert sum(card.landed + card.blocks for card in cards) > 0
    assert sum(card.slips for card in cards) <= 1
