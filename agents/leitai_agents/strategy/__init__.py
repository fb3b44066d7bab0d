"""Strategies: their schema, how they travel, and whether they may fight."""
