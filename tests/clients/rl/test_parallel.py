import numpy as np
import pytest
from pettingzoo.test import parallel_api_test, parallel_seed_test
from pettingzoo.test.api_test import api_test
from pettingzoo.utils import parallel_to_aec

import leitai


def play(env, seed=0):
    """Random actions to the end, and every step's return."""
    env.reset(seed=seed)
    for number, agent in enumerate(env.agents):
        env.action_space(agent).seed(number)
    steps = []
    while env.agents:
        steps.append(env.step({agent: env.action_space(agent).sample() for agent in env.agents}))
    return steps


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("fighters", "actions"), [(2, "graph"), (2, "upper_body"), (3, "whole_body"), (4, "graph")]
)
def test_pettingzoos_checkers_find_nothing(fighters, actions):
    def make():
        return leitai.parallel_env(fighters, actions=actions, seconds=1)

    parallel_api_test(make())
    parallel_seed_test(make)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_it_converts_to_the_turn_based_api(capsys):
    api_test(parallel_to_aec(leitai.parallel_env(seconds=1)), num_cycles=12)
    assert "Passed API test" in capsys.readouterr().out


def rewards_of(steps):
    return np.array([list(step[1].values()) for step in steps])


def test_a_duel_is_zero_sum(first_seed):
    env = leitai.parallel_env(seconds=8, rules=leitai.load_rules().changed(start_distance=1.0))
    rewards = first_seed(
        lambda seed: rewards_of(play(env, seed)), lambda found: np.count_nonzero(found[:, 0]) > 1
    )
    assert rewards.sum(axis=1) == pytest.approx(0)


def test_one_agent_among_strategies_plays_the_gymnasium_episode():
    ours, single = leitai.parallel_env(1, opponents="scripted"), leitai.gym_env("scripted")
    ours.reset(seed=3), single.reset(seed=3)
    for _ in range(20):
        observations, *_ = ours.step({"fighter_0": (2, 1)})
        assert observations["fighter_0"].tolist() == single.step((2, 1))[0].tolist()


def test_team_mates_share_their_reward_and_never_face_each_other(first_seed):
    env = leitai.parallel_env(4, rules=leitai.load_rules().changed(teams="2v2"), seconds=8)
    steps = first_seed(lambda seed: play(env, seed), lambda steps: rewards_of(steps).any())
    rewards = rewards_of(steps)
    assert rewards == pytest.approx(rewards[:, :1] * [1, 1, -1, -1])
    layout = env.observation_layout("fighter_2")
    for observations, *_ in steps:
        seen = observations["fighter_2"]
        assert seen[layout["other_1.ally"]] + seen[layout["other_2.ally"]] == 1


def test_an_agent_who_is_out_leaves_while_the_rest_fight_on():
    fouls = {"flee_seconds": 0.5, "limit": 1, "flee_distance": 100}
    rules = leitai.load_rules().changed(fouls=fouls)
    env = leitai.parallel_env(3, actions="upper_body", rules=rules, seconds=6)
    env.reset(seed=0)
    still = np.zeros(env.action_space("fighter_0").shape)
    fleeing, total = np.concatenate([still[:-3], [-1, 0, 0]]), 0.0
    while "fighter_1" in env.agents:
        _, rewards, terminated, _, _ = env.step(
            {"fighter_0": still, "fighter_1": fleeing, "fighter_2": still}
        )
        total += rewards["fighter_1"]
    assert terminated == {"fighter_0": False, "fighter_1": True, "fighter_2": False}
    assert total == pytest.approx(-rules.fouls.points - 10)
    assert list(env.step(dict.fromkeys(env.agents, still))[0]) == ["fighter_0", "fighter_2"]


def test_the_state_is_every_observation():
    env = leitai.parallel_env(["guard", "kickboxer"])
    observations, _ = env.reset()
    assert env.state() in env.state_space
    assert env.state().tolist() == np.concatenate(list(observations.values())).tolist()
    moves = [env.action_layout(agent)["move"] for agent in env.agents]
    assert set(moves[0]) < set(moves[1])


def test_a_refused_step_gives_no_order():
    env, fresh = leitai.parallel_env(), leitai.parallel_env()
    env.reset(seed=0), fresh.reset(seed=0)
    for actions, message in [
        ({"fighter_0": (2, 3)}, "none is given for fighter_1"),
        ({"fighter_0": (2, 3), "red": (0, 0)}, "choose from: fighter_0, fighter_1"),
        ({"fighter_0": (2, 3), "fighter_1": (99, 0)}, "action: must be a move"),
        ([(2, 3), (0, 0)], "must map each agent"),
    ]:
        with pytest.raises(leitai.InputError, match=message):
            env.step(actions)
    for one in (env, fresh):
        one.step(dict.fromkeys(one.agents, (0, 0)))
    assert env.state().tolist() == fresh.state().tolist()


@pytest.mark.parametrize("fighters", [0, 1, 5, [], "guard", ["guard"] * 5])
def test_a_bout_needs_two_to_four(fighters):
    with pytest.raises(leitai.InputError, match="fighters"):
        leitai.parallel_env(fighters)


@pytest.mark.parametrize("actions", ["graph", "upper_body"])
def test_bodies_that_differ_share_a_bout(actions):
    env = leitai.parallel_env(["guard", "guard", "giant"], actions=actions, seconds=1)
    observations = play(env)[-1][0]
    assert all(observations[agent] in env.observation_space(agent) for agent in observations)
    counts = [len(leitai.load_strategy(name).body.joints) for name in ("guard", "giant")]
    seen, layout = observations["fighter_0"], env.observation_layout("fighter_0")
    others = [seen[layout[f"{slot}.angles"]] for slot in ("opponent", "other_1")]
    assert {len(angles) for angles in others} == {max(counts)}
    assert sorted(map(np.count_nonzero, others)) == sorted(counts)
