"""The rules of a count: elections, boxes, tallies, sheets, roles, and which evidence stands. No I/O."""
