from fastapi import APIRouter, Request, Response

from app.stats.screening import DEFAULT_THRESHOLD
from app.web.auth import Reader
from app.web.render import render

router = APIRouter()


@router.get("/e/{election}/alerts")
async def alerts_page(request: Request, access: Reader) -> Response:
    return render(request, "alerts/queue.html", script="js/alerts/queue.js", access=access)


@router.get("/e/{election}/alerts/drill")
async def drill_page(request: Request, access: Reader) -> Response:
    data = {"default_threshold": DEFAULT_THRESHOLD}
    return render(request, "alerts/drill.html", script="js/alerts/drill.js", access=access, data=data)


@router.get("/roc")
async def roc_page(request: Request) -> Response:
    return render(request, "alerts/roc.html", script="js/alerts/roc.js")
