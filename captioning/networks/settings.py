"""Everything that decides how a captioner is trained. It imports no torch, so forms can use it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from captioning.errors import UserError
from captioning.support.options import LARGEST, Option, options_of

MODELS = ("s2vt", "scn")
PRESET_NAMES = {"laptop": "Laptop: small and quick", "paper": "Paper: as published"}
PRESETS = tuple(PRESET_NAMES)
SAMPLING = ("teacher", "argmax", "multinomial")
DEFAULT_SEED = 1
MAX_BEAM = 64
# A stored captioner may lack these. So they are 0, for off, unless a preset turns them on.
OFF_IF_ABSENT = ("condensed_size", "averaging")


def _named(*choices: str) -> dict[str, str]:
    return {choice: choice for choice in choices}


ModelName = Annotated[str, Option("Model", choices={model: model.upper() for model in MODELS})]
Preset = Annotated[str, Option("Preset", choices=PRESET_NAMES, advanced=True)]
Seed = Annotated[int, Option("Seed", least=0, advanced=True)]


@dataclass(frozen=True)
class Settings:
    """docs/reference/captioners.md explains each field."""

    model: ModelName = "s2vt"
    preset: Preset = "laptop"
    seed: Seed = DEFAULT_SEED

    hidden_size: int = 256
    word_size: int = 192
    factor_size: int = 128
    tags: int = 300
    tagger_size: int = 512
    tagger_epochs: int = 30

    # For these two, 0 means no limit, and a limit that suits the references.
    vocabulary_size: Annotated[int, Option(least=0)] = 3000
    max_words: Annotated[int, Option(least=0)] = 0
    min_count: int = 1
    standardise: bool = True
    condensed_size: Annotated[int, Option(least=0)] = 0

    # Training lasts for whichever is longer, so that a small dataset gets enough steps.
    epochs: Annotated[int, Option(least=0)] = 4
    steps: Annotated[int, Option(least=0)] = 300
    batch_size: int = 128
    references_together: int = 4
    consensus: Annotated[float, Option(least=0, most=4)] = 1.0
    optimiser: Annotated[str, Option(choices=_named("adam", "sgd"))] = "adam"
    learning_rate: Annotated[float, Option(least=1e-9)] = 4e-3
    schedule: Annotated[str, Option(choices=_named("linear", "staircase", "constant"))] = "linear"
    weight_decay: Annotated[float, Option(least=0)] = 0.3
    clip: Annotated[float, Option(least=0)] = 0.0
    averaging: Annotated[float, Option(least=0, most=1)] = 0.0

    feature_dropout: Annotated[float, Option(least=0, most=0.95)] = 0.1
    word_dropout: Annotated[float, Option(least=0, most=0.95)] = 0.0
    output_dropout: Annotated[float, Option(least=0, most=0.95)] = 0.2
    sampling: Annotated[
        str, Option("Teacher forcing, or scheduled sampling", choices=_named(*SAMPLING))
    ] = "teacher"
    sampling_limit: Annotated[float, Option(least=0, most=1)] = 0.4
    beta: Annotated[
        float, Option("A caption's loss is divided by its length to this power", least=0, most=2)
    ] = 0.7
    meteor: bool = True
    bf16: bool = True

    def __post_init__(self) -> None:
        # Mistakes are told by the name that `--set` takes, since most settings have no label.
        for name, option in SETTINGS.items():
            value, least, most = getattr(self, name), option.least, option.most
            if option.choices and value not in option.choices:
                raise UserError(f"{name} is {' or '.join(option.choices)}, not {value!r}.")
            # Settings are stored as JSON, so only the seed need fit a whole-number column.
            most = math.inf if most == LARGEST and name != "seed" else most
            if option.is_number and not (math.isfinite(value) and least <= value <= most):
                allowed = f"{least} or more" if most == math.inf else f"{least} to {most}"
                raise UserError(f"{name} must be {allowed}, not {value}.")
        if not (self.epochs or self.steps):
            raise UserError("Training needs at least one epoch or one step.")


SETTINGS = options_of(Settings)
OPTIONS = tuple(name for name in SETTINGS if name not in ("model", "preset"))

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


def choose_settings(
    model: str, preset: str = Settings.preset, options: Mapping[str, object] | None = None
) -> Settings:
    """A preset with some of its settings changed. Values may be given as text."""
    changes = {name: _convert(name, value) for name, value in (options or {}).items()}
    if changes.keys() & {"epochs", "steps"}:
        changes = {"epochs": 0, "steps": 0} | changes
    return Settings(model, preset, **(_PRESETS.get((model, preset), {}) | changes))


def _convert(name: str, value: object) -> Any:
    if name not in OPTIONS:
        raise UserError(f"There is no setting {name!r}. There are: {', '.join(OPTIONS)}.")
    kind = SETTINGS[name].kind
    try:
        if kind is bool:
            return {"true": True, "false": False}[str(value).lower()]
        return kind(str(value))
    except (KeyError, ValueError):
        wanted = {bool: "true or false", int: "a whole number", float: "a number"}[kind]
        raise UserError(f"{name} must be {wanted}, not {value!r}.") from None
