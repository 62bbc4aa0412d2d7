"""Tables and boundaries in, exports out."""
