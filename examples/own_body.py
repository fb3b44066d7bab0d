"""A body of your own. With no footwork trained for it yet, it stands by whole-body sampling."""

from pathlib import Path

import leitai

stick = leitai.load_body(Path(__file__).parent / "own_body" / "stick.toml")
fighter = leitai.load_strategy("whole_body").changed(name="stick", body=stick)

result = leitai.fight(fighter, "guard", rules="unlimited", seconds=2, replay="stick.leitai")
card = result.fighters[0]
print(
    f"{len(stick.joints)} joints, {stick.mass:.0f} kg: {card.falls} falls, {card.rollouts} rollouts"
)
