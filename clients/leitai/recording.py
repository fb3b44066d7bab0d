"""Recording a bout for a user. If the bout is cut short, the error says where its files are."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from leitai_combat.errors import InputError
from leitai_combat.files.outputs import WriteError, unfinished_name
from leitai_combat.records.replay import ReplayWriter
from leitai_combat.records.trace import Trace
from leitai_combat.world.arena import Arena


@contextmanager
def record_replay(path: Path) -> Iterator[ReplayWriter]:
    writer = ReplayWriter(path)
    try:
        with writer:
            yield writer
    except BaseException as error:
        if writer.playable is not None:
            _add_to_message(error, f"the replay so far is in {writer.playable}")
        raise


@contextmanager
def record_trace(path: Path, arena: Arena) -> Iterator[None]:
    with closing(Trace(arena.mjcf, arena.data, path)) as trace:
        arena.trace = trace
        try:
            yield
        except BaseException as error:
            spare = path.with_name(unfinished_name(path)) if path.exists() else path
            with suppress(InputError):  # the disk may be what ended the bout
                trace.save(spare)
                _add_to_message(error, f"the trace so far is in {spare}")
            raise
        trace.save(path)


def _add_to_message(error: BaseException, words: str) -> None:
    if type(error) in (InputError, WriteError):
        error.args = (f"{error}; {words}",)
    else:
        error.add_note(words)
