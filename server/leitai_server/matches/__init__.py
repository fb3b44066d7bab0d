"""Served bouts, from their creation to their outcome."""
