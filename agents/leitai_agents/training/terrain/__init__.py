"""The terrain loop: a generator proposes motions, the tracker corrects them, and both improve."""
