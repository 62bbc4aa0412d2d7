"""Which column of a table is what. By the user's mapping, then known headers, then place and content."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from app.domain.errors import BadInput
from app.domain.limits import MAX_LEVELS, MAX_NAME_LENGTH
from app.domain.text import mark
from app.files.cells import whole_number
from app.files.headers import FIELDS, KNOWN, LEVELS, NOT_VOTES, header_key
from app.files.source import Source
from app.files.table import Column, Progress, Table, read_table

IGNORE, UNPLACED, LEVEL, CHOICE = "ignore", "unplaced", "level:", "choice:"

_TOTAL = re.compile(
    r"(?:(?:grand|sub|genel|ara|.+ genel) ?)?(?:totals?|toplam)|sum|razem|ogolem|celkem"
    r"|.+ (?:toplami?|totals?)"
)
_TOTAL_STEMS = ("tota", "topla", "sum", "razem", "celkem", "ogółem")
_TOTAL_STEM = re.compile("|".join(_TOTAL_STEMS), re.IGNORECASE)
_CODE = re.compile(r".+ (?:id|kodu|code)|teryt .+|unnamed \d+")
_SHARE = re.compile(r".*(?:%|\b(?:percent|percentage|pct|share|oran|orani|yuzde|yuzdesi)\b).*")
_FIGURE = re.compile(r"[-−+(]?\d[^%]{0,14}")


@dataclass(frozen=True)
class Kind:
    """The columns that one kind of table can have, besides the levels."""

    fields: tuple[str, ...]
    required: tuple[str, ...] = ()
    has_choices: bool = False


@dataclass(frozen=True)
class Expect:
    """What is known before a table is read."""

    levels: Sequence[str] | None = None
    """The election's levels. None lets the table name them."""
    choices: Mapping[str, str] | None = None
    """Each name that a choice goes by, to the choice. None takes any unknown numeric column for one."""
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
        if unplaced := self.having(UNPLACED):
            lines[0] += f"; columns not read: {', '.join(column.header for column in unplaced)}"
        return [f"{self.table.name}: {line}" for line in (*lines, *self.table.notes)]


def read_layout(source: Source, kind: Kind, expect: Expect, progress: Progress = None) -> Layout:
    """Reads a table and places its columns. It may still lack what its kind needs: `check` says so."""
    table = read_table(
        source, [*(expect.levels or ()), *(expect.choices or ()), *expect.mapping, *kind.fields], progress
    )
    keys = [header_key(column.header) for column in table.columns]
    roles = [_by_header(key, kind, expect) for key in keys]
    _apply_mapping(table, keys, roles, kind, expect)
    box = table.columns[roles.index("box")] if "box" in roles else None
    _drop_totals(table, box)
    levels = _place_levels(table, keys, roles, kind, expect)
    if kind.has_choices and expect.choices is None:
        free = [at for at, role in enumerate(roles) if role == UNPLACED]
        numeric = [at for at in free if could_be_choice(table.columns[at])]
        # Before any box has reported, the choices' columns are all empty.
        for at in numeric or [at for at in free if not any(table.columns[at].values)]:
            roles[at] = CHOICE + table.columns[at].header
    return Layout(table, roles, levels)


def check(layout: Layout, kind: Kind) -> None:
    table = layout.table
    headers = ", ".join(column.header[:40] for column in table.columns[:30])
    for name in kind.required:
        if name not in layout.roles:
            raise BadInput(
                "missing_column",
                "{file} has no column “{column}”. Its headers are: {headers}.",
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
    if _SHARE.fullmatch(header_key(column.header)) or re.fullmatch(r"\(\d+\)", column.header):
        return False
    figures = int(column.where(_FIGURE.fullmatch).sum())
    return figures > 0 and figures * 3 >= (~column.blank()).sum() - column.where("-".__eq__).sum()


def _by_header(key: str, kind: Kind, expect: Expect) -> str:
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


def _apply_mapping(table: Table, keys: list[str], roles: list[str], kind: Kind, expect: Expect) -> None:
    allowed = {*kind.fields, IGNORE, *(LEVEL + level for level in expect.levels or ())}
    allowed |= {CHOICE + choice for choice in (expect.choices or {}).values()}
    open_ended = (LEVEL,) * (expect.levels is None) + (CHOICE,) * (kind.has_choices and not expect.choices)
    mapped = set()
    for header, role in expect.mapping.items():
        places = [at for at, key in enumerate(keys) if header == f"#{at + 1}" or header_key(header) == key]
        if not places or not (role in allowed or role.startswith(open_ended)):
            raise BadInput(
                "bad_mapping",
                "{file}: the column “{column}” cannot be read as “{role}”. The headers are: {headers}. "
                "A column can be: {roles}.",
                file=table.name,
                column=header,
                role=role,
                headers=", ".join(column.header for column in table.columns),
                roles=", ".join([*sorted(allowed), *(f"{prefix}…" for prefix in open_ended)]),
            )
        for at in places:
            own = _level_name(table.columns[at]) if role == LEVEL else table.columns[at].header
            roles[at] = role + own if role in open_ended else role
            mapped.add(at)
    taken = {roles[at] for at in mapped if not roles[at].startswith(CHOICE)}
    for at, role in enumerate(roles):
        if at not in mapped and role in taken:
            roles[at] = IGNORE


def _drop_totals(table: Table, box: Column | None) -> None:
    if not len(table):
        return
    labelled = np.zeros(len(table), dtype=bool)
    for column in table.columns:
        if words := _totals_among(column.values):
            labelled |= column.where(words.__contains__)
    boxless = (
        np.ones(len(table), dtype=bool)
        if box is None
        else box.blank() | box.where(_totals_among(box.values).__contains__)
    )
    totals = labelled & boxless
    nameless = not table.columns[0].cell(-1) or (box is not None and boxless[-1])
    if not totals[-1] and (labelled[-1] or nameless):
        totals[-1] = _last_row_is_sum(table, ~totals)
    table.drop(totals, mark("Left out, as totals: row {rows}."))


def _totals_among(texts: list[str]) -> set[str]:
    together = "".join(texts).lower()
    likely = filter(_TOTAL_STEM.search, texts) if any(stem in together for stem in _TOTAL_STEMS) else ()
    return {text for text in likely if _TOTAL.fullmatch(header_key(text))}


def _last_row_is_sum(table: Table, counted: NDArray[np.bool_]) -> bool:
    agree = []
    for column in table.columns:
        if last := whole_number(column.cell(-1)):
            numbers = np.array([whole_number(text) or 0 for text in column.values], dtype=float)
            agree.append(numbers[column.codes[counted]].sum() == 2 * last)
    return len(table) > 2 and sum(agree) * 2 >= len(agree) > 0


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
        if roles[at] == UNPLACED and kind.has_choices and could_be_choice(table.columns[at]):
            roles[at] = IGNORE
    return [level for level in expect.levels if LEVEL + level in roles]


def _level_name(column: Column) -> str:
    """The column “İl Adı” holds the level “İl”."""
    return re.sub(r"(?i) (?:ad[ıi]|name)$", "", column.header)[:MAX_NAME_LENGTH]


def _level_columns(table: Table, keys: list[str], roles: list[str], kind: Kind) -> list[int]:
    """The unplaced columns that could be levels: those with a level's name, and those before the box's."""
    free = [at for at, role in enumerate(roles) if role == UNPLACED]
    edge = next((roles.index(name) for name in ("box", "registered") if name in roles), len(roles))

    def is_text(at: int) -> bool:
        return any(table.columns[at].values) and not could_be_choice(table.columns[at])

    def fits(at: int) -> bool:
        column = table.columns[at]
        if keys[at] in KNOWN and FIELDS.get(keys[at]) != "contest":
            return False
        if kind.has_choices and not is_text(at) and ("box" not in roles or LEVEL in "".join(roles[edge:])):
            return False
        serial = len(table) > 1 and column.texts()[:50] == [str(n + 1) for n in range(min(len(table), 50))]
        return (
            column.blank().mean() < 0.5 and not (serial and keys[at] in ("no", "nr", "1"))
            if len(table)
            else True
        )

    named = [at for at in free if keys[at] in LEVELS and (not len(table) or any(table.columns[at].values))]
    before = [at for at in free if at < edge and fits(at)]
    if not named and not before and not any(role.startswith(LEVEL) for role in roles):
        before = [at for at in free if is_text(at) and fits(at)]
    found = sorted({*named, *before})
    return [at for at in found if not _CODE.fullmatch(keys[at])] or found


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
