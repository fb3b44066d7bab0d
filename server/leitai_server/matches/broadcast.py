"""One live bout as its viewers see it."""

import asyncio
from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any

from msgspec.structs import replace

from leitai_combat.records.replay import Scene
from leitai_server.protocol.common import encode
from leitai_server.protocol.messages import Ended, Listing, Setup
from leitai_server.protocol.outbox import Backlog, Outbox
from leitai_server.protocol.scene_tree import SceneLink
from leitai_server.replays.tracks import EVENTS, POSES, Item, Track, batches, pack, sort_items

GAP, CROWDED_GAP = 0.01, 0.03
"""The least seconds between messages of poses. A message costs far more than a pose in it."""
CROWD = 32
"""Viewers past which the longer gap applies."""
POSES_AT_ONCE = 4
"""A bout that makes more than this within a gap is too fast to watch, and the rest are skipped."""


class Broadcast:
    """Encodes each message once for all viewers, and keeps what a late viewer needs."""

    def __init__(self, listing: Listing, on_change: Callable[[], None]) -> None:
        self.listing = listing
        self._on_change = on_change
        self._viewers: dict[Outbox, int | None] = {}
        """Each with the seat whose secrets it may see."""
        self._setups: dict[int | None, bytes] = {}
        self._past: dict[Track, list[bytes]] = {EVENTS: [], POSES: []}
        self._poses_shown = 0
        self._gap: asyncio.TimerHandle | None = None

    def relist(self, **changes: Any) -> None:
        if (listing := replace(self.listing, **changes)) != self.listing:
            self.listing = listing
            self._on_change()

    def join(self, viewer: Outbox, seat: int | None = None, history: bool = False) -> None:
        self._viewers[viewer] = seat
        if not self._setups:
            return
        counts = {track: len(items) for track, items in self._past.items()}
        counts[POSES] = shown = self._poses_shown
        wanted = [track for track in counts if track.seat in (None, seat)] if history else [EVENTS]
        viewer.put(self._setups[seat])
        viewer.put(self._backlog({track: counts[track] for track in wanted}))
        if shown and not history:
            viewer.show("poses", pack(self.listing.bout, POSES, [self._past[POSES][shown - 1]]))

    def demote(self, viewer: Outbox) -> None:
        """Send a viewer no more of its seat's secrets."""
        self._viewers[viewer] = None

    def leave(self, viewer: Outbox) -> None:
        self._viewers.pop(viewer, None)

    def open(self, scene: Scene, scene_tree: tuple[SceneLink, ...]) -> None:
        setup = Setup(bout=self.listing.bout, scene=scene, stage=scene_tree, live=True, inspect=())
        self._setups[None] = encode(setup)
        for number in range(len(scene.seats)):
            self._setups[number] = encode(replace(setup, inspect=(number,)))
        for viewer, seat in self._viewers.items():
            viewer.put(self._setups[seat])

    def publish(self, items: Iterable[Item]) -> None:
        for track, news in sort_items(items).items():
            self._past.setdefault(track, []).extend(news)
            if news and track != POSES:
                self._tell(track, pack(self.listing.bout, track, news))
        if self._gap is None:
            self._show_poses()

    def close(self, ended: Ended) -> None:
        self._show_poses()
        if self._gap is not None:
            self._gap.cancel()
        message = encode(ended)
        for viewer in self._viewers:
            viewer.finish(message)
        self._viewers, self._setups, self._past = {}, {}, {}

    def _tell(self, track: Track, message: bytes) -> None:
        for viewer, seat in self._viewers.items():
            if track.seat is None:
                viewer.put(message)
            elif track.seat == seat:
                viewer.offer(message)

    def _show_poses(self) -> None:
        if self._gap is not None:
            self._gap.cancel()
        self._gap, poses = None, self._past[POSES]
        if news := poses[max(self._poses_shown, len(poses) - POSES_AT_ONCE) :]:
            self._poses_shown, message = len(poses), pack(self.listing.bout, POSES, news)
            for viewer in self._viewers:
                viewer.show("poses", message)
            gap = CROWDED_GAP if len(self._viewers) > CROWD else GAP
            self._gap = asyncio.get_running_loop().call_later(gap, self._show_poses)

    def _backlog(self, counts: dict[Track, int]) -> Backlog:
        """The first `counts` items of each track, which outlive the bout if they have to."""
        parts = [(track, islice(self._past[track], count)) for track, count in counts.items()]
        bout = self.listing.bout
        return (message for track, items in parts for message in batches(bout, track, items))
