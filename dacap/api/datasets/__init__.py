"""The API for datasets and what they hold."""

from captioning.moved import forward_names

forward_names(__name__)
