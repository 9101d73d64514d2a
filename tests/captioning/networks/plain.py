"""Each paper's equations, step by step on padded batches, with gradients left to autograd.

The fast networks must match these, and benchmarks/training.py times them as its baseline.
They copy a fast network's weights; `gradients` gives their gradients under its names.
"""

from dataclasses import dataclass

import torch
from torch import nn
from torch.nn import functional

from captioning.networks.models.vocabulary import END, START

GATES = "oifc"


@dataclass
class Padded:
    """A row for each caption."""

    frames: torch.Tensor  # (captions, frames, size), dropout applied
    frame_counts: torch.Tensor
    targets: torch.Tensor  # (captions, steps)
    lengths: torch.Tensor
    sampled: torch.Tensor | None  # (captions, steps): is the next input the network's own word?
    word_mask: torch.Tensor
    output_mask: torch.Tensor
    quantiles: torch.Tensor  # (captions, steps)


def pad(batch, draws, steps=None):
    """The same captions, videos and random draws as a packed batch."""
    lessons, device = batch.lessons, batch.input.device
    steps = steps or len(batch.steps.sizes)

    def by_step(rows, fill):
        return torch.tensor([[*row, *[fill] * steps][:steps] for row in rows], device=device)

    rows = batch.clips.frames() * draws.features[batch.clips.video]
    owners = [lesson.video for lesson in lessons]
    videos = [rows[batch.clips.video == video] for video in owners]
    return Padded(
        frames=nn.utils.rnn.pad_sequence(videos, batch_first=True),
        frame_counts=torch.tensor([len(frames) for frames in videos], device=device),
        targets=by_step([lesson.words for lesson in lessons], END),
        lengths=torch.tensor([len(lesson.words) for lesson in lessons], device=device),
        sampled=by_step([lesson.sampled for lesson in lessons], False) if batch.samples else None,
        word_mask=draws.words[owners],
        output_mask=draws.outputs[owners],
        quantiles=functional.pad(draws.quantiles.T, (0, steps - len(draws.quantiles))),
    )


class Plain(nn.Module):
    def __init__(self, network):
        super().__init__()
        self.hidden_size = network.hidden_size
        self.names = []
        self.weights = nn.ParameterDict()
        for name, weight in network.named_parameters():
            if not name.startswith("tagger"):
                self.names.append(name)
                for key, part in self.parts(name, weight.detach()).items():
                    self.weights[key] = nn.Parameter(part.clone(), weight.requires_grad)

    def parts(self, name, weight):
        return {name: weight}

    def loss(self, padded, beta, strategy="teacher"):
        """Chen's equation 13, over the batch size, and algorithm 2."""
        state = self.start(padded.frames, padded.frame_counts)
        words = torch.full_like(padded.lengths, START)
        total = 0
        for t, target in enumerate(padded.targets.T):
            output, state = self.step(words, state, padded.word_mask)
            log_p = self.logits(output * padded.output_mask).log_softmax(1)
            total = total + functional.nll_loss(log_p, target, reduction="none") * (
                t < padded.lengths
            )
            words = target
            if padded.sampled is not None:
                if strategy == "argmax":
                    own = log_p.argmax(1)
                else:
                    below = log_p.detach().exp().cumsum(1)
                    own = (below < padded.quantiles[:, t, None] * below[:, -1:]).sum(1)
                words = torch.where(padded.sampled[:, t], own, target)
        return (total / padded.lengths.to(total.dtype) ** beta).mean()


def lstm(sums, c):
    o, i, f, candidate = sums
    c = torch.sigmoid(f) * c + torch.sigmoid(i) * torch.tanh(candidate)
    return torch.sigmoid(o) * torch.tanh(c), c


class PlainS2VT(Plain):
    """Smeaton et al., section 3.2: two stacked LSTMs, each padded while it has no input."""

    def stack(self, frame, word, state):
        w = self.weights
        h1, c1, h2, c2 = state
        sums = frame @ w["lower_input"] + h1 @ w["lower_recurrent"] + w["lower_bias"]
        h1, c1 = lstm(sums.chunk(4, 1), c1)
        sums = h1 @ w["upper_input"] + word @ w["upper_word"] + h2 @ w["upper_recurrent"]
        h2, c2 = lstm((sums + w["upper_bias"]).chunk(4, 1), c2)
        return h1, c1, h2, c2

    def start(self, frames, counts):
        state = (frames.new_zeros(len(frames), self.hidden_size),) * 4
        for t, frame in enumerate(frames.unbind(1)):
            x = frame @ self.weights["frame_projection"]
            after = self.stack(x, torch.zeros_like(x), state)
            running = (t < counts)[:, None]
            state = [torch.where(running, *pair) for pair in zip(after, state, strict=True)]
        return state

    def step(self, words, state, mask=1):
        x = functional.embedding(words, self.weights["word_vectors"]) * mask
        state = self.stack(torch.zeros_like(x), x, state)
        return state[2], state

    def logits(self, h):
        return functional.linear(h, self.weights["output"], self.weights["word_bias"])

    def gradients(self):
        return {name: self.weights[name].grad for name in self.names}


class PlainSCN(Plain):
    """Chen et al., equations 5 to 9, with a matrix for each letter and gate."""

    def __init__(self, network):
        super().__init__(network)
        self.feature_size = network.frame_size

    def parts(self, name, weight):
        if "_term" not in name and name != "bias":
            return {name: weight}
        per_gate = weight if name.endswith(".c") else weight.chunk(4, -1)
        key = name.replace(".", "_")
        return {f"{key}_{z}": part.contiguous() for z, part in zip(GATES, per_gate, strict=True)}

    def start(self, frames, counts):
        v, s = frames[:, 0, : self.feature_size], frames[:, 0, self.feature_size :]
        zeros = frames.new_zeros(len(frames), self.hidden_size)
        return zeros, zeros, v, s, v @ self.weights["first_input"]

    def step(self, words, state, mask=1):
        w = self.weights
        h, c, v, s, first = state
        x = functional.embedding(words, w["word_vectors"])
        x = torch.where(words[:, None] == START, first, x) * mask

        def hat(term, value, z):
            a, b, c = (w[f"{term}_term_{letter}_{z}"] for letter in "abc")
            return ((value @ a) * (s @ b)) @ c

        sums = [
            hat("word", x, z) + hat("hidden", h, z) + hat("video", v, z) + w[f"bias_{z}"]
            for z in GATES
        ]
        h, c = lstm(sums, c)
        return h, (h, c, v, s, first)

    def logits(self, h):
        w = self.weights
        return functional.linear(h @ w["to_word_space"], w["word_vectors"], w["word_bias"])

    def gradients(self):
        found = {}
        for name in self.names:
            if name in self.weights:
                found[name] = self.weights[name].grad
            else:
                parts = [self.weights[f"{name.replace('.', '_')}_{z}"].grad for z in GATES]
                found[name] = torch.stack(parts) if name.endswith(".c") else torch.cat(parts, -1)
        return found


PLAIN = {"s2vt": PlainS2VT, "scn": PlainSCN}
