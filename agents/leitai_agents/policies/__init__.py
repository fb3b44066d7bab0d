"""Trained networks as fighters: their files, what they see, and how they act."""
