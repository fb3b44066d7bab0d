"""The online planner: plans, their rollouts, and the objective that scores them."""
