"""The list of volunteers, and links and cards for many of them at once."""

import asyncio
import re
import socket
import time
from collections.abc import Iterator
from contextlib import suppress
from ipaddress import IPv6Address, ip_address
from urllib.parse import urlsplit

import numpy as np
import segno
from numpy.typing import NDArray
from pydantic import HttpUrl

from app.domain.box import Directory
from app.domain.errors import BadInput, Conflict
from app.domain.roles import Invite, Scope
from app.files.export import Cell
from app.schemas.common import Page
from app.schemas.invites import InviteOut
from app.schemas.volunteers import BoxName, Card, Volunteer, VolunteerFilter, Volunteers
from app.services import invites
from app.services.access import Access
from app.services.roster import PRESENCES, Roster, Rosters

LINK_COLUMNS = ("name", "phone", "role", "place", "link")


def is_local(address: str) -> bool:
    """Whether a phone that opened this address would be calling itself."""
    host = (urlsplit(address).hostname or "").rstrip(".")
    with suppress(OSError, ValueError):
        host = socket.inet_ntoa(socket.inet_aton(host))  # Browsers also take short forms, such as 127.1.
    try:
        number = ip_address(host)
    except ValueError:
        return "localhost" in host.split(".")
    if isinstance(number, IPv6Address):
        number = number.ipv4_mapped or number
    return number.is_loopback or number.is_unspecified


def _completed(typed: str, own: str) -> str:
    """An IP address, or a name with a port, is the server itself. A bare name is a site, and so HTTPS."""
    if "://" in typed:
        return typed
    parts = urlsplit(f"//{typed}")
    if parts.port is not None:
        return f"http{'s' * (parts.port == 443)}://{typed}"
    try:
        ip_address(parts.hostname or "")
    except ValueError:
        return f"https://{typed}"
    return f"http://{parts.netloc}:{urlsplit(own).port or 80}"


def reachable(typed: str | None, own: str) -> str:
    """The typed address or else the server's own, without its path, if links that are handed out may carry it."""
    try:
        address = _completed(typed or own, own)
        parts = urlsplit(address)
        host = HttpUrl(address).host or ""
        is_sound = (
            parts.port != 0
            and re.fullmatch(r"[\w.-]+|\[.*\]", host)
            and not re.search(r"\s|:$", parts.netloc)
        )
    except ValueError:
        is_sound = False
    if not is_sound:
        raise BadInput(
            "bad_address",
            "“{address}” is not an address. Type one like 192.168.1.20:8000 or sandik.example.org.",
            address=typed,
        )
    if is_local(address):
        raise Conflict(
            "local_address",
            "{address} works only on the server’s own computer. Give the address at which phones reach it, or "
            "set SANDIK_PUBLIC_URL.",
            address=address,
        )
    return f"{parts.scheme}://{parts.netloc}"


def describe_scope(scope: Scope, directory: Directory) -> str:
    numbers: dict[tuple[str, ...], list[str]] = {}
    for position in sorted(directory.positions[box] for box in scope.boxes):
        box = directory.boxes[position]
        numbers.setdefault(box.path, []).append(box.number)
    paths = [(*region, scope.school or "") for region in scope.regions]
    paths += [(*path, ", ".join(its)) for path, its in numbers.items()]
    return "; ".join(" / ".join(filter(None, path)) for path in paths)


def _selected(
    roster: Roster, access: Access, wanted: VolunteerFilter
) -> tuple[NDArray[np.intp], NDArray[np.int8], NDArray[np.intp]]:
    """The rows that are asked for, in order; everyone's presence; and how many in view have each."""
    shown = roster.inside(access.invite.scope)
    if access.invite.role != "admin":
        shown &= ~roster.having("admin")
    if wanted.box:
        shown &= roster.covering(access.box(wanted.box))
    elif wanted.path:
        shown &= roster.inside(Scope(regions=(wanted.path,)))
    if wanted.role:
        shown &= roster.having(wanted.role)
    if wanted.q:
        shown &= roster.matching(wanted.q)
    if wanted.id:
        shown &= [invite.id == wanted.id for invite in roster.invites] or False
    presences = roster.presences(time.time())
    counts = np.bincount(presences[shown], minlength=len(PRESENCES))
    if wanted.presence:
        shown &= presences == PRESENCES.index(wanted.presence)
    else:
        shown &= presences != PRESENCES.index("revoked")
    rows = np.flatnonzero(shown)
    if wanted.presence == "quiet":
        rows = rows[np.argsort(roster.heard["at"][rows], kind="stable")]
    return rows, presences, counts


def _volunteer(roster: Roster, row: int, presence: int) -> Volunteer:
    invite, (at, _, position) = roster.invites[row], roster.heard[row].item()
    return Volunteer(
        **vars(InviteOut.of(invite)),
        presence=PRESENCES[presence],
        heard_at=at or None,
        heard_in=BoxName.of(roster.directory.boxes[position]) if at and position >= 0 else None,
        first_boxes=[BoxName.of(box) for box in roster.boxes_of(invite.scope)[:10]],
    )


async def _page(access: Access, wanted: VolunteerFilter) -> tuple[Volunteers, list[Invite]]:
    def read(roster: Roster) -> tuple[Volunteers, list[Invite]]:
        rows, presences, counts = _selected(roster, access, wanted)
        page = rows[wanted.rows].tolist()
        listed = Volunteers(
            items=[_volunteer(roster, row, presences[row]) for row in page],
            total=len(rows),
            presences=dict(zip(PRESENCES, counts.tolist(), strict=True)),
        )
        return listed, [roster.invites[row] for row in page]

    return await access.hub.part(Rosters).ask(access, read)


async def list_volunteers(access: Access, wanted: VolunteerFilter) -> Volunteers:
    return (await _page(access, wanted))[0]


async def cards(access: Access, wanted: VolunteerFilter, address: str) -> Page[Card]:
    """Each card carries a further link, so printing again cuts nobody off."""
    page, managed = await _page(access, wanted)
    tokens = await invites.share(access, managed)

    def card(volunteer: Volunteer, token: str) -> Card:
        url = invites.link(address, volunteer.role, token)
        # Any mask is valid, and on a random token they do about equally well: trying all eight only takes time.
        code = segno.make_qr(url, error="m", mask=2)
        return Card(volunteer=volunteer, url=url, qr=code.svg_data_uri(omitsize=True, light="#fff"))

    return Page(items=await asyncio.to_thread(lambda: list(map(card, page.items, tokens))), total=page.total)


async def links(access: Access, wanted: VolunteerFilter, address: str) -> Iterator[list[Cell]]:
    """A further link for everyone who is asked for, as rows under LINK_COLUMNS."""
    managed = await access.hub.part(Rosters).ask(
        access, lambda roster: [roster.invites[row] for row in _selected(roster, access, wanted)[0].tolist()]
    )
    tokens = await invites.share(access, managed)
    return (
        [
            each.name,
            each.phone,
            each.role,
            describe_scope(each.scope, access.directory),
            invites.link(address, each.role, token),
        ]
        for each, token in zip(managed, tokens, strict=True)
    )
