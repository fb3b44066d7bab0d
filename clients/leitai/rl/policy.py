"""The file that `examples/train_policy.py` writes: a network over graph actions, as arrays."""

import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from leitai_combat.arrays import Floats, Ints, Singles
from leitai_combat.errors import InputError

EXAMPLE = Path(__file__).with_name("example_policy.npz")

_CLIP = 10.0  # standard deviations, as in training


@dataclass(frozen=True)
class Policy:
    observations: tuple[str, ...]
    mean: Floats
    scale: Floats
    layers: tuple[tuple[Floats, Floats], ...]
    """Weights and biases, with tanh between them. The last gives each choice's logit."""
    training_seconds: float
    """Of processor time."""

    def act(self, observation: Singles, counts: Sequence[int], random: np.random.Generator) -> Ints:
        """Draw one choice from each part of the action; `counts` are the parts' sizes."""
        signal = ((observation - self.mean) / self.scale).clip(-_CLIP, _CLIP)
        for weights, biases in self.layers[:-1]:
            signal = np.tanh(weights @ signal + biases)
        weights, biases = self.layers[-1]
        noisy = weights @ signal + biases + random.gumbel(size=len(biases))
        return np.array([part.argmax() for part in np.split(noisy, np.cumsum(counts)[:-1])])

    def fits(self, inputs: int, outputs: int) -> bool:
        if not self.mean.shape == self.scale.shape == (inputs,) or not (self.scale > 0).all():
            return False
        for weights, biases in self.layers:
            if biases.ndim != 1 or weights.shape != (len(biases), inputs):
                return False
            inputs = len(biases)
        arrays = (self.mean, self.scale, *(array for layer in self.layers for array in layer))
        return inputs == outputs and all(np.isfinite(array).all() for array in arrays)


def load_policy(path: Path) -> Policy:
    try:
        with np.load(path, allow_pickle=False) as file:
            depth = max(sum(name.startswith("weights_") for name in file), 1)
            return Policy(
                observations=tuple(map(str, file["observations"])),
                mean=file["mean"].astype(float),
                scale=file["scale"].astype(float),
                layers=tuple(
                    (file[f"weights_{n}"].astype(float), file[f"biases_{n}"].astype(float))
                    for n in range(depth)
                ),
                training_seconds=float(file["training_seconds"]),
            )
    except (OSError, EOFError, ValueError, TypeError, KeyError, zipfile.BadZipFile) as error:
        raise InputError(f"{path}: not a policy from examples/train_policy.py: {error}") from None
