"""An objective term of your own: keep the head low. It works in tournaments' workers too."""

import numpy as np

import leitai


def low_head(rollouts: leitai.Features) -> np.ndarray:
    """One number for each rollout, and more is better."""
    return -rollouts.me.place("head")[:, :, 2].mean(axis=1)


leitai.register_term("low_head", low_head)
crouching = leitai.load_strategy().changed(name="crouching", weights={"low_head": 3})

for strategy in (leitai.load_strategy(), crouching):
    seen = []
    leitai.fight(
        strategy, "scripted", seconds=4, coach=lambda c, to=seen: to.append(c[0].observation)
    )
    print(f"{strategy.name}: head at {np.mean([s.me.place('head')[2] for s in seen]):.2f} m")
