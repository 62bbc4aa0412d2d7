import pytest

from app.domain.text import fold


@pytest.mark.parametrize(
    "spellings",
    [
        ("İSTANBUL", "İstanbul", "istanbul", "i̇stanbul"),
        ("IĞDIR", "Iğdır", " igdir "),
        ("ŁÓDŹ", "lodz"),
        ("a  B", "A\xa0b"),
    ],
)
def test_spellings_of_one_name_meet(spellings):
    assert len({fold(spelling) for spelling in spellings}) == 1


def test_other_names_stay_apart():
    assert fold("Kars") != fold("Kaş")
