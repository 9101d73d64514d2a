"""A campaign's result, the captions behind it, and its reports."""

from captioning.moved import forward_names

forward_names(__name__)
