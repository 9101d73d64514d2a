"""A description's statements against the references', by entailment, after AutoDQ (Wang et al.
2024). AutoDQ has a language model list the events. Here a statement is a sentence.

    precision = mean, over the caption's statements, of the chance that some reference entails it
    recall    = mean, over each reference's statements, of the chance that the caption entails it

A statement is held against each of a text's sentences, and against each two neighbours, for what
it takes two to say. The best counts, and nothing is cut off. Longer passages would be cut anew when
a text is shortened, and by that chance alone its recall could rise.
"""

from collections.abc import Sequence
from functools import cache
from itertools import product

import numpy as np

from captioning.metrics.learned.options import Case
from captioning.metrics.learned.sentences import passages, pieces, sentences
from captioning.networks.pretrained import load_whole, loading

COLUMNS = ("Facts-P", "Facts-R", "Facts-F")
# Entailment models learned from short premises, and overlook things in long ones.
PASSAGE_TOKENS = 128
DETAILS = f"sentences-and-pairs{PASSAGE_TOKENS}"
TOKENS_PER_BATCH = {"cpu": 2048, "cuda": 32768}

# A premise, and what may follow from it.
Pair = tuple[str, str]


class Facts:
    def __init__(self, model: str, tokens_per_batch: int | None = None) -> None:
        from transformers import AutoModelForSequenceClassification, AutoTokenizer

        with loading(f"model {model}"):
            self.network = load_whole(AutoModelForSequenceClassification, model)
            self._tokenizer = AutoTokenizer.from_pretrained(model, trust_remote_code=False)
            labels = {name.lower(): n for n, name in self.network.config.id2label.items()}
            if "entailment" not in labels:
                raise ValueError("none of its labels is “entailment”.")
        self._entailment = labels["entailment"]
        self.tokens_per_batch = tokens_per_batch or TOKENS_PER_BATCH.get(
            self.network.device.type, TOKENS_PER_BATCH["cpu"]
        )

    def score(self, cases: Sequence[Case]) -> list[list[float]]:
        statements = cache(self._statements)
        premises = cache(lambda text: {*statements(text), *passages(statements(text), self._fits)})
        pairs: set[Pair] = set()
        for caption, references, _ in cases:
            for reference in references:
                pairs.update(product(premises(reference), statements(caption)))
                pairs.update(product(premises(caption), statements(reference)))
        chance = self._chances(sorted(pairs))

        def supported(text: str, sources: Sequence[str]) -> float:
            given = [premise for source in sources for premise in premises(source)]
            best = [max((chance[p, one] for p in given), default=0) for one in statements(text)]
            return float(np.mean(best or [0]))

        rows = []
        for caption, references, _ in cases:
            precision = supported(caption, references)
            recall = float(np.mean([supported(one, [caption]) for one in references]))
            rows.append([precision, recall, 2 * precision * recall / (precision + recall or 1)])
        return rows

    def _fits(self, text: str) -> bool:
        return len(self._tokenizer(text, verbose=False)["input_ids"]) <= PASSAGE_TOKENS

    def _statements(self, text: str) -> list[str]:
        # Systems differ in capitals and full stops, which are no facts.
        whole = (one[0].upper() + one[1:].rstrip(" .") + "." for one in sentences(text))
        return list(dict.fromkeys(part for one in whole for part in pieces(one, self._fits)))

    def _chances(self, pairs: list[Pair]) -> dict[Pair, float]:
        import torch

        if not pairs:
            return {}
        # A caption may hold "</s>", which is then text like any other.
        encoded = self._tokenizer(*map(list, zip(*pairs, strict=True)), split_special_tokens=True)
        lengths = np.array([len(tokens) for tokens in encoded["input_ids"]])
        waiting, order, chances = np.argsort(-lengths, kind="stable"), [], []
        while len(waiting):
            size = max(self.tokens_per_batch // lengths[waiting[0]], 1)
            batch, waiting = waiting[:size], waiting[size:]
            # In bf16 a CPU compiles a kernel for each new shape, so the lengths are kept few.
            inputs = self._tokenizer.pad(
                {name: [rows[n] for n in batch] for name, rows in encoded.items()},
                pad_to_multiple_of=4,
            )
            tensors = {
                name: torch.from_numpy(np.array(rows)).to(self.network.device)
                for name, rows in inputs.items()
            }
            with torch.inference_mode():
                logits = self.network(**tensors).logits
            order += [pairs[n] for n in batch]
            chances.append(logits.float().softmax(1)[:, self._entailment])
        return dict(zip(order, torch.cat(chances).tolist(), strict=True))
