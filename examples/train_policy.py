"""Train a boxer by PPO against `scripted`, save it as plain arrays, and play a bout with it.

Needs the rl extra and `pip install stable-baselines3`.
"""

import argparse
import time

import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import VecNormalize

import leitai

FIELDS = ["bout.ropes", "me.move", "*.strength", "*.velocity", "*.head", "*.hand*"]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=60_000, help="of 0.1 s each")
parser.add_argument("--seconds", type=float, default=30, help="of each bout")
parser.add_argument("--seed", type=int, default=0)
args = parser.parse_args()


def new_env():
    return leitai.gym_env("scripted", observations=FIELDS, seconds=args.seconds)


torch.set_num_threads(1)
began = time.process_time()
# A blow lands within a few steps of its cause, so a short horizon learns fastest.
envs = VecNormalize(make_vec_env(new_env, n_envs=4, seed=args.seed), gamma=0.9)
model = PPO(
    "MlpPolicy",
    envs,
    learning_rate=lambda left: 2e-3 * left,
    n_steps=min(256, max(args.steps // 4, 32)),
    batch_size=128,
    n_epochs=6,
    gamma=0.9,
    gae_lambda=0.8,
    ent_coef=0.01,
    seed=args.seed,
).learn(args.steps)
seconds = time.process_time() - began
print(f"trained for {model.num_timesteps} steps in {seconds:.0f} s")

# `leitai bench rl --weights policy.npz` measures this file.
layers = [*model.policy.mlp_extractor.policy_net[::2], model.policy.action_net]
np.savez_compressed(
    "policy.npz",
    observations=list(new_env().observation_layout),
    mean=envs.obs_rms.mean,
    scale=np.sqrt(envs.obs_rms.var + envs.epsilon),
    training_seconds=seconds,
    **{f"weights_{n}": layer.weight.detach().numpy() for n, layer in enumerate(layers)},
    **{f"biases_{n}": layer.bias.detach().numpy() for n, layer in enumerate(layers)},
)

env, done = new_env(), False
observation, info = env.reset(seed=args.seed + 100, options={"replay": "policy.leitai"})
while not done:
    action, _ = model.predict(envs.normalize_obs(observation))
    observation, reward, terminated, truncated, info = env.step(action)
    done = terminated or truncated
ours, theirs = info["result"].fighters
print(f"{ours.score} to {theirs.score} against scripted; see `leitai watch policy.leitai`")
