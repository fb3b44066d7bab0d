"""Judging blows, fouls and falls, and keeping the score."""
