"""Letting graphs name BVH files, which takes code that no server may import."""

from pathlib import Path
from typing import TYPE_CHECKING

from leitai_agents.graphs.clips import retargeter

if TYPE_CHECKING:
    from leitai_agents.graphs.clips.reference import ReferenceMotion


def supply_retargeter() -> None:
    retargeter.supplied = _retarget


def _retarget(path: Path, first: int | None, last: int | None) -> "ReferenceMotion":
    """As `leitai retarget` does."""
    from leitai_agents.mocap.retargeting import retarget
    from leitai_combat.body.loading import boxer

    return retarget(path, boxer(), first=first, last=last).motion
