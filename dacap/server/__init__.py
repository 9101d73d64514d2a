"""Serving: the processes, middleware, rate limits, refusals and health checks."""

from captioning.moved import forward_names

forward_names(__name__)
