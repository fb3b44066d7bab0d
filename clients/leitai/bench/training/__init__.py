"""Benchmarks of what is trained and learned."""
