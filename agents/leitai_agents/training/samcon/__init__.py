"""Learning whole-body moves: from reference motions, by sampling, to fragments with feedback."""
