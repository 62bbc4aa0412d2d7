"""The projection against its targets, on real nights."""
