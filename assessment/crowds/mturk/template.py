"""The rating page as one file, which a platform fills in from a row of the batch."""

import json
import re
from pathlib import Path
from posixpath import normpath
from typing import Any

from django.contrib.staticfiles import finders
from django.template.loader import render_to_string

from assessment.collection.content import page_content
from assessment.crowds.mturk.sites import PREVIEW_ID, SUBMIT_ORIGINS, SUBMIT_PATH
from assessment.models import Campaign

STYLES = ("rating.css", "item/item.css")
_IMPORT = re.compile(r'^import .* from "(\..+)";\n', re.MULTILINE)
_EXPORT = re.compile(r"^export ", re.MULTILINE)
_COMMENT = re.compile(r"^ *(//[^\n]*|/\*.*?\*/)\n", re.MULTILINE | re.DOTALL)
# A quoted string, which stays, or a space that means nothing in either CSS or JavaScript.
_SPARE = re.compile(r"""("[^"\n]*")|(?<=[=,{}?:;|&]) | (?=[={}?|&])""")
_INDENT = re.compile(r"^ +", re.MULTILINE)
_MEANINGFUL = {ord(mark): f"\\u{ord(mark):04x}" for mark in "<>&$"}


def inert_json(value: object) -> str:
    """JSON in ASCII that means nothing to HTML or to a platform, which pastes it in unescaped."""
    return json.dumps(value, separators=(",", ":")).translate(_MEANINGFUL)


def item_columns(campaign: Campaign) -> list[str]:
    """A column for each screen, since long captions would overflow one cell of a spreadsheet."""
    most = max(design.size // design.per_screen for design in campaign.designs)
    return [f"item{position}" for position in range(1, most + 1)]


def batch_template(campaign: Campaign) -> str:
    page: dict[str, Any] = page_content(campaign) | {
        "platform": True,
        "preview_id": PREVIEW_ID,
        "submit_origins": SUBMIT_ORIGINS,
        "submit_path": SUBMIT_PATH,
    }
    screens = render_to_string("rating/screens.html", {"page": page, "texts": page["texts"]})
    # The longest texts are in the screens already, and no script reads them.
    del page["texts"]["consent"], page["texts"]["instructions"]
    html = render_to_string(
        "mturk/template.html",
        {
            "styles": _squeezed("".join(map(_static, STYLES))),
            "screens": screens.replace("$", "&#36;"),
            "page": inert_json(page),
            "variables": [f"${{{name}}}" for name in ("hit", "practice", *item_columns(campaign))],
            "script": _squeezed(_joined("batch.js", set())),
        },
    )
    # Both platforms limit a template's size, and MTurk refuses characters of four bytes.
    return _INDENT.sub("", html).encode("ascii", "xmlcharrefreplace").decode()


def _joined(module: str, seen: set[str]) -> str:
    """A module after all that it imports, as one script."""
    if module in seen:
        return ""
    seen.add(module)
    source = _static(module)
    paths = (normpath(f"{module}/../{path}") for path in _IMPORT.findall(source))
    imported = "".join(_joined(path, seen) for path in paths)
    return imported + _EXPORT.sub("", _IMPORT.sub("", source))


def _squeezed(source: str) -> str:
    """Without comments and spare spaces, which leaves the room to captions and texts."""
    return _SPARE.sub(r"\1", _COMMENT.sub("", source))


def _static(name: str) -> str:
    return Path(str(finders.find(f"rating/{name}"))).read_text(encoding="utf-8")
