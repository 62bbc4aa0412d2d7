"""Sandık: a live dashboard for votes that are counted by hand."""
