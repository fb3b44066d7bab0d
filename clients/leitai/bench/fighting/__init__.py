"""Benchmarks of how well fighters fight."""
