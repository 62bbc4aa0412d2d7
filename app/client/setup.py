"""Setting up an election."""

from collections.abc import Mapping, Sequence
from typing import Any

from app.client.transport import ELECTIONS, Transport
from app.schemas.elections import BoxesAdded, BoxIn, ElectionIn, ElectionOut


class SetupCalls(Transport):
    def create_election(self, election: ElectionIn | Mapping[str, Any]) -> ElectionOut:
        return self.call(ElectionOut, "POST", ELECTIONS, election)

    def elections(self) -> list[ElectionOut]:
        return self.call(list[ElectionOut], "GET", ELECTIONS)

    def election(self, election: str) -> ElectionOut:
        return self.call(ElectionOut, "GET", f"{ELECTIONS}/{election}")

    def add_boxes(self, election: str, boxes: Sequence[BoxIn | Mapping[str, Any]]) -> BoxesAdded:
        return self.call(BoxesAdded, "POST", f"{ELECTIONS}/{election}/boxes", boxes)
