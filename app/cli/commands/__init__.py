"""A module per command, named as the command is. Each has a function `command`, whose docstring is its help."""
