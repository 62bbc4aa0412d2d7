from string import Formatter

import pytest

from app.web import i18n
from scripts.messages import used_messages

OTHER_LANGUAGES = i18n.LANGUAGES[1:]


@pytest.fixture(scope="module")
def used():
    return {message for message, _ in used_messages()}


def placeholders(template):
    return {name for _, name, _, _ in Formatter().parse(template) if name}


def test_messages_are_found_in_python_templates_and_scripts(used):
    assert {"Your role does not allow this.", "Sign in", "The server cannot be reached."} <= used


@pytest.mark.parametrize("language", OTHER_LANGUAGES)
def test_every_message_is_translated(used, language):
    assert sorted(message for message in used if not i18n.catalogue(language).get(message)) == []


@pytest.mark.parametrize("language", OTHER_LANGUAGES)
def test_no_translation_is_left_over(used, language):
    assert sorted(set(i18n.catalogue(language)) - used) == []


@pytest.mark.parametrize("language", OTHER_LANGUAGES)
def test_translations_keep_their_values(language):
    catalogue = i18n.catalogue(language)
    assert [text for text in catalogue if placeholders(text) != placeholders(catalogue[text])] == []


@pytest.mark.parametrize(
    ("accepted", "detail"),
    [
        ("tr-TR,en;q=0.8", "Bu adreste"),
        ("de,en-US;q=0.9,tr;q=0.5", "There is nothing"),
        ("", "There is nothing"),
    ],
)
def test_errors_come_in_the_readers_language(sqlite_server, accepted, detail):
    response = sqlite_server.http.get("/api/nowhere", headers={"Accept-Language": accepted})
    assert response.json()["detail"].startswith(detail)
