"""Names as people type them."""

import unicodedata

# Letters that Unicode does not take apart into a base and a mark.
_PLAIN = str.maketrans("ıłøđħ", "ilodh")


def fold(text: str) -> str:
    """A key under which spellings of one name meet: no case, accents, dots on the i or stray spaces."""
    if not text.isascii():
        letters = unicodedata.normalize("NFKD", text).casefold().translate(_PLAIN)
        text = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return " ".join(text.lower().split())


def mark(template: str) -> str:
    """Marks text for the translation catalogues where it is written, to be translated where it is shown."""
    return template
