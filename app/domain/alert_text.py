"""What alerts say. Each is a reason to look, so none names a culprit, and each gives innocent causes."""

from app.domain.text import mark

WEAKNESSES = {
    "few_boxes": mark("Few boxes are counted, so what is ordinary is not yet well known."),
    "area_previous": mark(
        "The previous result is known only by area, so small shifts cannot be told from ordinary differences "
        "between boxes. Only large errors will be found."
    ),
    "no_previous": mark(
        "There is no previous result, so a box can be compared only with its neighbours. Only large errors "
        "will be found."
    ),
}
