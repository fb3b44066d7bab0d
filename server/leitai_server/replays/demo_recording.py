"""The bout that the demo shows while its first live one compiles. Run this module to rebuild it."""

from pathlib import Path

from leitai_agents.strategy.schema import load_strategy
from leitai_combat.records.replay import Events, Pose, ReplayWriter
from leitai_combat.rules import load_rules
from leitai_server.bout import Bout

PATH = Path(__file__).with_suffix(".leitai")
FIGHTERS = ("balanced", "brawler")
SECONDS = 15.0
SEED = 1


def record(path: Path) -> None:
    """Only what a spectator sees is kept: no plans and no checkpoints."""
    strategies = [load_strategy(name) for name in FIGHTERS]
    with (
        Bout(strategies, load_rules().lasting(SECONDS), SEED) as bout,
        ReplayWriter(path) as writer,
    ):
        writer.write([bout.scene, bout.pose()])
        while not bout.over:
            writer.write([entry for entry in bout.tick() if isinstance(entry, Pose | Events)])


if __name__ == "__main__":
    record(PATH)
