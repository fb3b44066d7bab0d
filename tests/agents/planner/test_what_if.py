import numpy as np
import pytest

from leitai_agents.strategy.schema import load_strategy
from leitai_combat.errors import InputError


@pytest.fixture
def in_range(new_bout, play):
    play(bout := new_bout(), 2)
    return bout


@pytest.mark.parametrize("tried", ["jab", "cross", ("guard", -0.6, 0.3)])
def test_a_try_foretells_what_the_same_order_does(new_bout, play, tried):
    """Out of reach, as the rollout has no opponent to touch."""
    far = load_strategy("guard").changed(style={"distance": 2})
    play(bout := new_bout(far, far), 1)
    corner = bout.corners()[0]
    features = corner.what_if(None, tried)
    if isinstance(tried, str):
        corner.request(tried)
    else:
        corner.steer(*tried[1:], seconds=1)
    hands, path = corner.observation.me.body.hands, []
    for _ in features.times:
        path.append([bout.observations[0].me.place(hand) for hand in hands])
        bout.tick()
    foretold = np.stack([features.me.place(hand) for hand in hands], axis=2)
    still, moved = np.linalg.norm(foretold - path, axis=3).max(axis=2).mean(axis=1)
    assert moved < 0.03
    assert moved < still / 3


def test_a_punch_is_expected_to_land_only_in_range(new_bout, play, in_range):
    moves = in_range.corners()[0].moves
    near = in_range.corners()[0].what_if(*moves)
    far = new_bout().corners()[0].what_if(*moves[:16])
    assert near.landed.shape == near.total.shape == (len(moves),)
    assert near.landed.max() > 0.1 > near.landed[0]
    assert far.landed.max() < 0.01


def test_asking_changes_neither_the_bout_nor_the_next_answer(new_bout, play):
    def ask(bout):
        if first := bout.corners()[0].what_if("jab", "cross"):
            kept = first.me.centres.copy()
            if second := bout.corners()[0].what_if("cross", "jab"):
                answers.append((first.total, second.total[::-1]))
            np.testing.assert_array_equal(first.me.centres, kept)

    answers, bouts = [], [new_bout("balanced", "scripted") for _ in range(2)]
    for bout, each in zip(bouts, (ask, None), strict=True):
        play(bout, 1)
        play(bout, 0.5, each)
    assert bouts[0].arena.digest == bouts[1].arena.digest
    assert answers
    np.testing.assert_array_equal(*np.swapaxes(answers, 0, 1))


@pytest.mark.parametrize(("name", "cap"), [("guard", 4000), ("balanced", 32_000)])
def test_tries_and_the_planner_together_keep_to_the_rules_cap(new_bout, play, name, cap):
    def ask(bout):
        while bout.corners()[0].what_if("jab"):
            pass

    bout = new_bout(name, planning={"steps_per_second": cap})
    play(bout, 2, ask)
    steps = bout.agents[0].rollouts * round(bout.agents[0].strategy.planner.horizon / 0.02)
    assert 0.9 * 2 * cap < steps <= (2 + bout.agents[0].strategy.planner.period) * cap


@pytest.mark.parametrize(
    ("tries", "fault"),
    [
        ((), "from 1 to 32 tries"),
        (["jab"] * 33, "not 33"),
        (["jabb"], "jab"),
        ([("jab", "cross")], "a try is one move"),
        ([["jab", "cross", "jab"]], "a try is one move"),
        ([("jab", 9, 0)], "forward: must be from"),
        ([("jab", float("nan"), 0)], "forward: must be from"),
    ],
)
def test_a_bad_try_is_refused(new_bout, tries, fault):
    with pytest.raises(InputError, match=fault):
        new_bout().corners()[0].what_if(*tries)


def test_a_budget_that_could_never_pay_is_an_error(new_bout):
    with pytest.raises(InputError, match="the rules leave 100 a second"):
        new_bout(planning={"steps_per_second": 100}).corners()[0].what_if("jab")
