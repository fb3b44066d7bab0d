"""Making weights and learned graphs. No bout runs any of this."""
