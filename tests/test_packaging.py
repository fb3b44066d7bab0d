"""Building Leitai through its PEP 517 backend, with a stand-in for Deno and no network."""

import importlib.metadata
import json
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import packaging.tags
import pytest

backend = pytest.importorskip("hatchling.build")
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stand-in is a shell script")

ROOT = Path(__file__).parents[1]
VIEWER = {"viewer.js", "viewer.css", "index.html", "icon.svg", "licences.txt"}
PACKAGES = ("three", "@msgpack/msgpack", "@fontsource/barlow-condensed")
NO_REGISTRY = "echo 'error: Failed caching npm package' >&2; exit 1"
NO_BUNDLER = f'case "$1" in bundle) {NO_REGISTRY};; esac'
BAD_SOURCE = "case \"$*\" in *main.ts) echo 'error: Unexpected token' >&2; exit 1;; esac"


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    """The real build files around empty packages, on Linux, with no Deno anywhere."""
    root = tmp_path / "checkout"
    shutil.copytree(ROOT / "clients/web", root / "clients/web")
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, root)
    for package in ROOT.glob("*/leitai*/__init__.py"):
        (root / package.parent.relative_to(ROOT)).mkdir(parents=True)
        (root / package.relative_to(ROOT)).touch()
    installed = importlib.metadata.distributions
    monkeypatch.setattr(
        importlib.metadata, "distributions", lambda name=None: () if name else installed()
    )
    monkeypatch.setattr(packaging.tags, "platform_tags", lambda: ["manylinux_2_27_x86_64"])
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.chdir(root)
    return root


@pytest.fixture
def deno(tmp_path):
    """Puts a Deno on the path, which first runs the given shell commands."""
    (tmp_path / "LICENSE").write_text("Some rights reserved.")
    info = {"npmPackages": {name: {"name": name, "localPath": str(tmp_path)} for name in PACKAGES}}

    def install(first=""):
        answers = f"case $1 in bundle) echo 'play()';; info) echo '{json.dumps(info)}';; esac"
        (tmp_path / "deno").write_text(f"#!/bin/sh\n{first}\n{answers}\n")
        (tmp_path / "deno").chmod(0o755)
        return tmp_path / "deno"

    return install


def viewer_in_wheel():
    with zipfile.ZipFile(Path("dist") / backend.build_wheel("dist")) as wheel:
        assert "leitai/__init__.py" in wheel.namelist()
        names = [name for name in wheel.namelist() if name.startswith("leitai_server/viewer/")]
        return {Path(name).name: wheel.read(name).decode() for name in names}


def test_a_checkout_asks_for_deno_and_gives_a_wheel_with_the_viewer(checkout, deno):
    deno()
    assert backend.get_requires_for_build_wheel() == ["deno>=2.9,<3"]
    viewer = viewer_in_wheel()
    assert (set(viewer), viewer["viewer.js"]) == (VIEWER, "play()\n")
    assert viewer["licences.txt"].count("Some rights reserved.") == len(PACKAGES)


def test_an_sdist_holds_the_viewer_and_installs_without_deno(checkout, deno, tmp_path, monkeypatch):
    program = deno()
    with tarfile.open(Path("dist") / backend.build_sdist("dist")) as sdist:
        sdist.extractall(tmp_path / "unpacked", filter="data")
    program.unlink()
    monkeypatch.chdir(next((tmp_path / "unpacked").iterdir()))
    assert "deno" not in Path("pyproject.toml").read_text().partition("[project]")[0]
    assert backend.get_requires_for_build_wheel() == []
    assert set(viewer_in_wheel()) == VIEWER


@pytest.mark.parametrize("failure", [NO_REGISTRY, NO_BUNDLER], ids=["packages", "bundler"])
def test_without_the_registry_an_install_is_headless_and_says_why(checkout, deno, capsys, failure):
    deno(failure)
    ((name, message),) = viewer_in_wheel().items()
    assert name == "missing.txt"
    assert "npm registry (Deno said: error: Failed caching npm package)" in message
    assert "install Leitai again" in message
    assert message in capsys.readouterr().err


def test_a_platform_with_no_deno_wheel_asks_for_none_and_is_headless(checkout, monkeypatch):
    monkeypatch.setattr(packaging.tags, "platform_tags", lambda: ["win_arm64"])
    assert backend.get_requires_for_build_wheel() == []
    assert "Put Deno 2.9 or later on PATH" in viewer_in_wheel()["missing.txt"]


def test_nothing_of_an_earlier_build_is_kept(checkout, deno):
    for failure, files in (("", VIEWER), (NO_REGISTRY, {"missing.txt"}), ("", VIEWER)):
        deno(failure)
        assert set(viewer_in_wheel()) == files


def test_an_sdist_is_never_made_without_the_viewer(checkout, deno):
    deno(NO_REGISTRY)
    with pytest.raises(Exception, match="could not be fetched from the npm registry"):
        backend.build_sdist("dist")


def test_a_mistake_in_the_viewer_stops_the_build(checkout, deno, capsys):
    deno(BAD_SOURCE)
    with pytest.raises(subprocess.CalledProcessError):
        backend.build_wheel("dist")
    assert "Unexpected token" in capsys.readouterr().err
