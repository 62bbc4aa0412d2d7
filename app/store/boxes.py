"""An election's boxes. Each edition holds those that it adds or changes."""

from collections.abc import Iterator, Sequence
from itertools import chain
from operator import attrgetter
from typing import Any

from sqlalchemy import Connection

from app.domain.box import Box, Directory
from app.domain.election import Election, Path
from app.store import editions

KIND = "boxes"


def pack(boxes: Sequence[Box]) -> bytes:
    """By column, and each path once: the taps wait while a country's boxes are unpacked."""
    columns = {name: list(map(attrgetter(name), boxes)) for name in Box._fields}
    paths: dict[Path, int] = {}
    columns["path"] = [paths.setdefault(path, len(paths)) for path in columns["path"]]
    return editions.pack(columns | {"paths": list(paths)})


def load(connection: Connection, known: Directory | None, election: Election) -> Directory:
    """The directory as it now stands, reading only the editions that `known` lacks."""
    known = known or Directory(len(election.levels))
    newer = editions.after(connection, election.id, KIND, known.edition)
    if not newer:
        return known
    if not known.boxes:  # The first boxes may bring the levels with them.
        known = Directory(len(newer[0].content["paths"][0]))
    return known.amended(newer[-1].number, chain.from_iterable(_boxes(each.content) for each in newer))


def _boxes(content: dict[str, list[Any]]) -> Iterator[Box]:
    paths = list(map(tuple, content["paths"]))
    columns = content | {"path": [paths[code] for code in content["path"]]}
    return map(Box._make, zip(*(columns[name] for name in Box._fields), strict=True))
