"""Which models the learned metrics use, and what they are given."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Annotated, Any, NamedTuple

from captioning.networks.pretrained import anchored
from captioning.prompted.asking import Asker
from captioning.prompted.settings import AtOnce, Endpoint, checked_address
from captioning.support.options import Option, options_of
from captioning.video.footage import Footage
from captioning.video.settings import DEFAULT_BACKBONE


class Question(NamedTuple):
    name: str
    statement: str
    # Whether agreeing with it counts against the caption.
    reversed: bool = False
    # What the two ends of the scale mean.
    low: str = "Strongly disagree"
    high: str = "Strongly agree"


USUAL_QUESTION = Question("overall", "The caption describes what happens in the video")


@dataclass(frozen=True)
class MetricOptions:
    match_model: Annotated[
        str, Option("Model for Match", "One like CLIP or SigLIP.", advanced=True)
    ] = DEFAULT_BACKBONE
    facts_model: Annotated[
        str, Option("Model for Facts", "One trained on entailment.", advanced=True)
    ] = "cross-encoder/nli-MiniLM2-L6-H768"
    endpoint: Endpoint = None
    judge_model: Annotated[str | None, Option("Judge", "The endpoint's name for the model.")] = None
    judge_frames: Annotated[
        int,
        Option(
            "Frames for the judge",
            "With 0, it reads the references instead.",
            least=0,
            most=512,
            advanced=True,
        ),
    ] = 0
    judge_temperature: Annotated[
        float, Option("The judge's temperature", least=0, most=2, advanced=True)
    ] = 0.0
    at_once: AtOnce = 8
    questions: tuple[Question, ...] = (USUAL_QUESTION,)

    def __post_init__(self) -> None:
        for name, option in OPTIONS.items():
            option.check(getattr(self, name))
        plain = {
            "match_model": anchored(self.match_model or MetricOptions.match_model),
            "facts_model": anchored(self.facts_model or MetricOptions.facts_model),
            "endpoint": checked_address(self.endpoint) if self.endpoint else None,
            # JSON gives them back as lists.
            "questions": tuple(Question(*question) for question in self.questions),
        }
        for name, value in plain.items():
            object.__setattr__(self, name, value)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


# The questions are a preset or a file, which each way in reads for itself.
OPTIONS = {name: one for name, one in options_of(MetricOptions).items() if name != "questions"}


@dataclass(frozen=True)
class Means:
    """What the learned metrics work with, besides captions and references."""

    options: MetricOptions = field(default_factory=MetricOptions)
    footage: Mapping[str, Footage] = field(default_factory=dict)
    asker: Asker = field(default_factory=Asker)


class Case(NamedTuple):
    """All that one caption's score rests on. A part that the metric does not read is empty."""

    caption: str
    references: tuple[str, ...]
    footage: Footage | None
