"""Alerts over a live election. One worker finds them and stores them; all workers serve what is stored."""
