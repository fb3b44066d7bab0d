"""The commands that study strategies over many bouts."""
