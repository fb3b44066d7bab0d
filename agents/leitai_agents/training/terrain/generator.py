"""The motion generator: a diffusion model on a Transformer encoder, and its file.

It predicts the clean window from a noisy one. Its tokens are the noise step with the target, the
heightmap, the previous frames, and the window's frames in pairs.
"""

import math
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from leitai_agents.training.terrain.frames import MAP_SIDE, PREVIOUS, WINDOW, Conditions, LegChains
from leitai_combat.arrays import fieldwise
from leitai_combat.body.body import Body
from leitai_combat.errors import InputError
from leitai_combat.files.archives import DAMAGE, archive_bytes, open_archive, read_array
from leitai_combat.files.outputs import replace_file

VERSION = 1
NOISE_STEPS = 20
SAMPLING_STEPS = (20, 17, 13, 8, 3, 0)
BLEND = 0.65
"""The weight, at each step of denoising, of the prediction made without the previous frames."""
HEADS = 4
MAX_WIDTH, MAX_LAYERS = 1024, 12

_PAIR = 2
_MAP_TOKENS = 2
_PER_METRE = 10.0
_MAX_BYTES = 2**29


class Generator(nn.Module):
    mean: Tensor
    spread: Tensor

    def __init__(self, body: Body, width: int, layers: int) -> None:
        super().__init__()
        self.skeleton, self.width, self.layers = LegChains(body), width, layers
        frame = self.skeleton.width
        self.register_buffer("mean", torch.zeros(frame))
        self.register_buffer("spread", torch.ones(frame))
        self.from_step = nn.Embedding(NOISE_STEPS + 1, width)
        self.from_target = nn.Linear(2, width)
        self.from_map = nn.Linear(MAP_SIDE**2, _MAP_TOKENS * width)
        self.from_previous = nn.Linear(PREVIOUS * frame, width)
        self.from_frames = nn.Linear(_PAIR * frame, width)
        self.positions = nn.Parameter(0.5 * torch.randn(2 + _MAP_TOKENS + WINDOW // _PAIR, width))
        layer = nn.TransformerEncoderLayer(
            width, HEADS, 2 * width, dropout=0.0, batch_first=True, norm_first=True
        )
        self.encoder = nn.TransformerEncoder(layer, layers, enable_nested_tensor=False)
        self.to_frames = nn.Linear(width, _PAIR * frame)
        for weights in self.encoder.parameters():
            if weights.dim() > 1:  # the encoder's layers begin as copies of one
                nn.init.normal_(weights, std=0.5 / math.sqrt(weights.shape[1]))
        nn.init.normal_(self.from_step.weight, std=0.2)
        nn.init.zeros_(self.to_frames.weight)

    def standardise(self, frames: Tensor) -> Tensor:
        return (frames - self.mean) / self.spread

    def restore(self, standard: Tensor) -> Tensor:
        return standard * self.spread + self.mean

    def forward(self, noisy: Tensor, steps: Tensor, given: Conditions, seen: Tensor) -> Tensor:
        """The clean, standardised window. `seen` is (windows, 3): which conditions to heed."""
        count, heed = len(noisy), seen[:, :, None, None].unbind(1)
        past = self.from_previous(self.standardise(given.previous).flatten(1))[:, None] * heed[0]
        ground = self.from_map(_PER_METRE * given.heightmap.flatten(1)).view(count, _MAP_TOKENS, -1)
        ground = nn.functional.silu(ground) * heed[1]
        task = self.from_step(steps)[:, None] + self.from_target(given.target)[:, None] * heed[2]
        # Each pair of frames also starts from the conditions, which a small model learns sooner.
        pairs = (
            self.from_frames(noisy.view(count, WINDOW // _PAIR, -1)) + task + past + ground[:, :1]
        )
        tokens = self.encoder(torch.cat([task, ground, past, pairs], dim=1) + self.positions)
        clean: Tensor = self.to_frames(tokens[:, -WINDOW // _PAIR :]).view_as(noisy)
        return clean

    @torch.no_grad()
    def sample(self, given: Conditions, random: torch.Generator) -> Tensor:
        """One window for each set of conditions, by deterministic (DDIM) blended denoising."""
        count, device = len(given.target), given.target.device
        noisy = torch.randn(count, WINDOW, len(self.mean), generator=random).to(device)
        twice = fieldwise(lambda part: torch.cat([part, part]), given)
        seen = torch.ones(2 * count, 3, device=device)
        seen[:count, 0] = 0
        for step, following in pairwise(SAMPLING_STEPS):
            steps = torch.full((2 * count,), step, device=device)
            without, with_previous = self(torch.cat([noisy, noisy]), steps, twice, seen).chunk(2)
            clean = BLEND * without + (1 - BLEND) * with_previous
            clean[:, :PREVIOUS] = self.standardise(given.previous)
            (signal, noise), (next_signal, next_noise) = map(_schedule, (step, following))
            noisy = next_signal * clean + next_noise * (noisy - signal * clean) / noise
        return self.restore(noisy)


def _schedule(step: int) -> tuple[float, float]:
    """The cosine schedule: the amplitudes of the signal and of the noise."""
    angle = math.pi / 2 * step / NOISE_STEPS
    return math.cos(angle), math.sin(angle)


def add_noise(standard: Tensor, steps: Tensor) -> Tensor:
    amplitudes = torch.tensor([_schedule(step) for step in range(NOISE_STEPS + 1)]).to(standard)
    signal, noise = amplitudes[steps, :, None, None].unbind(1)
    return signal * standard + noise * torch.randn_like(standard)


def save_generator(path: Path, generator: Generator) -> None:
    """Write an NPZ file of half-precision arrays."""
    arrays = {name: tensor.half().cpu().numpy() for name, tensor in generator.state_dict().items()}
    body, width, layers = generator.skeleton.body.name, generator.width, generator.layers
    replace_file(path, archive_bytes(VERSION, body=body, width=width, layers=layers, **arrays))


def load_generator(path: Path, body: Body) -> Generator:
    try:
        with path.open("rb") as file, open_archive(file, _MAX_BYTES) as archive:
            if (version := int(read_array(archive, "version", "i", 0))) > VERSION:
                raise ValueError(f"format {version} needs a newer Leitai")
            if (name := str(read_array(archive, "body", "U", 0))) != body.name:
                raise ValueError(f"it is for the body {name!r}, not for {body.name!r}")
            width, layers = (int(read_array(archive, key, "i", 0)) for key in ("width", "layers"))
            if not (0 < width <= MAX_WIDTH and 0 < layers <= MAX_LAYERS) or width % HEADS:
                raise ValueError(f"there can be no {layers} layers of width {width}")
            generator = Generator(body, width, layers)
            for key, tensor in generator.state_dict().items():
                array = read_array(archive, key, "f", tensor.dim())
                if array.shape != tensor.shape or not np.isfinite(array).all():
                    raise ValueError(f"{key!r} does not fit the generator, or is not finite")
                tensor.copy_(torch.tensor(array))
    except DAMAGE as error:
        raise InputError(f"{path}: cannot be read as a generator: {error}") from None
    return generator
