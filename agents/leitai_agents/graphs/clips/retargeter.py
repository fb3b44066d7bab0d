"""The place for what turns a BVH file into a reference motion.

No server imports `mocap`, so neither can graphs. The package `leitai` supplies it on import, and
this module loads nothing so that doing so costs nothing.
"""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    from leitai_agents.graphs.clips.reference import ReferenceMotion

Retargeter: TypeAlias = "Callable[[Path, bytes | None, int | None, int | None], ReferenceMotion]"
"""From a file, its content unless it is on the disk, and its first and last frame."""

supplied: "Retargeter | None" = None
takes_uploads = False
"""True only in a process that checks uploads, against the clock, and plays no bout."""
