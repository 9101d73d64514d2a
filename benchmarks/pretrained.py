"""Captions a second for each pretrained model: batched, against one at a time.

Decoding the videos counts, and loading the weights does not. Each side runs once before it is
timed. With --random-weights, only each model's configuration and tokenizer are read, for a machine
that cannot download the weights. Every caption then runs to the limit on tokens.
"""

import json
import shutil
import tempfile
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import torch
import transformers
from huggingface_hub import snapshot_download

from captioning.metrics import sts
from captioning.metrics.learned.facts import Facts
from captioning.metrics.learned.match import Match
from captioning.metrics.learned.options import Case, MetricOptions
from captioning.metrics.learned.wmd import Wmd
from captioning.networks.hardware import Hardware
from captioning.networks.pretrained import is_folder, loading
from captioning.prompted.local import LocalModel
from captioning.prompted.settings import Ask, Prompting
from captioning.video.footage import Footage

MODELS = {
    "caption": "HuggingFaceTB/SmolVLM2-256M-Video-Instruct",
    "match": MetricOptions.match_model,
    "facts": MetricOptions.facts_model,
    "wmd": sts.DEFAULT,
}
REFERENCES = 5

Work = Callable[[], object]


def with_random_weights(name: str, folder: Path) -> str:
    small = ["*.json", "*.txt", "*.model", "*.jinja"]
    source = name if is_folder(name) else snapshot_download(name, allow_patterns=small)
    shutil.copytree(source, folder, ignore=shutil.ignore_patterns("*.safetensors", "*.bin"))
    with loading(name):
        config = transformers.AutoConfig.from_pretrained(folder)
        getattr(transformers, config.architectures[0])(config).save_pretrained(folder)
    return str(folder)


def captioning(name: str, cases: list[Case], options: Namespace) -> tuple[Work, Work]:
    prompting = Prompting(name, frames=options.frames, max_tokens=options.tokens)
    model, asks = LocalModel(prompting), [Ask(prompting.prompt, case.footage) for case in cases]

    def run(at_once: int) -> None:
        model.prompting = replace(prompting, at_once=at_once)
        model.ask(asks, lambda ask, reply: None, lambda: None)

    return lambda: run(1), lambda: run(options.at_once)


def scoring(metric: str, name: str, cases: list[Case]) -> tuple[Work, Work]:
    if metric == "wmd":
        # A new one for each run, as it keeps its words' vectors.
        return lambda: list(map(Wmd(name).score, zip(cases))), lambda: Wmd(name).score(cases)
    scorer = Match(name) if metric == "match" else Facts(name)
    return lambda: [scorer.score([case]) for case in cases], lambda: scorer.score(cases)


def seconds_of(work: Work, options: Namespace) -> float:
    clock = time.process_time if options.cpu_time else time.perf_counter
    if not options.cold:
        work()
    started = clock()
    work()
    return clock() - started


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("data", nargs="?", type=Path, default=Path("../shared/data"))
    add("--only", nargs="+", choices=MODELS, default=list(MODELS))
    for part, name in MODELS.items():
        add(f"--{part}-model", default=name)
    add("--videos", type=int, default=24, help="for a metric, each has four captions")
    add("--frames", type=int, default=Prompting.frames)
    add("--tokens", type=int, default=32)
    add("--at-once", type=int, default=Prompting.at_once)
    add("--random-weights", action="store_true")
    add("--cold", action="store_true", help="no run before the timed one")
    add("--cpu-time", action="store_true", help="for one thread on a busy machine")
    options = parser.parse_args()
    if options.cpu_time:
        torch.set_num_threads(1)
    texts = json.loads((options.data / "clips-references.json").read_bytes())
    cases = [
        Case(caption, tuple(texts[path.name][-REFERENCES:]), Footage.of(path))
        for path in sorted((options.data / "clips").iterdir())[: options.videos]
        for caption in texts[path.name][:4]
    ]
    print(f"{Hardware.best()}, {torch.get_num_threads()} threads, torch {torch.__version__}")
    for part in options.only:
        with tempfile.TemporaryDirectory() as scratch:
            name = given = getattr(options, f"{part}_model")
            if options.random_weights:
                name = with_random_weights(given, Path(scratch) / "model")
            own = cases[::4] if part == "caption" else cases
            sides = (
                captioning(name, own, options) if part == "caption" else scoring(part, name, own)
            )
            alone, batched = (len(own) / seconds_of(side, options) for side in sides)
        print(
            f"{part:8}{given:48}{alone:8.2f} captions/s alone {batched:8.2f} batched "
            f"{batched / alone:5.1f} times"
        )


if __name__ == "__main__":
    main()
