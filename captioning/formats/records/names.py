"""The names that fields go by."""

import re
from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from captioning.formats.files.tables import Aliases, column_key

# Fields that stand for a place in the file.
KEY, LINE, VALUE, SYSTEM, SPLIT = "(key)", "(line)", "(value)", "(system)", "(split)"

# A bare `id` comes last: beside any other of these, it may number the rows.
VIDEO_NAMES = (
    *("video id", "video", "video name", "clip id", "clip", "clip name", "image id", "vid"),
    *("vid id", "coco id", "file name", "video file", "video path", "file", "image", "sid"),
)
ROW_NAMES = ("id", "key", "image key", "seg id")
# Names of fields that could as well be a video's own name.
PLAIN_WORDS = ("clip", "file", "image", "key", "cap", "raw", "text")
LABELS: Aliases = {
    "video id": (*VIDEO_NAMES, *ROW_NAMES),
    "system": ("system name", "system id", "sys"),
    "split": ("subset", "partition"),
}
SECONDS = ("duration", "length", "video seconds", "duration s", "duration seconds", "length s")
TIMES = ("timestamps", "timestamp", "segment", "start", "end", "starttime", "endtime")
SPLITS = {
    **dict.fromkeys(("train", "training", "restval"), "train"),
    **dict.fromkeys(("validate", "validation", "valid", "val", "dev"), "validate"),
    **dict.fromkeys(("test", "testing"), "test"),
}
SPLIT_NAMES = {**{split: split.title() for split in SPLITS.values()}, "all": "All videos"}

TEXTS = ("caption", "sentence", "enCap", "description", "text", "cap", "raw", "chCap")
# These name one thing. A `text` or a `description` beside it may be someone else's.
SYNONYMS = ("caption", "sentence", "enCap", "cap", "raw", "chCap")
TRUTHS = (
    *("reference", "ref", "reference caption", "ground truth", "gt", "gt caption"),
    "text.response",  # Tarsier's, beside text.prediction
)
PREDICTIONS = (
    *("filtered resps", "prediction", "pred", "predicted caption", "pred caption"),
    *("generated caption", "hypothesis", "hyp", "candidate"),
)
RESPONSES = ("response", "assistant", "completion")
# In one tool's files these hold the truth, and in another's a model's answer.
ANSWERS = ("answer", "target")
PROMPTS = ("prompt", "question", "instruction", "input", "query", "arguments", "user", "system")
REMARKS = ("note", "comment", "title")
# How the names of fields end that say something about a video, and do not describe it.
DETAILS = re.compile(
    r"(\b|_|(?=[A-Z]))(?i:(categor(y|ie)|classe?|label|genre|topic|tag|type|source|author|channel"
    r"|licen[cs]e|title|date|url|path|error)s?([ _]?name)?)$"
)
ADDRESS = re.compile(r"\w+://.*|.*\.[a-z][a-z0-9]{2,3}")
WORD = re.compile(r"[\u0e00-\u9fff]|[^\W\d]+")
SECTIONS = ("annotations", "sentences", "captions", "data", "database", "logs")


class Wanted(NamedTuple):
    """What to take from a file, which may well hold both references and a system's captions."""

    noun: str
    sure: tuple[str, ...]  # names that leave no doubt, best first
    families: tuple[tuple[str, ...], ...] = ()  # failing those; one family's best rivals another's
    hint: str = "(?!)"  # a pattern of other names that rival the families'
    foreign: tuple[str, ...] = ()  # names of text that is something else
    sections: tuple[str, ...] = ("videos", "data")  # keys under which JSON may list its records
    ids: tuple[str, ...] = VIDEO_NAMES
    opposite: str = "(?!)"  # a pattern of the names that the other kind of text goes by

    @property
    def names(self) -> tuple[str, ...]:
        return sum(self.families, self.sure)


REFERENCES = Wanted(
    "reference",
    (*TRUTHS, "IIW"),  # ImageInWords has people's descriptions there, beside a model's
    (TEXTS, ANSWERS),
    "answer|truth|reference|^gt",
    (*PREDICTIONS, "resps", "response", "output", *REMARKS),
    ("references", *SECTIONS, "results", "videos", "images"),
    opposite="pred|generat|output|resp|model|^hyp|candidate|completion",
)
CAPTIONS = Wanted(
    "caption",
    PREDICTIONS,
    (TEXTS, ("output",), (*RESPONSES, "answer")),
    "pred|generat|output|respons|result|.answer",
    (*TRUTHS, "target", *REMARKS),
    ("results", "result", "predictions", *SECTIONS, "videos", "images"),
    opposite=r"truth|reference|target|(\b|_)(gt|ref|gold)s?(\b|_|\d)",
)
URLS = Wanted("url", ("url", "video url", "link", "video link", "address", "uri"))
DOCUMENTS = Wanted("video", VIDEO_NAMES, ids=("doc id",))


@lru_cache(maxsize=4096)
def is_named(field: str, names: tuple[str, ...]) -> bool:
    """`ref` also names `refs`, `Ref 1` and `ref_a`."""
    pattern = "|".join(map(column_key, names)) or "(?!)"
    return bool(re.fullmatch(rf"({pattern})(s|\d*|[a-e]|en)", column_key(field)))


def best_named(fields: Collection[str], names: tuple[str, ...]) -> list[str]:
    """The fields that go by the first of `names` that any does."""
    matches = ([field for field in fields if is_named(field, (name,))] for name in names)
    return next(filter(None, matches), [])


def holds_sentences(values: Collection[object]) -> bool:
    """Mostly several words, or a script that needs no spaces: not ids, numbers or dates."""
    filled = [value for value in values if value and isinstance(value, str)]
    worded = sum(bool(re.search(r"[^\W\d]\W? +\S|[\u0e00-\u9fff]{4}", text)) for text in filled)
    return 2 * worded > len(filled)


def could_be_captions(name: str, values: Collection[object]) -> bool:
    """Sentences, and not addresses, dates, categories or one prompt over and over."""
    filled = [value for value in values if value and isinstance(value, str)]
    lengths = [len(WORD.findall(text)) for text in filled if not ADDRESS.fullmatch(text)]
    distinct = len(set(filled))
    repeated = 2 * distinct <= len(filled) and (distinct == 1 or max(lengths, default=0) < 5)
    worded = 2 * sum(length > 2 for length in lengths) > len(filled)
    return worded and not repeated and not DETAILS.search(name)
