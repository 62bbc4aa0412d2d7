"""What a user says that columns are, as entries like `Party 100%=choice` or `counts:#3=ignore`."""

from collections.abc import Iterable, Mapping

from app.domain.errors import BadInput
from app.files.layout import Expect, Kind, columns_named, may_be
from app.files.source import Source
from app.files.table import read_table


def parse_mapping(entries: Iterable[str]) -> dict[str, str]:
    mapping = {}
    for entry in entries:
        header, equals, role = entry.partition("=")
        if not equals:
            raise BadInput("bad_mapping", "Map a column as HEADER=ROLE, not as “{entry}”.", entry=entry)
        mapping[header.strip()] = role.strip()
    return mapping


def share_out(
    entries: Iterable[str], tables: Mapping[str, tuple[Source | None, Kind]]
) -> dict[str, dict[str, str]]:
    """Each table's mapping. An entry is for the table that it names, or for all that have its header."""
    mappings: dict[str, dict[str, str]] = {name: {} for name in tables}
    given = {name: (source, kind) for name, (source, kind) in tables.items() if source}
    loose = {}
    for header, role in parse_mapping(entries).items():
        name, _, own = header.partition(":")
        if own and name in given:
            mappings[name][own.strip()] = role
        else:
            loose[header] = role
    columns = {name: read_table(source, loose).columns for name, (source, _) in given.items() if loose}
    for header, role in loose.items():
        having = [name for name in given if columns_named(columns[name], header)]
        if not having or (len(having) > 1 and header[1:].isdecimal() and header[0] == "#"):
            raise BadInput(
                "bad_mapping",
                "“{column}” is not the header of a column. Give the header as it is written, or a table and "
                "a column's number, as in {table}:#3.",
                column=header,
                table=list(tables)[-1],
            )
        # Where the role suits no table, the first says what would.
        for name in [name for name in having if may_be(role, given[name][1], Expect())] or having:
            mappings[name].setdefault(header, role)
    return mappings
