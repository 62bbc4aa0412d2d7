"""Measurements against the targets. Run one with `python -m benchmarks.<name>`."""
