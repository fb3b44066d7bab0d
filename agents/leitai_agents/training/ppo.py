"""Proximal policy optimisation (Schulman et al. 2017), for small networks on a CPU.

There may be several rewards, and each group of actions learns from its own mix of them.
"""

import io
import pickle
from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from leitai_agents.footwork.tracker import Network
from leitai_agents.training.experience import Credit, Task
from leitai_combat.arrays import Floats
from leitai_combat.errors import InputError
from leitai_combat.files.archives import DAMAGE
from leitai_combat.files.outputs import replace_file

TICKS_PER_UPDATE = 16
CHECKPOINT_EVERY = 50

_EPOCHS, _BATCHES = 2, 8
_CLIP, _LAMBDA = 0.2, 0.92
_CRITIC_UNITS = (192, 96)
_DIVERGENCE = (0.03, 0.07)  # the range of an update's KL divergence that the rate is adapted to
_MIN_RATE = 1e-5


class Update(NamedTuple):
    """How the latest batch of experience went, exploration noise and disturbances included."""

    done: int
    reward: float
    figures: dict[str, float]


class _Batch(NamedTuple):
    inputs: Tensor
    noise: Tensor
    """Of each action, in deviations."""
    means: Tensor
    returns: Tensor
    advantages: Tensor
    """For each group."""


def _dense(unit: type[nn.ELU | nn.ReLU], *sizes: int) -> nn.Sequential:
    first, second, last = map(nn.Linear, sizes[:-1], sizes[1:])
    return nn.Sequential(first, unit(inplace=True), second, unit(inplace=True), last)


class Trainer:
    """Improves a network over some tasks at once. It explores by a `spread` that it is given."""

    def __init__(
        self, tasks: Sequence[Task], start: Network, credit: Credit, device: str = "cpu"
    ) -> None:
        self._tasks, self._start, self._device = tasks, start, torch.device(device)
        self._actor = _dense(nn.ELU, len(start.inputs), *map(len, start.layers[1::2])).to(device)
        for tensor, array in zip(self._actor.parameters(), start.layers, strict=True):
            tensor.data[:] = torch.tensor(array.T)
        sizes = (len(start.inputs), *_CRITIC_UNITS, len(credit.discounts))
        self._critic = _dense(nn.ReLU, *sizes).to(device)
        self._weights = [*self._actor.parameters(), *self._critic.parameters()]
        self._optimiser = torch.optim.Adam(self._weights, 5e-4, fused=True)
        self._discounts = self._tensor(credit.discounts)
        self._groups = self._tensor(np.eye(len(credit.shares))[credit.groups])
        self._shares = self._tensor(credit.shares).T
        # Where the processor multiplies in bfloat16, that is several times as fast.
        self._kind = torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32
        seen = [task.look() for task in tasks]
        self._cuts, self._seen = np.cumsum(list(map(len, seen)))[:-1], self._join(seen)

    @property
    def network(self) -> Network:
        layers = (tensor.detach().cpu().numpy().T.copy() for tensor in self._actor.parameters())
        return self._start._replace(layers=tuple(layers))

    def _modules(self) -> dict[str, Any]:
        return {"actor": self._actor, "critic": self._critic, "optimiser": self._optimiser}

    def save(self, path: Path, done: int) -> None:
        modules = {name: part.state_dict() for name, part in self._modules().items()}
        torch.save({"done": done, **modules}, file := io.BytesIO())
        replace_file(path, file.getvalue())

    def load(self, path: Path) -> int:
        """Take up a checkpoint, and return the updates that it had done."""
        try:
            saved = torch.load(path, self._device, weights_only=True)
            for name, module in self._modules().items():
                module.load_state_dict(saved[name])
            return int(saved["done"])
        except (*DAMAGE, LookupError, pickle.UnpicklingError):
            raise InputError(f"{path}: not a checkpoint of this training; remove it") from None

    def update(
        self, done: int, max_rate: float, spread: Floats, *, critic_only: bool = False
    ) -> Update:
        """Gather a batch and learn from it, at an adaptive rate of at most `max_rate`."""
        deviations, group = self._tensor(spread), self._optimiser.param_groups[0]
        batch, reward, figures = self._gather(deviations)
        group["lr"] = min(group["lr"], max_rate)
        for _ in range(_EPOCHS):
            for rows in torch.randperm(len(batch.inputs), device=self._device).chunk(_BATCHES):
                part = _Batch._make(tensor.index_select(0, rows) for tensor in batch)
                divergence = self._learn(part, deviations, critic_only)
        change = 1.2 ** ((divergence < _DIVERGENCE[0]) - (divergence > _DIVERGENCE[1]))
        group["lr"] = max(group["lr"] * (1 if critic_only else change), _MIN_RATE)
        return Update(done=done, reward=reward, figures=figures)

    def _tensor(self, values: Any) -> Tensor:
        return torch.tensor(np.asarray(values), dtype=torch.float32, device=self._device)

    def _join(self, inputs: list[Any]) -> Tensor:
        """Tasks keep each input's values side by side, so they are converted before the turn."""
        columns = [torch.from_numpy(part.T).to(self._kind) for part in inputs]
        return torch.cat(columns, 1).T.contiguous().to(self._device)

    def _fast(self) -> AbstractContextManager[Any]:
        return torch.autocast(self._device.type, torch.bfloat16, self._kind is torch.bfloat16)

    @torch.no_grad()
    def _gather(self, deviations: Tensor) -> tuple[_Batch, float, dict[str, float]]:
        ticks, figures = [], []
        with self._fast():
            for _ in range(TICKS_PER_UPDATE):
                means, values = self._actor(self._seen).float(), self._critic(self._seen).float()
                noise = torch.randn_like(means)
                actions = np.split((means + deviations * noise).cpu().numpy(), self._cuts)
                steps = [task.step(own) for task, own in zip(self._tasks, actions, strict=True)]
                outcome = (
                    self._tensor(np.concatenate([getattr(step, field) for step in steps]))
                    for field in ("rewards", "failed", "timed_out")
                )
                ticks.append((self._seen, noise, means, values, *outcome))
                self._seen = self._join([step.inputs for step in steps])
                figures.append(steps[0].figures)
            following = self._critic(self._seen).float()
        inputs, noise, means, values, rewards, failed, timed_out = map(
            torch.stack, zip(*ticks, strict=True)
        )
        advantages, run = torch.empty_like(values), torch.zeros_like(following)
        for tick in reversed(range(TICKS_PER_UPDATE)):
            goes_on = (1 - failed[tick] - timed_out[tick])[:, None]
            future = goes_on * (following + _LAMBDA * run) + timed_out[tick, :, None] * values[tick]
            gain = 2 * (1 - self._discounts) * rewards[tick]
            advantages[tick] = run = gain + self._discounts * future - values[tick]
            following = values[tick]
        flat = advantages.flatten(0, 1)
        batch = _Batch(
            inputs=inputs.flatten(0, 1),
            noise=noise.flatten(0, 1),
            means=means.flatten(0, 1),
            returns=flat + values.flatten(0, 1),
            advantages=(flat - flat.mean(0)) / (flat.std(0) + 1e-8) @ self._shares,
        )
        shown = {name: float(np.mean([each[name] for each in figures])) for name in figures[0]}
        return batch, float(rewards[..., 0].mean()), shown

    def _learn(self, batch: _Batch, deviations: Tensor, critic_only: bool) -> float:
        """Take a step, and return how far the policy was from the one that gathered the batch."""
        with self._fast():
            means, values = self._actor(batch.inputs).float(), self._critic(batch.inputs).float()
        shift = (means - batch.means) / deviations
        ratio = ((shift * (batch.noise - 0.5 * shift)) @ self._groups).exp()
        clipped = ratio.clamp(1 - _CLIP, 1 + _CLIP)
        gain = torch.min(ratio * batch.advantages, clipped * batch.advantages).sum(1).mean()
        loss = (values - batch.returns).square().sum(1).mean() - gain * (not critic_only)
        self._optimiser.zero_grad()
        torch.autograd.backward(loss)
        nn.utils.clip_grad_norm_(self._weights, 1.0)
        self._optimiser.step()
        return float(0.5 * shift.detach().square().sum(1).mean())
