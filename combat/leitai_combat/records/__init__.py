"""What is kept of a bout: events, replays and traces."""
