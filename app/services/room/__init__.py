"""What the coordinator's room shows: totals, the map, the list of boxes, and the part of that which is public."""
