"""Everything that decides how a captioner is trained. It imports no torch, so forms can use it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from captioning.errors import UserError

MODELS = ("s2vt", "scn")
PRESETS = ("laptop", "paper")
SAMPLING = ("teacher", "argmax", "multinomial")
DEFAULT_SEED = 1
MAX_BEAM = 64
# A stored captioner may lack these. So they are 0, for off, unless a preset turns them on.
OFF_IF_ABSENT = ("condensed_size", "averaging")


def _number(default: float, least: float, most: float = math.inf) -> Any:
    return field(default=default, metadata={"range": (least, most)})


def _choice(*choices: str) -> Any:
    return field(default=choices[0], metadata={"choices": choices})


@dataclass(frozen=True)
class Settings:
    """docs/reference/captioners.md explains each field."""

    model: str = _choice(*MODELS)
    preset: str = _choice(*PRESETS)
    seed: int = _number(DEFAULT_SEED, 0, 2**31 - 1)

    hidden_size: int = _number(256, 1)
    word_size: int = _number(192, 1)
    factor_size: int = _number(128, 1)
    tags: int = _number(300, 1)
    tagger_size: int = _number(512, 1)
    tagger_epochs: int = _number(30, 1)

    # For these two, 0 means no limit, and a limit that suits the references.
    vocabulary_size: int = _number(3000, 0)
    max_words: int = _number(0, 0)
    min_count: int = _number(1, 1)
    standardise: bool = True
    condensed_size: int = _number(0, 0)

    # Training lasts for whichever is longer, so that a small dataset gets enough steps.
    epochs: int = _number(4, 0)
    steps: int = _number(300, 0)
    batch_size: int = _number(128, 1)
    references_together: int = _number(4, 1)
    consensus: float = _number(1.0, 0, 4)
    optimiser: str = _choice("adam", "sgd")
    learning_rate: float = _number(4e-3, 1e-9)
    schedule: str = _choice("linear", "staircase", "constant")
    weight_decay: float = _number(0.3, 0)
    clip: float = _number(0.0, 0)
    averaging: float = _number(0.0, 0, 1)

    feature_dropout: float = _number(0.1, 0, 0.95)
    word_dropout: float = _number(0.0, 0, 0.95)
    output_dropout: float = _number(0.2, 0, 0.95)
    sampling: str = _choice(*SAMPLING)
    sampling_limit: float = _number(0.4, 0, 1)
    beta: float = _number(0.7, 0, 2)
    meteor: bool = True
    bf16: bool = True

    def __post_init__(self) -> None:
        for setting in fields(self):
            value = getattr(self, setting.name)
            if choices := setting.metadata.get("choices"):
                if value not in choices:
                    raise UserError(f"{setting.name} is {' or '.join(choices)}, not {value!r}.")
            elif limits := setting.metadata.get("range"):
                least, most = limits
                if not (math.isfinite(value) and least <= value <= most):
                    allowed = f"{least} or more" if most == math.inf else f"{least} to {most}"
                    raise UserError(f"{setting.name} must be {allowed}, not {value}.")
        if not (self.epochs or self.steps):
            raise UserError("Training needs at least one epoch or one step.")


_PUBLISHED = {
    "vocabulary_size": 0,
    "standardise": False,
    "references_together": 1,
    "consensus": 0.0,
    "weight_decay": 0.0,
}
_PRESETS: dict[tuple[str, str], dict[str, Any]] = {
    ("s2vt", "laptop"): {"condensed_size": 64},
    ("scn", "laptop"): {
        "condensed_size": 64,
        "averaging": 0.15,
        "epochs": 5,
        "sampling": "multinomial",
        "sampling_limit": 0.25,
    },
    ("s2vt", "paper"): {
        **_PUBLISHED,
        "hidden_size": 1000,
        "word_size": 500,
        "epochs": 0,
        "steps": 25_000,
        "batch_size": 32,
        "optimiser": "sgd",
        "learning_rate": 0.01,
        "schedule": "constant",
        "clip": 10.0,
        "feature_dropout": 0.0,
        "word_dropout": 0.0,
        "output_dropout": 0.0,
        "beta": 0.0,
    },
    ("scn", "paper"): {
        **_PUBLISHED,
        "hidden_size": 1024,
        "factor_size": 1024,
        "word_size": 300,
        "tagger_epochs": 200,
        "max_words": 20,
        "min_count": 2,
        "epochs": 50,
        "steps": 0,
        "batch_size": 64,
        "learning_rate": 4e-4,
        "schedule": "staircase",
        "feature_dropout": 0.5,
        "word_dropout": 0.5,
        "output_dropout": 0.5,
        "sampling": "multinomial",
    },
}
OPTIONS = tuple(item.name for item in fields(Settings) if item.name not in ("model", "preset"))


def choose_settings(
    model: str, preset: str = "laptop", options: Mapping[str, object] | None = None
) -> Settings:
    """A preset with some of its settings changed. Values may be given as text."""
    changes = {name: _convert(name, value) for name, value in (options or {}).items()}
    if changes.keys() & {"epochs", "steps"}:
        changes = {"epochs": 0, "steps": 0} | changes
    return Settings(model, preset, **(_PRESETS.get((model, preset), {}) | changes))


def _convert(name: str, value: object) -> Any:
    if name not in OPTIONS:
        raise UserError(f"There is no setting {name!r}. There are: {', '.join(OPTIONS)}.")
    kind = type(getattr(Settings, name))
    try:
        if kind is bool:
            return {"true": True, "false": False}[str(value).lower()]
        return kind(str(value))
    except (KeyError, ValueError):
        wanted = {bool: "true or false", int: "a whole number", float: "a number"}[kind]
        raise UserError(f"{name} must be {wanted}, not {value!r}.") from None
