"""Train a boxer from nothing by self-play, and save it as a fighter: self_play.onnx.

Half of its experience is against itself, and half against `scripted` and its own earlier selves.
Needs the rl extra and `pip install stable-baselines3 onnxscript`.
"""

import argparse
import logging
import time

import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecEnv, VecNormalize

import leitai

FIELDS = ["bout.ropes", "bout.centre", "me.move", "*.st*", "*.position", "*.orientation"]
FIELDS += ["*.velocity", "*.head*", "*.hand*", "*.feet"]
GAMMA, RATE = 0.96, 2e-3  # steps are of 0.1 s

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=2_400_000)
parser.add_argument("--generations", type=int, default=8, help="times that it joins its own pool")
parser.add_argument("--envs", type=int, default=256)
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--out", default="self_play.onnx")
args = parser.parse_args()


class Joined(VecEnv):
    """Gymnasium's vector environments side by side, as one of Stable-Baselines3's."""

    def __init__(self, *envs):
        self.envs, first = envs, envs[0]
        count = sum(env.num_envs for env in envs)
        super().__init__(count, first.single_observation_space, first.single_action_space)

    def reset(self):
        seeds = enumerate(self.envs, 2 * args.seed)
        return np.concatenate([env.reset(seed=seed)[0] for seed, env in seeds])

    def step_async(self, actions):
        self.actions = np.split(actions, len(self.envs))

    def step_wait(self):
        steps = [env.step(own)[:4] for env, own in zip(self.envs, self.actions, strict=True)]
        seen, rewards, terminated, truncated = map(np.concatenate, zip(*steps, strict=True))
        return seen, rewards, terminated | truncated, [{} for _ in rewards]

    def get_attr(self, name, indices=None):
        return [getattr(self.envs[0], name)] * self.num_envs

    close = set_attr = env_method = env_is_wrapped = lambda *_: None


class Actor(torch.nn.Module):
    """From an observation as the environment gives it, to the logits of its choices."""

    def __init__(self, policy, moments):
        super().__init__()
        self.layers = torch.nn.Sequential(policy.mlp_extractor.policy_net, policy.action_net)
        self.mean = torch.tensor(moments.mean).float()
        self.scale = torch.tensor(moments.var + 1e-8).sqrt().float()

    def forward(self, seen):
        return self.layers(((seen - self.mean) / self.scale).clamp(-10, 10))


def save():
    actor, seen = Actor(model.policy, envs.obs_rms).eval(), torch.tensor(envs.get_original_obs())
    program = torch.onnx.export(actor, (seen,), dynamic_shapes=[{0: "batch"}], verbose=False)
    leitai.save_policy(args.out, program.model_proto, league)
    return leitai.load_strategy(args.out)


torch.set_num_threads(1)
logging.getLogger("torch.onnx").setLevel(logging.ERROR)
options = {"observations": FIELDS, "random_starts": True, "autoreset_mode": "SameStep"}
league = leitai.vector_env(args.envs // 2, "scripted", **options)
mirror = leitai.vector_env(args.envs // 2, self_play=True, **options)
envs = VecNormalize(Joined(league, mirror), gamma=GAMMA)
rate = RATE
model = PPO(
    "MlpPolicy",
    envs,
    learning_rate=lambda _: rate,
    n_steps=32,
    batch_size=4 * args.envs,
    n_epochs=3,
    gamma=GAMMA,
    gae_lambda=0.85,
    ent_coef=0.005,
    policy_kwargs={"net_arch": [128, 128]},
    seed=args.seed,
)

selves = []
for generation in range(1, args.generations + 1):
    model.learn(args.steps // args.generations, reset_num_timesteps=False)
    rate = RATE * (1 - generation / args.generations)
    selves.append(save())
    league.set_opponents(["scripted", "scripted", *selves[-3:]])
    ours, theirs = leitai.fight(selves[-1], "scripted", seed=generation, seconds=10).fighters
    minutes = time.process_time() / 60
    print(f"{minutes:.1f} core-minutes: {ours.score} to {theirs.score} in 10 s against scripted")
print(f"Saved {args.out}. Try it: leitai fight {args.out} balanced")
