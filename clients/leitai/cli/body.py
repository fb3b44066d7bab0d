"""`leitai body`: a published humanoid to a body."""

import shlex
from pathlib import Path

from leitai_combat.errors import InputError
from leitai_combat.files.names import printable
from leitai_combat.files.outputs import check_writable, replace_file, writing


def body(file: Path, /, *, out: Path, name: str | None = None) -> None:
    """Make a body of a humanoid as it is published, and say what was changed and guessed.

    Parameters
    ----------
    file
        An MJCF or URDF file, where it lies with its includes and meshes.
    out
        The folder for body.xml, its role map body.toml, and two strategies that use it.
    name
        What the body is called: by default, as the file is.
    """
    from leitai.humanoids.conversion import ROLE_MAP, TRAINED, UNTRAINED, convert_humanoid

    made = convert_humanoid(file, name)
    files = {out / own: text.encode() for own, text in made.files.items()}
    with writing(out):
        out.mkdir(parents=True, exist_ok=True)
        for path, content in files.items():
            check_writable(path)
            if path.exists() and path.read_bytes() != content:
                raise InputError(f"{path}: exists already; delete it, or choose another folder")
    for path, content in files.items():
        replace_file(path, content)
    roles, now, later = (shlex.quote(str(out / own)) for own in (ROLE_MAP, UNTRAINED, TRAINED))
    lines = [
        f"Wrote {roles}: {len(made.body.joints)} joints, {made.body.mass:.1f} kg",
        *(f"  {note}" for note in made.notes),
        f"Fight now:     leitai fight {now} {now} --rules unlimited --replay first.leitai",
        f"Learn to box:  leitai train footwork --body {roles}",
        f"And then:      leitai fight {later} balanced --replay second.leitai",
    ]
    print(printable("\n".join(lines)))
