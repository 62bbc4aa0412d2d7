"""The options of every command that reads tables."""

from pathlib import Path
from typing import Annotated

import chardet
import typer

from app.files.source import Upload, unpack


def _known(encoding: str) -> str:
    try:
        chardet.detect(b"", include_encodings=["utf-8", encoding], no_match_encoding=None)
    except ValueError:
        raise typer.BadParameter(f"“{encoding}” is not known. Give one like Windows-1250.") from None
    return encoding


ColumnOption = Annotated[
    list[str] | None,
    typer.Option(
        metavar="HEADER=ROLE",
        help="What a column is: a canonical header, level, choice, choice:NAME or ignore.",
    ),
]
EncodingOption = Annotated[
    str, typer.Option(callback=_known, help="Of text that is not Unicode, such as Windows-1250.")
]


def load(file: Path, encoding: str) -> Upload:
    return Upload(file.name, unpack(file), code_page=encoding)
