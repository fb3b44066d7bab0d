"""A sampler of your own: try the guesses, then climb from the best with shrinking noise."""

import numpy as np

import leitai


class HillClimber(leitai.Sampler):
    def search(self, fitness, guesses, budget):
        low, high, discrete, _ = self.space
        plans = np.concatenate([guesses, self.samples])[:budget]
        scores = fitness(plans)
        for spread in (0.1, 0.03):
            count = (budget - len(plans)) // (2 if spread == 0.1 else 1)
            noise = spread * (high - low) * self.random.standard_normal((count, len(low)))
            tries = np.clip(plans[scores.argmax()] + noise * ~discrete, low, high)
            plans, scores = np.concatenate([plans, tries]), np.concatenate([scores, fitness(tries)])
        self.samples = plans[np.argsort(-scores)[1:3]]  # the runners-up, for the next search
        return plans[scores.argmax()]


leitai.register_sampler("hill_climber", HillClimber)
climber = leitai.load_strategy("brawler").changed(name="climber", sampler={"kind": "hill_climber"})

for card in leitai.fight(climber, "balanced", seconds=5).fighters:
    print(f"{card.strategy}: {card.landed} hits from {card.rollouts} rollouts")
