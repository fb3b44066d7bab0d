"""Environments for reinforcement learning. Importing this registers the Gymnasium id."""

from importlib.util import find_spec

from leitai.rl.making import GYMNASIUM_ID, gym_env, parallel_env, vector_env
from leitai.rl.reward import EnvStep
from leitai.rl.saving import save_policy

__all__ = ["EnvStep", "gym_env", "parallel_env", "save_policy", "vector_env"]

if find_spec("gymnasium") is not None:
    import gymnasium

    gymnasium.register(GYMNASIUM_ID, "leitai.rl:gym_env", vector_entry_point="leitai.rl:vector_env")
