"""Damage that leaves a description fluent: false sentences put in, or most of it left out."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import islice
from math import ceil
from statistics import fmean

from assessment.method.design import LONGEST_PLANTED, SHORTENED_SHARE
from assessment.method.hits.seeds import Dice
from assessment.method.text.display import SENTENCE_ENDS
from assessment.method.text.sentences import Piece, joined, spans
from assessment.method.text.words import content_words, word_count

# Someone who reads this much of each text must not meet half of a HIT's planted sentences.
OPENING = 0.28
# Words of which the video's own texts know nothing. Fewer may be a synonym or a small detail.
FEWEST_ALIEN, ENOUGH_ALIEN = 1, 3
TRIES = 20

# A sentence about these could be true of any video.
_GENERAL = content_words(
    """camera shot angle frame focus blurry blurred zoom pan view close-up lighting lit light
    bright dark shadow daytime atmosphere mood tone overall appears seems suggests suggesting
    likely possibly perhaps scene video image clip footage background foreground visible seen
    shown top bottom left right side center middle corner edge small large still slightly
    throughout moment finally later afterwards next end begins continues"""
)
_NEGATIONS = frozenset(["no", "not", "nothing", "nobody", "none", "without"])
_content = lru_cache(maxsize=65536)(content_words)


@lru_cache(maxsize=65536)
def _claims(sentence: str) -> frozenset[str]:
    """What it says is there. One that says what is not there is true of most videos."""
    if _NEGATIONS.intersection(sentence.lower().split()):
        return frozenset()
    return _content(sentence) - _GENERAL


def is_prose(piece: Piece) -> bool:
    """Not a heading, nor the line that leads into a list."""
    return not piece.sentence.endswith(":") and (
        word_count(piece.sentence) > 4 or piece.sentence[-1] in SENTENCE_ENDS
    )


def pick_false(
    candidates: Iterable[str], model: str, words: float, true: frozenset[str], dice: Dice
) -> str | None:
    """The candidate that is plainly false of a video whose texts have the content words `true`,
    and that has about so many `words` and ends as `model` does.

    One that also names something of this video cannot be spotted by its subject alone.
    """

    def cost(sentence: str) -> tuple[bool, bool, bool, int, bool]:
        claims = _claims(sentence)
        alien = len(claims - true)
        return (
            alien < ENOUGH_ALIEN,
            3 * alien < len(_content(sentence)),
            _ending(sentence) != _ending(model),
            int(abs(word_count(sentence) - words) / max(0.1 * words, 1.5)),
            alien == len(claims),
        )

    false = [one for one in candidates if len(_claims(one) - true) >= FEWEST_ALIEN]
    return min(dice.shuffled(false), key=cost, default=None)


def _ending(sentence: str) -> str:
    return "" if sentence[-1].isalnum() else sentence[-1]


def room_for(host: Sequence[Piece], number: int) -> list[Piece]:
    """The host less as many last sentences as are to be planted, so that it grows no longer.

    More true sentences than false ones stay, where it has them.
    """
    lengths = [word_count(piece.sentence) for piece in host]
    most = min(sum(lengths), LONGEST_PLANTED) - (number - 0.5) * fmean(lengths)
    kept = len(host)
    while kept > number + 1 and (sum(lengths[:kept]) > most or not is_prose(host[kept - 1])):
        kept -= 1
    return list(host[:kept])


def choose_places(
    hosts: Sequence[Sequence[Piece]], numbers: Sequence[int], dice: Dice
) -> list[list[int]]:
    """For each host, the places of its false sentences among all of its sentences.

    Each place is about as likely as another, and over a HIT they run from start to end.
    """
    total = sum(numbers)
    depths = iter(dice.shuffled((n + dice.below(100) / 100) / total for n in range(total)))
    chosen = []
    for host, number in zip(hosts, numbers, strict=True):
        size, own = len(host) + number, list[int]()
        for depth in islice(depths, number):
            free = (place for place in range(size) if place not in own)
            own.append(min(free, key=lambda place: abs(place + 0.5 - depth * size)))
        chosen.append(own)
    for _ in range(TRIES):
        early = [
            (host, own, place)
            for host, own in zip(hosts, chosen, strict=True)
            for place in own
            if _depth(host, sorted(own), place) < OPENING
        ]
        if len(early) < ceil(total / 2):
            break
        host, own, place = dice.pick(early)
        size = len(host) + len(own)
        own[own.index(place)] = dice.pick([other for other in range(size) if other not in own])
    return [sorted(own) for own in chosen]


def _depth(host: Sequence[Piece], places: Sequence[int], place: int) -> float:
    """The share of the text before this place, if the false sentences are of the usual length."""
    lengths = [len(piece.sentence) for piece in host]
    usual, before = fmean(lengths), places.index(place)
    return (sum(lengths[: place - before]) + before * usual) / (sum(lengths) + len(places) * usual)


def plant(
    host: Sequence[Piece], false: Sequence[str], places: Sequence[int], dice: Dice
) -> tuple[str, tuple[tuple[int, int], ...]]:
    """The text, and where in it the false sentences are. Each is set as its neighbours are."""
    pieces = list(host)
    usual = Counter(piece.before for piece in host[1:] or [Piece(" ", "")]).most_common(1)[0][0]
    lower = 2 * sum(piece.sentence[0].islower() for piece in host[1:]) > len(host) - 1
    for sentence, place in zip(false, places, strict=True):
        opens = place < len(pieces) and (place == 0 or dice.below(2) == 0)
        if opens and is_prose(pieces[place]):
            # It opens the paragraph in that sentence's stead, as often as it closes one.
            before, displaced = pieces[place]
            pieces[place : place + 1] = [Piece(before, sentence), Piece(usual, displaced)]
        elif place == 0:
            pieces[0:1] = [
                Piece("", sentence),
                Piece("\n\n" + pieces[0].before, pieces[0].sentence),
            ]
        else:
            alone = "\n" not in usual and not is_prose(pieces[place - 1])
            before = pieces[place].before if alone and place < len(pieces) else usual
            pieces.insert(place, Piece(before, sentence))
    cased = [
        Piece(before, _with_case(sentence, lower and place > 0))
        if place in places or (place == len(set(places) & set(range(place))) and place > 0)
        else Piece(before, sentence)
        for place, (before, sentence) in enumerate(pieces)
    ]
    where = spans(cased)
    return joined(cased), tuple(where[place] for place in places)


def _with_case(sentence: str, lower: bool) -> str:
    if sentence[1:2].isupper():
        return sentence
    return (sentence[0].lower() if lower else sentence[0].upper()) + sentence[1:]


def shorten(host: Sequence[Piece]) -> str:
    """Its first sentences, up to about a third of it. What it still says is true."""
    lengths = [word_count(piece.sentence) for piece in host]
    ends = [n for n in range(1, len(host)) if is_prose(host[n - 1])] or [1]
    wanted = SHORTENED_SHARE * sum(lengths)
    return joined(host[: min(ends, key=lambda n: abs(sum(lengths[:n]) - wanted))])
