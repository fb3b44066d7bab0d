"""What a sampler is, and the register in which strategies find samplers by name."""

from collections.abc import Callable
from typing import Annotated, NamedTuple

import numpy as np
from msgspec import Meta

from leitai_agents.extensions import Register
from leitai_combat.arrays import Bools, Floats
from leitai_combat.errors import InputError
from leitai_combat.files.settings import Settings

_Share = Annotated[float, Meta(ge=0, le=1)]


class SamplerSettings(Settings, frozen=True):
    kind: str = "kd_tree"
    trees: Annotated[int, Meta(ge=1, le=32)] = 4
    keep: Annotated[int, Meta(ge=1, le=1000)] = 8
    """Samples carried from one search to the next."""
    spread: Annotated[float, Meta(gt=0, le=2)] = 0.15
    """A mutation's standard deviation, as a share of the cell's width."""
    volume_power: Annotated[float, Meta(ge=0, le=2)] = 1.0
    optimism: Annotated[float, Meta(ge=0, le=10)] = 0.0
    """How much a sample is favoured for the swings that mutations of its choice have shown."""
    uniform: _Share = 0.0
    """The share of each search that is drawn uniformly from the box."""
    greedy: _Share = 0.25
    """The share of each search, at its end, that mutates only the best sample."""
    greedy_spread: Annotated[float, Meta(gt=0, le=1)] = 0.05
    """The cap on a greedy mutation's standard deviation, as a share of the box's width."""
    batch: Annotated[int, Meta(ge=1, le=1000)] = 16
    """Samples evaluated together before the trees learn from them."""


class Space(NamedTuple):
    """The box of all plans."""

    low: Floats
    high: Floats
    discrete: Bools
    """The coordinates that name a choice, to which adding noise means nothing."""
    budget: int
    """No search is given more evaluations."""


class Sampler:
    """Maximises a fitness again and again, as it changes. Subclass it, override `search`, and
    give it a name with `register_sampler`."""

    def __init__(
        self, space: Space, settings: SamplerSettings, random: np.random.Generator
    ) -> None:
        self.space, self.settings, self.random = space, settings, random
        self.samples: Floats = np.empty((0, len(space.low)))
        """Plans to hold until the next search, which finds them moved on in time. Checkpoints keep
        them, and the joint mode shows them to the opponent."""

    def search(self, fitness: Callable[[Floats], Floats], guesses: Floats, budget: int) -> Floats:
        """The plan to follow. `fitness` maps (n, dimensions) to the logarithms (n,), and takes
        `budget` rows in all. `guesses` are worth trying, the present plan first."""
        raise NotImplementedError

    def save(self) -> bytes:
        """Override this and `restore` to checkpoint more than `samples`."""
        return np.asarray(self.samples, np.float64).tobytes()

    def restore(self, saved: bytes) -> None:
        self.samples = np.frombuffer(saved).reshape(-1, len(self.space.low)).copy()


SAMPLERS = Register[type[Sampler]]("sampler")


def register_sampler(name: str, kind: type[Sampler]) -> None:
    """Let strategies use `kind`, as `sampler.kind = name`."""
    if not (isinstance(kind, type) and issubclass(kind, Sampler)):
        raise InputError(f"the sampler {name!r} must be a subclass of leitai.Sampler")
    SAMPLERS.add(name, kind)
