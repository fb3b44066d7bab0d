"""Training the tracker by PPO, with skrl."""

import io
import pickle
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from skrl.agents.torch.ppo import PPO
from skrl.memories.torch import RandomMemory
from skrl.models.torch import DeterministicMixin, GaussianMixin, Model
from skrl.resources.preprocessors.torch import RunningStandardScaler
from skrl.resources.schedulers.torch import KLAdaptiveLR

from leitai_agents.control.state import NO_NETWORK
from leitai_agents.footwork.tracker import HIDDEN, OBSERVATION_LIMIT, Network, observation_size
from leitai_agents.footwork.weights import Footwork, save_footwork
from leitai_agents.training.environment import WalkingEnvironment
from leitai_agents.training.gait_fit import fit_gait
from leitai_agents.training.simulators import LaneSimulator
from leitai_agents.training.tasks import CommandTask
from leitai_combat.arrays import Record
from leitai_combat.body.body import Body
from leitai_combat.errors import InputError
from leitai_combat.files.archives import DAMAGE
from leitai_combat.files.outputs import replace_file
from leitai_combat.world.scene import TICK

TICKS_PER_UPDATE = 24
CHECKPOINT_EVERY = 25
_SAMPLES_ASSUMED = 10_000_000  # behind an adopted standardisation, so that it shifts slowly
_RAMP = 0.3  # the share of the run over which disturbances grow to full size


class Update(NamedTuple):
    """How the latest batch of experience went, exploration noise and disturbances included."""

    done: int
    reward: float
    speed_error: float
    falls_per_minute: float


def _layers(inputs: int, hidden: tuple[int, int], outputs: int) -> torch.nn.Sequential:
    nn = torch.nn
    last = nn.Linear(hidden[1], outputs)
    last.weight.data *= 0.05
    last.bias.data.zero_()
    first, second = nn.Linear(inputs, hidden[0]), nn.Linear(*hidden)
    return nn.Sequential(first, nn.ELU(inplace=True), second, nn.ELU(inplace=True), last)


class _Actor(GaussianMixin, Model):  # type: ignore[misc]
    def __init__(self, inputs: int, outputs: int, device: str) -> None:
        Model.__init__(self, observation_space=inputs, action_space=outputs, device=device)
        GaussianMixin.__init__(self, min_log_std=-2.3)
        self.layers = _layers(inputs, HIDDEN, outputs)
        self.log_std = torch.nn.Parameter(torch.full((outputs,), -0.9))

    def compute(self, inputs: dict[str, Any], role: str = "") -> tuple[Any, dict[str, Any]]:
        return self.layers(inputs["observations"]), {"log_std": self.log_std}


class _Critic(DeterministicMixin, Model):  # type: ignore[misc]
    def __init__(self, inputs: int, outputs: int, device: str) -> None:
        Model.__init__(self, observation_space=inputs, action_space=outputs, device=device)
        DeterministicMixin.__init__(self)
        self.layers = _layers(inputs, (128, 128), 1)

    def compute(self, inputs: dict[str, Any], role: str = "") -> tuple[Any, dict[str, Any]]:
        return self.layers(inputs["observations"]), {}


def _make_agent(inputs: int, outputs: int, fighters: int, device: str) -> PPO:
    scaling = {"size": inputs, "clip_threshold": OBSERVATION_LIMIT, "device": device}
    agent = PPO(
        models={
            "policy": _Actor(inputs, outputs, device),
            "value": _Critic(inputs, outputs, device),
        },
        memory=RandomMemory(memory_size=TICKS_PER_UPDATE, num_envs=fighters, device=device),
        observation_space=inputs,
        action_space=outputs,
        device=device,
        cfg={
            "rollouts": TICKS_PER_UPDATE,
            "learning_epochs": 4,
            "mini_batches": 6,
            "discount_factor": 0.985,
            "learning_rate_scheduler": KLAdaptiveLR,
            "learning_rate_scheduler_kwargs": {"kl_threshold": 0.014, "max_lr": 2e-3},
            "observation_preprocessor": RunningStandardScaler,
            "observation_preprocessor_kwargs": scaling,
            "value_preprocessor": RunningStandardScaler,
            "value_preprocessor_kwargs": {"size": 1, "device": device},
            "grad_norm_clip": 1.0,
            "value_loss_scale": 1.0,
            "entropy_loss_scale": 0.002,
            "time_limit_bootstrap": True,
            "experiment": {"write_interval": 0, "checkpoint_interval": 0},
        },
    )
    agent.init()
    agent.enable_training_mode(True)
    return agent


def _export(agent: PPO) -> Network:
    scaler = agent.checkpoint_modules["observation_preprocessor"]
    tensors = {
        "mean": scaler.running_mean,
        "scale": 1 / (scaler.running_variance.sqrt() + scaler.epsilon),
    }
    for at, layer in enumerate(agent.policy.layers[::2]):
        tensors |= {f"weights{at}": layer.weight.T, f"bias{at}": layer.bias}
    return Network(**{key: t.detach().float().cpu().numpy().copy() for key, t in tensors.items()})


def _adopt(agent: PPO, network: Network) -> None:
    """The reverse of `_export`, with the mild exploration that suits a policy which walks."""
    scaler = agent.checkpoint_modules["observation_preprocessor"]
    mean, scale, *layers = (torch.tensor(array, device=agent.device) for array in network)
    scaler.running_mean[:], scaler.running_variance[:] = mean, scale**-2
    scaler.current_count.fill_(_SAMPLES_ASSUMED)
    for layer, weights, bias in zip(
        agent.policy.layers[::2], layers[::2], layers[1::2], strict=True
    ):
        layer.weight.data[:], layer.bias.data[:] = weights.T, bias
    agent.policy.log_std.data[:] = -1.6


class Trainer:
    """PPO over some tasks at once, from the network `start` or from nothing."""

    def __init__(
        self, tasks: Sequence[CommandTask], start: Network | None = None, device: str = "cpu"
    ) -> None:
        body, counts = tasks[0].env.body, [task.env.count for task in tasks]
        self._tasks, self._cuts = tasks, np.cumsum(counts)[:-1]
        self._agent = _make_agent(observation_size(body), len(body.legs), sum(counts), device)
        if start is not None:
            _adopt(self._agent, start)
        self._seen = self._join([task.look() for task in tasks])

    @property
    def network(self) -> Network:
        return _export(self._agent)

    def save(self, path: Path, done: int) -> None:
        parts = self._agent.checkpoint_modules
        modules = {name: part.state_dict() for name, part in parts.items()}
        torch.save({"done": done, **modules}, file := io.BytesIO())
        replace_file(path, file.getvalue())

    def load(self, path: Path) -> int:
        """Take up a checkpoint, and return the updates that it had done."""
        try:
            saved = torch.load(path, self._agent.device, weights_only=True)
            for name, module in self._agent.checkpoint_modules.items():
                module.load_state_dict(saved[name])
            return int(saved["done"])
        except (*DAMAGE, LookupError, pickle.UnpicklingError):
            raise InputError(f"{path}: not a checkpoint of this training; remove it") from None

    def update(self, done: int, max_rate: float, *, critic_only: bool = False) -> Update:
        """Gather a batch and learn from it, at an adaptive rate of at most `max_rate`."""
        agent = self._agent
        agent.scheduler.max_lr = max_rate
        for group in agent.optimizer.param_groups:
            group["lr"] = min(group["lr"], max_rate)
        agent.policy.requires_grad_(not critic_only)
        reward, error, falls = np.mean([self._tick() for _ in range(TICKS_PER_UPDATE)], 0).tolist()
        return Update(done=done, reward=reward, speed_error=error, falls_per_minute=falls)

    def _join(self, arrays: list[Any]) -> torch.Tensor:
        return torch.from_numpy(np.concatenate(arrays)).to(self._agent.device)

    def _tick(self) -> tuple[float, float, float]:
        """Act, record, and let the agent update itself when its memory is full."""
        agent, clock = self._agent, {"timestep": 0, "timesteps": 0}
        with torch.no_grad():
            actions, _ = agent.act(self._seen, None, **clock)
            shares = zip(self._tasks, np.split(actions.cpu().numpy(), self._cuts), strict=True)
            outcomes = [task.step(share) for task, share in shares]
            following, rewards, fell, timed_out = (
                self._join([getattr(outcome, field) for outcome in outcomes])
                for field in ("observations", "rewards", "fell", "timed_out")
            )
            agent.record_transition(
                observations=self._seen,
                states=None,
                actions=actions,
                rewards=rewards[:, None],
                next_observations=following,
                next_states=None,
                terminated=fell[:, None],
                truncated=timed_out[:, None],
                infos={},
                **clock,
            )
        agent.post_interaction(**clock)
        self._seen = following
        falls = float(fell.float().mean()) * 60 / TICK
        return float(rewards.mean()), outcomes[0].speed_error, falls


def train_footwork(
    body: Body,
    out: Path,
    updates: int,
    seed: int,
    threads: int,
    fighters: int = 1024,
    start: Network | None = None,
    stepper: Record | None = None,
) -> Iterator[Update]:
    """Train on a level floor, yielding after each update.

    A new `out` holds the latest weights; an earlier one is replaced only when training ends.
    It begins from the network `start`, or from nothing, and keeps the `stepper` that goes with it.
    A run that was interrupted goes on from the checkpoint beside `out`.
    """
    torch.set_num_threads(threads)
    torch.manual_seed(seed)
    gait, checkpoint = fit_gait(body), out.with_suffix(".checkpoint")
    gait = gait if stepper is None else gait._replace(stepper=stepper)
    env = WalkingEnvironment(body, Footwork(gait, NO_NETWORK), fighters, LaneSimulator, threads)
    task = CommandTask(env, np.random.default_rng(seed))
    trainer = Trainer([task], start)
    first = trainer.load(checkpoint) if checkpoint.exists() else 0
    is_new = not out.exists()
    for done in range(first + 1, updates + 1):
        task.difficulty = min(1.0, (0.15 if start is None else 0.6) + done / (_RAMP * updates))
        # A falling ceiling on the adaptive rate lets the policy settle by the end.
        update = trainer.update(done, 2e-5 + 1.5e-3 * (1 - done / updates))
        if done % CHECKPOINT_EVERY == 0 or done == updates:
            trainer.save(checkpoint, done)
            if is_new:
                save_footwork(out, body, Footwork(gait, trainer.network))
        yield update
    save_footwork(out, body, Footwork(gait, trainer.network))
    checkpoint.unlink(missing_ok=True)
