"""Shared tasks: teams, the runs that they send, and the results that are released to them."""
