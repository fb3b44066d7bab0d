"""Many bouts as motion data, with a manifest, splits and a table of strikes."""
