"""The semantic compositional network of Chen et al. (2020), equations 5 to 9.

Each gate z adds up three terms of one form, from the word x, the video v and the last output h:

    x̂_z = W_zc ((W_za x) ⊙ (W_zb s))        s: the tagger's probabilities

The tag factors W_zb s and the whole video term are the same at every word, so they are worked
out once for each video and carried in the state.
"""

import torch
from torch import Tensor, nn

from captioning.networks.models.batches import Batch
from captioning.networks.models.network import Network, State, gate_bias, matrix
from captioning.networks.models.packing import Clips, take
from captioning.networks.models.recurrence import lstm_step, mix_gates, run_lstm
from captioning.networks.models.tagger import Tagger
from captioning.networks.models.vocabulary import START
from captioning.networks.settings import Settings


class SemanticTerm(nn.Module):
    """One line of equation 5, for all four gates. The matrices have the paper's letters."""

    def __init__(self, size: int, settings: Settings) -> None:
        super().__init__()
        self.a = matrix(size, 4 * settings.factor_size)
        self.b = matrix(settings.tags, 4 * settings.factor_size)
        self.c = matrix(4, settings.factor_size, settings.hidden_size)

    def forward(self, values: Tensor, tag_factors: Tensor) -> Tensor:
        return mix_gates((values @ self.a) * tag_factors, self.c)


class SCN(Network):
    def __init__(self, settings: Settings, feature_size: int, words: int) -> None:
        super().__init__(settings, feature_size, words)
        self.tagger = Tagger(self.frame_size, settings.tagger_size, settings.tags)
        self.tagger.requires_grad_(False)
        self.first_input = matrix(self.frame_size, settings.word_size)
        self.word_term = SemanticTerm(settings.word_size, settings)
        self.video_term = SemanticTerm(self.frame_size, settings)
        self.hidden_term = SemanticTerm(settings.hidden_size, settings)
        self.bias = gate_bias(settings.hidden_size, forget=0.0)
        self.to_word_space = matrix(settings.hidden_size, settings.word_size)

    @torch.no_grad()
    def centre_tag_factors(self, tags_per_video: float) -> None:
        """Start with factors near 1. The cell then begins as a plain LSTM, and learns as fast."""
        for term in (self.word_term, self.video_term, self.hidden_term):
            term.b.add_(1 / tags_per_video)

    def pooled(self, frames: Tensor) -> Tensor:
        return self.condensed(frames).mean(0, keepdim=True)

    def prepare(self, frames: Tensor) -> Tensor:
        video = self.pooled(frames)
        return torch.cat([video, self.tagger(video).sigmoid()], 1)

    def encode(self, frames: Tensor, clips: Clips) -> State:
        # With one step for each video, the packed rows are already in the videos' order.
        video, tags = frames.tensor_split([self.frame_size], 1)
        return (
            self.bias.new_zeros(len(video), 2 * self.hidden_size),
            tags @ self.hidden_term.b,
            video @ self.first_input,
            tags @ self.word_term.b,
            self.video_term(video, tags @ self.video_term.b) + self.bias,
        )

    def step(self, words: Tensor, state: State, mask: Tensor | float = 1) -> tuple[Tensor, State]:
        lstm, hidden_factors, *fixed = state
        gates = self._from_inputs(words, mask, *fixed)
        lstm = lstm_step(gates + self.hidden_term(self.outputs(lstm), hidden_factors), lstm)
        return self.outputs(lstm), (lstm, hidden_factors, *fixed)

    def unroll(self, words: Tensor, state: State, mask: Tensor, batch: Batch) -> Tensor:
        first, hidden_factors, *fixed = state
        gates = self._from_inputs(words, mask, *(take(part, batch.input_video) for part in fixed))
        scale, term = take(hidden_factors, batch.video), self.hidden_term
        states = run_lstm(take(gates, batch.input), batch.steps, term.a, first, scale, term.c)
        return self.outputs(states)

    def read_out(self, outputs: Tensor) -> tuple[Tensor, Tensor]:
        return outputs @ self.to_word_space, self.word_vectors

    def _from_inputs(self, words: Tensor, mask: Tensor | float, *fixed: Tensor) -> Tensor:
        first_input, word_factors, video_gates = fixed
        vectors = torch.where(words[:, None] == START, first_input, take(self.word_vectors, words))
        gates: Tensor = self.word_term(vectors * mask, word_factors)
        return gates + video_gates
