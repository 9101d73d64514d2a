"""Dense captions, which tell of one event after another and so make one paragraph."""

import re

from captioning.formats.files.tables import NUMBER
from captioning.formats.records.entries import Entry

Span = tuple[float, float]
PART = re.compile(r"^[^\[(]+$|[^\[\](),\s]+")


def join_events(entries: list[Entry], notes: list[str]) -> list[Entry]:
    """Put each video's timed sentences in order and join them. They are not alternatives."""
    joined = list(entries)
    places: dict[str, list[int]] = {}
    events: dict[str, dict[tuple[Span, str], None]] = {}
    untimed: dict[str, str] = {}
    for place, entry in enumerate(entries):
        if not entry.times or not all(isinstance(text, str) for text in entry.texts):
            continue
        texts = [str(text).strip() for text in entry.texts]
        owner = repr((entry.video, entry.system))
        if "timestamps" in entry.times and len(texts) > 1:
            # ActivityNet's paragraphs were written in this order, whatever their times.
            joined[place] = entry._replace(texts=[" ".join(texts)])
        elif len(spans := _spans(entry)) != len(texts):
            untimed.setdefault(owner, entry.where)
        else:
            places.setdefault(owner, []).append(place)
            events.setdefault(owner, {}).update(dict.fromkeys(zip(spans, texts, strict=True)))
    for owner, timed in events.items():
        if len({span for span, _ in timed}) > 1:
            paragraph = " ".join(text for _, text in sorted(timed, key=lambda e: e[0][0]) if text)
            for place in places[owner]:
                first = place == places[owner][0]
                joined[place] = entries[place]._replace(texts=[paragraph] if first else [])
    if joined != entries:
        notes.append("Each video's timed sentences were joined into one paragraph.")
    if odd := [where for owner, where in untimed.items() if owner in events]:
        notes.append(f"A sentence whose times are not numbers was kept apart, at {odd[0]}.")
    return joined


def _spans(entry: Entry) -> list[Span]:
    """From [start, end] in one field, which a table spells as text, or from two fields."""
    times = entry.times or {}
    fields = [times[name] for name in sorted(times, key=lambda name: "end" in name.lower())]
    columns = [[part for value in values for part in PART.findall(str(value))] for values in fields]
    if not all(NUMBER.fullmatch(part) for column in columns for part in column):
        return []
    numbers = [[float(part.replace(",", ".")) for part in column] for column in columns]
    starts, ends = numbers if len(numbers) == 2 else (numbers[0][::2], numbers[0][1::2])
    return list(zip(starts, ends, strict=False))
