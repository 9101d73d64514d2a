"""Markdown, HTML's formatting and reasoning tags, which name a model, turned into plain text."""

import html
import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from captioning.formats.suspects import strip_reasoning

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode

BULLET = "• "

# Any other tag, such as "<unk>", is part of what the system wrote, and is shown as text.
_TAGS = {
    "": "a|b|i|u|em|strong|span|code|mark|font|sub|sup",
    " ": "td|th",
    "\n": "br",
    "\n\n": "p|div|h[1-6]|ul|ol|hr|pre|blockquote|table|thead|tbody",
    "\n- ": "li|tr",
}
_TAG = re.compile(
    rf"""<(/?)({"|".join(_TAGS.values())})(?: +[\w-]+=(?:"[^"]*"|'[^']*'|[^\s<>]+))* ?/?>""", re.I
)
# Beside tags such as these, HTML is not formatting but something that the caption quotes.
_QUOTED_CODE = re.compile(r"</\w|<\w+ \w+=")
_CHAT_TOKEN = re.compile(r"<\|\w+\|>|<end_of_(?:turn|utterance)>")
_OTHER_BULLET = re.compile("^[◦▪●○‣∙·] ", re.MULTILINE)
_SIGN = re.compile(r"[*_`<\n◁]|~~|\]\(|^[-+#>◦▪●○‣∙·]")
_MARKDOWN = re.compile(
    r"\*|(?<![^\W_])_|`|~~|\]\(|<https?:|^(?:[-+>]|#{1,6}) |^[-=|: ]{3,}$", re.MULTILINE
)
_NUMBERED = re.compile(r"^\d{1,2}[.)] \S", re.MULTILINE)
# Markdown would take these for emphasis or a list: "2*3*4", "1984. A man walks".
_NOT_MARKUP = re.compile(r"(?<=[A-Za-z0-9])\*+(?=[A-Za-z0-9])|^\d{3,}[.)]", re.MULTILINE)
_HIDE, _REVEAL = (
    str.maketrans("*.)", "\ufdd0\ufdd1\ufdd2"),
    str.maketrans("\ufdd0\ufdd1\ufdd2", "*.)"),
)
# Bold that Markdown's rules leave: beside Chinese punctuation, or in a text that was cut off.
_LOOSE_BOLD = re.compile(r"(?<!\*)\*\*([^\s*][^*\n]*)\*\*(?!\*)|(?<!\S)\*\*(?=\w)")


def may_have_markup(text: str) -> bool:
    return _SIGN.search(text) is not None


def without_markup(text: str) -> str:
    """Paragraphs have a blank line between them, and each item of a list is a line that starts
    with `BULLET`. The text's lines must have no white space at their ends."""
    text = _CHAT_TOKEN.sub("", strip_reasoning(text))
    untagged, tags = _TAG.subn(_in_place_of, text)
    if tags and not _QUOTED_CODE.search(untagged):
        text = re.sub(r"(?m)^-\s+", "- ", html.unescape(untagged))
    text = _OTHER_BULLET.sub("- ", text)
    if not _MARKDOWN.search(text) and len(_NUMBERED.findall(text)) < 2:
        return text
    from markdown_it.tree import SyntaxTreeNode

    hidden = _NOT_MARKUP.sub(lambda found: found[0].translate(_HIDE), text)
    plain = "\n\n".join(_paragraphs(SyntaxTreeNode(_parser().parse(hidden))))
    # A list inside another, or one with blank lines in it, is still one list.
    plain = re.sub(f"(?m)^({BULLET}.*)\n\n(?={BULLET})", "\\1\n", plain)
    return _LOOSE_BOLD.sub(r"\1", plain).translate(_REVEAL)


def _in_place_of(tag: re.Match[str]) -> str:
    put = next(put for put, names in _TAGS.items() if re.fullmatch(names, tag[2].lower()))
    return put.rstrip("- ") if tag[1] and "-" in put else put


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # slow to import, and most captions need none of it

    class Parser(MarkdownIt):
        def validateLink(self, url: str) -> bool:
            """So that "[a man](laughing)" keeps its last word."""
            return any(sign in url for sign in "/.#:")

    parser = Parser("commonmark", {"html": False, "maxNesting": 100})
    return parser.enable(["table", "strikethrough"]).disable(["code", "reference", "entity"])


def _paragraphs(node: "SyntaxTreeNode") -> Iterator[str]:
    if node.type == "inline":
        yield _words(node)
    elif node.type == "fence":
        # One word after the backticks names a language.
        yield f"{node.info if ' ' in node.info.strip() else ''}\n{node.content}".strip()
    elif node.type == "tr":
        yield BULLET + "; ".join(filter(None, map(_words, node.children)))
    else:
        inside = [text for child in node.children for text in _paragraphs(child) if text]
        if node.type == "list_item" and inside and not inside[0].startswith(BULLET):
            inside[0] = BULLET + inside[0]
        yield from inside


def _words(node: "SyntaxTreeNode") -> str:
    if node.type in ("softbreak", "hardbreak"):
        return "\n"
    if node.children or node.is_nested:
        return "".join(map(_words, node.children))
    return node.content
