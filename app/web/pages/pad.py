"""The observer's pad. Its shell holds nothing private, so the service worker may keep it."""

import hashlib
from functools import cache

import orjson
from fastapi import APIRouter, Request, Response

from app.web import assets, i18n
from app.web.render import render

router = APIRouter()

_SCRIPT = "js/pad/main.js"
_TEMPLATES = ("base.html", "pad.html")
_STYLES = ("css/base.css", "css/keypad.css", "css/pad.css")
_ICONS = ("img/icon.svg", "pad.webmanifest")


@router.get("/pad")
async def pad(request: Request) -> Response:
    later = sorted(set(assets.modules(_SCRIPT, lazy=True)) - set(assets.modules(_SCRIPT)))
    data = {"sender": "pad", "later": later}
    return render(request, "pad.html", script=_SCRIPT, data=data, styles=_styles())


@router.get("/pad-worker.js")
async def pad_worker() -> Response:
    """At the root, since a service worker serves only the pages below its own folder."""
    return Response(_worker(), media_type="text/javascript", headers={"Cache-Control": "no-cache"})


@cache
def _styles() -> str:
    """In the page itself, since on a crowded network each further request costs half a second."""
    return "".join(assets.content(name).decode() for name in _STYLES)


@cache
def _worker() -> bytes:
    """Its text changes with anything that the shell is made from, which is how browsers learn of an update."""
    sources = [
        assets.fingerprint(),
        [(assets.TEMPLATES / name).read_text(encoding="utf-8") for name in _TEMPLATES],
        [i18n.catalogue(language) for language in i18n.LANGUAGES],
    ]
    release = {
        "version": hashlib.sha256(orjson.dumps(sources)).hexdigest()[:10],
        "static": assets.url(""),
        "files": [*assets.modules(_SCRIPT, lazy=True), *_ICONS],
        "languages": i18n.LANGUAGES,
    }
    return b"const RELEASE = %b;\n%b" % (orjson.dumps(release), assets.content("js/worker/pad-worker.js"))
