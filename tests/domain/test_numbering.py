import re

import pytest

from app.domain.errors import BadInput
from app.domain.limits import ID_PATTERN
from app.domain.numbering import box_id, box_numbers, slug


@pytest.mark.parametrize(
    "typed", ["1001–1003", "1001 - 1003", "1001..1003", "1001, 1002;1003", "1001-1002 1002—1003"]
)
def test_a_range_is_read_however_it_is_typed(typed):
    assert box_numbers(typed) == ["1001", "1002", "1003"]


def test_zeros_and_letters_stay():
    assert box_numbers("008-010, 12A, 12-B") == ["008", "009", "010", "12A", "12-B"]


@pytest.mark.parametrize("typed", ["", "1040-1001", "1-999999999999", "1001-", "1001 to 1040", "1-2-3"])
def test_what_is_no_range_is_refused(typed):
    with pytest.raises(BadInput):
        box_numbers(typed)


def test_made_ids_are_valid_and_distinct():
    first = box_id(("VAN",), "7", ())
    made = [
        first,
        box_id(("VAN",), "7", {first}),
        box_id(("VAN",), "7/ç", ()),
        slug("Αθήνα 1"),
        slug("Πάτρα 1"),
    ]
    assert len(set(made)) == len(made)
    assert all(re.fullmatch(ID_PATTERN, each) for each in made)
    assert slug("İSTANBUL 2. Bölge") == "istanbul-2-bolge"
