"""Whether the viewer's captions and Why? name the move that threw each hit.

The page is read in Chromium. The truth comes from the gloves' paths, not from the bout's own word.
"""

import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import mujoco
import numpy as np

from leitai.bench.chromium import open_chromium
from leitai.bench.fighting.boxing import share
from leitai.bench.figure import Figure
from leitai.bench.series import Series
from leitai.webpage import standalone_page
from leitai_agents.strategy.schema import load_strategy
from leitai_combat.records.events import Hit
from leitai_combat.records.replay import Entry, Inspector, Pose, Replay
from leitai_combat.records.replay_scene import compile_replay_scene
from leitai_combat.rules import Rules
from leitai_combat.world.scene import TICK
from leitai_server.bout import Bout
from leitai_server.breakdown import MoveLog

APPROACH = 0.2
"""Seconds before contact in which a glove's travel counts."""

_READ = """async (hits) => {
    const { playhead } = leitai;
    const text = (selector) => document.querySelector(selector).textContent;
    const show = async (time) => {
        playhead.stopAt(time);
        await new Promise(requestAnimationFrame);
    };
    const read = [];
    for (const [time, seat, replaced] of hits) {
        await show(time - 0.001);
        await show(time);
        document.querySelector("#why").click();
        const seen = [];
        for (let now = time + 1e-7; now < Math.min(replaced, playhead.buffer.end); now += 0.1) {
            await show(now);
            const caption = text(`.corner[data-seat="${seat}"] .blow`);
            if (!caption) break;
            seen.push([caption, text("#thrown")]);
        }
        document.querySelector("#close-inspector").click();
        read.push(seen);
    }
    return read;
}"""


def measure_why(series: Series) -> Iterator[Figure]:
    """Why? is opened at contact, and read every 0.1 s until the caption goes or is replaced."""
    counts: Counter[str] = Counter()
    with (
        open_chromium("--disable-3d-apis", "--disable-gpu") as browser,
        tempfile.TemporaryDirectory() as folder,
    ):
        page = browser.new_page()
        for number, (html, hits, truths) in enumerate(series.for_each_seed(_play)):
            (path := Path(folder, f"{number}.html")).write_bytes(html)
            page.goto(path.as_uri())
            page.locator("#why").wait_for()
            asked = [(hit.time, hit.by, _replaced(hit, hits)) for hit in hits]
            for seen, move in zip(page.evaluate(_READ, asked), truths, strict=True):
                name = move.replace("_", " ")
                counts["why"] += {why for _, why in seen} == {name}
                counts["caption"] += {_named(caption) for caption, _ in seen} == {name}
            counts["hits"] += len(hits)
    yield Figure("hits", counts["hits"])
    why, caption = (share(counts[one], counts["hits"]) for one in ("why", "caption"))
    yield Figure("whose move Why? names throughout", why, "%", goal=(">=", 95))
    yield Figure("whose move the caption names", caption, "%")


def _play(rules: Rules, seed: int) -> tuple[bytes, list[Hit], list[str]]:
    """A default bout's page, its hits, and the move that threw each."""
    bout = Bout([load_strategy()] * 2, rules, seed)
    entries: list[Entry] = [bout.pose()]
    while not bout.over:
        entries += bout.tick()
    poses = tuple(entry for entry in entries if isinstance(entry, Pose))
    notes = tuple(entry for entry in entries if isinstance(entry, Inspector))
    replay = Replay(bout.scene, poses, tuple(bout.events), notes)
    hits = list(bout.result(0.0).hits)
    return standalone_page(replay), hits, list(_throwing_moves(replay, hits))


def _throwing_moves(replay: Replay, hits: list[Hit]) -> Iterator[str]:
    """For each hit, the move in which its glove came the furthest towards the point of contact."""
    model, moves = compile_replay_scene(replay), MoveLog(replay.inspector)
    data, times, qpos = mujoco.MjData(model), replay.times, replay.qpos
    for hit in hits:
        ticks, gaps = np.flatnonzero((hit.time - APPROACH <= times) & (times <= hit.time)), []
        for tick in ticks:
            data.qpos[:] = qpos[tick]
            mujoco.mj_kinematics(model, data)
            gaps.append(np.linalg.norm(data.geom(f"{hit.by}/{hit.striker}").xpos - hit.position))
        gains: dict[str, float] = defaultdict(float)
        for tick, gain in zip(ticks, -np.diff(gaps), strict=False):
            gains[moves.at(hit.by, times[tick] + TICK / 2)] += gain
        yield max(gains, key=gains.__getitem__)


def _replaced(hit: Hit, hits: list[Hit]) -> float:
    """When the same fighter's next hit takes its caption."""
    return min((one.time for one in hits if one.by == hit.by and one.time > hit.time), default=1e9)


def _named(caption: str) -> str:
    """From "+1.5 left hook · head · 6.0 m/s"."""
    return caption.partition(" ")[2].partition(" · ")[0]
