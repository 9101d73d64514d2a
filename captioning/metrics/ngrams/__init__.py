"""The metrics that match words against references, as pycocoevalcap computes them."""

from captioning.moved import forward_names

forward_names(__name__)
