import os
import subprocess
import sys

INNER = """
from leitai_combat.compiled import kernel
@kernel
def inner():
    return {}
"""
OUTER = """
from inner import inner
from leitai_combat.compiled import kernel
@kernel
def outer():
    return inner()
print(outer(), len(outer.stats.cache_hits))
"""


def test_a_cached_kernel_is_reused_until_a_kernel_that_it_calls_is_edited(tmp_path):
    (tmp_path / "outer.py").write_text(OUTER)
    settings = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path), "PYTHONDONTWRITEBYTECODE": "1"}
    printed = []
    for value in (1, None, 2):
        if value:
            (tmp_path / "inner.py").write_text(INNER.format(value))
        run = subprocess.run(
            [sys.executable, "outer.py"], cwd=tmp_path, env=settings, capture_output=True
        )
        printed.append(run.stdout.decode().strip())
    assert printed == ["1 0", "1 1", "2 0"]


def test_a_bout_whose_code_is_cached_loads_neither_the_compiler_nor_scipy():
    script = (
        "import sys, leitai; leitai.fight('balanced', 'balanced', seconds=0.1); "
        "print([name for name in ('numba.np.arraymath', 'scipy.linalg') if name in sys.modules])"
    )
    for _ in range(2):
        run = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    assert run.stdout.decode().strip() == "[]"
