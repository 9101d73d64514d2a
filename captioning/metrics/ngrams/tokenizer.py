"""Penn Treebank tokens, in lower case and without punctuation, as caption metrics expect them."""

import re
from functools import lru_cache
from itertools import chain

PUNCTUATION = frozenset(("''", "'", "``", "`", ".", "?", "!", ",", ":", "-", "--", "...", ";"))

# Python's \w leaves out the accents and vowel signs that combine with a letter.
MARK = r"[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0981-\u0dff\u0e31-\u0e4e]"
# Atomic, since a letter that is in both classes would double the time of every failed match.
LETTER = rf"(?>[^\W\d_]|{MARK})"
ALNUM = rf"(?>[^\W_]|{MARK})"
PART = rf"(?:[dolDOL]'{ALNUM})?{ALNUM}+"
SLASHED_PART = r"[A-Za-z0-9]+(?:-[A-Za-z]+){0,2}"
ABBREVIATIONS = (
    "mr|mrs|ms|dr|prof|sen|rep|gov|gen|col|lt|maj|sgt|capt|rev|pres|jr|sr|bros|st|mt|ft|ave|blvd|rd"
    "|sq|inc|co|corp|ltd|dept|univ|etc|vs|al|est|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec"
    "|mon|tues?|wed|thu|thurs|fri|calif|fla|ph\\.d"
)

# The longest match at each place is the token.
SHAPES = tuple(
    re.compile(shape)
    for shape in (
        rf"{LETTER}{ALNUM}*(?:[.!?]{LETTER}{ALNUM}*)*",  # dog, cooking.very
        rf"{PART}(?:[-_\u2010\u2011]{PART})*",  # 3d, t-shirt, o'clock
        r"[A-Za-z0-9][A-Za-z0-9.,]{0,60}(?:-[A-Za-z0-9]+)+",  # 1.5-litre
        rf"{SLASHED_PART}(?:/{SLASHED_PART}){{1,2}}",  # and/or, 1/2
        r"[-+]?(?:\d*(?:[.:,]\d+)+|\d+)",  # 1,000, 10:30
        r"[A-Za-z](?:\.[A-Za-z])*\.",  # u.s.
        rf"{ALNUM}+\.(?=[,;:])",  # a full stop before a comma marks an abbreviation
        rf"(?i:{ABBREVIATIONS})\.|(?:Miss|Ark|Wash|Mass|Ill|Ore|La|Pa)\.",
        r"[A-Z]+(?:[&+][A-Z]+)+|[cC]\+\+|[cCfF]#",  # AT&T
        r"(?i:n't|'(?:s|m|d|re|ve|ll|n)(?![a-z])|'em|'till?|'cause|'[2-9]0s|'\d\d$)",
        rf"(?i:'n'|'t(?=is$|was$)|y'(?={LETTER})|[dlj]'|c'mon|ol')",
        rf"[A-HJ-XZn]'{LETTER}{{2,}}|{LETTER}+[aeiouy]'[aeiouA-Z]{LETTER}*",  # N'Dour, ma'am
        r"https?://[^\"<>|()]+[^\"<>|.!?(){},-]|\w[\w.+-]{0,60}@\w+(?:[.-]\w+)*",
        rf"</?[A-Za-z][\w:.-]*>|#{LETTER}+|@[A-Za-z_]\w*",  # <unk>, #tag, @name
        r"[:;=]-?[()DPdpO\[\]](?![A-Za-z])",  # :)
        r"[?!]+|\.{3,}|-+|\*+|_+|#+|@+|<<|>>",
        r"[!-~\u00a1-\u00bf\u00d7\u00f7\u201a\u2020-\u2023\u2030-\u205e\u2100-\u2bff\u3001\u3002]",
    )
)
# Pieces that come apart although nothing stands between them: do|n't, dog|'s, can|not, gon|na.
SEAM = re.compile(
    r"(?<=[a-mo-z])(?=n't)|(?<=[^\W_])(?='(?:s|m|d|re|ve|ll)(?![a-z]))"
    r"|(?<=\bcan)(?=not\b)|(?<=\b(?:gon|wan))(?=na\b)|(?<=\bgot)(?=ta\b)"
    r"|(?<=\b(?:lem|gim))(?=me\b)",
    re.IGNORECASE,
)
ENTITIES = {"&amp;": "&", "&quot;": '"', "&apos;": "'", "&lt;": "<", "&gt;": ">", "&nbsp;": " "}
PLAIN = str.maketrans(
    dict.fromkeys('"“”«»\u2018\u2013\u2014\u2015…', " ")
    | {"’": "'", "\u00ad": "", "€": "$", "£": "#", "¼": " 1/4 ", "½": " 1/2 ", "¾": " 3/4 "}
)
BRACKETS = {"[": "-lsb-", "]": "-rsb-", "{": "-lcb-", "}": "-rcb-"}
ROUND_BRACKETS = str.maketrans({"(": "-lrb-", ")": "-rrb-"})


def tokenize(text: str) -> list[str]:
    """Split a caption into words. Every kind of line break is white space."""
    chunks = text.split()
    # Stanford reads a last "a." as an initial unless the next caption in the file opens with a
    # word such as "A" or "The". A caption's own capital is the best sign of that.
    if chunks and len(chunks[-1]) == 2 and chunks[0][0].isupper():
        chunks[-1] = chunks[-1].removesuffix(".")
    return list(chain.from_iterable(map(_tokens_of, chunks)))


@lru_cache(maxsize=2**16)
def _tokens_of(chunk: str) -> tuple[str, ...]:
    """Captions reuse few words, so the rules run once for each and speed hardly depends on them."""
    if chunk.isalpha():
        return tuple(SEAM.sub(" ", chunk).lower().split())
    for entity, character in ENTITIES.items():
        chunk = chunk.replace(entity, character)
    return tuple(
        # Brackets stay: pycocoevalcap looks for -LRB- only after it has lowered the case.
        BRACKETS.get(token) or token.lower().translate(ROUND_BRACKETS)
        for piece in SEAM.sub(" ", chunk.translate(PLAIN)).split()
        for token in _longest_matches(piece)
        if token not in PUNCTUATION and token.strip("-") and token.strip(".")
    )


def _longest_matches(piece: str) -> list[str]:
    tokens, start = [], 0
    while start < len(piece):
        ends = [match.end() for shape in SHAPES if (match := shape.match(piece, start))]
        if ends:
            tokens.append(piece[start : max(ends)])
        # What matches no token pattern, such as an emoji or a zero-width space, is dropped.
        start = max(ends, default=start + 1)
    return tokens
