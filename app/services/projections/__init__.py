"""The live projection: its fits, their history, and the plan of a quick count."""
