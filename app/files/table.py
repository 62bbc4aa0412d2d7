"""The one table reader: CSV, gzipped CSV or xlsx, to columns of tidy text under their headers."""

import csv
import io
import re
import textwrap
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, count, filterfalse, islice
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from app.domain.errors import BadInput, TooLarge
from app.domain.text import mark
from app.files import workbook
from app.files.headers import SIGNS_OF_A_HEADER, header_key
from app.files.source import Source, check_cells, decode, unpack

MAX_ROWS = 2_500_000
MAX_COLUMNS = 500
HEADER_WITHIN = 60
"""The header is looked for in this many rows."""

# Rows are taken in runs short enough never to wake the garbage collector, which would double the time.
_RUN = 500
_TOLD_EVERY = 10_000
_NUMBER = re.compile(r"[-−+]?[.,]?[0-9][0-9.,eE+-]*")
_INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f\xad\u200b\u200e\u200f\u202a-\u202e\ufeff]")

T = TypeVar("T")
Progress = Callable[[int], None] | None
"""Is told now and then how many rows have been read."""


@dataclass(frozen=True)
class Note:
    """Something the reader did that its user should know of, kept translatable like a refusal."""

    template: str
    values: dict[str, object]

    def __str__(self) -> str:
        return self.template.format(**self.values)


@dataclass
class Column:
    """`values[codes[row]]` is a cell. Each text is held, and parsed, once, but in a column of varied decimals."""

    header: str
    values: list[str]
    codes: NDArray[np.intp]

    def cell(self, at: int) -> str:
        return self.values[int(self.codes[at])]

    def spread(self, per_value: Sequence[T]) -> list[T]:
        return list(map(per_value.__getitem__, self.codes.tolist()))

    def texts(self) -> list[str]:
        return self.spread(self.values)

    def where(self, test: Callable[[str], object]) -> NDArray[np.bool_]:
        return np.array([bool(test(value)) for value in self.values], dtype=bool)[self.codes]

    def blank(self) -> NDArray[np.bool_]:
        return np.equal(self.codes, self.values.index("") if "" in self.values else -1)

    def only(self, keep: NDArray[np.bool_]) -> "Column":
        codes = self.codes[keep]
        used = np.bincount(codes, minlength=len(self.values)) > 0
        values = [value for value, kept in zip(self.values, used.tolist(), strict=True) if kept]
        return Column(self.header, values, (np.cumsum(used) - 1)[codes])


@dataclass
class Table:
    name: str
    columns: list[Column]
    rows: NDArray[np.intp]
    """Each row's number, as a spreadsheet shows it."""
    separator: str = ""
    notes: list[Note] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.rows)

    def note(self, template: str, **values: object) -> None:
        self.notes.append(Note(template, values))

    def require_rows(self) -> None:
        if not len(self):
            raise BadInput("no_rows", "{file} has headers, but no rows under them.", file=self.name)

    def list_rows(self, which: NDArray[np.bool_]) -> str:
        numbers = self.rows[which]
        return ", ".join(map(str, numbers[:5])) + (f" … ({len(numbers)})" if len(numbers) > 5 else "")

    def drop(self, which: NDArray[np.bool_], why: str | None = None) -> None:
        """Leaves rows out. `why` is the template of a note, with `{rows}` in it."""
        if which.any():
            if why:
                self.note(why, rows=self.list_rows(which))
            self.columns = [column.only(~which) for column in self.columns]
            self.rows = self.rows[~which]

    def place(self, column: Column, at: int) -> dict[str, object]:
        """The values by which a refusal points at a cell."""
        text = column.cell(at)
        value = text if len(text) <= 60 else text[:60] + "…"
        return {"file": self.name, "row": int(self.rows[at]), "column": column.header, "value": value}


def list_headers(columns: Sequence[Column], most: int = 6) -> str:
    """Short enough for a message: an election office's table has dozens, each a sentence long."""
    names = [textwrap.wrap(column.header, 32, max_lines=1, placeholder="…") for column in columns]
    shown = ", ".join(
        f"“{''.join(name)}”" if "," in "".join(name) else "".join(name) for name in names[:most]
    )
    return shown + (f" … ({len(names)})" if len(names) > most else "")


def tidy(text: str) -> str:
    if not text.isprintable():
        text = _INVISIBLE.sub("", text)
    return " ".join(unicodedata.normalize("NFC", text).split())


def read_table(source: Source, expected: Collection[str] = (), progress: Progress = None) -> Table:
    """Reads a table. The header is the row with the most headers that are known, or are `expected`."""
    known = SIGNS_OF_A_HEADER | set(map(header_key, expected))
    content = unpack(source)
    if workbook.is_workbook(content):
        return _read_workbook(content, source, known, progress)
    text, code_page = decode(content, source)
    del content
    fits = {candidate: _fit(text[:100_000], candidate, known) for candidate in ",;\t|"}
    # Where a comma fits no better than another separator, it is a decimal mark.
    separator = max(fits, key=lambda candidate: (fits[candidate], any(fits[candidate]) and candidate != ","))
    # A quote that is never closed would swallow the rest of the file unseen, were the reader not strict.
    reader = csv.reader(_lines(text, separator), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        table = _assemble(source, _told(reader, progress), known, separator)
    except csv.Error:
        raise BadInput(
            "broken_quotes",
            "{file} cannot be read at line {row}: a quotation mark there or above is not closed, or this is "
            "not a table. Save it again as CSV or xlsx.",
            file=source.name,
            row=reader.line_num,
        ) from None
    if code_page:
        _note_code_page(table, code_page)
    return table


def _note_code_page(table: Table, code_page: str) -> None:
    """A file does not say which code page it is in, but its owner sees at a glance whether names are right."""
    texts = chain((it.header for it in table.columns), *(it.values[:1000] for it in table.columns))
    if names := list(islice(filterfalse(str.isascii, texts), 3)):
        table.note(
            mark("Read as {encoding}: {names}. If that is misspelt, save the file as UTF-8 or xlsx."),
            encoding=code_page,
            names=", ".join(name[:40] for name in names),
        )


def _told(rows: Iterator[list[str]], progress: Progress) -> Iterator[list[str]]:
    def stretches() -> Iterator[Iterator[list[str]]]:
        for done, first in enumerate(rows):
            if progress and done:
                progress(done * _TOLD_EVERY)
            yield chain([first], islice(rows, _TOLD_EVERY - 1))

    return chain.from_iterable(stretches())


def _lines(text: str, separator: str) -> Iterator[str]:
    if '" ' in text:
        text = re.sub(rf'(?<=[^"])" +(?=[{separator}\r\n]|$)', '"', text)
    return io.StringIO(text, newline="")


def _fit(start: str, separator: str, known: Collection[str]) -> tuple[int, int, int]:
    """How much the start of a file looks like a table when it is split at this separator."""
    lines = csv.reader(io.StringIO(start, newline=""), delimiter=separator, skipinitialspace=True)
    rows = [row for row in islice(lines, HEADER_WITHIN) if len(row) > 1]
    if not rows:
        return 0, 0, 0
    width, agreeing = Counter(map(len, rows)).most_common(1)[0]
    return max(_known_in(row, known) for row in rows), agreeing, width


def _known_in(row: list[str], known: Collection[str]) -> int:
    return len({key for key in map(header_key, row[:MAX_COLUMNS]) if key in known})


def _read_workbook(content: bytes, source: Source, known: Collection[str], progress: Progress) -> Table:
    """Reads the first of the sheets with the most known headers, which passes over a cover sheet."""
    best, titles = None, []
    for title, rows in workbook.sheets(content, source):
        top = list(islice(rows, HEADER_WITHIN))
        fit = max((_known_in(row, known) for row in top), default=0)
        titles.append(title)
        if best is None or fit > best[0]:
            best = fit, title, chain(top, rows)
    table = _assemble(source, _told(best[2], progress) if best else iter(()), known, "")
    if best and len(titles) > 1:
        table.note(
            mark("Only the sheet “{sheet}” was read, of {sheets}."), sheet=best[1], sheets=", ".join(titles)
        )
    return table


def _assemble(source: Source, rows: Iterator[list[str]], known: Collection[str], separator: str) -> Table:
    name, top = source.name, list(islice(rows, HEADER_WITHIN))
    filled = [sum(1 for cell in row if tidy(cell)) for row in top]
    if not any(filled):
        raise BadInput("empty_file", "{file} is empty.", file=name)
    fits = [
        _known_in(row, known) if cells * 3 > max(filled) else 0
        for row, cells in zip(top, filled, strict=True)
    ]
    if any(fits):
        at = max(range(len(top)), key=lambda row: (fits[row], filled[row]))
    else:
        at = next(row for row, cells in enumerate(filled) if cells * 2 > max(filled))
    headers, first = _headers(top, at, known)
    if not any(fits) and all(map(_NUMBER.fullmatch, headers)):
        headers, first = [""] * len(headers), at
    if any(headers[MAX_COLUMNS:]):
        raise TooLarge(
            "too_many_columns", "{file} has more than {limit} columns.", file=name, limit=MAX_COLUMNS
        )
    columns = _columns(source, headers[:MAX_COLUMNS], chain(top[first:], rows), first + 1)
    table = Table(name, columns, np.arange(len(columns[0].codes)) + first + 1, separator)
    if any(filled[:at]):
        table.note(mark("The header is in row {row}. The rows above it were left out."), row=at + 1)
    _drop_furniture(table)
    return table


def _headers(top: list[list[str]], at: int, known: Collection[str]) -> tuple[list[str], int]:
    """The headers, and where the data starts. Choices may be named in a second row, under a group's name."""
    headers = list(map(tidy, top[at]))
    below = list(map(tidy, top[at + 1])) if at + 1 < len(top) else []
    pairs = list(zip(headers, below, strict=False))
    if (
        any(lower and not upper for upper, lower in pairs)
        and all(lower in ("", upper) for upper, lower in pairs if header_key(upper) in known)
        and not any(lower[:1].isdigit() for lower in below)
    ):
        return [lower or upper for upper, lower in pairs] + headers[len(pairs) :], at + 2
    return headers, at + 1


def _columns(source: Source, headers: list[str], rows: Iterator[list[str]], first_row: int) -> list[Column]:
    name, width = source.name, len(headers)
    gathered = [_Cells() for _ in headers]
    done = 0
    while run := list(islice(rows, _RUN)):
        if done + len(run) > MAX_ROWS:
            raise TooLarge(
                "too_many_rows", "{file} has more than {limit} rows. Split it.", file=name, limit=MAX_ROWS
            )
        check_cells(source, (done + len(run)) * width)
        if set(map(len, run)) != {width}:
            run = [_fitted(name, row, width, first_row + done + at) for at, row in enumerate(run)]
        for cells, column in zip(zip(*run, strict=True), gathered, strict=True):
            column.extend(cells)
        done += len(run)
    return [gathered.pop(0).column(header) for header in headers]


class _Cells:
    """One column's cells as they are read."""

    def __init__(self) -> None:
        self._seen: defaultdict[str, int] = defaultdict(count().__next__)
        self._codes: list[NDArray[np.intp]] = []
        self._measures: list[str] = []

    def extend(self, cells: Sequence[str]) -> None:
        # Scores and coordinates hardly repeat, and looking for each among a million others is slow.
        if self._measures or (not self._codes and _are_measures(cells)):
            self._measures += cells
        else:
            self._codes.append(np.fromiter(map(self._seen.__getitem__, cells), np.intp, len(cells)))

    def column(self, header: str) -> Column:
        if self._codes:
            return _tidied(header, list(self._seen), np.concatenate(self._codes))
        return _tidied(header, self._measures, np.arange(len(self._measures)))


def _are_measures(cells: Sequence[str]) -> bool:
    fractions = {cell for cell in cells if _NUMBER.fullmatch(cell) and not cell.isdecimal()}
    return len(fractions) > 0.9 * _RUN


def _tidied(header: str, texts: list[str], codes: NDArray[np.intp]) -> Column:
    together = "|" + "|".join(texts) + "|"
    if tidy(together) == together and "| " not in together and " |" not in together and texts.count("") < 2:
        return Column(header, texts, codes)
    values: defaultdict[str, int] = defaultdict(count().__next__)
    merged = np.array([values[tidy(text)] for text in texts], dtype=np.intp)
    return Column(header, list(values), merged[codes])


def _fitted(name: str, row: list[str], width: int, number: int) -> list[str]:
    if any(map(tidy, row[width:])):
        raise BadInput(
            "too_many_cells_in_row",
            "{file}, row {row}: there are {cells} cells under {headers} headers. If a name or a number holds "
            "the separator, put it in quotation marks.",
            file=name,
            row=number,
            cells=len(row),
            headers=width,
        )
    return row[:width] + [""] * (width - len(row))


def _drop_furniture(table: Table) -> None:
    """Drops what is not data: empty rows and columns, the header again on each page, and footnotes."""
    table.columns = [column for column in table.columns if column.header or any(column.values)]
    table.drop(np.all([column.blank() for column in table.columns], axis=0))
    if all(column.header in column.values for column in table.columns):
        again = np.all([column.where(column.header.__eq__) for column in table.columns], axis=0)
        table.drop(again, mark("Left out, as the header again: row {rows}."))
    if len(table.columns) > 1 and len(table):
        alone = np.all([column.blank() for column in table.columns[1:]], axis=0)
        if alone[-1] and not alone.all():
            prose = alone & table.columns[0].where(
                lambda text: text.count(" ") > 3 or re.search("[:*`]", text)
            )
            table.drop(
                np.logical_and.accumulate(prose[::-1])[::-1], mark("Left out, as a footnote: row {rows}.")
            )
    for at, column in enumerate(table.columns):
        column.header = column.header or f"({at + 1})"
