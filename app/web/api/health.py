from fastapi import APIRouter

router = APIRouter(tags=["Operating"])


@router.get("/healthz")
async def health() -> dict[str, str]:
    """Whether the process is alive."""
    return {"status": "ok"}
