"""Training a network: its examples, loss and steps, and the epoch that is kept."""

from captioning.moved import forward_names

forward_names(__name__)
