"""The simulated world: its ground, its scene, and what a fighter may observe of it."""
