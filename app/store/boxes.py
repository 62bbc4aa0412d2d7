"""An election's boxes. Each edition holds those that it adds or changes."""

from collections.abc import Iterable

from sqlalchemy import Connection

from app.domain.box import Box, Directory
from app.domain.election import Election, Path
from app.store import editions

KIND = "boxes"


def pack(boxes: Iterable[Box]) -> bytes:
    return editions.pack([tuple(box) for box in boxes])


def load(connection: Connection, known: Directory | None, election: Election) -> Directory:
    """The directory as it now stands, reading only the editions that `known` lacks."""
    known = known or Directory(len(election.levels))
    newer = editions.after(connection, election.id, KIND, known.edition)
    if not newer:
        return known
    if not known.boxes:  # The first boxes may bring the levels with them.
        known = Directory(len(newer[0].content[0][1]))
    paths: dict[Path, Path] = {}  # Neighbours share one tuple, which halves a country's memory.
    changed = (
        Box(box_id, paths.setdefault(tuple(path), tuple(path)), *rest)
        for edition in newer
        for box_id, path, *rest in edition.content
    )
    return known.amended(newer[-1].number, changed)
