"""The API for campaigns, from planning to results."""

from captioning.moved import forward_names

forward_names(__name__)
