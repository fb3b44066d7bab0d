"""Control graphs: a repertoire of moves, made of fragments of open loop plus feedback."""
