"""What clients and servers say to each other. `docs/protocol.md` describes it."""
