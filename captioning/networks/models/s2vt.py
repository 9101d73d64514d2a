"""S2VT (Venugopalan et al. 2015), as Smeaton et al. (2019, section 3.2) describe it.

    lower_t = LSTM([frame_t P]),         frames first, then zeros
    upper_t = LSTM([lower_t, word_t-1]),  zeros first, then <start> and the words

The lower LSTM never sees a word, so it runs once for all the captions of a video.
"""

import torch
from torch import Tensor, nn

from captioning.networks.models.batches import Batch
from captioning.networks.models.network import Network, State, gate_bias, matrix
from captioning.networks.models.packing import Clips, take, with_filler
from captioning.networks.models.recurrence import lstm_step, run_lstm
from captioning.networks.settings import Settings


class S2VT(Network):
    def __init__(self, settings: Settings, feature_size: int, words: int) -> None:
        super().__init__(settings, feature_size, words)
        hidden, projected = settings.hidden_size, settings.word_size
        self.frame_projection = matrix(self.frame_size, projected)
        self.lower_input = matrix(projected, 4 * hidden)
        self.lower_recurrent = matrix(hidden, 4 * hidden)
        # This cell has to hold the video until the last word, so its forget bias starts high.
        self.lower_bias = gate_bias(hidden, forget=3.0)
        self.upper_input = matrix(hidden, 4 * hidden)
        self.upper_word = matrix(projected, 4 * hidden)
        self.upper_recurrent = matrix(hidden, 4 * hidden)
        self.upper_bias = gate_bias(hidden, forget=0.0)
        self.output = nn.Parameter(torch.randn(words, hidden) * hidden**-0.5)

    def prepare(self, frames: Tensor) -> Tensor:
        return self.condensed(frames)

    def encode(self, frames: Tensor, clips: Clips) -> State:
        gates = torch.addmm(self.lower_bias, frames @ self.frame_projection, self.lower_input)
        lower = run_lstm(gates, clips.steps, self.lower_recurrent)
        upper = run_lstm(self._from_below(lower), clips.steps, self.upper_recurrent)
        return take(lower, clips.last), take(upper, clips.last)

    def step(self, words: Tensor, state: State, mask: Tensor | float = 1) -> tuple[Tensor, State]:
        lower, upper = state
        lower = lstm_step(self.lower_bias + self.outputs(lower) @ self.lower_recurrent, lower)
        gates = self._from_below(lower) + self._from_words(words, mask)
        upper = lstm_step(gates + self.outputs(upper) @ self.upper_recurrent, upper)
        return self.outputs(upper), (lower, upper)

    def unroll(self, words: Tensor, state: State, mask: Tensor, batch: Batch) -> Tensor:
        padding = self.lower_bias.expand(with_filler(sum(batch.video_steps.sizes)), -1)
        lower = run_lstm(padding, batch.video_steps, self.lower_recurrent, state[0])
        gates = take(self._from_below(lower), batch.video_row)
        gates += take(self._from_words(words, mask), batch.input)
        return self.outputs(run_lstm(gates, batch.steps, self.upper_recurrent, state[1]))

    def read_out(self, outputs: Tensor) -> tuple[Tensor, Tensor]:
        return outputs, self.output

    def _from_below(self, lower: Tensor) -> Tensor:
        return torch.addmm(self.upper_bias, self.outputs(lower), self.upper_input)

    def _from_words(self, words: Tensor, mask: Tensor | float) -> Tensor:
        return (take(self.word_vectors, words) * mask) @ self.upper_word
