"""Datasets: finding, importing, uploading, browsing, renaming and deleting what they hold."""

from captioning.moved import forward_names

forward_names(__name__)
