"""`leitai retarget`: motion capture to a reference motion."""

import re
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from leitai.cli.progress import progress_bar
from leitai_combat.errors import InputError
from leitai_combat.files.kinds import FileKind
from leitai_combat.files.names import printable
from leitai_combat.files.outputs import check_writable


def retarget(
    clip: Path,
    out: Path,
    /,
    *,
    frames: str | None = None,
    joint_map: Annotated[Path | None, Parameter(name="--map")] = None,
) -> None:
    """Fit the boxer to a motion-capture clip, and save the result as a reference motion.

    Parameters
    ----------
    clip
        A BVH file.
    out
        The .npz file to write. `leitai export` draws it.
    frames
        The frames to take, as A:B, counted from 0 with both ends included. Either may be left out.
    joint_map
        A TOML file that names the joints of a skeleton that is not recognised.
    """
    first, last = _parse_frames(frames)
    if out.suffix.lower() != ".npz":
        raise InputError(f"{out}: a reference motion's name must end in .npz")
    check_writable(out, FileKind.REFERENCE)

    from leitai_agents.mocap import retargeting
    from leitai_agents.mocap.reference import save_reference
    from leitai_agents.mocap.skeleton import load_map
    from leitai_combat.body.loading import boxer

    joints = load_map(joint_map) if joint_map else None
    with progress_bar("Fitting") as progress:
        motion, taken, notes = retargeting.retarget(
            clip, boxer(), first=first, last=last, joint_map=joints, progress=progress
        )
    save_reference(out, motion)
    summary = f"Wrote {out}: frames {taken[0]}:{taken[-1]}, {motion.time[-1]:.2f} s"
    print(printable("\n  ".join([summary, *notes])))


def _parse_frames(frames: str | None) -> tuple[int | None, int | None]:
    match = re.fullmatch(r"\s*(\d{0,9})\s*:\s*(\d{0,9})\s*", ":" if frames is None else frames)
    if not match:
        raise InputError(f"frames: expected A:B, such as 130:156, but found {frames!r}")
    first, last = (int(end) if end else None for end in match.groups())
    return first, last
