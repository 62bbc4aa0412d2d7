"""Which column of a table is what. By the user's mapping, then known headers, then place and content."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from app.domain.errors import BadInput
from app.domain.limits import MAX_LEVELS, MAX_NAME_LENGTH
from app.files.cells import NO_COUNT, whole_number
from app.files.headers import FIELDS, KNOWN, LEVELS, NOT_VOTES, header_key
from app.files.source import Source
from app.files.table import Column, Progress, Table, list_headers, read_table
from app.files.totals import drop_totals

IGNORE, UNPLACED, LEVEL, CHOICE = "ignore", "unplaced", "level:", "choice:"

_CODE = re.compile(r".+ (?:id|kodu|code)|teryt .+|unnamed \d+")
_SHARE = re.compile(r"\b(?:percent|percentage|pct|share|rate|oran|orani|yuzde|yuzdesi)\b")
_FRACTION = re.compile(r"0[.,]\d*[1-9]\d*|\d+[.,](?!0+$|\d{3}$)\d+")
_FIGURE = re.compile(r"[-−+(]?\d[^%]{0,14}")


@dataclass(frozen=True)
class Kind:
    """The columns that one kind of table can have, besides the levels."""

    fields: tuple[str, ...]
    required: tuple[str, ...] = ()
    has_choices: bool = False
    has_totals: bool = True


@dataclass(frozen=True)
class Expect:
    """What is known before a table is read."""

    levels: Sequence[str] | None = None
    """The election's levels. None lets the table name them."""
    choices: Mapping[str, str] | None = None
    """Each name that a choice goes by, to the choice. None where the table names them."""
    mapping: Mapping[str, str] = field(default_factory=dict)
    """A header (or `#3` for the third column) to a field, `level:NAME`, `choice:NAME` or `ignore`."""
    blank_is_zero: bool = False


@dataclass
class Layout:
    table: Table
    roles: list[str]
    """For each column a field, `level:NAME`, `choice:NAME`, `ignore` or `unplaced`."""
    levels: list[str]
    """The levels that have a column, largest first."""

    def column(self, role: str) -> Column | None:
        return self.table.columns[self.roles.index(role)] if role in self.roles else None

    def __getitem__(self, role: str) -> Column:
        return self.table.columns[self.roles.index(role)]

    @property
    def choices(self) -> list[str]:
        return list(
            dict.fromkeys(role.removeprefix(CHOICE) for role in self.roles if role.startswith(CHOICE))
        )

    def having(self, role: str) -> list[Column]:
        return [column for column, its in zip(self.table.columns, self.roles, strict=True) if its == role]

    def describe(self) -> list[str]:
        """What was read and what was not, for a terminal."""
        lines = [f"{len(self.table):,} rows"]
        if self.choices:
            lines[0] += f"; choices: {', '.join(self.choices)}"
            if "id" in self.roles:
                lines[0] += f"; the boxes' ids: {self['id'].header}"
        if unread := self.having(UNPLACED) + self.having(IGNORE):
            lines[0] += f"; columns not read: {list_headers(unread, 12)}"
        return [f"{self.table.name}: {line}" for line in (*lines, *self.table.notes)]


def read_layout(source: Source, kind: Kind, expect: Expect, progress: Progress = None) -> Layout:
    """Reads a table and places its columns. It may still lack what its kind needs: `check` says so."""
    table = read_table(
        source, [*(expect.levels or ()), *(expect.choices or ()), *expect.mapping, *kind.fields], progress
    )
    keys = [header_key(column.header) for column in table.columns]
    roles = [_by_header(column.header, kind, expect) for column in table.columns]
    _free_party_named_id(table, roles, kind)
    _apply_mapping(table, roles, kind, expect)
    box = table.columns[roles.index("box")] if "box" in roles else None
    if kind.has_totals:
        drop_totals(table, box)
    _set_codes_aside(table, keys, roles)
    levels = _place_levels(table, keys, roles, kind, expect)
    return Layout(table, roles, levels)


def check(layout: Layout, kind: Kind) -> None:
    table = layout.table
    headers = list_headers(table.columns)
    for name in kind.required:
        if name not in layout.roles:
            raise BadInput(
                "missing_column",
                "{file} has no column “{column}”. Add it, or map the column that holds it. The headers are: "
                "{headers}.",
                file=table.name,
                column=name.removeprefix(LEVEL),
                headers=headers,
            )
    for role in dict.fromkeys(layout.roles):
        columns = layout.having(role)
        # Differently named columns may be summed into one choice, as the parties of an alliance are.
        summed = role.startswith(CHOICE) and len({column.header for column in columns}) == len(columns)
        if len(columns) > 1 and role not in (IGNORE, UNPLACED) and not summed:
            raise BadInput(
                "repeated_column",
                "{file} has two columns for the same thing: “{first}” and “{second}”. Rename or remove one.",
                file=table.name,
                first=columns[0].header,
                second=columns[1].header,
            )
    if len(layout.levels) > MAX_LEVELS:
        raise BadInput(
            "too_many_levels",
            "{file} has more than {limit} columns of regions: {headers}.",
            file=table.name,
            limit=MAX_LEVELS,
            headers=", ".join(layout.levels),
        )
    if kind.has_choices and not layout.choices:
        raise BadInput(
            "no_choices",
            "{file} has no column of votes for a choice. Its headers are: {headers}.",
            file=table.name,
            headers=headers,
        )


def could_be_choice(column: Column) -> bool:
    """A few bad cells must not hide a choice: they are to be refused by their row."""
    key, some = header_key(column.header), column.values[:200]
    fractions = sum(bool(_FRACTION.fullmatch(text)) for text in some)
    if fractions > (0 if _SHARE.search(key) or "%" in key else max(len(some) / 2, 2)):
        return False
    # A party may be called “100%”.
    if (
        re.search(r"(?<!\d)%", column.header)
        or _CODE.fullmatch(key)
        or re.fullmatch(r"\(\d+\)", column.header)
    ):
        return False
    words = {text for text in column.values if text not in NO_COUNT and not _FIGURE.fullmatch(text)}
    # Nor must one word, however often it stands for “did not stand here”.
    if len(words) == 1 and sum(whole_number(text) is not None for text in some) > 1:
        return True
    figures = int(column.where(_FIGURE.fullmatch).sum())
    return figures > 0 and figures * 2 >= column.where(words.__contains__).sum()


def _free_party_named_id(table: Table, roles: list[str], kind: Kind) -> None:
    """Numbers in the midst of the choices' columns, where the boxes are named already, are no ids."""
    if kind.has_choices and "box" in roles:
        for at in range(roles.index("box") + 2, len(roles) - 1):
            if roles[at - 1 : at + 2] == [UNPLACED, "id", UNPLACED] and all(
                map(could_be_choice, table.columns[at - 1 : at + 2])
            ):
                roles[at] = UNPLACED


def _by_header(header: str, kind: Kind, expect: Expect) -> str:
    key = header_key(header)
    if key == "id" and expect.choices and header in expect.choices:
        return CHOICE + expect.choices[header]
    for level in expect.levels or ():
        if header_key(level) == key:
            return LEVEL + level
    for name in kind.fields:
        if key == header_key(name) or FIELDS.get(key) == name:
            return name
    if kind.has_choices:
        for name, choice in (expect.choices or {}).items():
            if header_key(name) == key:
                return CHOICE + choice
    if key in NOT_VOTES or (
        kind.has_choices and FIELDS.get(key) in ("school", "address", "lat", "lon", "phone")
    ):
        return IGNORE
    return UNPLACED


def _roles(kind: Kind, expect: Expect) -> tuple[set[str], tuple[str, ...]]:
    """What a column can be, and the beginnings of the roles that take any name."""
    allowed = {*kind.fields, IGNORE, *(LEVEL + level for level in expect.levels or ())}
    allowed |= {CHOICE + choice for choice in (expect.choices or {}).values()}
    return allowed, (LEVEL,) * (expect.levels is None) + (CHOICE,) * (kind.has_choices and not expect.choices)


def may_be(role: str, kind: Kind, expect: Expect) -> bool:
    allowed, open_ended = _roles(kind, expect)
    return role in allowed or role.startswith(open_ended) or f"{role}:" in open_ended


def columns_named(columns: Sequence[Column], header: str) -> list[int]:
    key = header_key(header)
    return [at for at, it in enumerate(columns) if header == f"#{at + 1}" or header_key(it.header) == key]


def _apply_mapping(table: Table, roles: list[str], kind: Kind, expect: Expect) -> None:
    allowed, open_ended = _roles(kind, expect)
    mapped = set()
    for header, role in expect.mapping.items():
        places = columns_named(table.columns, header)
        named = [_in_full(role, table.columns[at]) for at in places]
        if not places or not all(may_be(each, kind, expect) for each in named):
            raise BadInput(
                "bad_mapping",
                "{file}: the column “{column}” cannot be read as “{role}”. The headers are: {headers}. "
                "A column can be: {roles}.",
                file=table.name,
                column=header,
                role=role,
                headers=list_headers(table.columns),
                roles=", ".join([*sorted(allowed), *(f"{prefix}…" for prefix in open_ended)]),
            )
        for at, each in zip(places, named, strict=True):
            roles[at] = each
        mapped.update(places)
    taken = {roles[at] for at in mapped if not roles[at].startswith(CHOICE)}
    for at, role in enumerate(roles):
        if at not in mapped and role in taken:
            roles[at] = IGNORE


def _in_full(role: str, column: Column) -> str:
    """A level or a choice that is given no name has its column's."""
    own = {LEVEL: _level_name(column), CHOICE: column.header}
    prefix = role.removesuffix(":") + ":"
    return prefix + own[prefix] if prefix in own else role


def _place_levels(table: Table, keys: list[str], roles: list[str], kind: Kind, expect: Expect) -> list[str]:
    found = _level_columns(table, keys, roles, kind)
    if expect.levels is None:
        mapped = [at for at, role in enumerate(roles) if role.startswith(LEVEL)]
        for at in found:
            roles[at] = LEVEL + _level_name(table.columns[at])
        order = _largest_first(table, keys, roles, sorted(mapped + found))
        return [roles[at].removeprefix(LEVEL) for at in order]
    for level in expect.levels:
        meaning = LEVELS.get(header_key(level))
        for at in found:
            if meaning and LEVELS.get(keys[at]) == meaning and LEVEL + level not in roles:
                roles[at] = LEVEL + level
    # Under other names, the levels are still the levels if there are just as many.
    lacking = [level for level in expect.levels if LEVEL + level not in roles]
    spare = [at for at in _largest_first(table, keys, roles, found) if roles[at] == UNPLACED]
    if len(lacking) == len(spare) and kind.has_choices:
        for at, level in zip(spare, lacking, strict=True):
            if not (keys[at] in LEVELS and header_key(level) in LEVELS):
                roles[at] = LEVEL + level
    for at in found:
        if roles[at] == UNPLACED and keys[at] in LEVELS:
            roles[at] = IGNORE
    return [level for level in expect.levels if LEVEL + level in roles]


def _level_name(column: Column) -> str:
    """The column “İl Adı” holds the level “İl”."""
    return re.sub(r"(?i) (?:ad[ıi]|name)$", "", column.header)[:MAX_NAME_LENGTH]


def _level_columns(table: Table, keys: list[str], roles: list[str], kind: Kind) -> list[int]:
    """The unplaced columns that could be levels: those with a level's name, and those before the box's."""
    edge = next((roles.index(name) for name in ("box", "registered") if name in roles), len(roles))
    # Numbers name regions only on the way from the largest level to the box.
    numbered_until = edge if "box" in roles and LEVEL not in "".join(roles[edge:]) else 0

    def can_name_regions(at: int) -> bool:
        column = table.columns[at]
        is_named = keys[at] in LEVELS and not kind.has_choices
        if at >= numbered_until and not is_named and could_be_choice(column):
            return False
        if keys[at] in LEVELS:
            return any(column.values) or not len(table)
        is_free = keys[at] not in KNOWN or FIELDS.get(keys[at]) == "contest"
        return is_free and column.blank().sum() * 2 < max(len(table), 1)

    free = [at for at, role in enumerate(roles) if role == UNPLACED and can_name_regions(at)]
    found = [at for at in free if at < edge or keys[at] in LEVELS]
    if not found and not any(role.startswith(LEVEL) for role in roles):
        found = [at for at in free if not could_be_choice(table.columns[at])]
    return found


def _set_codes_aside(table: Table, keys: list[str], roles: list[str]) -> None:
    """Serial numbers, and the code of a region that is also there by name."""
    stems = [key.split(" ")[0] for key in keys]
    for at, column in enumerate(table.columns):
        top = [column.cell(row) for row in range(min(len(table), 50))]
        is_serial = at == 0 and keys[0] in ("no", "nr", "1") and top == [str(n + 1) for n in range(len(top))]
        is_code = _CODE.fullmatch(keys[at]) and (
            stems.count(stems[at]) > 1 or stems[at] in ("teryt", "unnamed")
        )
        if roles[at] == UNPLACED and (is_serial or is_code):
            roles[at] = IGNORE


def _largest_first(table: Table, keys: list[str], roles: list[str], found: list[int]) -> list[int]:
    if all(keys[at] in LEVELS for at in found):
        sizes = list(dict.fromkeys(LEVELS.values()))
        order = sorted(found, key=lambda at: sizes.index(LEVELS[keys[at]]))
        # Countries differ in what they call large, so the names alone do not overrule the file.
        if order == found or len(table.columns[order[0]].values) <= len(table.columns[found[0]].values):
            return order
    elif "box" in roles and roles.index("box") < found[0]:
        distinct = [len(table.columns[at].values) for at in found]
        if distinct[0] > distinct[-1]:
            return found[::-1]
    return found
