"""Measurements against the targets. Run one with `python -m benchmarks.<name>`."""

from app.cli import compute_in_one_thread

# As the commands do. The peers inherit it, so that no idle thread adds to anyone's CPU time.
compute_in_one_thread()
