"""The ray caster that draws a model's geoms, with no GL."""
