"""A server's saved bouts."""
