"""Tournaments: who enters, who meets whom, where bouts are played, and what is kept."""
