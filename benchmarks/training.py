"""Training captions a second: dacap's networks against the plain equations in the tests.

Both sides have the same sizes, vocabulary, dropout and optimiser, and take whole steps on real
captions, in turns. The plain side is in fp32. It needs only torch and numpy, and uses a GPU
where there is one.

With --whole, each network is trained with its defaults instead, and captions the test split.
"""

import json
import time
from argparse import ArgumentParser, Namespace
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import torch

from captioning.metrics.evaluator import Evaluator
from captioning.networks.hardware import Hardware
from captioning.networks.models.batches import Corpus
from captioning.networks.models.building import build_network
from captioning.networks.models.network import Network
from captioning.networks.models.packing import FrameTable, Indices
from captioning.networks.models.tagger import References, choose_tags, true_tags
from captioning.networks.models.vocabulary import Vocabulary
from captioning.networks.seeds import Noise
from captioning.networks.settings import MODELS, Settings, choose_settings
from captioning.networks.training.consensus import consensus_weights
from captioning.networks.training.examples import Examples
from captioning.networks.training.loss import Draws
from captioning.networks.training.run import Training
from captioning.networks.training.selection import TRIED_BEAM
from captioning.networks.training.step import MOMENTUM, Learner
from tests.captioning.networks.plain import PLAIN, pad

PADDED_TO = {"s2vt": 28, "scn": 20}
SIZES = {
    "s2vt": {"hidden_size": 512, "word_size": 500},
    "scn": {"hidden_size": 512, "factor_size": 512, "word_size": 300},
}
# As on the plain side: features as they are, no averaging, no sampling.
BOTH = {"batch_size": 64, "condensed_size": 0, "averaging": 0, "sampling": "teacher"}
FAST_STEPS_A_TURN = 4
# So many videos are captioned one at a time.
ALONE = 100

Step = Callable[[Indices], object]


def read_split(folder: Path, split: str) -> Examples:
    listed = json.loads((folder / "references.json").read_bytes())
    references = defaultdict(list)
    for sentence in listed["sentences"]:
        references[sentence["video_id"]].append(sentence["caption"])
    videos = [video["video_id"] for video in listed["videos"] if video["split"] == split]
    with np.load(folder / "features.npz") as features:
        return Examples({v: references[v] for v in videos}, {v: features[v] for v in videos})


def baseline(network: Network, corpus: Corpus, settings: Settings, device: torch.device) -> Step:
    plain = PLAIN[settings.model](network)
    rng, noise, rate = np.random.default_rng(0), Noise(device, 0), settings.learning_rate
    optimiser = (
        torch.optim.Adam(plain.parameters(), rate)
        if settings.optimiser == "adam"
        else torch.optim.SGD(plain.parameters(), rate, MOMENTUM)
    )

    def step(captions: Indices) -> None:
        batch = corpus.batch(captions, rng)
        padded = pad(batch, Draws.of(batch, settings, noise), PADDED_TO[settings.model])
        plain.loss(padded, settings.beta).backward()
        if settings.clip:
            torch.nn.utils.clip_grad_norm_(plain.parameters(), settings.clip)
        optimiser.step()
        optimiser.zero_grad()

    return step


def measure(
    settings: Settings, frames: list[torch.Tensor], references: References, options: Namespace
) -> None:
    hardware = Hardware.best(bf16=not options.fp32)
    vocabulary = Vocabulary.fit((words for video in references for words in video), min_count=2)
    network = build_network(settings, frames[0].shape[1], len(vocabulary)).to(hardware.device)
    if settings.model == "scn":
        # The true tags stand in for a trained tagger's: a step takes as long with either.
        tags = true_tags(references, choose_tags(references, settings.tags))
        frames = list(torch.cat([torch.stack(frames).mean(1), tags], 1)[:, None])
    most = PADDED_TO[settings.model] - 1
    corpus = Corpus(
        FrameTable([each.to(hardware.device) for each in frames]),
        [[vocabulary.encode(words, most) for words in video] for video in references],
        settings.beta,
    )
    rng = np.random.default_rng(0)
    learner = Learner(network, settings, len(corpus), hardware)

    def fast(captions: Indices) -> None:
        learner.learn(corpus.batch(captions, rng), 0)

    def clock() -> float:
        if hardware.device.type == "cuda":
            torch.cuda.synchronize()
        return time.process_time() if options.cpu_time else time.perf_counter()

    usual = choose_settings(settings.model)
    together, weights = usual.references_together, consensus_weights(references, usual.consensus)
    plain = baseline(network, corpus, settings, hardware.device)
    sides = {
        f"plain, padded to {most + 1}": (plain, 1, together, None),
        "dacap, dealt as by default": (fast, FAST_STEPS_A_TURN, together, weights),
        "dacap, every reference once": (fast, FAST_STEPS_A_TURN, together, None),
        "dacap, once and each apart": (fast, FAST_STEPS_A_TURN, 1, None),
    }
    deals = [iter(corpus.shuffle(rng, settings.batch_size, *side[2:])) for side in sides.values()]
    seconds = np.zeros((options.turns + 1, len(sides)))
    for turn in seconds:
        for side, (step, steps, _, _) in enumerate(sides.values()):
            started = clock()
            for _ in range(steps):
                step(next(deals[side]))
            turn[side] = (clock() - started) / steps
    rates = settings.batch_size / seconds[1:].mean(0)  # the first turn warms up
    print(
        f"{settings.model.upper()}, hidden {settings.hidden_size}, batch {settings.batch_size}, "
        f"{len(vocabulary):,} words"
    )
    for name, rate in zip(sides, rates, strict=True):
        print(f"  {name:30}{rate:8,.0f} captions/s {rate / rates[0]:5.1f} times")


def whole_run(settings: Settings, train: Examples, validate: Examples, test: Examples) -> None:
    started = time.perf_counter()
    model = Training(settings, train, validate).run()
    print(f"{settings.model.upper()} trains in {time.perf_counter() - started:.0f} s")
    print(f"  {model.record['notes'][-1]}")
    for beam in 1, TRIED_BEAM:
        cider = Evaluator(test.references, ["cider"]).score(model.caption(test.features, beam))
        started = time.perf_counter()
        model.caption(test.features, beam)
        batched, started = len(test.videos) / (time.perf_counter() - started), time.perf_counter()
        for video in test.videos[:ALONE]:
            model.caption({video: test.features[video]}, beam)
        alone = len(test.videos[:ALONE]) / (time.perf_counter() - started)
        print(
            f"  beam {beam}: test CIDEr {100 * (cider.corpus['CIDEr'] or 0):.1f}, "
            f"{alone:,.0f} captions/s alone, {batched:,.0f} batched"
        )


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=Path("../shared/data"))
    parser.add_argument("--model", choices=MODELS)
    parser.add_argument("--paper", action="store_true", help="the papers' sizes and optimisers")
    parser.add_argument("--fp32", action="store_true", help="no bf16 on dacap's side either")
    parser.add_argument("--whole", action="store_true", help="whole runs, and decoding")
    parser.add_argument("--turns", type=int, default=5, choices=range(1, 201), metavar="N")
    parser.add_argument("--cpu-time", action="store_true", help="for one thread on a busy machine")
    options = parser.parse_args()
    if options.cpu_time:
        torch.set_num_threads(1)
    read = partial(read_split, options.data / "msrvtt")
    train = read("train")
    hardware = Hardware.best(bf16=not options.fp32)
    print(f"{hardware}, {torch.get_num_threads()} threads, torch {torch.__version__}")
    for model in [options.model] if options.model else MODELS:
        preset, sizes = ("paper", {}) if options.paper else ("laptop", BOTH | SIZES[model])
        if options.whole:
            settings = choose_settings(model, preset, {"meteor": False, "bf16": not options.fp32})
            whole_run(settings, train, read("validate"), read("test"))
        else:
            measure(choose_settings(model, preset, sizes), train.frames(), train.sentences, options)


if __name__ == "__main__":
    main()
