"""A file's bytes, unpacked and within the limits that every reader shares."""

import gzip
import io
import zlib
from dataclasses import dataclass
from pathlib import Path

from charset_normalizer import from_bytes

from app.domain.errors import BadInput, TooLarge

MAX_BYTES = 256 * 2**20
"""After decompression. Turkey's largest table is 17 MB."""

_ENCODINGS = ["utf_8", "utf_16", "cp1254"]


@dataclass(frozen=True)
class Upload:
    """A file that is held in memory. Like a `Path`, it has a name and bytes."""

    name: str
    content: bytes
    limit: int = MAX_BYTES
    """Bytes after decompression. A table may have an eighth as many cells."""


Source = Path | Upload


def limit_of(source: Source) -> int:
    return source.limit if isinstance(source, Upload) else MAX_BYTES


def too_large(source: Source) -> TooLarge:
    return TooLarge(
        "file_too_large",
        "{file} holds more than {limit} MB once unpacked. Split it, or leave out some columns.",
        file=source.name,
        limit=limit_of(source) // 2**20,
    )


def check_cells(source: Source, cells: int) -> None:
    if cells > limit_of(source) // 8:
        raise TooLarge(
            "too_many_cells",
            "{file} spans more than {limit} cells. Split it, or delete rows and columns that are not needed.",
            file=source.name,
            limit=limit_of(source) // 8,
        )


def unpack(source: Source) -> bytes:
    limit = limit_of(source)
    if isinstance(source, Upload):
        content = source.content
    else:
        with source.open("rb") as file:
            content = file.read(limit + 1)
    if content.startswith(b"\x1f\x8b") and len(content) <= limit:
        try:
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(limit + 1)
        except (OSError, EOFError, zlib.error):
            raise BadInput(
                "damaged_file", "{file} is damaged or cut short. Save or download it again.", file=source.name
            ) from None
    if len(content) > limit:
        raise too_large(source)
    return content


def decode(content: bytes, name: str) -> str:
    # The library's scores are made for prose, and rank a short table wrongly: the order here decides.
    readings = from_bytes(content, cp_isolation=_ENCODINGS, threshold=10, preemptive_behaviour=False)
    text = min(readings, key=lambda reading: _ENCODINGS.index(reading.encoding), default=None)
    # UTF-16 that has lost its byte-order mark passes for UTF-8 with a zero after each letter.
    if text is None or str(text).count("\0", 0, 40) > 10:
        raise BadInput(
            "not_text",
            "{file} is not text in UTF-8, UTF-16 or Windows-1254. Save it again with the encoding UTF-8.",
            file=name,
        )
    return str(text)
