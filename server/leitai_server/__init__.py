"""Running bouts, and serving them to viewers."""
