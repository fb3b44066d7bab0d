"""The build hook that bundles the viewer into `leitai_server/viewer/`.

Wheels and editable installs run it; a source distribution carries the sources instead. Run this
file to rebuild in place, after `pip install deno hatchling`.
"""

import json
import os
import shutil
import subprocess
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

SOURCE = Path(__file__).resolve().parent
OUTPUT = "server/leitai_server/viewer"
ENTRY = "src/main.ts"
BUNDLED_PACKAGES = ("three", "@msgpack/msgpack", "@fontsource/barlow-condensed")


class ViewerHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        build_viewer(Path(self.root) / OUTPUT)
        build_data["artifacts"].append(f"/{OUTPUT}/")  # git ignores it, so Hatch would too


def build_viewer(output: Path) -> None:
    output.mkdir(exist_ok=True)
    # A classic script, since browsers load no module from a file:// address.
    options = ("--platform=browser", "--format=iife", "--minify")
    _deno("bundle", *options, f"--output={output / 'viewer.js'}", ENTRY)
    for name in ("index.html", "icon.svg"):
        shutil.copyfile(SOURCE / name, output / name)
    sheets = sorted((SOURCE / "styles").glob("*.css"))
    (output / "viewer.css").write_bytes(b"\n".join(sheet.read_bytes() for sheet in sheets))
    (output / "licences.txt").write_text(_licences(), encoding="utf-8")


def _licences() -> str:
    """The notices that must travel with the bundled packages."""
    packages = json.loads(_deno("info", "--json", ENTRY))["npmPackages"].values()
    folders = {package["name"]: Path(package["localPath"]) for package in packages}
    return "\n\n".join(
        f"{name}\n\n{(folders[name] / 'LICENSE').read_text(encoding='utf-8')}"
        for name in BUNDLED_PACKAGES
    )


def _deno(*arguments: str) -> bytes:
    # The system's certificates let Deno through the same proxies as pip.
    settings = {"DENO_TLS_CA_STORE": "mozilla,system", "DENO_NO_UPDATE_CHECK": "1", **os.environ}
    return subprocess.check_output([_find_deno(), *arguments], cwd=SOURCE, env=settings)


def _find_deno() -> str:
    """By the wheel's own record: `deno.find_deno_bin` misses pip's isolated build environment."""
    return next(str(file.locate()) for file in distribution("deno").files if file.stem == "deno")


if __name__ == "__main__":
    build_viewer(SOURCE.parents[1] / OUTPUT)
