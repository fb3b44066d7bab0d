"""One bout as its viewers see it."""

from collections.abc import Callable, Sequence

import msgspec

from leitai_combat.events import Event
from leitai_combat.replay import Pose, Replay, Scene
from leitai_server.serving.outbox import Outbox
from leitai_server.serving.protocol import Events, Listing, Poses, Setup, State, encode
from leitai_server.serving.stage import Link

BATCH = 500
"""Poses or events in one message, which keeps it under the 1 MiB that clients often allow."""


class Broadcast:
    """Encodes each message once for all viewers, and keeps what a late viewer needs."""

    def __init__(self, listing: Listing, on_change: Callable[[], None]) -> None:
        self.listing = listing
        self._on_change = on_change
        self._viewers: set[Outbox] = set()
        self._opening: list[bytes] = []
        self._events: list[Event] = []
        self._pose: bytes | None = None

    @property
    def live(self) -> bool:
        return self.listing.state in ("starting", "compiling", "running")

    def join(self, viewer: Outbox) -> None:
        self._viewers.add(viewer)
        viewer.put(*self._opening, *self._encode_events(self._events))
        viewer.show(self._pose)

    def leave(self, viewer: Outbox) -> None:
        self._viewers.discard(viewer)
        viewer.show(None)

    def enter(self, state: State, reason: str | None = None) -> None:
        if state != self.listing.state:
            self.listing = msgspec.structs.replace(self.listing, state=state, reason=reason)
            self._on_change()

    def open(self, scene: Scene, stage: tuple[Link, ...]) -> None:
        self._opening = [encode(Setup(self.listing.bout, scene, stage))]
        for viewer in self._viewers:
            viewer.put(*self._opening)

    def publish(self, pose: Pose, events: Sequence[Event]) -> None:
        self._events += events
        self._pose = encode(Poses(self.listing.bout, (pose,)))
        news = self._encode_events(events)
        for viewer in self._viewers:
            if news:
                viewer.put(*news)
            viewer.show(self._pose)

    def load(self, replay: Replay, stage: tuple[Link, ...]) -> None:
        """Hold a recorded bout, which each viewer gets whole and plays by itself."""
        self.open(replay.scene, stage)
        self._opening += self._encode_events(replay.events)
        for start in range(0, len(replay.poses), BATCH):
            batch = replay.poses[start : start + BATCH]
            self._opening.append(encode(Poses(self.listing.bout, batch)))
        self.enter("recorded")

    def _encode_events(self, events: Sequence[Event]) -> list[bytes]:
        batches = (events[start : start + BATCH] for start in range(0, len(events), BATCH))
        return [encode(Events(self.listing.bout, tuple(batch))) for batch in batches]
