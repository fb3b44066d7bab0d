import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import leitai_agents
from leitai_server.tournaments.engine import engine_digest, engine_files
from leitai_server.tournaments.entries.roster import enrol
from leitai_server.tournaments.execution.jobs import play
from leitai_server.tournaments.plan import load_plan
from leitai_server.tournaments.schedule import Schedule

PACKAGES = ("leitai", "leitai_combat", "leitai_agents", "leitai_server")


@pytest.mark.parametrize(
    ("name", "counts"),
    [("training/ppo.py", False), ("agent.py", True), ("footwork/boxer.npz", True)],
)
def test_an_edit_voids_stored_bouts_only_if_a_bout_uses_the_file(
    tmp_path, monkeypatch, name, counts
):
    copy, before = tmp_path / "leitai_agents", engine_digest()
    shutil.copytree(leitai_agents.__path__[0], copy, ignore=shutil.ignore_patterns("__pycache__"))
    monkeypatch.setattr(leitai_agents, "__path__", [str(copy)])
    assert engine_digest.__wrapped__() == before
    (copy / name).write_bytes((copy / name).read_bytes() + b"# edited\n")
    assert (engine_digest.__wrapped__() != before) == counts


def test_the_fingerprint_covers_every_function_that_a_bout_calls(jinxed):
    plan = load_plan(["balanced", jinxed], {"seconds": 0.2})  # over before the jinx strikes
    roster, called = enrol(plan), set()
    job = Schedule(plan, roster).jobs([tuple(roster.entries)])[0]
    play(job)  # any compiling would be slow under the profiler
    sys.setprofile(lambda frame, *_: called.add(frame.f_globals.get("__name__") or ""))
    try:
        assert play(job).outcome.counts
    finally:
        sys.setprofile(None)
    ours = {Path(sys.modules[name].__file__) for name in called if name.split(".")[0] in PACKAGES}
    assert len(ours) > 30
    assert ours - set(engine_files().values()) == set()


def test_the_fingerprint_covers_every_module_from_which_a_worker_can_take_a_kernel():
    program = "import sys, leitai_server.tournaments.execution.jobs; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    simulation = {name for name in loaded if name.startswith(("leitai_agents", "leitai_combat"))}
    stems = (name.removesuffix(".py").removesuffix("/__init__") for name in engine_files())
    assert "leitai_agents.agent" in simulation
    assert simulation - {stem.replace("/", ".") for stem in stems} == set()
