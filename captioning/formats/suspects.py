"""Captions that nobody should be paid to rate without a look at them first."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cache

from captioning.errors import count, name_some


class Fault(StrEnum):
    FAILURE = "failure"
    REFUSAL = "refusal"
    EMPTY = "empty"
    CUT_OFF = "cut off"
    REPEATED = "repeated"
    LOOPING = "looping"
    REFERENCE = "reference"
    REASONING = "reasoning"
    DATA = "data"


WORDING = {
    Fault.FAILURE: "an error message in place of the caption",
    Fault.REFUSAL: "a refusal in place of the caption",
    Fault.EMPTY: "an empty caption",
    Fault.CUT_OFF: "a caption that seems cut off",
    Fault.REPEATED: "one and the same text",
    Fault.LOOPING: "a caption that repeats itself",
    Fault.REFERENCE: "a caption equal to a reference",
    Fault.REASONING: "reasoning tags in the caption",
    Fault.DATA: "JSON in place of the caption",
}

# These are matched at the start of a caption, since a video may well show an error or an apology.
FAILURE = re.compile(
    r"""(?ix) \W* (?:
        (?: (?:api|request|generation|inference|model)[ _])?
            (?: error | exception | failed | failure | timeout | timed\ out )
            \s* (?: [:\]>] | \W*$ | code\b | \d{3}\b | occurred\b )
      | (?: none | null | nan | n/a | undefined | no\ (?:response|answer|output|caption) ) \W*$
      | (?: failed | unable ) \ to\ (?: obtain | get | generate | load | process | read | decode
            | open | connect | download | parse )\b
      | error\ (?: while | during | in | processing | generating | loading | reading | calling )\b
      | an?\ (?:\w+\ )?error\ (?:has\ )?occurred\b
      | (?-i: [\w.]*[a-zA-Z](?:Error|Exception)[:(] | CUDA\ (?:out\ of|error) | Traceback\ \( )
      | (?:http\ )? [45]\d\d:?\ (?: client | server | bad | internal | too\ many | service
            | forbidden | not\ found | unauthori | gateway | resource )
      | rate\ limit | internal\ server\ error | connection\ (?:error|reset|refused)
      | (?:video|file)\ not\ found | out\ of\ memory
    )"""
)
REFUSAL = re.compile(
    r"""(?ix) \W* (?:
        (?: (?: i['’]?m | i\ am )\ (?:\w+\ )?(?:sorry|afraid) | sorry | i\ apologi[sz]e
            | unfortunately ) [,.!]?\ (?:but\ )? (?=i\b|as\ an?\ |there\ is\ no\ video)
        )? (?:
        i\ (?: can['’]?t | can\ ?not | could\ not | couldn['’]t | won['’]t | do\ not | don['’]t )
            \ (?:\w+ly\ )? (?: help | assist | provide | describe | view | watch | process | access
            | analy[sz]e | comply | fulfil | generate | have\ (?:the\ )?(?:ability|access|capab)
            | see\ (?:a|any|the)\ (?:video|image) )
      | (?: i['’]m | i\ am )\ (?: unable | not\ able )\ to\b
      | as\ an?\ (?: ai | (?:large\ )?language\ model | text-based )\b
      | there\ is\ no\ video\b
      | (?:很)?(?:抱歉|对不起)\W{0,2}我(?:无法|不能)
    )"""
)
TAGS = "think|thinking|thought|reasoning"
REASONING = re.compile(rf"<(?:/?(?:{TAGS}|answer)|\|(?:begin|end)_of_box\|)>|◁/?think▷", re.I)
THOUGHTS_END = re.compile(rf"</(?:{TAGS})>|◁/think▷", re.IGNORECASE)
THOUGHTS_START = re.compile(rf"<(?:{TAGS})>|◁think▷", re.IGNORECASE)
DATA = re.compile(r"""(```json\s*)?[\[\s]*\{\s*["']\w+["']\s*:""")
SENTENCE_ENDS = tuple(".!?\"'”’)]*`。！？」）।؟")  # noqa: RUF001
DANGLING = (" a", " an", " the", " and", " or", " of")
UNSPACED_LOOP = re.compile(r"(.{1,30}?)\1{5}")

MOST = 0.8  # of a system's captions end in a full stop, before one without it stands out
LONG = 24  # words. Shorter captions do not meet a limit on tokens.
LOOP_LENGTH = 12  # words
REPEATED_SHARE = 0.25  # weak systems do say "a man is talking" for a fifth of their videos
REPEATED_VIDEOS = 3
COPIED_SHARE = 0.5
COPIED_LENGTH = 15  # words. A short caption can meet one of many references by chance.


@dataclass(frozen=True)
class Suspects:
    videos: dict[Fault, list[str]]  # only of the faults that were found
    warnings: list[str]


def find_suspects(
    system: str,
    captions: Mapping[str, str],
    references: Mapping[str, Sequence[str]] | None = None,
) -> Suspects:
    """Name the videos whose caption looks like anything but a whole description by the system."""
    return suspects_by_system({system: captions}, references or {})[system]


def suspects_by_system(
    systems: Mapping[str, Mapping[str, str]], references: Mapping[str, Sequence[str]]
) -> dict[str, Suspects]:
    """As `find_suspects`, but a video's references are prepared once for all the systems."""
    plain = cache(lambda video: set(map(_plain, references.get(video, ()))))
    return {name: _suspects(name, own, _copies(own, plain)) for name, own in systems.items()}


def _suspects(system: str, captions: Mapping[str, str], copies: list[str]) -> Suspects:
    uses = Counter(captions.values())
    punctuated = sum(text.endswith(SENTENCE_ENDS) for text in uses) >= MOST * len(uses)
    faults = {text: _fault_of(text.strip(), punctuated) for text in uses}
    for text, times in uses.items():
        if times >= max(REPEATED_VIDEOS, REPEATED_SHARE * len(captions)):
            faults[text] = faults[text] or Fault.REPEATED
    found: dict[Fault, list[str]] = {fault: [] for fault in Fault}
    for video, text in captions.items():
        if fault := faults[text]:
            found[fault].append(video)
    found[Fault.REFERENCE] = copies
    found = {fault: videos for fault, videos in found.items() if videos}
    warnings = [
        f"{system} has {WORDING[fault]} for {len(videos):,} of {count(len(captions), 'video')}: "
        f"{name_some(videos)}.{_example(fault, captions[videos[0]])}"
        for fault, videos in found.items()
    ]
    return Suspects(found, warnings)


def strip_reasoning(text: str) -> str:
    """The answer alone. Reasoning that never ends leaves none."""
    if not REASONING.search(text):
        return text
    # The opening tag is often part of the prompt, and so is not in the output.
    answer = THOUGHTS_START.split(THOUGHTS_END.split(text)[-1])[0]
    if not answer.strip():
        before = THOUGHTS_START.split(text)
        answer = before[0] if before[1:] else ""
    answer = re.split("(?i)</answer>", re.split("(?i)<answer>", answer)[-1])[0]
    return REASONING.sub("", answer).strip()


def _fault_of(text: str, punctuated: bool) -> Fault | None:
    if FAILURE.match(text):
        return Fault.FAILURE
    if ("<" in text or "◁" in text) and REASONING.search(text):
        return Fault.REASONING
    if not any(map(str.isalnum, text)):
        return Fault.EMPTY
    if REFUSAL.match(text):
        return Fault.REFUSAL
    if DATA.match(text):
        return Fault.DATA
    if _loops(text):
        return Fault.LOOPING
    if text.endswith(SENTENCE_ENDS):
        return None
    # People often leave the full stop off one sentence, but seldom off the last of several.
    spaces = text.count(" ")
    stops_early = spaces >= LONG and (". " in text or (punctuated and spaces >= 2 * LONG))
    return Fault.CUT_OFF if stops_early or text.endswith(DANGLING) else None


def _loops(text: str) -> bool:
    """At least half of its runs of three words are repeats, in the whole or at the end."""
    # A long loop goes on to the model's limit, so its last letters have been there before.
    if len(text) > 250 and text.count(text[-25:-5]) < 3:
        return False
    words = text.split()
    if len(words) < LOOP_LENGTH:
        return len(text) > 20 * len(words) and bool(UNSPACED_LOOP.search(text[-200:]))
    return any(
        2 * len(set(zip(part, part[1:], part[2:], strict=False))) <= len(part) - 2
        for part in (words[-200:], words[-30:])
        if 3 * len(set(part)) <= 2 * len(part)
    )


def _copies(captions: Mapping[str, str], references: Callable[[str], set[str]]) -> list[str]:
    compared = list(filter(references, captions))
    equal = [
        video
        for video in compared
        if (text := _plain(captions[video])) and text in references(video)
    ]
    if len(equal) > COPIED_SHARE * len(compared):
        return equal
    return [video for video in equal if len(captions[video].split()) >= COPIED_LENGTH]


def _plain(text: str) -> str:
    return text.strip(" .\n").lower()


def _example(fault: Fault, text: str) -> str:
    if fault is Fault.EMPTY:
        return ""
    if fault in (Fault.CUT_OFF, Fault.LOOPING):
        return f" The first ends {text[-60:]!r}."
    return f" The first is {text[:60] + '…' * (len(text) > 60)!r}."
