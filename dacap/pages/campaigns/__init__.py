"""A campaign's pages, from its form to its results."""

from captioning.moved import forward_names

forward_names(__name__)
