"""A file's bytes, unpacked and within the limits that every reader shares."""

import gzip
import io
import zlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import chardet

from app.domain.errors import BadInput, TooLarge

MAX_BYTES = 256 * 2**20
"""After decompression. Turkey's largest table is 17 MB."""

CODE_PAGE = "Windows-1254"
"""Of text that is not Unicode. Detectors are made for prose, and cannot tell one from a table's few names."""

_UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]


@dataclass(frozen=True)
class Upload:
    """A file that is held in memory. Like a `Path`, it has a name and bytes."""

    name: str
    content: bytes
    limit: int = MAX_BYTES
    """Bytes after decompression. A table may have an eighth as many cells."""
    code_page: str = CODE_PAGE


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


def decode(content: bytes, source: Source) -> tuple[str, str | None]:
    """The text, and its code page unless it is Unicode."""
    code_page = source.code_page if isinstance(source, Upload) else CODE_PAGE
    encoding = chardet.detect(
        content,
        max_bytes=MAX_BYTES,
        include_encodings=["ascii", *_UNICODE, code_page],
        no_match_encoding=None,
        compat_names=False,
    )["encoding"]
    with suppress(UnicodeDecodeError):  # A byte-order mark is believed, though the rest may be cut short.
        if encoding:
            return content.decode(encoding), None if encoding in ("ascii", *_UNICODE) else code_page
    raise BadInput(
        "not_text",
        "{file} is not text in UTF-8, UTF-16 or {encoding}. Save it again with the encoding UTF-8.",
        file=source.name,
        encoding=code_page,
    )
