"""Photos: checking them by their content, and making copies that say nothing of where they were taken."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress

from PIL import ExifTags, Image

from app.domain.errors import BadInput, TooLarge

MAX_BYTES = 25 * 2**20
MAX_PIXELS = {"JPEG": 120_000_000, "PNG": 40_000_000, "WEBP": 40_000_000}
"""A JPEG can be decoded at a fraction of its size; the others take memory for every pixel."""
THUMBNAIL_PIXELS, SHOWN_PIXELS = 320, 2_000

# `examine` checks the size before anything is decoded. Pillow's own check warns about real phones' photos.
Image.MAX_IMAGE_PIXELS = None

# By EXIF orientation. Pillow's `exif_transpose` also writes the metadata back, and fails where that is damaged.
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_MARKER = re.compile(rb"\xff([^\x00\x01\xd0-\xd8\xff])")
_END, _COMMENT, _APPLICATION, _ADOBE_COLOURS = 0xD9, 0xFE, range(0xE0, 0xF0), 0xEE


def _format(image: Image.Image) -> str:
    # Many phones append a second picture to their JPEGs, which Pillow then calls MPO.
    return "JPEG" if image.format == "MPO" else str(image.format)


def _open(content: bytes) -> Image.Image:
    return Image.open(io.BytesIO(content), formats=list(MAX_PIXELS))


def examine(content: bytes) -> tuple[str, bytes]:
    """The media type and a thumbnail, for which the whole picture has been decoded."""
    try:
        image = _open(content)
        if image.width * image.height <= MAX_PIXELS[_format(image)]:
            return Image.MIME[_format(image)], shown_copy(content, THUMBNAIL_PIXELS)
    except (OSError, ValueError, SyntaxError):
        raise BadInput(
            "not_a_photo", "This is not a whole JPEG, PNG or WebP photo. Take the photo again."
        ) from None
    raise TooLarge("too_many_pixels", "This photo has too many pixels. Take it again at a lower resolution.")


def shown_copy(content: bytes, pixels: int = SHOWN_PIXELS) -> bytes:
    """An upright JPEG with no metadata, and at most that many pixels along its longer side."""
    image = _open(content)
    image.thumbnail((pixels, pixels), reducing_gap=1)
    return _encoded(_upright(image), "JPEG", quality=85)


def _orientation(image: Image.Image) -> int:
    """Damaged metadata, of which Pillow's parser complains in many ways, is no reason to lose a photo."""
    with suppress(Exception):
        if (orientation := image.getexif().get(ExifTags.Base.Orientation)) in _TURNS:
            return int(orientation)
    return 1


def _upright(image: Image.Image) -> Image.Image:
    """On a blank canvas, which takes over nothing but the pixels."""
    pixels, canvas = image.convert("RGBA"), Image.new("RGB", image.size, "white")
    canvas.paste(pixels, mask=pixels)
    turn = _TURNS.get(_orientation(image))
    return canvas if turn is None else canvas.transpose(turn)


def _encoded(image: Image.Image, kind: str, **options: object) -> bytes:
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def without_metadata(content: bytes) -> bytes:
    """The same pixels in the same format. Of all else, only which way is up remains."""
    image = _open(content)
    if _format(image) != "JPEG":
        return _encoded(_upright(image), _format(image), lossless=True)
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = _orientation(image)
    kept = exif.tobytes()
    return b"".join([b"\xff\xd8\xff\xe1", (len(kept) + 2).to_bytes(2), kept, *_picture_segments(content)])


def _picture_segments(jpeg: bytes) -> Iterator[bytes]:
    """Pillow cannot copy a JPEG without compressing it again, which would blur the figures on a sheet.

    This stops at the end of the first picture: phones append videos and more pictures, with locations of their own.
    """
    found = _MARKER.search(jpeg)
    while found and (marker := found[1][0]) != _END:
        start, length = found.start(), int.from_bytes(jpeg[found.end() : found.end() + 2])
        found = _MARKER.search(jpeg, found.end() + length)
        if marker == _ADOBE_COLOURS or not (marker == _COMMENT or marker in _APPLICATION):
            yield jpeg[start : found.start() if found else None]
    yield b"\xff\xd9"
