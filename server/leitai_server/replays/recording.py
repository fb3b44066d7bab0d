"""A bout that has ended, and the stream that its replay makes."""

import asyncio
import hashlib
import time
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Self

import msgspec

from leitai_combat.errors import InputError
from leitai_combat.records.events import Verdict
from leitai_combat.records.replay import ReplayReader, Scene, load_replay
from leitai_combat.records.replay_scene import compile_replay_scene, compile_scene
from leitai_server.protocol.common import RequestError, encode
from leitai_server.protocol.messages import Access, Decision, Ended, Listing, SeatListing, Setup
from leitai_server.protocol.outbox import Backlog
from leitai_server.protocol.scene_tree import SceneLink, describe_scene_tree
from leitai_server.replays.tracks import batches, items_of, sort_items


class Lock(msgspec.Struct, frozen=True):
    """Who may see one seat's notes and commands, apart from the operator."""

    public: bool = False
    player: str | None = None
    key: str | None = None
    """The `hash_token` of the seat's token, or of the receipt for a strategy brought to it."""

    def opens(self, access: Access, keys: set[str]) -> bool:
        named = self.player is not None and self.player == access.player
        return self.public or named or self.key in keys or access.role == "operator"


def hash_token(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


@lru_cache(maxsize=8)
def scene_tree_of(mjcf: str) -> tuple[SceneLink, ...]:
    return describe_scene_tree(compile_scene(mjcf))


@dataclass(frozen=True)
class Recording:
    listing: Listing
    ended: Ended
    path: Path | None
    """None if the bout never began, or was not saved."""
    locks: tuple[Lock, ...] = ()
    """By seat. Nobody sees the secrets of a seat that has none."""

    @classmethod
    def of_file(cls, path: Path) -> Self:
        """Check a replay from anywhere. Its id is always the same. Its notes are the operator's."""
        replay = load_replay(path)
        try:
            compile_replay_scene(replay)
            encode((replay.scene, replay.inspector, replay.commands))
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        except (TypeError, RecursionError):  # rules, notes and commands may be of any type
            raise InputError(f"{path}: the replay is damaged: it is not plain data") from None
        last = replay.poses[-1]
        bout = hashlib.sha256(encode((replay.scene, last))).hexdigest()[:16]
        verdicts = (event for event in replay.events if isinstance(event, Verdict))
        verdict = next((Decision.of(event, last.scores) for event in verdicts), None)
        cut_short = Ended(bout=bout, state="stopped", reason="it was cut short")
        ended = Ended(bout, "finished") if verdict else cut_short
        listing = Listing(
            bout=bout,
            seats=tuple(
                SeatListing(strategy=seat.strategy, team=seat.team) for seat in replay.scene.seats
            ),
            arena=str(replay.scene.rules["arena"])[:40],
            seconds=last.time,
            played=last.time,
            created=time.time(),
            state=ended.state,
            verdict=verdict,
            reason=ended.reason,
        )
        return cls(listing=listing, ended=ended, path=path, locks=(Lock(),) * len(listing.seats))

    async def stream(self, access: Access, tokens: Iterable[str]) -> Backlog:
        """The whole bout for one client. The file is read only as fast as the client reads."""
        keys = set(map(hash_token, tokens))
        seats = tuple(seat for seat, lock in enumerate(self.locks) if lock.opens(access, keys))
        try:
            setup = await asyncio.to_thread(self._setup, seats)
        except InputError as error:
            raise RequestError("unknown_bout", f"bout {self.listing.bout}: {error}") from None
        return self._play(setup)

    def _setup(self, seats: tuple[int, ...]) -> Setup | None:
        if self.path is None:
            return None
        with ReplayReader(self.path) as reader:
            scene = next(iter(reader.read()), None)
        if not isinstance(scene, Scene):
            raise InputError("its replay has no scene")
        tree = scene_tree_of(scene.mjcf)
        return Setup(bout=self.listing.bout, scene=scene, stage=tree, live=False, inspect=seats)

    def _play(self, setup: Setup | None) -> Backlog:
        ended = self.ended
        if setup is not None and self.path is not None:
            yield encode(setup)
            try:
                with ReplayReader(self.path) as reader:
                    while entries := reader.read():
                        for track, items in sort_items(items_of(entries)).items():
                            if track.seat in (None, *setup.inspect):
                                yield from batches(ended.bout, track, items)
            except InputError as error:
                ended = Ended(bout=ended.bout, state="failed", reason=str(error))
        yield encode(ended)
