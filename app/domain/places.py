"""Regions by their names, however those are spelt.

Names are compared in ever looser ways, and the strictest way that finds anything wins. So ÇAMLI finds Camli,
unless there is a Çamlı as well.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import lru_cache
from itertools import count

import numpy as np

from app.domain.election import Path
from app.domain.errors import BadInput
from app.domain.text import fold

_KIND_OF_PLACE = re.compile(r" (?:mah|mh|mahalle|mahallesi|koy|koyu|ilcesi|ili|beldesi|bld)\b")


def _turkish_lower(name: str) -> str:
    name = unicodedata.normalize("NFKC", name).rstrip(".")
    return name.replace("İ", "i").replace("I", "ı").casefold().replace("i\u0307", "i")


def caseless(name: str) -> str:
    """Keeps the accents. Changing case outside Turkey adds and drops the dot of the i, so that goes."""
    return _turkish_lower(name).replace("ı", "i")


@lru_cache(maxsize=2**12)
def bare(name: str) -> str:
    """Without punctuation, or the word for the kind of place."""
    return _KIND_OF_PLACE.sub("", " ".join(re.findall(r"\w+", fold(name)))) or name


def joined(name: str) -> str:
    """As `bare`, and without spaces."""
    return bare(name).replace(" ", "")


_SPELLINGS: tuple[Callable[[str], str], ...] = (str, _turkish_lower, caseless, fold, joined)


def alike(one: str, other: str) -> bool:
    """Whether one name is the other, or the other with more words."""
    shorter, longer = sorted((bare(one), bare(other)), key=len)
    return f" {shorter} " in f" {longer} " or joined(one) == joined(other)


def name_meant(typed: str, known: Collection[str]) -> str:
    """The known name that is another spelling of the typed one. With none, the typed one is new."""
    kind = _kind_of(typed)
    # Yeni Köyü is not Yeni Mah., though either may be typed as Yeni.
    known = [name for name in known if not kind or _kind_of(name) in ("", kind)]
    for spell in _SPELLINGS:
        key = spell(typed)
        found = [name for name in known if spell(name) == key]
        if len(found) > 1:
            raise BadInput(
                "ambiguous_name",
                "“{name}” could be any of these: {names}. Type it as it is written there.",
                name=typed,
                names=", ".join(found),
            )
        if found:
            return found[0]
    return typed


def _kind_of(name: str) -> str:
    """The initial of its word for the kind of place, which that word's short forms share."""
    word = _KIND_OF_PLACE.search(fold(name))
    return word[0][1] if word else ""


def path_meant(typed: Path, regions: Sequence[Mapping[Path, object]]) -> Path:
    """In the spelling of each level's known `regions`, so that typing a name otherwise makes no second one."""
    path: Path = ()
    for name, known in zip(typed, regions, strict=False):
        is_exact = (*path, name) in known
        path += (name if is_exact else name_meant(name, [each[-1] for each in known if each[:-1] == path]),)
    return path + typed[len(path) :]


class Places:
    """The tree of regions that some paths make."""

    def __init__(self, paths: Sequence[Path], depth: int) -> None:
        distinct: defaultdict[Path, int] = defaultdict(count().__next__)
        leaf = np.fromiter(map(distinct.__getitem__, paths), np.int64, len(paths))
        self.by_depth: list[dict[Path, int]] = []
        """For each depth from 1, its regions' numbers, in order of first appearance."""
        self.regions = np.zeros((len(paths), depth), dtype=np.int64)
        """For each of the paths, its region's number at each depth."""
        for level in range(depth):
            numbers: defaultdict[Path, int] = defaultdict(count().__next__)
            self.regions[:, level] = np.array([numbers[path[: level + 1]] for path in distinct], np.int64)[
                leaf
            ]
            self.by_depth.append(dict(numbers))
        self._children: dict[Path, list[Path]] = {}
        self._spelt: dict[tuple[Path, int], dict[str, list[Path]]] = {}
        self._found: dict[Path, list[Path]] = {(): [()]}

    def find(self, path: Path) -> list[Path]:
        """The regions that a path can mean: none, one, or several that it does not tell apart."""
        if path and path in self.by_depth[len(path) - 1]:
            return [path]
        if path not in self._found:
            parents = self.find(path[:-1])
            self._found[path] = [child for parent in parents for child in self._child(parent, path[-1])]
        return self._found[path]

    def _child(self, parent: Path, name: str) -> list[Path]:
        if not self._children:
            for regions in self.by_depth:
                for path in regions:
                    self._children.setdefault(path[:-1], []).append(path)
        for way, spell in enumerate(_SPELLINGS):
            if (parent, way) not in self._spelt:
                spelt = self._spelt[parent, way] = {}
                for child in self._children.get(parent, ()):
                    spelt.setdefault(spell(child[-1]), []).append(child)
            if found := self._spelt[parent, way].get(spell(name)):
                return found
        return []


def unify(paths: list[Path], numbers: Sequence[str]) -> list[Path]:
    """Gives each place in a list of boxes one spelling: its first.

    Names that differ in case are one place. Names that differ in accents are two, as they often really are.
    Names that differ in the dot of an i are one, unless both have a box of the same number.
    """
    distinct = list(dict.fromkeys(paths))
    for level in range(len(paths[0]) if paths else 0):
        keys = {name: caseless(name) for name in {path[level] for path in distinct}}
        times = Counter(keys.values())
        varied = {name for name, key in keys.items() if times[key] > 1}
        spellings = defaultdict(list)
        for region in dict.fromkeys(path[: level + 1] for path in distinct if path[level] in varied):
            spellings[region[:-1], keys[region[-1]]].append(region)
        if groups := [group for group in spellings.values() if len(group) > 1]:
            renamed = _first_spellings(groups, paths, numbers, level + 1)
            new = {p: renamed.get(p[: level + 1], p[: level + 1]) + p[level + 1 :] for p in distinct}
            paths, distinct = [new[path] for path in paths], list(dict.fromkeys(new.values()))
    return paths


def _first_spellings(
    groups: list[list[Path]], paths: list[Path], numbers: Sequence[str], depth: int
) -> dict[Path, Path]:
    boxes: dict[Path, set[tuple[Path, str]]] = {region: set() for group in groups for region in group}
    for path, number in zip(paths, numbers, strict=True):
        if path[:depth] in boxes:
            boxes[path[:depth]].add((path[depth:], number))
    renamed: dict[Path, Path] = {}
    for group in groups:
        for region in group:
            name = region[-1]
            renamed[region] = next(
                renamed.get(first, first)
                for first in group
                if _turkish_lower(first[-1]) == _turkish_lower(name)
                or first[-1].lower() == name.lower()
                or boxes[first].isdisjoint(boxes[region])
            )
    return renamed
