"""How far each volunteer has got."""

from typing import Literal

QUIET_SECONDS = 600
"""A count that is under way has gone quiet once nothing has been heard of it for this long."""

Presence = Literal["not_opened", "opened", "counting", "quiet", "finished", "sheet_sent", "revoked"]
