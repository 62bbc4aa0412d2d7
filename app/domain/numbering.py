"""Box numbers as people type them, and ids for what was given none."""

import re
from collections.abc import Container
from hashlib import blake2b

from app.domain.election import Path
from app.domain.errors import BadInput
from app.domain.text import fold

MAX_TYPED = 5_000

_RANGE = re.compile(r"([0-9]{1,18})-([0-9]{1,18})")


def box_numbers(typed: str) -> list[str]:
    """`1001–1003, 1010` is four numbers. `008-010` keeps its zeros."""
    numbers: dict[str, None] = {}
    for part in re.findall(r"[^,;\s]+", re.sub(r"\s*(?:[-‐‑–—−…]|\.{2,3})\s*", "-", typed)):
        if ends := _RANGE.fullmatch(part):
            first, last = int(ends[1]), int(ends[2])
            width = len(ends[1]) if ends[1].startswith("0") else 0
            span = [str(number).zfill(width) for number in range(first, last + 1)[: MAX_TYPED + 1]]
        else:
            span = [part] if re.fullmatch(r"(?=.*\d)\w{1,30}(?:[-/][^\W\d]{1,8}|/\d{1,8})?", part) else []
        if not span:
            raise BadInput(
                "bad_range",
                "“{part}” is neither a box number nor a range from low to high, such as 1001–1040.",
                part=part,
            )
        numbers.update(dict.fromkeys(span))
        if len(numbers) > MAX_TYPED:
            break
    if not 0 < len(numbers) <= MAX_TYPED:
        raise BadInput("bad_range", "Type from 1 to {limit} box numbers, or upload a table.", limit=MAX_TYPED)
    return list(numbers)


def box_id(path: Path, number: str, taken: Container[str]) -> str:
    """The same for the same place and number, so that an election set up twice has the same ids."""
    prefix = f"{number[:20]}-" if number.isascii() and number.isalnum() else ""
    made = "\n".join((*path, number))
    while True:
        made = prefix + blake2b(made.encode(), digest_size=4 if prefix else 6).hexdigest()
        if made not in taken:
            return made


def slug(name: str) -> str:
    """An id that reads like the name, as far as its letters allow."""
    plain = "-".join(re.findall("[a-z0-9]+", fold(name)))
    if plain and len(plain) <= 64 and not re.search(r"[^\W0-9a-z]", fold(name)):
        return plain
    return f"{plain[:50]}-{blake2b(fold(name).encode(), digest_size=4).hexdigest()}".lstrip("-")
