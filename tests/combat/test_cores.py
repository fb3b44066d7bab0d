import builtins
import io
import os

import pytest

from leitai_combat.cores import usable_cores


@pytest.mark.parametrize(("quota", "cores"), [("200000 100000", 2), ("max 100000", 64)])
def test_a_containers_cpu_quota_counts(monkeypatch, quota, cores):
    """On a host of 64 cores, with the file that `docker --cpus 2` gives a container."""

    def open_file(path, *arguments, **options):
        return io.StringIO(quota) if path == limit else real_open(path, *arguments, **options)

    limit, real_open, exists = "/sys/fs/cgroup/cpu.max", open, os.path.exists
    monkeypatch.delenv("LOKY_MAX_CPU_COUNT", raising=False)
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(64)), raising=False)
    monkeypatch.setattr(os.path, "exists", lambda path: path == limit or exists(path))
    monkeypatch.setattr(builtins, "open", open_file)
    assert usable_cores() == cores
