"""A module per command, under the command's name. Its function `command` runs it and holds its help."""
