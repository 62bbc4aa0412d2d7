import json

import pytest
import shapely
from shapely.geometry import mapping, shape

from app.domain.errors import BadInput
from app.domain.places import Places
from app.files.geojson import match_outlines, read_boundaries, simplified
from app.files.source import Upload

PLACES = Places([("IĞDIR", "MERKEZ"), ("IĞDIR", "ARALIK"), ("KARS", "MERKEZ")], 2)


def boundaries(*features):
    listed = [{"type": "Feature", "properties": names, "geometry": mapping(at)} for names, at in features]
    document = {"type": "FeatureCollection", "attribution": "© Surveyors", "features": listed}
    return read_boundaries(Upload("map.geojson", json.dumps(document).encode()))


def square(x):
    return shapely.box(x, 0, x + 1, 1)


def test_features_are_matched_by_whichever_property_holds_the_names():
    read = boundaries(({"n": 1, "ad": "Igdir"}, square(0)), ({"n": 2, "ad": "Atlantis"}, square(1)))
    outlines = match_outlines(read, PLACES, {})
    assert (outlines.depth, list(outlines.shapes), outlines.unmatched) == (1, [("IĞDIR",)], ["Atlantis"])
    assert read.attribution == "© Surveyors"


def test_districts_are_matched_within_their_provinces_and_can_be_joined_into_them():
    names = [{"p": "Iğdır", "d": "Merkez"}, {"p": "Iğdır", "d": "Aralık"}, {"p": "Kars", "d": "Merkez"}]
    read = boundaries(*[(its, square(at)) for at, its in enumerate(names)])
    assert match_outlines(read, PLACES, {}).shapes["KARS", "MERKEZ"].equals(square(2))
    assert match_outlines(read, PLACES, {}, depth=1).shapes["IĞDIR",].equals(shapely.box(0, 0, 2, 1))


def test_namesakes_are_told_apart_by_the_outline_around_them_or_not_at_all():
    read = boundaries(({"d": "Merkez"}, square(5)), ({"d": "Aralık"}, square(1)))
    assert match_outlines(read, PLACES, {}).unmatched == ["Merkez"]
    assert ("KARS", "MERKEZ") in match_outlines(read, PLACES, {("KARS",): mapping(square(5))}).shapes


def test_outlines_are_light_clockwise_and_none_is_lost():
    circle = shapely.Point(30, 40).buffer(3, quad_segs=5000)
    light = simplified({("big",): circle, ("tiny",): shapely.box(40, 40, 40.0001, 40.0001)})
    big = shape(light["big",])
    assert shapely.get_num_coordinates(big) < 500
    assert big.symmetric_difference(circle).area < circle.area / 200
    assert not big.geoms[0].exterior.is_ccw
    assert shape(light["tiny",]).area > 0


@pytest.mark.parametrize(
    ("outline", "code"), [(square(500_000), "not_degrees"), (shapely.Point(1, 1), "no_outlines")]
)
def test_what_cannot_be_drawn_is_refused(outline, code):
    with pytest.raises(BadInput) as refusal:
        boundaries(({"ad": "Kars"}, outline))
    assert refusal.value.code == code
