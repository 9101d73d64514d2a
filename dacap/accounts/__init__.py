"""Researchers: signing in, API tokens, their roles in datasets, and who may do what."""
