"""Which metrics are computed and how, and the signature that records it."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain

import numpy as np

from captioning.errors import UserError, name_some
from captioning.metrics import sts
from captioning.metrics.learned import scoring
from captioning.metrics.learned.options import MetricOptions
from captioning.metrics.ngrams import cider, rouge
from captioning.metrics.scores import COLUMNS
from captioning.version import VERSION

References = Mapping[str, Sequence[str]]

# These need neither Java nor a model, and take well under a second for most datasets.
QUICK = ("bleu", "rouge", "cider")
TOKENIZERS = ("dacap", "stanford")


def chosen_metrics(names: Iterable[str]) -> tuple[str, ...]:
    """Check names such as 'bleu' or 'ROUGE-L', and put them in the usual order."""
    groups = {name.lower(): group for group in COLUMNS for name in (group, *COLUMNS[group])}
    asked = [name.strip().lower() for name in names if name.strip()]
    if unknown := [name for name in asked if name not in groups]:
        raise UserError(
            f"There is no metric {name_some(unknown)}. Choose from {name_some(COLUMNS, 20)}."
        )
    return tuple(group for group in COLUMNS if group in {groups[name] for name in asked})


def reading_references(metrics: Iterable[str], options: MetricOptions) -> list[str]:
    return [metric for metric in metrics if not scoring.sees_video(metric, options)]


def digest(texts: Sequence[str]) -> str:
    """Lengths are hashed too, so that ['ab', 'c'] and ['a', 'bc'] differ."""
    lengths = np.fromiter(chain([len(texts)], map(len, texts)), "<u4").tobytes()
    return hashlib.sha256(lengths + "".join(texts).encode(errors="surrogatepass")).hexdigest()


@dataclass(frozen=True)
class Settings:
    """Everything but the captions that a score depends on."""

    references: str
    videos: int
    tokenizer: str
    sts_model: str
    options: MetricOptions = field(default_factory=MetricOptions)

    @classmethod
    def of(
        cls,
        references: References,
        tokenizer: str = "dacap",
        sts_model: str = sts.DEFAULT,
        options: MetricOptions | None = None,
    ) -> "Settings":
        if tokenizer not in TOKENIZERS:
            raise UserError(f"There is no tokenizer {tokenizer}. Choose dacap or stanford.")
        # The same references have the same digest in whatever order a file lists them.
        content = []
        for video in sorted(references):
            content += [str(video), str(len(references[video])), *sorted(references[video])]
        return cls(
            digest(content), len(references), tokenizer, sts_model, options or MetricOptions()
        )

    def signature(self, metrics: Iterable[str], version: str = VERSION) -> str:
        details = {
            "bleu": "closest",
            "meteor": "1.5-en-norm",
            "rouge": f"L-beta{rouge.BETA:g}",
            "cider": f"D-sigma{cider.SIGMA:g}",
            "sts": self.sts_model,
        }
        metrics = list(metrics)
        for name in scoring.LEARNED.keys() & metrics:
            details[name] = scoring.details(name, self.options, self.sts_model)
        return "|".join(
            [
                *(f"{metric}:{details[metric]}" for metric in metrics),
                f"tokenizer:{self.tokenizer}",
                f"videos:{self.videos}",
                f"references:{self.references[:12]}",
                f"version:{version}",
            ]
        )
