import re
import subprocess
import sys
from contextlib import ExitStack, contextmanager

import pytest

from leitai.tournaments.organiser import Hosting, Organiser
from leitai_server.tournaments.store import open_store


@pytest.fixture(scope="session")
def imagine(field, elo_executor):
    """Report on synthetic bouts between entries with these true ratings, by name."""

    def run(ratings, out=None, executor=None, **settings):
        pairs = zip(field(len(ratings)), ratings, strict=True)
        entries = [strategy.changed(name=name) for strategy, name in pairs]
        with open_store(out) as store:
            organiser = Organiser(entries, out, {"bouts": 2} | settings, Hosting())
            return organiser.conduct(store, executor or elo_executor(ratings, hits=4))

    return run


@pytest.fixture
def launch():
    """Start `leitai tournament`. With a `url`, wait until it has printed one."""
    with ExitStack() as stack:

        def start(*arguments, url=False):
            command = [sys.executable, "-m", "leitai", "tournament", *map(str, arguments)]
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
            process = stack.enter_context(subprocess.Popen(command, **pipes))
            stack.callback(process.terminate)
            if url:
                process.url = re.search(r"http://\S+", process.stderr.readline())[0]
            return process

        yield start


@pytest.fixture
def browsing(blind_browser, patience_ms):
    @contextmanager
    def visit(url):
        """A page in Chromium, without WebGL, which must throw no error and break no policy."""
        with blind_browser.new_page() as page:
            faults = []
            page.set_default_timeout(patience_ms)
            page.on("pageerror", faults.append)
            page.on("console", lambda line: "Policy" in line.text and faults.append(line.text))
            page.goto(url)
            yield page
            assert faults == []

    return visit
