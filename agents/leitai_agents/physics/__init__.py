"""The lane engine: articulated bodies in 16 worlds at once, for planning and training."""
