"""Predicting the opponent's motion."""
