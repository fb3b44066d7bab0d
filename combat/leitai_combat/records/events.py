"""What happens in a bout. Times are seconds since it began, and fighters are seat numbers."""

from typing import Literal, TypeAlias

import msgspec

Reason: TypeAlias = Literal[
    "points",
    "draw",
    "knockout",
    "technical_knockout",
    "disqualification",
    "ring_out",
    "no_contest",
    "forfeit",
    "timeout",
    "failure",
]
Offence: TypeAlias = Literal["hugging", "fleeing", "flailing"]
Flaw: TypeAlias = Literal["two_handed", "spoiled", "slap", "soft", "tired", "arm_punch"]


class _Event(msgspec.Struct, frozen=True, tag_field="kind", tag=str.lower):
    time: float


class _Thrown(_Event, frozen=True, kw_only=True):
    move: str | None = None
    """The move that threw it, if its fighter's graph was striking with that limb."""


class Blow(_Thrown, frozen=True, rename={"striker": "with"}):
    """A fast striker meeting an opponent. `time` is that of first contact."""

    by: int
    on: int
    striker: str
    part: str
    speed: float
    """Closing speed along the contact normal just before first contact, in m/s."""
    impulse: float
    """In N·s."""
    peak_force: float
    """In newtons."""
    position: tuple[float, float, float]


class Hit(Blow, frozen=True):
    """A blow that landed on a critical part."""

    points: float
    clean: float = 1.0
    """The share of its impulse that counted, for points and for damage."""
    flaw: Flaw | None = None
    """What cost it most, if that was half or more."""


class Block(Blow, frozen=True):
    """A blow that an arm stopped."""


class Fall(_Event, frozen=True):
    seat: int
    by: int | None
    """Who knocked the fighter down; nobody, for a slip."""
    off: bool = False
    """Whether it was off the platform, which loses the round."""


class Rise(_Event, frozen=True):
    """A fallen fighter got up by itself. Once nobody is down, boxing goes on with no restart."""

    seat: int


class Foul(_Event, frozen=True):
    seat: int
    offence: Offence


class Out(_Event, frozen=True):
    """A fighter was stopped, and the bout goes on among the others."""

    seat: int
    reason: Reason


class Restart(_Event, frozen=True):
    """The referee put the fighters on their marks. Poses must not be interpolated across this."""

    cause: Literal["round", "fall", "break", "out"]
    round: int


class Verdict(_Event, frozen=True):
    winner: int | None
    """The top scorer of the winning side."""
    reason: Reason
    winners: tuple[int, ...]
    """Every seat of that side."""


Event: TypeAlias = Hit | Block | Fall | Rise | Foul | Out | Restart | Verdict
