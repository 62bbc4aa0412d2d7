"""Regions, their totals, the map and the list of boxes."""

from pydantic import BaseModel, Field


class RegionEntry(BaseModel):
    name: str
    boxes: int


class Regions(BaseModel):
    path: tuple[str, ...] = Field(description="The region asked for, or the nearest that the caller can see.")
    home: tuple[str, ...] = Field(description="The smallest region that holds all of the caller's boxes.")
    level: str | None = Field(description="That of `regions`; null below the last.")
    regions: list[RegionEntry]
