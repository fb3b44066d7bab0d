import pickle
import shutil
import zipfile

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

import leitai
from leitai.checks import describe
from leitai_agents.strategy.bundles import bundle_strategy, open_bundle
from leitai_agents.strategy.template import starting_point
from leitai_server.protocol.common import Upload
from leitai_server.tournaments.entries.submissions import is_one_entry, open_submission
from leitai_server.workers.strategies import admit, as_upload, open_source

FIELDS = ["bout.clock", "*.hands", "me.rates"]


def network(weights, *then, **constants):
    """Its input times `weights`, as "h"; and `then` some nodes from there to "y"."""
    arrays = {"w": np.float32(weights), **constants}
    graph = helper.make_graph(
        [helper.make_node("MatMul", ["x", "w"], ["h" if then else "y"]), *then],
        "test",
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, [1, len(weights)])],
        [helper.make_tensor_value_info("y", TensorProto.FLOAT, None)],
        [numpy_helper.from_array(array, name) for name, array in arrays.items()],
    )
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)])


def weights_for(env, times=1):
    outputs = times * sum(map(len, env.action_layout.values()))
    return np.random.default_rng(0).normal(0, 0.2, (*env.observation_space.shape, outputs))


def greedy(env):
    return network(
        weights_for(env),
        helper.make_node("Split", ["h", "counts"], ["a", "b"], axis=1),
        *(helper.make_node("ArgMax", [part], [part * 2], axis=1) for part in "ab"),
        helper.make_node("Concat", ["aa", "bb"], ["y"], axis=1),
        counts=env.action_space.nvec,
    )


def edited(path, old, new):
    model = onnx.load(path)
    assert old in model.metadata_props[0].value
    model.metadata_props[0].value = model.metadata_props[0].value.replace(old, new)
    onnx.save(model, path)
    return path


@pytest.fixture
def saved(tmp_path):
    env = leitai.gym_env(observations=[*FIELDS, "me.move"])
    leitai.save_policy(path := tmp_path / "mine.onnx", network(weights_for(env)), env)
    return path


@pytest.mark.parametrize("actions", ["graph", "pose", "upper_body", "whole_body"])
def test_a_saved_policy_plays_the_very_bout_that_it_plays_in_training(actions, tmp_path):
    env = leitai.gym_env(actions=actions, seat=1, action_repeat=3, seconds=1.5)
    model = greedy(env) if actions == "graph" else network(weights_for(env) / 20)
    leitai.save_policy(path := tmp_path / "mine.onnx", model, env)
    decide = leitai.load_strategy(path).policy.network
    observation, info = env.reset(seed=4)
    while "result" not in info:
        observation, *_, info = env.step(decide(observation[None])[0])
    assert leitai.fight("scripted", path, seed=4, seconds=1.5).digest == info["result"].digest


def test_logits_and_deviations_are_drawn_from(tmp_path):
    def draws(actions, outputs):
        env = leitai.gym_env(actions=actions, observations=["bout.clock"])
        leitai.save_policy(path := tmp_path / "mine.onnx", network([outputs(env)]), env)
        policy, barred = leitai.load_strategy(path).policy, env.learner.decoder.barred
        return policy.act(np.ones((3000, 1), np.float32), np.random.default_rng(0), barred)

    steps = draws("graph", lambda env: [0] * env.action_space.nvec[0] + [np.log(9)] + [0] * 9)
    assert (steps[:, 1] == 0).mean() == pytest.approx(0.5, abs=0.03)
    joints = draws("upper_body", lambda env: np.repeat([0.3, np.log(0.1)], *env.action_space.shape))
    assert (joints.mean(), joints.std()) == pytest.approx((0.3, 0.1), abs=0.01)


def test_the_seed_decides_its_draws(saved):
    digests = [leitai.fight(saved, "guard", seed=seed, seconds=1).digest for seed in (1, 1, 2)]
    assert digests[0] == digests[1] != digests[2]


def test_it_is_the_same_fighter_wherever_it_travels(saved, tmp_path):
    own, content = leitai.load_strategy(saved), saved.read_bytes()
    (tmp_path / "named.toml").write_text('name = "mine"\npolicy = "MINE.onnx"')
    (tmp_path / "new.toml").write_text(starting_point(own, tmp_path))
    with zipfile.ZipFile(tmp_path / "mine.zip", "w") as archive:
        archive.write(saved, "work/net.onnx")
    copies = [
        leitai.load_strategy(tmp_path / "named.toml"),
        leitai.load_strategy(tmp_path / "new.toml"),
        open_bundle(bundle_strategy(own), "other"),
        open_source(as_upload(own)),
        open_source(Upload("mine.onnx", None, {"mine.onnx": content})),
        open_submission(saved).strategy,
        open_submission(tmp_path / "mine.zip").strategy,
        pickle.loads(pickle.dumps(own)),
    ]
    assert [one.changed(name="mine", description="") for one in copies] == [own] * len(copies)
    assert admit(as_upload(own), leitai.load_rules()).profile.name == "mine"
    assert "valid policy 'mine'" in describe(str(saved), leitai.load_rules())


def test_a_folder_of_policies_is_a_tournament_and_needs_no_leave_to_run_code(saved, tmp_path):
    assert is_one_entry(tmp_path)
    shutil.copy(saved, tmp_path / "yours.onnx")
    assert not is_one_entry(tmp_path)
    text = describe(str(tmp_path), leitai.load_rules())
    assert "2 entries" in text
    assert "--code" not in text


def test_its_replay_forks_and_it_is_an_opponent(saved, tmp_path):
    env = leitai.gym_env(saved, seconds=1.4)
    _, info = env.reset(seed=1, options={"replay": tmp_path / "bout.leitai"})
    while "result" not in info:
        *_, info = env.step((0, 0))
    (branch,) = leitai.fork(tmp_path / "bout.leitai", at=1, seeds=1, replays=tmp_path, workers=1)
    orders = leitai.load_replay(branch.replays[0]).commands
    assert [c.time for c in orders if (c.seat, c.order) == (1, "request")] == [1, 1.1, 1.2, 1.3]


def test_it_meets_other_bodies_and_rules_than_it_trained_with(tmp_path):
    env = leitai.gym_env(["guard", "guard"], fighter="kickboxer")
    leitai.save_policy(path := tmp_path / "mine.onnx", network(weights_for(env) / 99), env)
    rules = leitai.load_rules().changed(kicks=False)
    giant = leitai.load_strategy("giant").changed(planner={"rollouts_per_second": 0})
    result = leitai.fight(path, giant, rules=rules, seconds=3, replay=tmp_path / "bout.leitai")
    orders = leitai.load_replay(tmp_path / "bout.leitai").commands
    moves = {move for order in orders if order.order == "request" for move in order.arguments}
    assert (result.seconds, len(moves) > 8, [m for m in moves if "kick" in m]) == (3, True, [])


def test_a_fighter_of_ones_own_is_named_by_a_strategy(tmp_path):
    (own := tmp_path / "own.toml").write_text('[graph]\nsource = "southpaw"')
    env = leitai.gym_env(fighter=own, observations=FIELDS)
    leitai.save_policy(tmp_path / "mine.onnx", greedy(env), env)
    with pytest.raises(leitai.InputError, match=r'add the line policy = "mine\.onnx"'):
        leitai.load_strategy(tmp_path / "mine.onnx")
    own.write_text(f'policy = "mine.onnx"\n{own.read_text()}')
    fighter = leitai.load_strategy(own)
    assert (fighter.graph.source, fighter.planner.rollouts_per_second) == ("southpaw", 0)


def test_weights_beside_the_file_are_brought_inside(tmp_path):
    env, path = leitai.parallel_env(observations=FIELDS), tmp_path / "mine.onnx"
    model = network(weights_for(leitai.gym_env(observations=FIELDS)))
    onnx.save(model, path, save_as_external_data=True, location="mine.data", size_threshold=0)
    with pytest.raises(leitai.InputError, match="has no manifest"):
        leitai.load_strategy(path)
    leitai.save_policy(path, path, env, "fighter_1")
    (tmp_path / "mine.data").unlink()
    assert leitai.load_strategy(path).policy.network.inputs == 38


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("version = 1", "version = 2", "needs a newer Leitai"),
        ('"me.hands"', '"me.hand"', "did you mean 'me.hands'"),
        ('"me.hands" = 6', '"me.hands" = 5', "takes 62 numbers, and it observes 61"),
        ('"jab"', '"jabb"', "did you mean 'jab'"),
        ('"stand",', "", "gives 35 numbers, and its actions take 2 or 34"),
        ('"graph"', '"upper_body"', "must have the parts joints and footwork"),
        ("action_repeat = 5", "action_repeat = 0", "action_repeat"),
        ('fighter = "guard"', 'fighter = "../mine.toml"', "not built in"),
    ],
)
def test_a_fault_in_the_manifest_is_named(old, new, message, saved):
    with pytest.raises(leitai.InputError, match=message):
        leitai.load_strategy(edited(saved, old, new))


def test_a_manifest_may_be_typed_as_people_type(saved):
    before = leitai.load_strategy(saved).policy.manifest
    edited(saved, "version = 1\n", "\ufeffVersion = 1.0\r\n")
    edited(
        edited(saved, 'actions = "graph"', 'ACTIONS = " Graph"'), "action_repeat", "Action-Repeat"
    )
    assert leitai.load_strategy(saved).policy.manifest == before


def test_a_bad_network_loses_no_file_and_a_failing_one_loses_its_bout(saved, tmp_path):
    env, before = leitai.gym_env(observations=FIELDS), saved.read_bytes()
    for bad, message in [(network(np.ones((38, 7))), "gives 7"), (b"text", "not an ONNX model")]:
        with pytest.raises(leitai.InputError, match=message):
            leitai.save_policy(saved, bad, env)
    assert saved.read_bytes() == before
    leitai.save_policy(saved, network(weights_for(env) * np.nan), env)
    with pytest.raises(leitai.InputError, match=r"mine\.onnx: at 0 s its network gave NaN"):
        leitai.fight(saved, "guard")
    (tmp_path / "big.onnx").write_bytes(bytes(4 * 2**20))
    with pytest.raises(leitai.InputError, match="limit of 3 MB"):
        leitai.load_strategy(tmp_path / "big.onnx")


def test_the_first_releases_arrays_give_the_same_logits_for_the_same_moves(samples):
    policy = leitai.load_strategy(samples / "policy-0.npz").policy
    with np.load(samples / "policy-0.npz") as file:
        seen = np.float32(file["mean"] + file["scale"] * np.linspace(-12, 12, len(file["mean"])))
        signal = ((seen - file["mean"]) / file["scale"]).clip(-10, 10)
        for layer in range(3):
            logits = file[f"weights_{layer}"] @ signal + file[f"biases_{layer}"]
            signal = np.tanh(logits)
    assert policy.network(seen[None])[0] == pytest.approx(logits, abs=1e-3)
    assert policy.manifest.action_layout["move"][7] == "body_jab"


@pytest.mark.parametrize("name", ["policy-0.npz", "policy-1.onnx"])
def test_every_stored_version_fights(name, samples):
    assert leitai.fight(samples / name, "guard", seconds=3).fighters[0].thrown


def test_an_exporters_tracebacks_stay_out_of_the_file(tmp_path):
    env = leitai.gym_env("guard", observations=FIELDS)
    model = network(weights_for(env))
    model.graph.node[0].doc_string = "secret/older.py"
    model.graph.node[0].metadata_props.add(key="stack_trace", value="secret/train.py")
    leitai.save_policy(tmp_path / "mine.onnx", model, env)
    assert b"secret" not in (tmp_path / "mine.onnx").read_bytes()
