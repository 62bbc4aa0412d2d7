"""One box in detail."""

from collections.abc import Iterator
from typing import Any

from pydantic import TypeAdapter

from app.client.transport import ELECTIONS, Transport
from app.schemas.analysis import Analysis, BoxDetail, BoxView, OwnBox

_DETAIL = ELECTIONS + "/{}/boxes/{}/contests/{}/detail"


class BoxCalls(Transport):
    def box_detail(self, election: str, box: str, contest: str, view: BoxView | None = None) -> BoxDetail:
        return self.call(BoxDetail, "GET", _DETAIL.format(election, box, contest), **_query(view))

    def follow_box_detail(
        self, election: str, box: str, contest: str, view: BoxView | None = None
    ) -> Iterator[BoxDetail]:
        updates = self.follow(_DETAIL.format(election, box, contest) + "/live", **_query(view))
        return map(TypeAdapter(BoxDetail).validate_python, updates)

    def analyse_own_box(self, box: OwnBox) -> Analysis:
        return self.call(Analysis, "POST", "/api/v1/own-box", box)


def _query(view: BoxView | None) -> dict[str, Any]:
    return view.model_dump(exclude_defaults=True) if view else {}
