"""Moves from recorded motions."""
