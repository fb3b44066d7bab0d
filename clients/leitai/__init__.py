"""Leitai."""
