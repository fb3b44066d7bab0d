"""Tournaments from Python, and their reports."""

from leitai.tournaments.running import tournament

__all__ = ["tournament"]
