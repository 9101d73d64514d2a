"""A dataset's pages: its contents, uploads and captioners."""

from captioning.moved import forward_names

forward_names(__name__)
