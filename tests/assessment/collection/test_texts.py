import re

import pytest

from assessment.campaigns.administration import change_settings
from assessment.collection.texts import (
    DEFAULTS,
    FOR_SEVERAL,
    check_texts,
    consent_version,
    texts_of,
)
from assessment.models import Campaign
from captioning.errors import UserError
from tests.needs import ROOT


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ({"statment": "x"}, "Did you mean 'statement'"),
        ({"next": 5}, "must be text"),
        ({"next": "\ud800"}, "cannot be shown"),
        ({"language": "German!"}, "a tag such as"),
        ({"direction": "up"}, "ltr or rtl"),
        ({"progress": "{nummer} von {total}"}, "but not {nummer}"),
        (["next"], "given by key"),
    ],
)
def test_faulty_texts_are_refused(texts, message):
    with pytest.raises(UserError, match=message):
        change_settings(Campaign(), texts=texts)


def test_the_consent_version_follows_its_words_alone():
    def version(**texts):
        return consent_version(Campaign(texts=texts))

    assert version() == version(next="Weiter") == version(consent=DEFAULTS["consent"])
    assert version(consent="a\r\n\r\nb ") == version(consent="a\n\nb") != version(consent="a b")


def test_several_captions_have_their_own_defaults_and_the_same_consent():
    one, several = Campaign(), Campaign(per_screen=4, texts={"back": "Zurück", "choose": " "})
    assert texts_of(one) == DEFAULTS
    assert texts_of(several) == DEFAULTS | FOR_SEVERAL | {"back": "Zurück"}
    assert consent_version(several) == consent_version(one)
    # So that they can be exported, edited and given back.
    check_texts(FOR_SEVERAL)


def test_every_text_on_the_page_has_a_key():
    templates = [path.read_text("utf-8") for path in (ROOT / "templates/rating").iterdir()]
    scripts = [path.read_text("utf-8") for path in (ROOT / "static/rating").rglob("*.js")]
    assert set(re.findall(r"texts\.(\w+)", "".join(templates + scripts))) <= DEFAULTS.keys()
    for template in templates:
        assert re.sub(r"(?s)\{([{%#]).*?[}%#]\}|<[^>]*>", "", template).split() == []
