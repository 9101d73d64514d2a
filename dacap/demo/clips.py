"""The demo's clips: what each one shows, sentences that say so, and how true a caption is."""

import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from random import Random

from dacap.demo.drawing import LANDSCAPES, OUTLINES, PAINTS, PATHS, draw_clip

# For each motion and background: the words that claim it, and phrases that each hold one of them.
_MOTIONS = {
    "left": ("left", ["moves to the left", "is sliding left", "drifts to the left"]),
    "right": ("right", ["moves to the right", "is sliding right", "drifts to the right"]),
    "up": ("up rises rising", ["moves up", "is rising", "floats up"]),
    "down": ("down falls falling", ["moves down", "is falling", "sinks down"]),
    "growing": ("grows growing bigger larger", ["grows bigger", "is growing", "gets larger"]),
    "shrinking": ("shrinks shrinking smaller", ["gets smaller", "is shrinking", "shrinks"]),
}
_BACKGROUNDS = {
    "meadow": ("meadow field", ["over a meadow", "above a grassy field"]),
    "desert": ("desert dunes", ["over the desert", "above sand dunes"]),
    "sea": ("sea waves", ["over the sea", "above the waves"]),
    "night": ("night dark", ["in the night sky", "against a dark sky"]),
}
_CLAIMS = {
    "colour": {colour: colour for colour in PAINTS},
    "shape": {shape: shape for shape in OUTLINES},
    "motion": {word: fact for fact, (words, _) in _MOTIONS.items() for word in words.split()},
    "background": {w: fact for fact, (words, _) in _BACKGROUNDS.items() for w in words.split()},
}
_SENTENCES = (
    "a {colour} {shape} {motion} {background}",
    "a {colour} {shape} {motion} {background}",
    "the {colour} {shape} {motion} {background}",
    "{background} a {colour} {shape} {motion}",
    "there is a {colour} {shape} that {motion} {background}",
    "a cartoon of a {colour} {shape} that {motion} {background}",
)
_WRONG_FACT_COST = 0.1


@dataclass(frozen=True)
class DrawnClip:
    name: str
    path: Path
    colour: str
    shape: str
    motion: str
    background: str
    references: tuple[str, ...]


def draw_clips(folder: Path, count: int, seed: int) -> list[DrawnClip]:
    """Draw playable clips. No two show the same facts until every combination has been used."""
    random = Random(seed)
    scenes = list(product(PAINTS, OUTLINES, PATHS, LANDSCAPES))
    random.shuffle(scenes)
    folder.mkdir(parents=True, exist_ok=True)
    clips = []
    layouts = []
    for number in range(count):
        scene = scenes[number % len(scenes)]
        name = f"clip{number + 1:03}"
        clips.append(DrawnClip(name, folder / f"{name}.mp4", *scene, _describe(*scene, random)))
        layouts.append((clips[-1].path, *scene, random.getrandbits(32)))
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda layout: draw_clip(*layout), layouts))
    return clips


def claims_in(caption: str) -> dict[str, set[str]]:
    """For each of the four facts, what a caption says of it."""
    words = re.findall(r"[a-z]+", caption.lower())
    return {fact: {own[w] for w in words if w in own} for fact, own in _CLAIMS.items()}


def phrases(clip: DrawnClip) -> dict[str, str]:
    """One way to say each of its facts."""
    motion, place = _MOTIONS[clip.motion][1][0], _BACKGROUNDS[clip.background][1][0]
    return {"colour": clip.colour, "shape": clip.shape, "motion": motion, "background": place}


def truthfulness(clip: DrawnClip, caption: str) -> float:
    """From 0 to 1: the share of the clip's four facts that a caption gets right.

    A fact left out earns nothing, and a wrong one costs a little more.
    """
    score = 0.0
    for fact, claimed in claims_in(caption).items():
        if claimed == {getattr(clip, fact)}:
            score += 1 / len(_CLAIMS)
        elif claimed:
            score -= _WRONG_FACT_COST
    return max(score, 0.0)


def _describe(
    colour: str, shape: str, motion: str, background: str, random: Random
) -> tuple[str, ...]:
    wordings = list(product(_MOTIONS[motion][1], _BACKGROUNDS[background][1]))
    random.shuffle(wordings)
    return tuple(
        sentence.format(colour=colour, shape=shape, motion=verb, background=place)
        for sentence, (verb, place) in zip(_SENTENCES, wordings, strict=True)
    )
