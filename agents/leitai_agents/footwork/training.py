"""Training the tracker by PPO, with skrl. This is the only module that needs torch."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from skrl.agents.torch.ppo import PPO
from skrl.memories.torch import RandomMemory
from skrl.models.torch import DeterministicMixin, GaussianMixin, Model
from skrl.resources.preprocessors.torch import RunningStandardScaler
from skrl.resources.schedulers.torch import KLAdaptiveLR

from leitai_agents.footwork.drill import Drill
from leitai_agents.footwork.gait import fit_gait
from leitai_agents.footwork.lesson import Lesson
from leitai_agents.footwork.tracker import HIDDEN, OBSERVATION_LIMIT, Network, observation_size
from leitai_agents.footwork.weights import Footwork, save_footwork
from leitai_combat.body import Body
from leitai_combat.outputs import replace_file
from leitai_combat.scene import STEP, TICK

TICKS_PER_UPDATE = 24
_CHECKPOINT_EVERY = 25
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
    return nn.Sequential(nn.Linear(inputs, hidden[0]), nn.ELU(), nn.Linear(*hidden), nn.ELU(), last)


class _Actor(GaussianMixin, Model):  # type: ignore[misc]
    def __init__(self, inputs: int, outputs: int) -> None:
        Model.__init__(self, observation_space=inputs, action_space=outputs, device="cpu")
        GaussianMixin.__init__(self, min_log_std=-2.3)
        self.layers = _layers(inputs, HIDDEN, outputs)
        self.log_std = torch.nn.Parameter(torch.full((outputs,), -0.9))

    def compute(self, inputs: dict[str, Any], role: str = "") -> tuple[Any, dict[str, Any]]:
        return self.layers(inputs["observations"]), {"log_std": self.log_std}


class _Critic(DeterministicMixin, Model):  # type: ignore[misc]
    def __init__(self, inputs: int, outputs: int) -> None:
        Model.__init__(self, observation_space=inputs, action_space=outputs, device="cpu")
        DeterministicMixin.__init__(self)
        self.layers = _layers(inputs, (128, 128), 1)

    def compute(self, inputs: dict[str, Any], role: str = "") -> tuple[Any, dict[str, Any]]:
        return self.layers(inputs["observations"]), {}


def _make_agent(inputs: int, outputs: int, fighters: int) -> PPO:
    scaling = {"size": inputs, "clip_threshold": OBSERVATION_LIMIT, "device": "cpu"}
    agent = PPO(
        models={"policy": _Actor(inputs, outputs), "value": _Critic(inputs, outputs)},
        memory=RandomMemory(memory_size=TICKS_PER_UPDATE, num_envs=fighters, device="cpu"),
        observation_space=inputs,
        action_space=outputs,
        device="cpu",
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
            "value_preprocessor_kwargs": {"size": 1, "device": "cpu"},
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
    tensors = [scaler.running_mean, 1 / (scaler.running_variance.sqrt() + scaler.epsilon)]
    for layer in agent.policy.layers[::2]:
        tensors += [layer.weight.T, layer.bias]
    return Network(*(tensor.detach().float().contiguous().numpy() for tensor in tensors))


def _adopt(agent: PPO, network: Network) -> None:
    """The reverse of `_export`, with the mild exploration that suits a policy which walks."""
    scaler = agent.checkpoint_modules["observation_preprocessor"]
    mean, scale, *layers = map(torch.tensor, network)
    scaler.running_mean[:], scaler.running_variance[:] = mean, scale**-2
    scaler.current_count.fill_(_SAMPLES_ASSUMED)
    for layer, weights, bias in zip(
        agent.policy.layers[::2], layers[::2], layers[1::2], strict=True
    ):
        layer.weight.data[:], layer.bias.data[:] = weights.T, bias
    agent.policy.log_std.data[:] = -1.6


def train_footwork(
    body: Body,
    out: Path,
    updates: int,
    seed: int,
    threads: int,
    fighters: int = 1024,
    start: Network | None = None,
) -> Iterator[Update]:
    """Train, yielding after each update. `out` always holds the latest checkpoint's weights.

    It begins from the network `start`, or from nothing. A run that was interrupted goes on from the
    checkpoint beside `out`. A quarter of the fighters are simulated at the bout's step and the rest
    at the planner's, so one policy serves both.
    """
    torch.set_num_threads(threads)
    torch.manual_seed(seed)
    gait = fit_gait(body)
    agent = _make_agent(observation_size(body), len(body.legs), fighters)
    checkpoint, first = out.with_suffix(".checkpoint"), 0
    if start is not None:
        _adopt(agent, start)
    if checkpoint.exists():
        saved = torch.load(checkpoint, weights_only=True)
        first = saved["done"]
        for name, module in agent.checkpoint_modules.items():
            module.load_state_dict(saved[name])

    random, fine = np.random.default_rng([seed, first]), fighters // 4
    lessons = [
        Lesson(Drill(body, gait, count, timestep, threads), random)
        for count, timestep in ((fine, STEP), (fighters - fine, TICK))
    ]
    seen = torch.from_numpy(np.concatenate([lesson.drill.look() for lesson in lessons]))
    for done in range(first + 1, updates + 1):
        for lesson in lessons:
            lesson.difficulty = min(
                1.0, (0.15 if start is None else 0.6) + done / (_RAMP * updates)
            )
        # A falling ceiling on the adaptive rate lets the policy settle by the end.
        agent.scheduler.max_lr = min(2e-3, 2e-5 + 1.5e-3 * (1 - done / updates))
        for group in agent.optimizer.param_groups:
            group["lr"] = min(group["lr"], agent.scheduler.max_lr)
        totals = np.zeros(3)
        for _ in range(TICKS_PER_UPDATE):
            seen, figures = _tick(agent, lessons, seen)
            totals += figures
        if done % _CHECKPOINT_EVERY == 0 or done == updates:
            save_footwork(out, body, Footwork(gait, _export(agent)))
            modules = {name: part.state_dict() for name, part in agent.checkpoint_modules.items()}
            torch.save({"done": done, **modules}, file := io.BytesIO())
            replace_file(checkpoint, file.getvalue())
        yield Update(done, *(totals / TICKS_PER_UPDATE).tolist())
    checkpoint.unlink(missing_ok=True)


def _tick(
    agent: PPO, lessons: list[Lesson], seen: torch.Tensor
) -> tuple[torch.Tensor, tuple[float, float, float]]:
    """Act, record, and let the agent update itself when its memory is full."""
    clock = {"timestep": 0, "timesteps": 0}
    with torch.no_grad():
        actions, _ = agent.act(seen, None, **clock)
        shares = np.split(actions.numpy(), [len(lessons[0].drill.qpos)])
        outcomes = [lesson.step(share) for lesson, share in zip(lessons, shares, strict=True)]
        following, rewards, fell, timed_out = (
            torch.from_numpy(np.concatenate([getattr(outcome, field) for outcome in outcomes]))
            for field in ("observations", "rewards", "fell", "timed_out")
        )
        agent.record_transition(
            observations=seen,
            states=None,
            actions=actions,
            rewards=rewards.float()[:, None],
            next_observations=following,
            next_states=None,
            terminated=fell[:, None],
            truncated=timed_out[:, None],
            infos={},
            **clock,
        )
    agent.post_interaction(**clock)
    falls = float(fell.float().mean()) * 60 / TICK
    return following, (float(rewards.mean()), outcomes[0].speed_error, falls)
