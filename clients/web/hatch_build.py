"""The build hook that bundles the viewer into `leitai_server/viewer/`.

A source distribution holds the bundle, so installing from one needs neither Deno nor npm. Where a
checkout cannot get those, the install is headless: in place of the viewer it has `missing.txt`,
which says why and what to do. Any other failure stops the build.

Run this file to rebuild in place, after `pip install deno hatchling`.
"""

import json
import os
import shutil
import subprocess
import sys
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from packaging.tags import platform_tags

SOURCE = Path(__file__).resolve().parent
OUTPUT = "server/leitai_server/viewer"
ENTRY = "src/main.ts"
BUNDLED_PACKAGES = ("three", "@msgpack/msgpack", "@fontsource/barlow-condensed")
DENO = "deno>=2.9,<3"
DENO_PLATFORMS = {
    "macosx_10_12_x86_64",
    "macosx_11_0_arm64",
    "manylinux_2_27_aarch64",
    "manylinux_2_27_x86_64",
    "win_amd64",
}
"""Those with a wheel. Anywhere else, asking for Deno would fail the whole install."""
TIMEOUT = 300
"""Seconds for one run of Deno. A firewall may drop its requests without a word."""
CURE = (
    "install Leitai again with pip's --force-reinstall --no-cache-dir; "
    "or install a wheel or source distribution made on another machine, as both hold the viewer"
)


class UnavailableError(Exception):
    """This machine cannot get what bundling needs. The message has the cause and the cure."""


class ViewerHook(BuildHookInterface):  # type: ignore[type-arg]
    def dependencies(self) -> list[str]:
        return [] if self._in_sdist() or DENO_PLATFORMS.isdisjoint(platform_tags()) else [DENO]

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        build_data["artifacts"].append(f"/{OUTPUT}/")  # git ignores it, so Hatch would too
        if self._in_sdist():
            return
        output = Path(self.root) / OUTPUT
        try:
            build_viewer(output)
        except UnavailableError as error:
            if self.target_name == "sdist":
                raise
            message = f"Leitai was installed without its browser viewer: {error}"
            _replace_folder(output, {"missing.txt": message.encode()})
            self.app.display_warning(message)

    def _in_sdist(self) -> bool:
        root = Path(self.root)
        return (root / "PKG-INFO").is_file() and (root / OUTPUT / "viewer.js").is_file()


def build_viewer(output: Path) -> None:
    files = {"viewer.js": _bundle(), "licences.txt": _licences().encode()}
    files |= {name: (SOURCE / name).read_bytes() for name in ("index.html", "icon.svg")}
    sheets = sorted((SOURCE / "styles").glob("*.css"))
    files["viewer.css"] = b"\n".join(sheet.read_bytes() for sheet in sheets)
    _replace_folder(output, files)


def _replace_folder(folder: Path, files: dict[str, bytes]) -> None:
    """Nothing of an earlier build stays: an old viewer may not match this server."""
    folder.mkdir(exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)
    for path in folder.iterdir():
        if path.name not in files:
            path.unlink()


def _bundle() -> bytes:
    try:
        # A classic script, since browsers load no module from a file:// address.
        return _deno("bundle", "--platform=browser", "--format=iife", "--minify", ENTRY)
    except subprocess.CalledProcessError as error:
        _check_registry()
        sys.stderr.write(error.stderr.decode(errors="replace"))
        raise


def _check_registry() -> None:
    """Fetch the packages and Deno's own bundler, with none of the viewer's code involved."""
    try:
        _deno("install")
        _deno("bundle", "data:text/javascript,")
    except subprocess.CalledProcessError as error:
        lines = error.stderr.decode(errors="replace").splitlines()
        said = next((line for line in lines if line.startswith("error")), error)
        raise _no_registry(f"Deno said: {said}") from None


def _no_registry(detail: str) -> UnavailableError:
    return UnavailableError(
        f"its packages could not be fetched from the npm registry ({detail}). "
        f"Reach the registry, or name a mirror in NPM_CONFIG_REGISTRY, and {CURE}"
    )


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
    try:
        return subprocess.check_output(
            [_find_deno(), *arguments],
            cwd=SOURCE,
            env=settings | {"NO_COLOR": "1"},
            stderr=subprocess.PIPE,
            timeout=TIMEOUT,
        )
    except subprocess.TimeoutExpired:
        raise _no_registry(f"Deno did not finish in {TIMEOUT} s") from None


def _find_deno() -> str:
    """By the wheel's own record: `deno.find_deno_bin` misses pip's isolated build environment."""
    recorded = (file for wheel in distributions(name="deno") for file in wheel.files or ())
    program = next((str(file.locate()) for file in recorded if file.stem == "deno"), None)
    if program := program or shutil.which("deno"):
        return program
    raise UnavailableError(
        "bundling it needs Deno, which was found neither as a wheel for this platform nor on PATH. "
        f"Put Deno 2.9 or later on PATH, and {CURE}"
    )


if __name__ == "__main__":
    build_viewer(SOURCE.parents[1] / OUTPUT)
