"""A process of the local pool. Jobs and replies pass over the descriptor that it is given."""

import os
import sys
import threading
from multiprocessing.connection import Connection


def work(line: Connection) -> None:
    from leitai_server.tournaments.jobs import play  # after the watch on the parent has begun

    while True:
        try:
            line.send(play(line.recv()))
        except (ConnectionError, EOFError):
            return
        except Exception as error:
            line.send(f"{type(error).__name__}: {error}")


def _exit_with_parent() -> None:
    """The parent never writes to standard input, which closes however the parent ends."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


if __name__ == "__main__":
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # the parent's output may be JSON
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    work(Connection(int(sys.argv[1])))
