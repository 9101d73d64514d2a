"""Decoding. Greedy search is a beam of one."""

import torch
from torch import Tensor

from captioning.networks.models.network import Network
from captioning.networks.models.packing import Clips, take
from captioning.networks.models.vocabulary import END, START, UNKNOWN


@torch.no_grad()
def search(network: Network, clips: Clips, max_words: int, beam: int = 1) -> Tensor:
    """Each video's words, padded with END. There is at least one, and none is a marker.

    The beam keeps the likeliest sentences, ended or not. Of those left at the end, the one with
    the highest log-probability per word wins: the total would favour the shortest.
    """
    videos, device = len(clips.last), clips.last.device
    firsts = torch.arange(videos, device=device) * beam
    state = network.encode(clips.frames(), clips)
    state = tuple(part.repeat_interleave(beam, 0) for part in state)
    sentences = torch.full((videos * beam, 1), START, device=device)
    totals = torch.full((videos, beam), -torch.inf, device=device)
    totals[:, 0] = 0

    for step in range(max_words):
        ended = sentences[:, -1] == END
        if ended.all():
            break
        outputs, state = network.step(sentences[:, -1], state)
        scores = network.logits(outputs).log_softmax(1)
        scores[:, [START, UNKNOWN] if step else [START, UNKNOWN, END]] = -torch.inf
        scores[ended] = -torch.inf
        scores[ended, END] = 0
        totals, best = (totals.view(-1, 1) + scores).view(videos, -1).topk(beam)
        parents = (firsts[:, None] + best // scores.shape[1]).flatten()
        sentences = torch.cat([sentences[parents], (best % scores.shape[1]).view(-1, 1)], 1)
        state = tuple(take(part, parents) for part in state)

    words = sentences[:, 1:]
    scored = ((words != END).sum(1) + 1).clamp_max(max_words)
    return words[firsts + (totals / scored.view(videos, beam)).argmax(1)]
