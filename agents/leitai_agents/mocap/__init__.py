"""Motion capture: reading BVH clips and turning them into reference motions for a body."""
