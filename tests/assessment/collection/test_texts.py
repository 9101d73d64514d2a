import re

import pytest

from assessment.campaigns.administration import change_settings
from assessment.collection.texts import DEFAULTS, consent_version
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


def test_every_text_on_the_page_has_a_key():
    templates = [path.read_text("utf-8") for path in (ROOT / "templates/rating").iterdir()]
    scripts = [path.read_text("utf-8") for path in (ROOT / "static/rating").glob("*.js")]
    assert set(re.findall(r"texts\.(\w+)", "".join(templates + scripts))) <= DEFAULTS.keys()
    for template in templates:
        assert re.sub(r"(?s)\{([{%#]).*?[}%#]\}|<[^>]*>", "", template).split() == []
