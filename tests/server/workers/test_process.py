import os

import psutil
import pytest

from leitai_server.workers.process import WorkerProcess

PROGRAM = """
import os, sys, time

def work(jobs, send):
    for job in jobs:
        print("from Python")
        os.write(1, b"from C")
        assert sys.stdin.read() == ""
        if job == b"fail":
            raise SystemExit("on purpose")
        send(job[::-1])
        time.sleep(600 * (job == b"hang"))
"""


@pytest.fixture
def worker(tmp_path, capfd):
    (tmp_path / "reverse.py").write_text(PROGRAM)
    process = WorkerProcess("reverse", os.environ | {"PYTHONPATH": str(tmp_path)})
    yield process
    process.kill()
    process.close()


def test_a_programs_prints_and_reads_leave_its_messages_whole(worker):
    for job in (b"abc", b"", bytes(range(256)) * 10_000):
        worker.send(job)
        assert worker.receive() == job[::-1]


def test_ctrl_c_cannot_reach_a_worker(worker):
    assert os.getpgid(worker.pid) != os.getpgrp()


def test_a_busy_worker_exits_once_its_parents_end_of_the_pipe_closes(worker):
    worker.send(b"hang")
    worker.receive()
    worker._process.stdin.close()
    assert (worker.receive(), worker.close()) == (None, "stopped with exit code 0")
    assert not psutil.pid_exists(worker.pid)


def test_a_worker_that_fails_says_how_it_ended(worker, capfd):
    worker.send(b"fail")
    assert (worker.receive(), worker.close()) == (None, "stopped with exit code 1")
    worker.send(b"too late")
    assert worker.receive() is None
