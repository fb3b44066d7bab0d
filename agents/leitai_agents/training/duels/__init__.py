"""Many duels at once in the lane engine, with the referee of a bout."""
