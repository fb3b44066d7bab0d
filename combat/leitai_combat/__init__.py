"""The world of a bout: bodies, the arena, the rules, the referee and the replay format."""
