import copy
import functools
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import leitai

KINDS = ("graph", "upper_body", "whole_body")
CARRY_ON = (0, 0)


def choose(env, move="carry_on", footwork="auto"):
    return env.action_layout["move"].index(move), env.action_layout["footwork"].index(footwork)


def play(env, action=CARRY_ON, **reset):
    """Every step's return, to the episode's end."""
    env.reset(**reset)
    steps = [env.step(action)]
    while not any(steps[-1][2:4]):
        steps.append(env.step(action))
    return steps


def field(env, observation, name):
    return observation[env.observation_layout[name]]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("actions", KINDS)
def test_gymnasiums_checker_finds_nothing(actions):
    check_env(leitai.gym_env(actions=actions, seconds=2))


@pytest.mark.parametrize("opponent", ["scripted", "balanced"])
def test_a_policy_that_carries_on_plays_the_very_bout_that_guard_would(opponent):
    *_, info = play(leitai.gym_env(opponent, seat=1, seconds=1.5), seed=7)[-1]
    assert info["result"].digest == leitai.fight(opponent, "guard", seed=7, seconds=1.5).digest


def test_one_seed_fixes_a_series_of_different_bouts():
    def digests(seed):
        env = leitai.gym_env(seconds=3)
        return [play(env, seed=one)[-1][4]["result"].digest for one in (seed, None, None)]

    first = digests(1)
    assert first == digests(np.int64(1))
    assert len({*first, *digests(2)}) == 6


def test_rewards_add_up_to_the_lead_and_the_verdict(first_seed):
    env = leitai.gym_env(seconds=10)
    steps = first_seed(
        lambda seed: play(env, seed=seed), lambda steps: steps[-1][4]["result"].winner == 1
    )
    result = steps[-1][4]["result"]
    ours, theirs = (card.score for card in result.fighters)
    assert sum(step[1] for step in steps) == pytest.approx(ours - theirs - 10, abs=0.02)
    events = [event for step in steps for event in step[4]["events"]]
    assert {event for event in events if isinstance(event, leitai.Hit)} == set(result.hits)


def test_a_users_reward_sees_the_step():
    def closing(step):
        apart = [seen.me.distance_to(seen.opponent) for seen in (step.before, step.after)]
        return apart[0] - apart[1]

    env = leitai.gym_env("guard", reward=closing, seconds=2)
    start = field(env, env.reset()[0], "opponent.position")[0]
    steps = play(env)
    end = field(env, steps[-1][0], "opponent.position")[0]
    assert sum(step[1] for step in steps) == pytest.approx(start - end, abs=1e-5)
    assert start - end > 0.3


def test_the_bell_terminates_and_a_step_limit_truncates():
    steps = play(leitai.gym_env(seconds=1, action_repeat=4))
    assert (len(steps), *steps[-1][2:4], steps[-1][4]["time"]) == (13, True, False, 1.0)
    steps = play(leitai.gym_env(seconds=1, max_steps=3))
    assert (len(steps), *steps[-1][2:4]) == (3, False, True)
    assert "result" not in steps[-1][4]


def test_a_chosen_move_is_played():
    env = leitai.gym_env("guard", seconds=2)
    steps = play(env, choose(env, "jab"))
    moves = env.action_layout["move"][1:]
    assert moves[field(env, steps[0][0], "me.move").argmax()] == "jab"
    assert steps[-1][4]["result"].fighters[0].thrown >= 3


@pytest.mark.parametrize("seat", [0, 1])
@pytest.mark.parametrize(("way", "axis", "sign"), [("back", 0, -1), ("left", 1, 1)])
def test_footwork_goes_the_named_way_in_the_frame_of_the_observation(seat, way, axis, sign):
    env = leitai.gym_env("guard", seat=seat, seconds=2)
    steps = play(env, choose(env, footwork=way))
    velocity = np.mean([field(env, step[0], "me.velocity") for step in steps[8:]], axis=0)
    assert sign * velocity[axis] > 0.3 > 2 * abs(velocity[1 - axis])


def test_kicks_are_offered_only_where_the_rules_allow_them():
    def moves(kicks):
        rules = leitai.load_rules().changed(kicks=kicks)
        return set(leitai.gym_env(fighter="kickboxer", rules=rules).action_layout["move"])

    assert moves(False) < moves(True)
    assert all("kick" in move for move in moves(True) - moves(False))


@pytest.mark.parametrize("actions", KINDS[1:])
def test_joint_actions_span_the_limits_about_the_guard(actions):
    seen = []
    env = leitai.gym_env("guard", actions=actions, reward=lambda s: seen.append(s.after.me) or 0)
    names, action = env.action_layout["joints"], np.zeros(env.action_space.shape)
    action[[names.index("left_elbow"), names.index("neck_turn")]] = -1, 7
    env.reset()
    for _ in range(3):
        targets = field(env, env.step(action)[0], "me.targets")
    body = seen[-1].body
    wanted, elbow, neck = body.guard, body.index("left_elbow"), body.index("neck_turn")
    wanted[[elbow, neck]] = body.limits[elbow, 0], body.limits[neck, 1]
    driven = body.indices(names)
    assert len(driven) == len(body.upper if actions == "upper_body" else body.joints)
    assert targets[driven] == pytest.approx(wanted[driven], abs=1e-6)
    assert seen[-1].angle("left_elbow") == pytest.approx(wanted[elbow], abs=0.2)


def test_footwork_keeps_the_upper_body_up_but_nothing_helps_the_whole_body():
    def falls(actions):
        env = leitai.gym_env("guard", actions=actions, seconds=3)
        action = np.full(env.action_space.shape, 0.4)
        return play(env, action)[-1][4]["result"].fighters[0].falls

    assert falls("upper_body") == 0 < falls("whole_body")


def test_both_corners_see_the_same_start():
    red, blue = (leitai.gym_env(seat=seat).reset()[0] for seat in (0, 1))
    assert red == pytest.approx(blue, abs=1e-5)


def test_the_observation_agrees_with_the_fighters():
    seen = []
    env = leitai.gym_env(seconds=2.5, reward=lambda step: seen.append(step.after) or 0)
    observation = play(env, choose(env, "cross", "left"), seed=3)[-6][0]
    get, me, other = functools.partial(field, env, observation), seen[-6].me, seen[-6].opponent
    assert get("bout.clock") == pytest.approx(0.5)
    assert get("opponent.position") == pytest.approx(
        [me.distance_to(other), 0, other.qpos[2]], abs=1e-5
    )
    assert get("opponent.angles") == pytest.approx(other.angles)
    reach = np.linalg.norm(me.place("right_hand") - other.place("head"))
    assert np.linalg.norm(get("me.hands")[3:] - get("opponent.head")) == pytest.approx(reach, 1e-5)
    assert np.linalg.norm(get("bout.centre")) == pytest.approx(np.linalg.norm(me.position))
    assert get("me.orientation")[5] == pytest.approx(me.frame("pelvis")[2, 2])


def test_chosen_fields_come_in_the_order_asked():
    full, some = leitai.gym_env(), leitai.gym_env(observations=["*.hands", "bout.clock"])
    names = ["me.hands", "opponent.hands", "bout.clock"]
    assert list(some.observation_layout) == names
    whole = full.reset()[0]
    assert some.reset()[0].tolist() == [x for name in names for x in field(full, whole, name)]


def test_a_replay_holds_the_one_episode_that_asked_for_it(tmp_path):
    env, path = leitai.gym_env(seconds=1), tmp_path / "one.leitai"
    play(env, choose(env, "jab", "back"), seed=4, options={"replay": path})
    play(env)
    replay = leitai.load_replay(path)
    assert (replay.scene.seed, len(replay.poses)) == (4, 51)
    assert isinstance(replay.events[-1], leitai.Verdict)
    assert [c.order for c in replay.commands] == ["request", "steer"] * 10


def test_a_picture_shows_both_fighters_as_they_move():
    env = leitai.gym_env(render_mode="rgb_array")
    env.reset()
    first = env.render()
    env.step(CARRY_ON)
    assert (first.shape, first.dtype, env.metadata["render_fps"]) == ((360, 480, 3), np.uint8, 10)
    assert (env.render() != first).any()
    red, _, blue = first.astype(int).transpose(2, 0, 1)
    assert min((red - blue > 100)[:, :240].sum(), (blue - red > 100)[:, 240:].sum()) > 100


@pytest.mark.parametrize(("mode", "extra"), [("sync", {}), ("async", {"context": "spawn"})])
def test_a_vector_plays_each_seeds_bout_and_starts_again(mode, extra):
    envs = gymnasium.make_vec("leitai.rl:Leitai-v0", 2, mode, extra, seconds=0.2)
    envs.reset(seed=5)
    steps = [envs.step(np.zeros((2, 2), int)) for _ in range(3)]
    envs.close()
    assert steps[1][2].all()
    assert [result.seed for result in steps[1][4]["result"]] == [5, 6]
    assert steps[2][4]["time"].tolist() == [0, 0]


def test_a_copy_has_the_options_and_leaves_the_episode_alone():
    env = leitai.gym_env(seconds=1)
    env.reset(seed=2)
    theirs = play(copy.deepcopy(env), seed=2)
    assert env.step(CARRY_ON)[0].tolist() == theirs[0][0].tolist()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"opponent": "scriptd"}, "did you mean 'scripted'"),
        ({"opponent": 3}, "a fighter is a strategy"),
        ({"fighter": "whole_body"}, "cannot take over a whole-body planner"),
        ({"actions": "joints"}, "choose from: graph, pose, upper_body, whole_body"),
        ({"action_repeat": 0}, "action_repeat: must be a whole number from 1 to 50"),
        ({"observations": ["me.hand"]}, "did you mean 'me.hands'"),
        ({"observations": "me.hands"}, "observations: must be a list"),
        ({"reward": "points"}, "reward: must be a function"),
        ({"seat": 2}, "seat: must be a whole number from 0 to 1"),
        ({"seconds": float("nan")}, "seconds: must be from"),
        ({"max_steps": 0.5}, "max_steps: must be a whole number"),
        ({"render_mode": "human"}, "choose from: rgb_array"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(leitai.InputError, match=message):
        leitai.gym_env(**options)


@pytest.mark.parametrize(
    ("actions", "action"),
    [("graph", bad) for bad in (1, "jab", (99, 0), (0, -1), (0.5, 0), None)]
    + [("upper_body", [np.nan] * 16), ("whole_body", [0.0])],
)
def test_a_bad_action_is_refused(actions, action):
    env = leitai.gym_env(actions=actions)
    env.reset()
    with pytest.raises(leitai.InputError, match="action: must be"):
        env.step(action)


def test_misuse_is_explained(tmp_path):
    env = leitai.gym_env(seconds=0.1)
    with pytest.raises(leitai.InputError, match="call reset first"):
        env.step(CARRY_ON)
    play(env)
    with pytest.raises(leitai.InputError, match="the episode is over"):
        env.step(CARRY_ON)
    with pytest.raises(leitai.InputError, match="seed: must be"):
        env.reset(seed=-1)
    with pytest.raises(leitai.InputError, match="did you mean 'replay'"):
        env.reset(options={"replays": tmp_path / "x.leitai"})
    with pytest.raises(leitai.InputError, match="there is no folder"):
        env.reset(options={"replay": tmp_path / "missing" / "x.leitai"})
    with pytest.raises(leitai.InputError, match="reward: must return one finite number"):
        play(leitai.gym_env(reward=lambda step: None))


def test_without_the_extra_the_names_load_and_say_what_to_install():
    script = """
import sys
sys.modules["gymnasium"] = sys.modules["pettingzoo"] = None
from leitai import InputError, gym_env, parallel_env
for make in (gym_env, parallel_env):
    try:
        make()
    except InputError as error:
        print(error)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout.count("pip install '.[rl]'") == 2, done.stderr


def test_the_ground_is_sensed_from_the_height_of_the_feet():
    env = leitai.gym_env(rules=leitai.load_rules().changed(arena="platform", ring_size=2.5))
    observation, level = env.reset()[0], leitai.gym_env().reset()[0]
    heights = field(env, observation, "bout.ground").reshape(5, 5)
    assert heights[0] == pytest.approx(-0.6)
    assert heights[1:] == pytest.approx(0)
    assert field(env, observation, "me.head") == pytest.approx(
        field(env, level, "me.head"), abs=0.01
    )
