"""An instance's own data: its folder, address, database, cache and backup."""

from captioning.moved import forward_names

forward_names(__name__)
