"""A script and all that it imports as one file, for a page that must open on a crowded network.

Over HTTP/1.1 a browser fetches six files at a time, so thirty small modules cost five round trips, and they
compress a third worse apart. Each module keeps a scope of its own. Only what this project writes is understood:
imports by name without cycles, and `export` before a constant, a function or a class.
"""

import posixpath
import re
from functools import cache
from graphlib import TopologicalSorter

from app.web import assets

_IMPORT = re.compile(r'^import (\{(?:\s*\w+,)*\s*\w*\s*\}) from "(\.[^"]+)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export (?=(?:const|class|function|async function) (\w+))", re.MULTILINE)
_NOT_UNDERSTOOD = re.compile(r"^(?:import|export)\b.*", re.MULTILINE)
_COMMENT_LINES = re.compile(r"^ *(?://.*|/\*\*(?:(?!\*/)[\s\S])*\*/)\n", re.MULTILINE)


@cache
def joined(entry: str) -> str:
    sources = {name: _COMMENT_LINES.sub("", _text(name)) for name in assets.modules(entry)}
    imports = {
        name: [_resolved(name, path) for _, path in _IMPORT.findall(source)]
        for name, source in sources.items()
    }
    order = TopologicalSorter(imports).static_order()
    return "const MODULES = {};\n" + "".join(_scoped(name, sources[name]) for name in order)


def _text(name: str) -> str:
    """Git on Windows may have changed the line ends."""
    return assets.content(name).decode().replace("\r\n", "\n")


def _resolved(importer: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(importer), path))


def _scoped(name: str, source: str) -> str:
    body = _IMPORT.sub(lambda found: f'const {found[1]} = MODULES["{_resolved(name, found[2])}"];', source)
    exports, body = ", ".join(_EXPORT.findall(body)), _EXPORT.sub("", body)
    if line := _NOT_UNDERSTOOD.search(body):
        raise ValueError(f"{name} cannot be joined because of: {line[0]}")
    return f'MODULES["{name}"] = (() => {{\n{body}return {{ {exports} }};\n}})();\n'
