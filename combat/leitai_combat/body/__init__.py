"""Bodies: an MJCF file and a role map, their checks, and their kinematics."""
