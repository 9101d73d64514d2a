"""Which model is asked and how. The command, the form, the API and the job all read this."""

from dataclasses import asdict, dataclass
from typing import Annotated, Any, NamedTuple
from urllib.parse import urlsplit

from captioning.errors import UserError
from captioning.networks.pretrained import anchored
from captioning.networks.settings import MAX_BEAM
from captioning.support.options import Option, check_options, options_of
from captioning.video.footage import Footage

DEFAULT_PROMPT = "Describe what happens in this video in one sentence."
KEY_VARIABLE = "OPENAI_API_KEY"

Endpoint = Annotated[
    str | None,
    Option("Endpoint", "An OpenAI-compatible address, such as http://localhost:8000/v1."),
]
AtOnce = Annotated[
    int,
    Option("At once", "Videos in a batch, or requests under way.", most=256, advanced=True),
]


@dataclass(frozen=True)
class Prompting:
    model: Annotated[
        str, Option("Model", "A Hugging Face name, a folder, or the endpoint's name for it.")
    ]
    prompt: Annotated[str, Option("Prompt")] = DEFAULT_PROMPT
    endpoint: Endpoint = None
    frames: Annotated[int, Option("Frames a video", "Evenly spaced.", most=512, advanced=True)] = 8
    frame_size: Annotated[
        int, Option("Frame size", "The longer side, at most.", least=32, most=4096, advanced=True)
    ] = 512
    max_tokens: Annotated[int, Option("Most tokens in a reply", advanced=True)] = 512
    temperature: Annotated[
        float, Option("Temperature", "0 is greedy.", least=0, most=2, advanced=True)
    ] = 0.0
    top_p: Annotated[float, Option("Top p", least=0.01, most=1, advanced=True)] = 1.0
    beam: Annotated[int, Option("Beam", "1 is greedy.", most=MAX_BEAM, advanced=True)] = 1
    seed: Annotated[int, Option("Seed", least=0, advanced=True)] = 0
    at_once: AtOnce = 8

    def __post_init__(self) -> None:
        check_options(self)
        if not (self.model.strip() and self.prompt.strip()):
            raise UserError("Neither the model's name nor the prompt can be empty.")
        if "\0" in self.model + self.prompt:
            raise UserError("Neither the model's name nor the prompt can hold a NUL character.")
        if self.endpoint and self.beam > 1:
            raise UserError("An endpoint has no beam search.")
        # One spelling of each, so that the same request is known again.
        plain = {
            "endpoint": checked_address(self.endpoint) if self.endpoint else None,
            "model": self.model.strip() if self.endpoint else anchored(self.model),
            "temperature": float(self.temperature),
            "top_p": float(self.top_p),
        }
        for name, value in plain.items():
            object.__setattr__(self, name, value)

    def __str__(self) -> str:
        decoding = ["greedy" if self.beam == 1 else f"beam of {self.beam}"]
        if self.temperature:
            decoding[: self.beam == 1] = [
                f"temperature {self.temperature:g}, top p {self.top_p:g}, seed {self.seed}"
            ]
        where = f" at {self.endpoint}" if self.endpoint else ""
        return (
            f"{self.model}{where} (“{self.prompt}”, {self.frames} × {self.frame_size} px, "
            f"{', '.join(decoding)}, up to {self.max_tokens:,} tokens)"
        )

    def recipe(self) -> dict[str, Any]:
        """All that decides a reply."""
        return {name: value for name, value in asdict(self).items() if name != "at_once"}


OPTIONS = options_of(Prompting)


class Ask(NamedTuple):
    prompt: str
    footage: Footage | None


class Reply(NamedTuple):
    text: str = ""
    cut_off: bool = False
    # Why there is no reply. Such a request is made again next time.
    failure: str = ""


def checked_address(address: str) -> str:
    """Without the route. It is stored and shown, so it must hold no secret."""
    try:
        parts = urlsplit(address.strip())
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or not address.isprintable():
        raise UserError("An endpoint is an address such as http://localhost:8000/v1.")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise UserError(
            "An endpoint's address is stored, so it cannot hold a password or a query. "
            f"Put the key in the environment variable {KEY_VARIABLE}."
        )
    return parts.geturl().rstrip("/").removesuffix("/chat/completions")
