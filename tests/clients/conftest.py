import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import Future
from contextlib import contextmanager, nullcontext
from types import SimpleNamespace

import mujoco
import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from leitai.tournaments.organiser import Hosting
from leitai_server.tournaments.execution.jobs import play

PATIENCE_MS = 300_000  # a worker may have to compile, and Chromium draws without a GPU
# Chromium's own address bar is a web page, which costs more to load than the viewer.
NO_TOOLBAR = "--disable-features=InitialWebUI,WebUIOmniboxPopup,WebUIOmniboxAimPopup"


@pytest.fixture(scope="session")
def patience_ms():
    return PATIENCE_MS


@pytest.fixture(scope="module")
def chromium():
    """Launch it with flags. Playwright holds this thread's event loop until the module ends."""
    names = (os.environ.get("LEITAI_CHROMIUM"), "chromium", "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, filter(None, names))), None)
    if path is None:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up("no Chromium: put it on PATH, or name it in LEITAI_CHROMIUM")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield lambda *flags: playwright.chromium.launch(
            executable_path=path, args=[NO_TOOLBAR, *flags]
        )


@pytest.fixture(scope="module")
def blind_browser(chromium):
    """With no WebGL the page does all but draw the ring, at a small part of the cost."""
    return chromium("--disable-3d-apis", "--disable-gpu")


@pytest.fixture(scope="session")
def serving():
    @contextmanager
    def run(*arguments, **settings):
        """Run the command, and give the URL that it prints."""
        command = [sys.executable, "-m", "leitai", *map(str, arguments)]
        settings = os.environ | {"BROWSER": "true", "LEITAI_TOKEN": ""} | settings
        with subprocess.Popen(command, env=settings, stdout=subprocess.PIPE, text=True) as process:
            try:
                yield re.search(r"http://\S+", process.stdout.readline())[0]
            finally:
                process.terminate()
                process.communicate()

    return run


@pytest.fixture(scope="session")
def resimulate():
    def largest_error(path):
        """Between any row of a trace, and one step of plain MuJoCo from the row before."""
        with np.load(path) as file:
            trace = dict(file)
        model = mujoco.MjModel.from_xml_string(str(trace["mjcf"]))
        data, errors = mujoco.MjData(model), []
        for row in sorted(set(range(1, len(trace["time"]))) - set(trace["restarts"])):
            for name in ("qpos", "qvel", "qacc_warmstart", "ctrl"):
                getattr(data, name)[:] = trace[name][row - 1]
            mujoco.mj_step(model, data)
            errors += [*data.qpos - trace["qpos"][row], *data.qvel - trace["qvel"][row]]
        return np.abs(errors).max()

    return largest_error


@pytest.fixture(scope="session")
def first_seed():
    def search(make, wanted):
        """What `make(seed)` gives for the first seed whose bout has what a test needs."""
        for seed in range(20):
            if wanted(made := make(seed)):
                return made
        pytest.fail("no seed gave such a bout")

    return search


@pytest.fixture
def no_workers(monkeypatch):
    """Play the bouts of studies and data sets in this process, which saves starting another."""

    def submit(job):
        (future := Future()).set_result(play(job))
        return future

    executor = SimpleNamespace(is_local=True, slots=1, submit=submit)
    monkeypatch.setattr(Hosting, "executor", lambda *_: nullcontext(executor))
