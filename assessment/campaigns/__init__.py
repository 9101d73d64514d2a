"""A researcher's side of a campaign: its options, creating, extending, progress and cost."""

from captioning.moved import forward_names

forward_names(__name__)
