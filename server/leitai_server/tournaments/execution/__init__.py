"""Where a tournament's bouts are played: here, on a cluster, or on its server."""
