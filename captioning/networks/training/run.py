"""A training run, which can be saved after any step and resumed to the same result."""

import hashlib
import json
import math
from collections import defaultdict
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import safe_open
from safetensors.torch import save_file
from torch import Tensor

from captioning.errors import UserError, count
from captioning.metrics.evaluator import Evaluator
from captioning.metrics.scores import OVERALL_OF, Scores
from captioning.networks.hardware import Hardware
from captioning.networks.models.batches import Corpus
from captioning.networks.models.captioner import Model
from captioning.networks.models.scn import SCN
from captioning.networks.models.tagger import mean_average_precision, true_tags
from captioning.networks.settings import OFF_IF_ABSENT, Settings, choose_settings
from captioning.networks.training.condensing import fit_condenser, why_not_condensed, word_shares
from captioning.networks.training.consensus import consensus_weights
from captioning.networks.training.examples import Examples, untrained_model
from captioning.networks.training.loss import mean_loss
from captioning.networks.training.selection import (
    TRIED_BEAM,
    advice_on_beam,
    best_epoch,
    contenders,
    shared_metrics,
    with_overall,
)
from captioning.networks.training.step import Learner, sampling_chance
from captioning.support.progress import Progress, silent


class Training:
    """Making one checks all the input. `run` does the work."""

    def __init__(
        self,
        settings: Settings,
        train: Examples,
        validate: Examples,
        word_vectors: Path | None = None,
        hardware: Hardware | None = None,
    ) -> None:
        self.train, self.validate = train, validate
        self.hardware = hardware or Hardware.best(settings.bf16)
        self.model = untrained_model(settings, train, word_vectors)
        asked, settings = settings, self.model.settings
        self.settings = settings
        self.network = self.model.network.to(self.hardware.device)
        # CIDEr, a part of Overall, is undefined for one video.
        self.validates = len(validate.videos) > 1
        if self.validates:
            self.model.prepare(validate.features, validate.videos)

        self.model.record["data"] = {"train": train.summary(), "validate": validate.summary()}
        chosen = {k: v for k, v in asdict(settings).items() if v or k not in OFF_IF_ABSENT}
        recipe = json.dumps([chosen, self.model.record], sort_keys=True)
        self.fingerprint = hashlib.sha256(recipe.encode()).hexdigest()

        self.epoch_steps = math.ceil(sum(map(len, train.sentences)) / settings.batch_size)
        self.steps = max(settings.epochs * self.epoch_steps, settings.steps)
        self.epochs = math.ceil(self.steps / self.epoch_steps)
        self.learner = Learner(self.network, settings, self.steps, self.hardware)

        self.step = 0
        self.curves: list[dict[str, Any]] = []
        self.tagger_map: float | None = None
        self.notes = self._first_notes(asked)
        self._epoch_loss = torch.zeros((), device=self.hardware.device)
        self._contenders: dict[int, dict[str, Tensor]] = {}

    def run(self, progress: Progress = silent, pause: Callable[[], None] = lambda: None) -> Model:
        """Train to the end. `pause` is called after each step, when it is safe to `save`."""
        if self.settings.condensed_size and not self.step:
            self._fit_condenser(progress)
        if isinstance(self.network, SCN) and not self.step:
            self._fit_tagger(self.network, progress)
        corpus = self.train.corpus(self.model)
        weights = consensus_weights(self.train.sentences, self.settings.consensus)
        held_out = self.validate.corpus(self.model) if self.validates else None
        metrics = ["bleu", "rouge", "cider", *["meteor"] * self.settings.meteor]
        with Evaluator(self.validate.references, metrics) if held_out else nullcontext() as judge:
            while self.step < self.steps:
                epoch = len(self.curves) + 1
                stage = self._stage(epoch)
                done = self.step % self.epoch_steps
                last = min(self.steps, epoch * self.epoch_steps)
                rng = np.random.default_rng([self.settings.seed, epoch])
                deals = corpus.shuffle(
                    rng, self.settings.batch_size, self.settings.references_together, weights
                )
                chance = sampling_chance(self.settings, epoch, self.epochs)
                # The whole epoch goes to the device now, so that no step waits for a copy.
                batches = [corpus.batch(captions, rng, chance) for captions in deals]
                for batch in batches[done : done + last - self.step]:
                    self._epoch_loss += self.learner.learn(batch, self.step)
                    self.step += 1
                    if self.step == last:
                        with self.learner.average.in_use():
                            self._end_epoch(epoch, held_out, judge)
                    pause()
                    progress(stage, self.step, self.steps)
            best = best_epoch(self.curves)
            self.network.load_state_dict(self._contenders[best])
            if judge:
                with_beam = self._validation_scores(judge, TRIED_BEAM).corpus
                self.notes.append(advice_on_beam(self.curves[best - 1], with_beam))
        return self._model_of(best)

    def save(self, path: Path) -> None:
        """One safetensors file, with the rest of the state as JSON in its header."""
        groups = {
            "network": self.network.state_dict(),
            "optimiser": self.learner.moments(),
            "average": self.learner.average.means,
            "run": {"loss": self._epoch_loss},
            **{str(epoch): weights for epoch, weights in self._contenders.items()},
        }
        tensors = {f"{group}/{k}": v for group, each in groups.items() for k, v in each.items()}
        state = [self.step, self.curves, self.tagger_map, self.notes]
        save_file(tensors, path, {"state": json.dumps(state)})

    def restore(self, path: Path) -> None:
        groups: dict[str, dict[str, Tensor]] = defaultdict(dict)
        with safe_open(path, "pt") as file:
            for key in file.keys():  # noqa: SIM118 (not a dict)
                group, name = key.split("/")
                groups[group][name] = file.get_tensor(key).clone()
            state = json.loads(file.metadata()["state"])
        self.step, self.curves, self.tagger_map, self.notes = state
        self.network.load_state_dict(groups.pop("network"))
        self.learner.restore(groups.pop("optimiser", {}))
        self.learner.average.restore(groups.pop("average", {}))
        self._epoch_loss.copy_(groups.pop("run")["loss"])
        self._contenders = {int(epoch): weights for epoch, weights in groups.items()}

    def _first_notes(self, asked: Settings) -> list[str]:
        notes = []
        usual = choose_settings(asked.model, asked.preset)
        # Explain why condensing was skipped only if the user, and not the preset, asked for it.
        if asked.condensed_size not in (0, usual.condensed_size) and (
            cause := why_not_condensed(asked, self.train.sentences, len(self.network.centre))
        ):
            notes.append(f"The features are not condensed: {cause}.")
        if not self.validates:
            notes.append(
                f"The validate split has {count(len(self.validate.videos), 'video')} with "
                "references, too few to compare epochs, so the last epoch is kept."
            )
        elif not self.settings.meteor:
            notes.append("The epoch is chosen by Overall without METEOR, which is switched off.")
        if vectors := self.model.record.get("word_vectors"):
            notes.append(
                f"{vectors['file']} has vectors for {vectors['words']:,} of the vocabulary's "
                f"{len(self.model.vocabulary):,} entries. The others get random ones."
            )
        elif (self.settings.model, self.settings.preset) == ("scn", "paper"):
            notes.append("The paper's word vectors are pretrained. Given none, these are learned.")
        return notes

    def _stage(self, epoch: int) -> str:
        cider = self.curves[-1].get("CIDEr") if self.curves else None
        so_far = "" if cider is None else f" (validation CIDEr {100 * cider:.1f})"
        return f"Training, epoch {epoch} of {self.epochs}{so_far}"

    def _fit_condenser(self, progress: Progress) -> None:
        progress("Condensing the features", 0, 1)
        videos = torch.stack([self.network.standardised(f).mean(0) for f in self.train.frames()])
        shares, size = word_shares(self.train.sentences), self.settings.condensed_size
        self.network.condenser = fit_condenser(videos.cpu(), shares, size).to(videos.device)
        progress("Condensing the features", 1, 1)

    def _fit_tagger(self, network: SCN, progress: Progress) -> None:
        def pooled(examples: Examples) -> Tensor:
            return torch.cat([network.pooled(frames) for frames in examples.frames()])

        videos = pooled(self.train)
        truth = true_tags(self.train.sentences, self.model.tags).to(videos.device)
        network.tagger.fit(videos, truth, self.settings.tagger_epochs, self.settings.seed, progress)
        network.centre_tag_factors(float(truth.sum(1).mean()))
        if self.validates:
            self.tagger_map = mean_average_precision(
                network.tagger(pooled(self.validate)).cpu().numpy(),
                true_tags(self.validate.sentences, self.model.tags).numpy(),
            )

    def _end_epoch(self, epoch: int, held_out: Corpus | None, judge: Evaluator | None) -> None:
        loss = float(self._epoch_loss) / (self.step - (epoch - 1) * self.epoch_steps)
        self._epoch_loss.zero_()
        weights = {name: w.to("cpu", copy=True) for name, w in self.network.state_dict().items()}
        if not (math.isfinite(loss) and all(w.isfinite().all() for w in weights.values())):
            raise UserError(f"Training diverged in epoch {epoch}. Lower learning_rate.")
        row: dict[str, Any] = {"epoch": epoch, "step": self.step, "loss": loss}
        if held_out and judge:
            calm = replace(self.settings, feature_dropout=0, word_dropout=0, output_dropout=0)
            row["validation_loss"] = mean_loss(self.network, held_out, calm, self.hardware)
            scores = self._validation_scores(judge)
            row |= {name: scores.corpus.get(name) for name in (*OVERALL_OF, "length")}
            had_meteor = "METEOR" in shared_metrics(self.curves)
            if had_meteor and (cause := scores.unavailable.get("METEOR")):
                self.notes.append(f"The epoch is chosen by Overall without METEOR ({cause}).")
        self.curves = with_overall([*self.curves, row])
        self._contenders[epoch] = weights
        kept = contenders(self.curves, self._contenders)
        self._contenders = {epoch: self._contenders[epoch] for epoch in kept}

    def _validation_scores(self, judge: Evaluator, beam: int = 1) -> Scores:
        features = {video: self.validate.features[video] for video in self.validate.videos}
        return judge.score(self.model.caption(features, beam))

    def _model_of(self, best: int) -> Model:
        self.model.record |= {
            "fingerprint": self.fingerprint,
            "hardware": str(self.hardware),
            "best_epoch": best,
            "tagger_map": self.tagger_map,
            "notes": self.notes,
            "curves": self.curves,
        }
        return self.model
