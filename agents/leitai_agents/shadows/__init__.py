"""Shadows: controllers that each write a private pose, and the tree that blends them."""
