"""The processes in which served bouts are played."""
