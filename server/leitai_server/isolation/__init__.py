"""Running an entrant's bot in a process of its own, with or without a sandbox."""
