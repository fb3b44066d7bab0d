"""Letting graphs name BVH files, which takes code that no server may import."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from leitai_agents.graphs.clips import retargeter

if TYPE_CHECKING:
    from leitai_agents.graphs.clips.reference import ReferenceMotion


def supply_retargeter() -> None:
    retargeter.supplied = _retarget


def work(jobs: Iterable[bytes], send: Callable[[bytes], None]) -> None:
    """The program of the workers that check uploads for `leitai serve`."""
    from leitai_server.workers import program

    retargeter.takes_uploads = True
    program.work(jobs, send)


def _retarget(
    path: Path, content: bytes | None, first: int | None, last: int | None
) -> "ReferenceMotion":
    """As `leitai retarget` does."""
    from leitai_agents.mocap.retargeting import retarget
    from leitai_combat.body.loading import boxer

    return retarget(path, boxer(), content=content, first=first, last=last).motion
