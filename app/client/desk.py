"""People, sheets, incidents, objections and exports."""

from collections.abc import Sequence

from app.client.transport import ELECTIONS, Transport
from app.domain.roles import Role
from app.schemas.invites import IssuedInvite


class DeskCalls(Transport):
    def invite(
        self,
        election: str,
        role: Role,
        *,
        boxes: Sequence[str] = (),
        regions: Sequence[Sequence[str]] = (),
        school: str | None = None,
        name: str | None = None,
        phone: str | None = None,
    ) -> IssuedInvite:
        body = {
            "role": role,
            "boxes": boxes,
            "regions": regions,
            "school": school,
            "name": name,
            "phone": phone,
        }
        return self.call(IssuedInvite, "POST", f"{ELECTIONS}/{election}/invites", body, repeatable=False)

    def revoke(self, election: str, invite: str) -> None:
        self.request("DELETE", f"{ELECTIONS}/{election}/invites/{invite}")
