import os
import subprocess
import sys

import pytest

INNER = """
from leitai_combat.jit.kernels import kernel
@kernel
def inner():
    return {}
"""
OUTER = """
from inner import inner
from leitai_combat.jit.kernels import kernel
@kernel
def outer():
    return inner()
print(outer(), len(outer.stats.cache_hits), len(inner.stats.cache_hits))
"""


@pytest.fixture
def start(tmp_path):
    """Start a program that prints its result, and whether each of two kernels was cached."""
    (tmp_path / "outer.py").write_text(OUTER)
    (tmp_path / "inner.py").write_text(INNER.format(1))

    def begin(**settings):
        own = {"NUMBA_CACHE_DIR": str(tmp_path / "cache"), "PYTHONDONTWRITEBYTECODE": "1"}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        command = [sys.executable, "outer.py"]
        return subprocess.Popen(command, cwd=tmp_path, env=os.environ | own | settings, **pipes)

    return begin


def printed(process):
    return process.communicate()[0].strip()


def test_a_cached_kernel_is_reused_until_a_kernel_that_it_calls_is_edited(start, tmp_path):
    assert [printed(start()), printed(start())] == ["1 0 0", "1 1 1"]
    (tmp_path / "inner.py").write_text(INNER.format(2))
    assert printed(start()) == "2 0 0"


def test_a_damaged_entry_is_compiled_again_and_mended(start, tmp_path):
    printed(start())
    empty, flipped = sorted((tmp_path / "cache").rglob("*.bin"))
    empty.write_bytes(b"")
    flipped.write_bytes(flipped.read_bytes()[:-9] + b"\xff" * 9)
    assert [printed(start()), printed(start())] == ["1 0 0", "1 1 1"]


def test_only_the_kernel_whose_entry_is_missing_or_damaged_is_compiled_again(start, tmp_path):
    printed(start())
    callee, caller = sorted((tmp_path / "cache").rglob("*.bin"))
    callee.unlink()
    assert printed(start()) == "1 1 0"
    callee.write_bytes(callee.read_bytes()[:-9])
    assert printed(start()) == "1 1 0"
    caller.unlink()
    assert printed(start()) == "1 0 1"


def test_first_compiles_at_once_leave_one_whole_entry_for_each_kernel(start, tmp_path):
    assert {printed(racer)[0] for racer in [start() for _ in range(3)]} == {"1"}
    assert len(list((tmp_path / "cache" / "kernels").iterdir())) == 2
    assert printed(start()) == "1 1 1"


def test_a_cache_that_cannot_be_written_is_done_without(start, tmp_path):
    (tmp_path / "cache").write_text("a file where the folder should be")
    assert printed(start()) == "1 0 0"


def test_a_disabled_compiler_is_explained():
    command = [sys.executable, "-m", "leitai", "fight", "guard", "guard"]
    settings = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    run = subprocess.run(command, env=settings, capture_output=True, text=True)
    assert run.returncode == 2
    assert run.stderr.startswith("leitai: NUMBA_DISABLE_JIT is set")


def test_a_warning_from_the_users_own_model_shows(tmp_path):
    script = """
import leitai, mujoco
leitai.load_body()
model = mujoco.MjModel.from_xml_string(
    "<mujoco><worldbody><body><joint/><geom size='1'/></body></worldbody></mujoco>"
)
data = mujoco.MjData(model)
data.qvel = 1e20
mujoco.mj_step(model, data)
"""
    run = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert b"unstable" in run.stderr


def test_a_bout_whose_code_is_cached_loads_neither_the_compiler_nor_scipy():
    script = (
        "import sys, leitai; leitai.fight('balanced', 'balanced', seconds=0.1); "
        "print([name for name in ('numba.np.arraymath', 'scipy.linalg') if name in sys.modules])"
    )
    for _ in range(2):
        run = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    assert run.stdout.decode().strip() == "[]"
