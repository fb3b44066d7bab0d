"""What if red had fought otherwise from the third second on?"""

import leitai

leitai.fight("scripted", "brawler", seed=1, seconds=8, replay="bout.leitai")

for branch in leitai.fork("bout.leitai", "guard", "balanced", at=3, seat=0, seeds=4):
    print(
        f"{branch.strategy}: wins {branch.wins} of {len(branch.results)}, "
        f"and gains {branch.gain:+.1f} ± {branch.gain_error:.1f} points"
    )
