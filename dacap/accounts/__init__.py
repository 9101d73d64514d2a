"""Researchers' accounts: signing in, and API tokens."""
