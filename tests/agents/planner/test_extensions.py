"""Users' terms and samplers."""

import numpy as np
import pytest

import leitai
from leitai_agents.extensions import REGISTERS
from leitai_agents.strategy.bundles import bundle_strategy, open_bundle
from leitai_combat.records.replay import Inspector


@pytest.fixture(autouse=True)
def registers():
    before = {kind: dict(register) for kind, register in REGISTERS.items()}
    yield
    for kind, register in REGISTERS.items():
        register.clear()
        register.update(before[kind])


def weighing(term, weight=1):
    leitai.register_term("mine", term)
    return leitai.load_strategy().changed(weights={"mine": weight})


def sampling(search):
    leitai.register_sampler("mine", type("Mine", (leitai.Sampler,), {"search": search}))
    return leitai.load_strategy().changed(sampler={"kind": "Mine"})


@pytest.mark.parametrize("joint", [False, True])
def test_a_term_sees_named_read_only_arrays_that_start_from_the_present(new_bout, joint):
    batches = []

    def look(features):
        me, other, count = features.me, features.opponent, len(features.landed)
        assert me.place("head").shape == other.velocity("left_hand").shape == (count, 25, 3)
        assert me.angle("left_elbow").shape == me.speed("right_hand").shape == (count, 25)
        assert features.terms["range"].shape == features.taken.shape == (count,)
        assert features.times[[0, -1]] == pytest.approx([0, 0.48])
        assert not me.hips.flags.writeable
        starts = (me.place("head"), other.place("head"), me.feet[:, :, 1], me.centre_of_mass)
        batches.append(np.array([one[-1, 0] for one in starts]))
        return np.zeros(count)

    bout = new_bout(weighing(look), planning={"joint": joint})
    seen = bout.observations[0]
    bout.tick()
    places = (seen.me.place("head"), seen.opponent.place("head"), seen.me.place("right_foot"))
    assert batches[0] == pytest.approx(np.array([*places, seen.me.layout.centre]), abs=1e-5)


def test_a_terms_weight_comes_from_toml_shows_in_the_notes_and_can_be_changed(
    new_bout, play, tmp_path
):
    leitai.register_term("Two Points", lambda features: np.full(len(features.landed), 2))
    (file := tmp_path / "mine.toml").write_text("[weights]\ntwo-points = 1.5")
    strategy = open_bundle(bundle_strategy(leitai.load_strategy(file)), "mine")
    bout, worth = new_bout(strategy), []
    for weight in (1.5, 4):
        notes = [e.notes for e in play(bout, 0.08) if isinstance(e, Inspector) and e.seat == 0]
        worth.append(notes[0]["terms"]["two_points"] / weight)
        assert notes[0]["total"] == pytest.approx(sum(notes[0]["terms"].values()), abs=0.01)
        bout.corners()[0].weigh(two_points=4)
    assert worth == [2, 2]


def test_not_a_number_rules_a_rollout_out(new_bout, play):
    def never_forward(features):
        return np.where(features.me.hips[:, -1, 0] > -0.7, np.nan, 0)

    play(
        bout := new_bout(
            weighing(never_forward), leitai.load_strategy("guard").changed(style={"distance": 9})
        ),
        2,
    )
    assert bout.arena.qpos[0][0] < -0.6


@pytest.mark.parametrize(
    ("term", "message"),
    [
        (lambda features: 1.0, "must return a number for each rollout"),
        (lambda features: None, "not object of shape"),
        (lambda features: features.me.place("nose"), "unknown part 'nose'"),
    ],
)
def test_a_terms_mistake_is_named(new_bout, term, message):
    with pytest.raises(leitai.InputError, match=message):
        new_bout(weighing(term)).tick()


def test_a_name_that_is_taken_or_unknown_is_refused():
    with pytest.raises(leitai.InputError, match="'guard' is taken"):
        leitai.register_term("guard", len)
    with pytest.raises(leitai.InputError, match="'kd_tree' is taken"):
        leitai.register_sampler("kd_tree", leitai.Sampler)
    with pytest.raises(leitai.InputError, match=r"subclass of leitai\.Sampler"):
        leitai.register_sampler("mine", dict)
    with pytest.raises(leitai.InputError, match="unknown sampler 'mine'; choose from: kd_tree"):
        leitai.load_strategy().changed(sampler={"kind": "mine"})


def test_a_sampler_is_charged_for_what_it_evaluates_and_its_plan_is_followed(new_bout, play):
    def backwards(self, fitness, guesses, budget):
        fitness(guesses[:2])
        return np.r_[0, -100, np.zeros(len(self.space.low) - 2)]

    play(bout := new_bout(sampling(backwards), round_seconds=0.8))
    assert bout.result(0).fighters[0].rollouts == 10 * (2 + 4)
    assert bout.arena.qvel[0][0] < -0.4


@pytest.mark.parametrize(
    ("search", "message"),
    [
        (lambda _, fitness, guesses, budget: fitness(guesses.repeat(9, 0)), "its budget is 64"),
        (lambda _, fitness, guesses, budget: fitness(guesses[:, 1:]), r"not \(n, 37\)"),
        (lambda _, fitness, guesses, budget: guesses, r"not \(37\)"),
        (lambda _, fitness, guesses, budget: guesses[0] * np.nan, "not finite"),
    ],
)
def test_a_sampler_cannot_overspend_or_give_a_broken_plan(new_bout, search, message):
    with pytest.raises(leitai.InputError, match=f"the sampler 'mine' .*{message}"):
        new_bout(sampling(search)).tick()


def test_a_term_and_a_sampler_work_in_a_tournaments_workers(tmp_path):
    def best_guess(self, fitness, guesses, budget):
        return guesses[fitness(guesses).argmax()]

    sampling(best_guess)
    mine = weighing(lambda features: -features.me.place("head")[:, -1, 2], 5)
    mine = mine.changed(name="mine", sampler={"kind": "mine"})
    report = leitai.tournament([mine, "guard"], out=tmp_path, bouts=2, seconds=0.5, workers=1)
    there = next(bout for bout in report.bouts if bout.fighters[0].strategy == "mine")
    here, plain = (
        leitai.fight(one, "guard", seed=there.seed, seconds=0.5).digest
        for one in (mine, mine.changed(weights={"mine": 0}))
    )
    assert there.digest == here != plain
