"""Before a study: how many videos and people it needs, and its price."""

from captioning.moved import forward_names

forward_names(__name__)
