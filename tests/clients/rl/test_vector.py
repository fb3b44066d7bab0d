import copy
from itertools import product

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.wrappers.vector import DictInfoToList, NormalizeObservation, RecordEpisodeStatistics

import leitai
from leitai import Fall, Foul, Hit, Restart

KINDS = ("graph", "pose", "upper_body", "whole_body")


def rules(**changes):
    return leitai.load_rules().changed(**changes)


def choose(env, move="carry_on", footwork="auto"):
    return env.action_layout["move"].index(move), env.action_layout["footwork"].index(footwork)


def play(env, action, steps, seed=0):
    """The returns of so many steps, with one action in every row."""
    env.reset(seed=seed)
    return [env.step(np.tile(action, (env.num_envs, 1))) for _ in range(steps)]


def events_of(steps, kind, row=0):
    return [event for *_, info in steps for event in info["events"][row] if isinstance(event, kind)]


def both(action, steps, **options):
    """Each engine's observations, rewards and events, for one episode under the same actions."""
    single, vector = leitai.gym_env(**options), leitai.vector_env(1, **options)
    assert vector.observation_layout == single.observation_layout
    assert vector.action_layout == single.action_layout
    assert vector.single_action_space == single.action_space
    real, lanes = [(single.reset(seed=0)[0], 0, ())], [(vector.reset(seed=0)[0][0], 0, ())]
    for step in range(steps):
        seen, reward, *_, info = single.step(chosen := action(single, step))
        real.append((seen, reward, info["events"]))
        seen, reward, *_, info = vector.step([chosen])
        lanes.append((seen[0], reward[0], info["events"][0]))
    return single.observation_layout, real, lanes


def called(steps, kind):
    return [event for *_, events in steps for event in events if isinstance(event, kind)]


class FirstRow(gymnasium.Env):
    def __init__(self, vector):
        self.vector, self.action_space = vector, vector.single_action_space
        self.observation_space = vector.single_observation_space

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        seen, infos = self.vector.reset(seed=seed, options=options)
        return seen[0], infos[0]

    def step(self, action):
        seen, rewards, terminated, truncated, infos = self.vector.step([action] * 2)
        return seen[0], float(rewards[0]), bool(terminated[0]), bool(truncated[0]), infos[0]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("actions", KINDS)
def test_gymnasiums_checker_finds_nothing_in_a_row(actions):
    vector = leitai.vector_env(2, actions=actions, random_starts=True)
    check_env(FirstRow(DictInfoToList(vector)), skip_render_check=True)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_it_ends_and_begins_episodes_as_gymnasiums_own_vector_does(mode):
    options = {"seconds": 0.3, "action_repeat": 4, "opponent": "guard"}
    ours = gymnasium.make_vec(
        "leitai.rl:Leitai-v0", 3, "vector_entry_point", autoreset_mode=mode, **options
    )
    theirs = gymnasium.make_vec("Leitai-v0", 3, "sync", {"autoreset_mode": mode}, **options)
    assert ours.metadata["autoreset_mode"] is theirs.metadata["autoreset_mode"]
    for one, other in zip(play(ours, (0, 0), 10), play(theirs, (0, 0), 10), strict=True):
        assert one[0] in ours.observation_space
        assert one[0][:, 0] == pytest.approx(other[0][:, 0])
        assert data_equivalence(one[1:4], other[1:4])
        assert one[4].keys() == other[4].keys() - {"seed", "_seed"}
        assert one[4]["time"].tolist() == other[4]["time"].tolist()
        if "final_obs" in one[4]:
            assert one[4]["final_obs"][2][0] == 0
            assert one[4]["final_info"]["result"][2].reason == "draw"


def test_gymnasiums_wrappers_take_it():
    env = NormalizeObservation(RecordEpisodeStatistics(leitai.vector_env(3, max_steps=2)))
    *_, terminated, truncated, info = play(env, (0, 0), 2)[-1]
    assert (info["episode"]["l"].tolist(), terminated.any(), truncated.all()) == ([2] * 3, 0, 1)


def test_a_seed_fixes_every_episode_whatever_the_threads_and_what_came_before():
    def run(env, seed):
        return np.array([step[0] for step in play(env, (2, 0), 12, seed)])

    one, two = (leitai.vector_env(20, seconds=0.8, random_starts=True, threads=n) for n in (1, 2))
    first = run(one, 1)
    assert not np.array_equal(first, run(two, 2))
    assert np.array_equal(first, run(two, 1))
    assert np.array_equal(first, run(copy.deepcopy(two), 1))


@pytest.mark.parametrize(
    "options",
    [
        *({"actions": kind} for kind in KINDS),
        {"fighter": "giant", "seat": 1},
        {"rules": rules(arena="platform", ring_size=2.5, rounds=2)},
    ],
)
def test_every_field_follows_that_of_a_real_bout(options):
    def act(env, step):
        if "move" in env.action_layout:
            return choose(env, "jab", "left")
        return 0.15 * np.sin(np.arange(*env.action_space.shape) + step)

    layout, real, lanes = both(act, 3, opponent="guard", **options)
    assert lanes[0][0] == pytest.approx(real[0][0], abs=1e-4)
    for name, place in layout.items():
        if not name.endswith(("rates", "spin", "velocity", "velocities")):
            assert lanes[-1][0][place] == pytest.approx(real[-1][0][place], abs=0.12), name


@pytest.mark.parametrize("arena", ["ring", "steps"])
def test_it_observes_a_state_exactly_as_a_bout_would(arena):
    env = leitai.vector_env(4, seat=1, random_starts=True, rules=rules(arena=arena))
    seen = play(env, choose(env, "cross", "forward_left"), 17)[-1][0]
    for row in range(4):
        bout = env._show(row)
        bout.observations = bout.referee.observe()
        real = env.learner.encoder.encode(bout.sight(1))
        for name in env.observation_layout.keys() - {"me.move", "me.targets"}:
            place = env.observation_layout[name]
            assert seen[row, place] == pytest.approx(real[place], abs=1e-3), name


def test_an_unsteered_fighter_steps_as_it_would_in_a_bout():
    env = leitai.vector_env(
        16, "guard", action_repeat=1, random_starts=True, rules=rules(start_distance=0.8)
    )
    env.reset(seed=0), env.action_space.seed(0)
    kind, route = env._duels.kinds[0], env._duels._packs[0].fighters[0].controls.route["value"]
    ways, moves = set(), env.observation_layout["me.move"]
    for _ in range(30):
        actions = env.action_space.sample() * [1, 0]
        playing = [env.step(actions)[0] for _ in range(3)][-1][:, moves].argmax(axis=1)
        seen = [env._duels.show(row).observe()[0] for row in range(16)]
        env.step(actions)
        for row, move in enumerate(playing):
            plan = kind.unplanned(
                seen[row], kind.graph.moves[move], env.learner.fighter.style.distance
            )
            assert route[:, row] == pytest.approx(plan, abs=1e-6)
            ways.add(np.sign(plan[1] - kind.graph.moves[move].step[0]))
    assert ways == {-1, 0, 1}


def test_blows_score_hurt_and_tire_as_in_a_real_bout():
    moves, tallies = ("jab", "cross", "left_hook", "body_jab", "body_cross", "body_hook"), []
    for move, apart in product(moves, (0.85, 0.9, 0.95)):
        close = rules(start_distance=apart, hits={"full_speed": 8}, stamina={"steady_power": 3})

        def act(env, step, move=move):
            return choose(env, move if step == 4 else "carry_on")

        layout, *engines = both(act, 12, opponent="guard", rules=close)
        tallies.append([])
        for steps in engines:
            end = {name: steps[-1][0][place][0] for name, place in layout.items()}
            blows = called(steps, Hit | leitai.Block)
            assert sum(reward for _, reward, _ in steps) == pytest.approx(
                end["bout.lead"], abs=0.01
            )
            lost = [1 - end["opponent.health"], 1 - end["me.stamina"]]
            tallies[-1].append([end["bout.lead"], *lost, sum(blow.speed for blow in blows)])
    real, lanes = np.sum(tallies, axis=0)
    assert real.min() > 0
    assert lanes == pytest.approx(real, rel=0.3)


@pytest.mark.parametrize(
    ("footwork", "move", "fouls"),
    [
        ("back", "carry_on", {"flee_seconds": 1}),
        ("forward", "carry_on", {"hug_distance": 2, "hug_seconds": 0.9}),
        ("auto", "jab", {"flail_rate": 0, "flail_throws": 2}),
    ],
)
def test_fouls_are_called_as_in_a_real_bout(footwork, move, fouls):
    still = leitai.load_strategy("guard").changed(style={"distance": 1.35})
    options = {"opponent": still, "rules": rules(fouls=fouls | {"limit": 99}, start_distance=1.35)}
    _, *engines = both(lambda env, _: choose(env, move, footwork), 16, **options)
    real, lanes = (called(steps, Foul)[0] for steps in engines)
    assert (lanes.seat, lanes.offence) == (real.seat, real.offence)
    assert lanes.time == pytest.approx(real.time, abs=0.1)


def test_a_count_passes_at_once_and_the_third_fall_loses():
    env = leitai.vector_env(1, "guard", actions="whole_body")
    steps = play(env, np.full(env.single_action_space.shape, 0.5), 40)
    steps = steps[: 1 + [step[2][0] for step in steps].index(True)]
    falls, restarts, law = events_of(steps, Fall), events_of(steps, Restart), rules().falls
    assert restarts[0].time - falls[0].time == pytest.approx(law.count_seconds)
    result = steps[-1][4]["result"][0]
    assert (result.reason, result.winner, result.fighters[0].falls) == ("technical_knockout", 1, 3)
    assert sum(step[1][0] for step in steps) == pytest.approx(-3 * law.slip_points - 10)


def test_it_can_end_on_a_fall():
    env = leitai.vector_env(1, "guard", actions="whole_body", end_on_fall=True)
    steps = play(env, np.full(env.single_action_space.shape, 0.5), 15)
    seen, rewards, *_, info = next(step for step in steps if step[2][0])
    assert (rewards[0], type(info["events"][0][-1])) == (-rules().falls.slip_points, Fall)
    assert seen[0, env.observation_layout["me.position"]][2] < 0.7


def test_a_duel_that_diverges_is_truncated_and_its_lane_serves_again():
    env = leitai.vector_env(2, "guard")
    fresh = play(env, (0, 0), 1)[0][0]
    env._duels._packs[0].fighters[1].forces.body.joints["rate"][0, 0] = np.nan
    seen, rewards, terminated, truncated, info = env.step([(0, 0)] * 2)
    assert (terminated.tolist(), truncated.tolist()) == ([False, False], [True, False])
    assert (info["result"][0].reason, rewards[0]) == ("no_contest", 0)
    assert seen in env.observation_space
    env.step([(0, 0)] * 2)
    assert np.array_equal(env.step([(0, 0)] * 2)[0][0], fresh[0])


def test_leaving_the_platform_loses_the_round():
    platform = rules(arena="platform", ring_size=2.5, rounds=2)
    env = leitai.vector_env(1, "guard", rules=platform)
    steps = play(env, choose(env, footwork="back"), 80)
    assert [fall.off for fall in events_of(steps, Fall)[:2]] == [True, True]
    assert events_of(steps, Restart)[0].cause == "round"
    assert events_of(steps, leitai.Verdict)[0].reason == "ring_out"


def test_random_starts_stand_anywhere_on_any_ground():
    env = leitai.vector_env(32, "guard", random_starts=True, rules=rules(arena="rough"))
    seen, layout = env.reset(seed=0)[0], env.observation_layout
    apart, ropes = seen[:, layout["opponent.position"]][:, 0], seen[:, layout["bout.ropes"]]
    assert 1 <= apart.min() < 1.2 < 1.8 < apart.max() <= 2
    assert 0.59 < ropes.min() < 1 < 1.6 < ropes.max()
    assert np.abs(seen[:, layout["bout.ground"]]).max() > 0.01
    steps = play(env, (0, 0), 5)
    assert sum(len(events_of(steps, Fall, row)) for row in range(32)) <= 2


def test_in_self_play_the_two_rows_of_a_duel_see_each_other_and_sum_to_zero():
    touchy = rules(start_distance=0.8, hits={"min_speed": 1, "min_impulse": 0.5, "full_speed": 0})
    env = leitai.vector_env(16, self_play=True, random_starts=True, seconds=4, rules=touchy)
    env.reset(seed=0), env.action_space.seed(0)
    steps, layout = [env.step(env.action_space.sample()) for _ in range(40)], env.observation_layout
    rewards, (seen, _, terminated, *_) = np.array([step[1] for step in steps]), steps[10]
    assert np.count_nonzero(rewards) > 8
    assert np.array_equal(rewards[:, ::2], -rewards[:, 1::2])
    assert np.array_equal(seen[::2, layout["me.angles"]], seen[1::2, layout["opponent.angles"]])
    assert np.array_equal(terminated[::2], terminated[1::2])


def test_each_episode_draws_from_the_pool_and_each_opponent_fights_its_own_way(samples):
    env = leitai.vector_env(24, pool=["guard", "scripted", samples / "policy-1.onnx"], seconds=4)

    def thrown():
        results = [r for *_, i in play(env, (0, 0), 40) for r in i.get("result", ()) if r]
        cards = [result.fighters[1] for result in results]
        return {
            one.strategy: sum(c.thrown for c in cards if c.strategy == one.strategy)
            for one in cards
        }

    first = thrown()
    assert first["guard"] < 3 < min(first["scripted"], first["policy-1"])
    env.set_opponents(["guard"])
    assert list(thrown()) == ["guard"]


def test_scripted_throws_as_often_as_in_a_real_bout():
    env = leitai.vector_env(16, seconds=8)
    results = [r for *_, i in play(env, (0, 0), 80) for r in i.get("result", ()) if r]
    real = [leitai.fight("guard", "scripted", seed=seed, seconds=8) for seed in range(4)]
    lanes, bouts = (np.mean([r.fighters[1].thrown for r in own]) for own in (results, real))
    assert lanes == pytest.approx(bouts, rel=0.35)


def test_poses_through_the_tracker_fall_far_less_than_bare_targets():
    def falls(actions):
        env = leitai.vector_env(16, "guard", actions=actions)
        env.reset(seed=0), env.action_space.seed(0)
        steps = [env.step(env.action_space.sample()) for _ in range(40)]
        return sum(len(events_of(steps, Fall, row)) for row in range(16))

    assert 3 * falls("pose") < falls("upper_body")


def test_a_users_reward_and_a_picture_are_those_of_the_single_environment():
    def closing(step):
        apart = [seen.me.distance_to(seen.opponent) for seen in (step.before, step.after)]
        return apart[0] - apart[1]

    env = leitai.vector_env(2, "guard", reward=closing, render_mode="rgb_array")
    steps = play(env, (0, 0), 8)
    end = steps[-1][0][1, env.observation_layout["opponent.position"]][0]
    assert sum(step[1][1] for step in steps) == pytest.approx(1.5 - end, abs=1e-4)
    assert end < 1.3
    assert [picture.shape for picture in env.render()] == [(360, 480, 3)] * 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"opponent": "balanced"}, "has a planner, which cannot run in lanes"),
        ({"opponent": ["guard", "guard"]}, "duels only"),
        ({"opponent": "guard", "self_play": True}, "only one of"),
        ({"pool": []}, "at least one"),
        ({"num_envs": 3, "self_play": True}, "must be even"),
        ({"num_envs": 0}, "num_envs: must be a whole number"),
        ({"autoreset_mode": "Disabled"}, "choose from: NextStep, SameStep"),
        ({"seat": 2}, "seat: must be"),
        ({"action_repeat": 0}, "action_repeat: must be"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(leitai.InputError, match=message):
        leitai.vector_env(**{"num_envs": 2} | options)


def test_misuse_is_explained():
    env, guard = leitai.vector_env(2), leitai.load_strategy("guard")
    with pytest.raises(leitai.InputError, match="call reset first"):
        env.step([(0, 0)] * 2)
    env.reset()
    with pytest.raises(leitai.InputError, match="must be 2 rows of 2 finite numbers"):
        env.step((0, 0))
    with pytest.raises(leitai.InputError, match="record from `gym_env`"):
        env.reset(options={"replay": "bout.leitai"})
    with pytest.raises(leitai.InputError, match="need the body and graph of scripted"):
        env.set_opponents([guard.changed(graph={"source": "southpaw"})])
    with pytest.raises(leitai.InputError, match="a blend tree of its own"):
        env.set_opponents([guard.changed(blend={"gaze": {"weight": 0}})])
