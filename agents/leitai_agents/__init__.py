"""What decides how a fighter moves: footwork, the planner, and the blend that joins them."""
