"""From kept assessors' ratings to an order of systems, with its errors and tests."""

from captioning.moved import forward_names

forward_names(__name__)
