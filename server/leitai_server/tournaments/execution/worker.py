"""The program of a `WorkerProcess`. Jobs come on standard input, and replies go to the output."""

import os
import pickle
import queue
import sys
import threading
from typing import BinaryIO


def work(jobs: queue.SimpleQueue[bytes], replies: BinaryIO) -> None:
    from leitai_server.blame import account_of  # after the watch on the parent has begun
    from leitai_server.tournaments.execution.jobs import play

    while True:
        reply: bytes | str
        try:
            reply = pickle.dumps(play(pickle.loads(jobs.get())))
        except Exception as error:
            reply = account_of(error)
        try:
            pickle.dump(reply, replies)
            replies.flush()
        except OSError:
            os._exit(0)


def _listen(parent: BinaryIO, jobs: queue.SimpleQueue[bytes]) -> None:
    """The input closes however the parent ends, and then this process ends too."""
    try:
        while True:
            jobs.put(pickle.load(parent))
    finally:
        os._exit(0)


def main() -> None:
    """The two streams are moved, out of reach of a user's `input` and `print`."""
    parent, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(sys.stderr.fileno(), 1)
    sys.stdout = sys.stderr
    jobs: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(parent, jobs), daemon=True).start()
    work(jobs, replies)


if __name__ == "__main__":
    main()
