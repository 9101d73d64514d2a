"""The rating page as one file, which a platform fills in from a row of the batch."""

import json
import re
import zlib
from base64 import b64encode
from pathlib import Path
from posixpath import normpath
from typing import Any

from django.contrib.staticfiles import finders
from django.db.models import Max
from django.template.loader import render_to_string

from assessment.collection.content import page_content
from assessment.crowds.mturk.sites import PREVIEW_ID, SUBMIT_ORIGINS, SUBMIT_PATH
from assessment.models import Campaign

# Texts that no script here reads: they are in the screens already, or only a server calls for them.
_UNREAD = re.compile(
    r"(consent|instructions|keys|sound_on|sound_off|statement|gone|offline|server_trouble|resume"
    r"|revisit|rated_elsewhere|moved_on|out_of_turn|caught_up|finished|unfinished|lapsed|unearned"
    r"|erased|erasure|paused|closed|busy|done|tried|bad_link|link_gone"
    r"|marking|marking_keys|mark|mark_once|mark_twice|mark_thrice|minor_means|major_means)(_title)?"
)
_IMPORT = re.compile(r'^import .* from "(\..+)";\n', re.MULTILINE)
_EXPORT = re.compile(r"^export ", re.MULTILINE)
_COMMENT = re.compile(r"^ *(//[^\n]*|/\*.*?\*/)\n", re.MULTILINE | re.DOTALL)
# A quoted string, which stays, or a space that means nothing in either CSS or JavaScript.
_SPARE = re.compile(r"""("[^"\n]*")|(?<=[=,{}?:;|&]) | (?=[={}?|&])""")
# No statement or rule ends at these line breaks without a mark that says so.
_BREAK = re.compile(r"(?<=[;{,])\n\s*")
# A quoted string, which stays, or the name of a private member of a class.
_PRIVATE = re.compile(r"""("[^"\n]*")|#\w+""")
_INDENT = re.compile(r"^ +", re.MULTILINE)
_MEANINGFUL = {ord(mark): f"\\u{ord(mark):04x}" for mark in "<>&$"}


def inert_json(value: object) -> str:
    """JSON in ASCII that means nothing to HTML or to a platform, which pastes it in unescaped."""
    return json.dumps(value, separators=(",", ":")).translate(_MEANINGFUL)


def item_columns(campaign: Campaign) -> list[str]:
    """A column for each screen, since long captions would overflow one cell of a spreadsheet."""
    most = max(design.size // design.per_screen for design in campaign.designs)
    most = max(most, campaign.hits.aggregate(most=Max("screens", default=0))["most"])
    return [f"item{position}" for position in range(1, most + 1)]


def batch_template(campaign: Campaign, packed: bool = False) -> str:
    """If `packed`, its script and styles are compressed, which leaves more room for captions."""
    page: dict[str, Any] = page_content(campaign) | {
        "platform": True,
        "preview_id": PREVIEW_ID,
        "submit_origins": SUBMIT_ORIGINS,
        "submit_path": SUBMIT_PATH,
    }
    screens = render_to_string("rating/screens.html", {"page": page, "texts": page["texts"]})
    page["texts"] = {key: text for key, text in page["texts"].items() if not _UNREAD.fullmatch(key)}
    listed = campaign.per_screen > 1 or campaign.mark_errors or len(campaign.asked) > 1
    sheets = ["rating.css", "item/item.css"]
    sheets += ["item/several.css"] * listed + ["item/marks.css"] * campaign.mark_errors
    styles = _squeezed("".join(map(_static, sheets)))
    left_out = set() if campaign.mark_errors else {"item/marker.js"}
    script = _with_short_names(_squeezed(_joined("batch.js", left_out)))
    html = render_to_string(
        "mturk/template.html",
        {
            "styles": "" if packed else styles,
            "packed": _packed([styles, script]) if packed else "",
            "screens": screens.replace("$", "&#36;"),
            "page": inert_json(page),
            "variables": [f"${{{name}}}" for name in ("hit", "practice", *item_columns(campaign))],
            "script": _squeezed(_static("unpack.js")) if packed else script,
        },
    )
    # Both platforms limit a template's size, and MTurk refuses characters of four bytes.
    return _INDENT.sub("", html).encode("ascii", "xmlcharrefreplace").decode()


def _packed(value: object) -> str:
    return b64encode(zlib.compress(json.dumps(value).encode(), 9)).decode()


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
    return _BREAK.sub("", _SPARE.sub(r"\1", _COMMENT.sub("", source)))


def _with_short_names(script: str) -> str:
    """Nothing outside a class can name its private members, so numbers serve as well."""
    numbers: dict[str, int] = {}
    return _PRIVATE.sub(
        lambda found: found[1] or f"#_{numbers.setdefault(found[0], len(numbers)):x}", script
    )


def _static(name: str) -> str:
    return Path(str(finders.find(f"rating/{name}"))).read_text(encoding="utf-8")
